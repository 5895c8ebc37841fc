"""Opens an ontology with its imports."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from owlembed.ontology.ontology import Ontology
from owlembed.ontology.options import ReadOptions
from owlembed.owl.catalog import CATALOG, read_catalog
from owlembed.owl.document import Document
from owlembed.owl.files import read_document
from owlembed.owl.imports import Importer, finish
from owlembed.support.cache import Entry
from owlembed.support.files import StrPath
from owlembed.support.process import paused_gc


def load(
    path: StrPath,
    *,
    catalog: StrPath | None = None,
    ignore_imports: bool = False,
    skip_imports: Iterable[str] = (),
    own: Iterable[str] = (),
    language: str | None = None,
    whole: bool = False,
) -> Ontology:
    """Read an ontology in any syntax, gzipped or not, with its imports. Never uses the network.

    `whole` also keeps every annotation, which spares `enhance` and `forget` a second reading when they write.
    """
    path = Path(path)
    options = ReadOptions(
        Path(catalog) if catalog else None, ignore_imports, tuple(skip_imports), tuple(own), language
    )

    def mapped(root: Document) -> dict[str, tuple[Path, bool]]:
        beside = path.parent / CATALOG
        wanted = catalog or (root.imports and not ignore_imports and beside.is_file())
        entries = read_catalog(Path(catalog or beside)) if wanted else {}
        return {iri: (file, file.is_file()) for iri, file in entries.items()}

    entry = Entry(path, replace(options, catalog=None))
    if not whole and (ontology := entry.open()) and entry.settings == mapped(ontology.documents[0]):
        ontology.cache, ontology.options, ontology.documents[0].path = entry, options, path
        return ontology
    entry = Entry(path, replace(options, catalog=None))
    with paused_gc():
        root = read_document(path, whole=whole)
        entry.settings = entries = mapped(root)
        importer = Importer(root, {iri: file for iri, (file, _) in entries.items()})
        documents = [root] if ignore_imports else importer.follow()
        finish(documents)
    return Ontology(documents, importer.catalog | importer.resolved, options, None if whole else entry)
