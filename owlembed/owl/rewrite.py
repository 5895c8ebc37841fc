"""Writes an ontology again with other logical axioms, and with all else that its files hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from owlembed.logic.terms import AXIOM_SHAPES, LITERAL, Compound
from owlembed.owl.completion import finish
from owlembed.owl.document import (
    ANNOTATION,
    ASSERTION,
    ENTITY_KINDS,
    STANDARD_PREFIXES,
    Document,
    Entities,
    Notes,
)
from owlembed.owl.files import read_document
from owlembed.owl.writer import Draft
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

_NOT_IN_IRI = re.compile(r"[<>\x00-\x1f]")
# Where each statement has its annotation properties, counted from the end.
_ANNOTATION_PROPERTIES = {
    ANNOTATION: [-2],
    ASSERTION: [-3],
    "SubAnnotationPropertyOf": [-2, -1],
    "AnnotationPropertyDomain": [-2],
    "AnnotationPropertyRange": [-2],
}
_PREFIX = re.compile(r"([A-Za-z][\w-]*)?")


@dataclass
class Contents:
    """The files of an import closure as one ontology. Imports that were not followed stay imports."""

    iri: str | None
    version: str | None
    imports: list[str]
    prefixes: dict[str, str]
    entities: Entities
    statements: list[tuple[Compound, Notes]]

    def text(self) -> str:
        """Functional syntax."""
        return self.draft().text()

    def draft(self) -> Draft:
        entities = {kind: set(iris) for kind, iris in self.entities.items()}

        def clean(term: Any) -> Any:
            """A term that cannot break out of its brackets. Annotation properties are declared."""
            if type(term) is str:
                return _NOT_IN_IRI.sub(lambda found: quote(found[0]), term)
            if type(term) is int or (term[0] == LITERAL and not term[2]):
                return term
            if term[0] == LITERAL:
                language = term[2][0] == "@"
                return (*term[:2], "@" + re.sub(r"[\W_]", "-", term[2][1:]) if language else clean(term[2]))
            term = (term[0], *map(clean, term[1:]))
            if term[0] in _ANNOTATION_PROPERTIES:
                entities["A"].update(term[place] for place in _ANNOTATION_PROPERTIES[term[0]])
            return term

        with paused_gc():
            noted = {(statement, *sorted(set(notes), key=repr)) for statement, notes in self.statements}
            header, body = list[Compound](), list[Compound]()
            for statement, *notes in sorted(noted, key=_place):
                if statement[0] == "Declaration":
                    if not notes:
                        continue
                    entities[ENTITY_KINDS[statement[1][0]]].discard(statement[1][1])
                term = clean((statement[0], *notes, *statement[1:]))
                (header if statement[0] == ANNOTATION else body).append(term)
            prefixes = {
                name: clean(iri) for name, iri in sorted(self.prefixes.items()) if _PREFIX.fullmatch(name)
            }
            return Draft(
                self.iri,
                entities,
                body,
                list(map(clean, self.imports)),
                version=self.version and clean(self.version),
                annotations=header,
                prefixes=prefixes | STANDARD_PREFIXES,
            )


def _place(noted: tuple[Compound, ...]) -> tuple[bool, str, str]:
    """Each term's annotations together, and then the logic."""
    statement = noted[0]
    return statement[0] in AXIOM_SHAPES, statement[2] if statement[0] == ASSERTION else "", repr(noted)


def read_contents(
    documents: Sequence[Document], axioms: Iterable[Compound], progress: Progress = SILENT
) -> Contents:
    """All that the files hold, with these logical axioms in place of theirs."""
    with paused_gc():
        whole = list(documents)
        if not whole[0].whole:
            progress.step("Reading the annotations")
            whole = [read_document(document.path, whole=True) for document in documents]
            finish(whole)
        root, statements, copies = whole[0], [], defaultdict(list)
        for document in whole:
            for statement, notes in document.statements:
                if statement[0] in AXIOM_SHAPES:
                    copies[statement].append(notes)
                elif statement[0] != ANNOTATION or document is root:
                    statements.append((statement, notes))
        axioms = set(axioms)
        rules = {a for a in axioms if a[0] == "DLSafeRule" and a[1][0] == LITERAL}
        statements += [(axiom, notes) for axiom in axioms - rules for notes in copies.get(axiom, [()])]
    if rules:
        progress.note(
            f"rules in Manchester syntax are not written ({len(rules):,}); save the source in another syntax"
        )
    if unused := sum(len(document.unused) for document in whole):
        progress.note(
            f"statements that give no OWL axiom are not written ({unused:,}); see `normalize --list`"
        )
    imports = sorted({iri for document in documents for iri in document.skipped_imports})
    if whole[1:]:
        left = "only what was skipped" if imports else "nothing"
        progress.note(
            f"the output also holds the content of the imports ({len(whole) - 1}), and imports {left}"
        )
    entities = {kind: set().union(*(d.entities[kind] for d in whole)) for kind in root.entities}
    prefixes = {name: iri for document in reversed(whole) for name, iri in document.prefixes.items()}
    return Contents(root.iri, root.version_iri, imports, prefixes, entities, statements)
