"""The edit of one file: its steps are written by the syntax's editor, and the result is read back."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from glob import escape
from pathlib import Path
from typing import NamedTuple

from owlembed.changes import Change
from owlembed.editing.blocks import CannotWriteError, Editor
from owlembed.editing.functional import FunctionalEditor
from owlembed.editing.manchester import ManchesterEditor
from owlembed.editing.obo import OboEditor
from owlembed.editing.owlxml import OwlXmlEditor
from owlembed.editing.rdfxml import RdfXmlEditor
from owlembed.editing.readback import Contents, differing_stanzas, fault, read_whole
from owlembed.editing.source import Source, unified_diff
from owlembed.editing.turtle import TurtleEditor
from owlembed.logic.terms import Compound
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import Document, Notes
from owlembed.support.errors import OwlembedError, ReadError
from owlembed.support.files import replacing

EDITORS: dict[str, type[Editor]] = {
    "OBO": OboEditor,
    "functional": FunctionalEditor,
    "Manchester": ManchesterEditor,
    "Turtle": TurtleEditor,
    "RDF/XML": RdfXmlEditor,
    "OWL/XML": OwlXmlEditor,
}
_REFUSALS = (CannotWriteError, ReadError, ValueError, IndexError)
"""The last two come of a layout that the readers put up with, and an editor does not foresee."""


class Step(NamedTuple):
    change: Change
    """The change that it is a part of."""
    statement: Compound
    notes: Notes = ()
    removes: bool = False


class UnwritableError(Exception):
    def __init__(self, reasons: Mapping[Change, str]) -> None:
        super().__init__(*reasons.values())
        self.reasons = reasons


def _changed_meanwhile(path: Path) -> OwlembedError:
    return OwlembedError(f"{path} changed while it was being edited, and is left as it is; run apply again")


@dataclass(frozen=True)
class FileEdit:
    path: Path
    old: bytes
    new: bytes

    def diff(self) -> str:
        return unified_diff(os.path.relpath(self.path), Source(self.old).raw, Source(self.new).raw)

    def check_unchanged(self) -> None:
        if self.path.read_bytes() != self.old:
            raise _changed_meanwhile(self.path)

    def save(self) -> None:
        """Replace the file at one stroke, once the new bytes are on the disk."""
        target = self.path.resolve()
        try:
            for leftover in target.parent.glob(f".{escape(target.name)}.????????.tmp"):  # of a killed run
                leftover.unlink()
            with replacing(target) as draft:
                with draft.open("wb") as file:
                    file.write(self.new)
                    file.flush()
                    os.fsync(file.fileno())
                self.check_unchanged()
        except OSError as problem:
            raise OwlembedError(
                f"cannot write {self.path}: {problem.strerror}; it is left as it was, so run apply again"
            ) from None


class EditableFile:
    def __init__(self, document: Document, ontology: Ontology) -> None:
        self._document, self._ontology = document, ontology
        self._data = document.path.read_bytes()
        if hashlib.sha256(self._data).hexdigest() != document.checksum:
            raise _changed_meanwhile(document.path)
        self._source = Source(self._data)

    @cached_property
    def _contents(self) -> Contents:
        return read_whole(self._data, self._document, self._ontology)

    def edit(self, steps: Sequence[Step], labels: Mapping[str, str]) -> FileEdit:
        """`labels` are those of the new terms. Raises UnwritableError with the changes to leave out."""
        new = self._written(steps, labels)
        if not (why := self._fault(new, steps)):
            return FileEdit(self._document.path, self._data, new)
        good, bad = 0, len(steps)  # the step at fault ends the shortest beginning that fails
        while bad - good > 1:
            middle = (good + bad) // 2
            if found := self._fault(self._written(steps[:middle], labels), steps[:middle]):
                bad, why = middle, found
            else:
                good = middle
        raise UnwritableError({steps[good].change: why})

    def _written(self, steps: Sequence[Step], labels: Mapping[str, str]) -> bytes:
        syntax = self._document.syntax
        document = self._document if syntax == "OBO" else self._contents.document
        try:
            editor = EDITORS[syntax](self._source.text, document, self._ontology, labels)
        except _REFUSALS as problem:
            why = f"owlembed cannot follow the layout of {document.path.name} ({problem})"
            raise UnwritableError({step.change: why for step in steps}) from None
        reasons: dict[Change, str] = {}
        for step in steps:
            try:
                if step.removes:
                    editor.remove(step.statement)
                else:
                    editor.add(step.statement, step.notes)
            except _REFUSALS as problem:
                reasons.setdefault(step.change, str(problem))
        if reasons:
            raise UnwritableError(reasons)
        return self._source.encode(editor.text())

    def _fault(self, new: bytes, steps: Sequence[Step]) -> str | None:
        document, ontology = self._document, self._ontology
        try:
            if document.syntax == "OBO":
                before, after = (
                    read_whole(d, document, ontology) for d in differing_stanzas(self._data, new)
                )
            else:
                before, after = self._contents, read_whole(new, document, ontology)
        except ReadError as problem:
            return f"the edited file would not be readable ({problem})"
        added = [(step.statement, step.notes) for step in steps if not step.removes]
        return fault(before, after, added, (step.statement for step in steps if step.removes))
