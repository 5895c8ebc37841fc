"""Follows imports through the catalog and sibling files, never through the network."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from owlembed.logic.terms import Compound, names_in, substitute
from owlembed.owl.catalog import CATALOG, catalog_line, local_path
from owlembed.owl.document import Document, no_entities
from owlembed.owl.files import read_document
from owlembed.support.errors import MissingImportError, ReadError

_SUFFIXES = (".owl", ".ofn", ".owx", ".omn", ".obo", ".ttl", ".rdf", ".nt", ".xml")


def _declares(document: Document, iri: str) -> bool:
    return iri.rstrip("#/") in {name.rstrip("#/") for name in (document.iri, document.version_iri) if name}


def _mentions(path: Path, iri: str) -> bool:
    """Whether the IRI, or an OBO header for it, is near the top of a file."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            head = file.read(1 << 16)
    except (OSError, EOFError, zlib.error):
        return False
    name = iri.rpartition("/obo/")[2].removesuffix(".owl")
    return iri.encode() in head or f"ontology: {name}".encode() in head


def _siblings(folder: Path, iri: str) -> Iterator[Path]:
    """The files that may be the import, the one with its name first."""
    name = unquote(iri.rstrip("#/").rpartition("/")[2])
    files = [p for p in sorted(folder.iterdir()) if p.name.removesuffix(".gz").endswith(_SUFFIXES)]
    for path in sorted(files, key=lambda p: p.name.partition(".")[0] != name.partition(".")[0]):
        if path.name == name or (path.name != CATALOG and _mentions(path, iri)):
            yield path


class Importer:
    def __init__(self, root: Document, catalog: dict[str, Path]) -> None:
        self.documents = {root.path.resolve(): root}
        self.catalog, self._whole = catalog, root.whole
        self.resolved: dict[str, Path] = {}
        """The file of each import."""

    def _open(self, path: Path) -> Document:
        return self.documents.get(path.resolve()) or read_document(path, whole=self._whole)

    def _find(self, iri: str, importer: Document) -> Document:
        folder = importer.path.parent.resolve()
        path = self.catalog.get(iri) or (local_path(iri) if ":" in iri else folder / iri)
        if path and path.is_file():
            return self._open(path)
        for document in self.documents.values():
            if _declares(document, iri):
                return document
        for sibling in _siblings(folder, iri):
            same_name = iri.endswith("/" + sibling.name)
            try:
                document = self._open(sibling)
            except ReadError:
                if same_name:
                    raise
                continue
            # A file of the right name may be another ontology, so its IRI must not say otherwise.
            renamed_obo = document.syntax == "OBO" and _declares(document, iri.removesuffix(".obo") + ".owl")
            if _declares(document, iri) or (same_name and (document.iri is None or renamed_obo)):
                return document
        where = f"which is mapped to the missing file {path}" if path else "which is not on this machine"
        raise MissingImportError(
            f"{importer.path} imports {iri}, {where}.\n"
            f"Add {catalog_line(iri, 'path/to/file.owl')} to {CATALOG}, "
            "or pass --catalog FILE or --ignore-imports."
        )

    def follow(self) -> list[Document]:
        """The import closure, the root first."""
        queue = list(self.documents.values())
        for document in queue:
            for iri in sorted(set(document.imports) - self.resolved.keys()):
                found = self._find(iri, document)
                self.resolved[iri] = found.path.absolute()
                if found.path.resolve() not in self.documents:
                    self.documents[found.path.resolve()] = found
                    queue.append(found)
        return queue


def finish(documents: list[Document]) -> None:
    """Complete the documents, now that the declarations of all of them are known."""
    declared = {kind: set().union(*(d.entities[kind] for d in documents)) for kind in no_entities()}
    for number, document in enumerate(documents):
        if document.finish:
            document.finish(declared)
            document.finish = None
        _name_in_statements(document, number, _name_anonymous(document, number))
        for iri in (document.iri or "", *(iri for iris in document.entities.values() for iri in iris)):
            if "<" in iri or ">" in iri or not iri.replace(" ", "").isprintable():
                raise document.error(f"the IRI {iri[:200]!r} holds a character that no IRI may")


def _numbered(anonymous: set[str], statements: Iterable[Compound], stem: str) -> dict[str, str]:
    mentions: dict[str, list[str]] = {name: [] for name in anonymous}
    for statement in statements:
        present = anonymous.intersection(names_in(statement))
        for name in present:
            masks = dict.fromkeys(present, "_:other") | {name: "_:this"}
            mentions[name].append(repr(substitute(statement, masks)))
    ordered = sorted(anonymous, key=lambda name: sorted(mentions[name]))
    return {name: f"{stem}{i}" for i, name in enumerate(ordered)}


def _name_in_statements(document: Document, number: int, names: dict[str, str]) -> None:
    """The same for the statements of a whole document, where annotations may have further ones."""
    terms = [("Noted", statement, *notes) for statement, notes in document.statements]
    if anonymous := {name for term in terms for name in names_in(term) if name.startswith("_:")}:
        names = names | _numbered(anonymous - names.keys(), terms, f"_:note{number}-")
        document.statements = [(term[1], term[2:]) for term in (substitute(t, names) for t in terms)]


def _name_anonymous(document: Document, number: int) -> dict[str, str]:
    """Keep each file's anonymous individuals apart, and number them the same way in every run."""
    anonymous = {name for name in document.entities["I"] if name.startswith("_:")}
    if not anonymous:
        return {}
    affected = [axiom for axiom in document.axioms if anonymous.intersection(names_in(axiom))]
    names = _numbered(anonymous, affected, f"_:file{number}-")
    document.axioms.difference_update(affected)
    document.axioms.update(substitute(axiom, names) for axiom in affected)
    noted = document.axiom_annotations
    noted.update({substitute(axiom, names): noted.pop(axiom) for axiom in affected if axiom in noted})
    document.entities["I"] = (document.entities["I"] - anonymous) | set(names.values())
    return names
