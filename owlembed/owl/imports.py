"""Follows imports through catalogs and sibling files, never through the network."""

import gzip
import re
import zlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from urllib.parse import unquote

from owlembed.owl.catalog import CATALOG, Catalog, catalog_line, local_path
from owlembed.owl.document import Document
from owlembed.owl.files import read_document
from owlembed.support.errors import MissingImportError, ReadError, UsageError

ONTOLOGY_SUFFIX = re.compile(
    r"\.(owl|ofn|owx|omn|obo|ttl|rdfs?|nt|n3|xml|json|jsonld)(\.gz)?$", re.IGNORECASE
)
# What `forget` and `enhance` write has the IRI of its source, and is not that ontology.
_DERIVED = re.compile(r"\.(forgotten|enhanced)\.")
_HEAD_BYTES = 1 << 16


def _bare(iri: str) -> str:
    return iri.rstrip("#/")


def _declares(document: Document, iri: str) -> bool:
    return _bare(iri) in {_bare(name) for name in (document.iri, document.version_iri) if name}


def _mentions(path: Path, iri: str) -> bool:
    """Whether the IRI, or an OBO header for it, is near the top of a file."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except (OSError, EOFError, zlib.error):
        return False
    name = iri.rpartition("/obo/")[2].removesuffix(".owl")
    return _bare(iri).encode() in head or f"ontology: {name}".encode() in head


def ontology_files(paths: Iterable[Path]) -> list[Path]:
    """Those of the paths that may hold an import."""
    return [
        path
        for path in paths
        if ONTOLOGY_SUFFIX.search(path.name) and path.name != CATALOG and path.is_file()
    ]


class Importer:
    def __init__(
        self,
        root: Document,
        catalog: Catalog,
        skipped: Collection[str] = (),
        at_hand: Mapping[str, Document] | None = None,
    ) -> None:
        """`skipped` are the IRIs of imports to leave out. `at_hand` are imports that are read already."""
        self._root, self._catalog, self._skipped = root, catalog, skipped
        self._at_hand = {_bare(iri): document for iri, document in (at_hand or {}).items()}
        self._closure = {root.path.resolve(): root}
        self._opened = dict(self._closure)
        self.resolved: dict[str, Path] = {}
        """The file of each import."""

    def _open(self, path: Path) -> Document:
        if (key := path.resolve()) not in self._opened:
            self._opened[key] = read_document(path, whole=self._root.whole)
        return self._opened[key]

    def _is_namesake(self, path: Path, iri: str) -> bool:
        """Whether a file with the import's own name is the import. Its IRI must not say otherwise."""
        document = self._open(path)
        as_owl = iri.removesuffix(".obo") + ".owl"
        if document.syntax == "OBO" and _declares(document, as_owl):
            return True
        return document.iri is None or _declares(document, iri)

    def _is_declared_in(self, path: Path, iri: str) -> bool:
        try:
            return _declares(self._open(path), iri)
        except ReadError:
            return False

    def _search(self, files: list[Path], iri: str) -> Document | None:
        """The file that has the import's name, or else its stem, or else the only one with its IRI."""
        name = unquote(_bare(iri).rpartition("/")[2])
        found = [path for path in files if path.name == name and self._is_namesake(path, iri)]
        if not found:
            others = [path for path in ontology_files(files) if not _DERIVED.search(path.name)]
            alike = [
                path for path in others if ONTOLOGY_SUFFIX.sub("", path.name) == ONTOLOGY_SUFFIX.sub("", name)
            ]
            found = [path for path in alike if self._is_declared_in(path, iri)]
            found = [path for path in found if path.name == name + ".gz"] or found
            if not found:
                found = [path for path in others if _mentions(path, iri) and self._is_declared_in(path, iri)]
        if len({self._open(path).checksum for path in found}) > 1:
            raise ReadError(
                f"the import {iri} may be any of {', '.join(map(str, found))}.\n"
                f"Say which: add {catalog_line(iri, found[0].name)}, or the like, to {CATALOG}."
            )
        return self._open(found[0]) if found else None

    def _find(self, iri: str, importer: Document) -> Document | None:
        if _bare(iri) in self._at_hand:
            return self._at_hand[_bare(iri)]
        folder = importer.path.parent.resolve()
        path = self._catalog.file_of(iri) or (local_path(iri) if ":" in iri else folder / iri)
        if path and path.is_file():
            return self._open(path)
        for document in self._closure.values():
            if _declares(document, iri):
                return document
        siblings = [path for path in sorted(folder.iterdir()) if path.is_file()]
        return self._search(siblings, iri) or self._search(list(self._catalog.repository_files()), iri)

    def follow(self) -> list[Document]:
        """The import closure, the root first."""
        queue, missing = [self._root], dict[str, Document]()
        skipped = set(map(_bare, self._skipped))
        for document in queue:
            for iri in sorted(set(document.imports) - self.resolved.keys()):
                if _bare(iri) in skipped:
                    document.skipped_imports.append(iri)
                elif found := self._find(iri, document):
                    self.resolved[iri] = found.path.absolute()
                    if found.path.resolve() not in self._closure:
                        self._closure[found.path.resolve()] = found
                        queue.append(found)
                else:
                    missing.setdefault(iri, document)
        # A file that was reached later may be what an earlier one imports.
        for iri in sorted(missing.keys() - self.resolved.keys()):
            if found := next((document for document in queue if _declares(document, iri)), None):
                self.resolved[iri] = found.path.absolute()
        if missing := {iri: importer for iri, importer in missing.items() if iri not in self.resolved}:
            raise self._missing_error(missing)
        self._check_skipped({iri for document in queue for iri in document.imports})
        return queue

    def _missing_error(self, missing: dict[str, Document]) -> MissingImportError:
        lines = []
        for iri, importer in missing.items():
            places = self._catalog.places(iri)
            where = f"is mapped to the missing file {places[0]}" if places else "is not on this machine"
            lines.append(f"{importer.path} imports {iri}, which {where}.")
        lines.append(f"Add to {CATALOG}:")
        lines += ["  " + catalog_line(iri, "path/to/file.owl") for iri in missing]
        lines.append("Or pass --catalog FILE, --skip-import IRI or --ignore-imports.")
        return MissingImportError("\n".join(lines))

    def _check_skipped(self, imports: set[str]) -> None:
        for iri in self._skipped:
            if _bare(iri) not in set(map(_bare, imports)):
                known = f"the imports are {', '.join(sorted(imports))}" if imports else "there are none"
                raise UsageError(f"--skip-import {iri} matches no import of {self._root.path.name}; {known}")
