"""Which of an ontology's files may be written, and which of them owns a term."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from owlembed.editing.blocks import CannotWriteError
from owlembed.editing.file_edit import EDITORS
from owlembed.editing.order import subjects_of
from owlembed.logic.terms import Compound
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.own_terms import own_documents
from owlembed.owl.document import Document
from owlembed.owl.vocabulary import LABELS

# Where the Ontology Development Kit and similar pipelines put what they build.
_GENERATED_FOLDERS = {"imports", "components", "patterns", "mirror", "subsets", "tmp", "build"}


def _is_generated(path: Path, root: Path) -> bool:
    folders = Path(os.path.relpath(path.resolve().parent, root.resolve().parent)).parts
    stem = path.name.partition(".")[0]
    has_template = (path.parent.parent / "templates" / f"{stem}.tsv").exists()
    return has_template or stem.endswith(("_import", "-import")) or not _GENERATED_FOLDERS.isdisjoint(folders)


class Homes:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology, self._root = ontology, ontology.documents[0]
        self._modules = [self._root]
        """The files that curators edit."""
        if ontology.documents[1:]:
            own = own_documents(ontology.documents, ontology.own_classes)[1:]
            self._modules += [document for document in own if not _is_generated(document.path, ontology.path)]

    @cached_property
    def _owners(self) -> dict[str, Document]:
        """The first module that labels a term, or else the first that has an axiom about it."""
        owners: dict[str, Document] = {}
        for document in self._modules:
            for prop in LABELS:
                for subject, _ in document.annotations.get(prop, ()):
                    owners.setdefault(subject, document)
        for document in self._modules:
            for axiom in document.axioms:
                for subject in subjects_of(axiom)[:1]:
                    owners.setdefault(subject, document)
        return owners

    def _writable(self, document: Document) -> Document:
        name = document.path.name
        if not any(document is module for module in self._modules):
            raise CannotWriteError(
                f"it is stated in {name}, which is generated or belongs to another ontology"
            )
        if document.gzipped:
            raise CannotWriteError(f"{name} is gzipped; unpack it, and name that file with --source")
        if document.syntax not in EDITORS:
            raise CannotWriteError(f"{name} is in {document.syntax}, which owlembed does not write")
        if not document.path.is_file():
            raise CannotWriteError("the ontology was not read from a file")
        if not (os.access(document.path, os.W_OK) and document.path.stat().st_mode & 0o222):
            raise CannotWriteError(f"{name} is read-only")
        return document

    def of(self, terms: Iterable[str]) -> Document:
        """The file of the first of these terms that has one, and else the file that was opened."""
        owners = self._owners if self._modules[1:] else {}
        return self._writable(next((owners[term] for term in terms if term in owners), self._root))

    def stating(self, axiom: Compound) -> list[Document]:
        return [self._writable(d) for d in self._ontology.documents if axiom in d.axioms]

    def closure(self, document: Document) -> list[Document]:
        """A file, and all that it imports."""
        ontology, found = self._ontology, [document]
        if document is self._root:
            return ontology.documents
        unseen = {other.path.resolve(): other for other in ontology.documents if other is not document}
        for importer in found:
            paths = [ontology.catalog[iri].resolve() for iri in importer.imports if iri in ontology.catalog]
            found += [unseen.pop(path) for path in paths if path in unseen]
        return found
