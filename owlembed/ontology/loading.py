"""Opens an ontology with its imports."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from owlembed.ontology.ontology import Ontology
from owlembed.ontology.options import ReadOptions
from owlembed.owl.catalog import Catalog, catalogs_for
from owlembed.owl.completion import finish
from owlembed.owl.document import Document
from owlembed.owl.files import read_document
from owlembed.owl.imports import Importer, ontology_files
from owlembed.owl.libraries import read_object
from owlembed.owl.texts import ENGLISH, same_language
from owlembed.support.cache import Entry
from owlembed.support.files import StrPath
from owlembed.support.process import paused_gc


def load(
    path: StrPath | Any,
    *,
    catalog: StrPath | None = None,
    ignore_imports: bool = False,
    skip_imports: Iterable[str] = (),
    own: Iterable[str] = (),
    language: str | None = None,
    whole: bool = False,
) -> Ontology:
    """Read an ontology in any syntax, gzipped or not, with its imports. Never uses the network.

    `path` may also be an ontology object of py-horned-owl or owlready2.
    `whole` also keeps every annotation, which spares `enhance` and `forget` a second reading when they write.
    """
    options = ReadOptions.checked(catalog, ignore_imports, skip_imports, own, language)
    if not isinstance(path, (str, os.PathLike)):
        with paused_gc():
            root, imports = read_object(path)
            return _assemble(root, options, imports)
    path = Path(path)
    if not whole and (ontology := _cached(path, options)):
        return ontology
    entry = None if whole else _entry(path, options)
    with paused_gc():
        ontology = _assemble(read_document(path, whole=whole), options, {})
    if entry:
        entry.settings = _import_places(ontology, options)
        ontology.cache = entry
    return ontology


def _entry(path: Path, options: ReadOptions) -> Entry:
    """The catalog is no part of the key: an entry records where the catalog led, which is what matters."""
    return Entry(path, replace(options, catalog=None))


def _cached(path: Path, options: ReadOptions) -> Ontology | None:
    entry = _entry(path, options)
    ontology: Ontology | None = entry.open()
    if ontology is None:
        return None
    ontology.cache, ontology.options, ontology.documents[0].path = entry, options, path
    return ontology if entry.settings == _import_places(ontology, options) else None


def _catalog(root: Document, options: ReadOptions) -> Catalog:
    catalog = Catalog()
    if options.catalog:
        catalog.read(options.catalog)
    elif root.imports and not options.ignore_imports:
        catalog = catalogs_for(root.path.parent)
    return catalog


def _import_places(ontology: Ontology, options: ReadOptions) -> object:
    """All that the catalogs and their folders say about where the imports are."""
    catalog = _catalog(ontology.documents[0], options)
    imports = {iri for d in ontology.documents for iri in d.imports if iri not in d.skipped_imports}
    mapped = {iri: catalog.file_of(iri) for iri in imports}
    searched = [] if all(mapped.values()) else ontology_files(catalog.repository_files())
    return catalog.files(), mapped, [(path, path.stat().st_mtime_ns) for path in searched]


def _assemble(root: Document, options: ReadOptions, at_hand: dict[str, Document]) -> Ontology:
    catalog = _catalog(root, options)
    importer = Importer(root, catalog, options.skip_imports, at_hand)
    if options.ignore_imports:
        documents, root.skipped_imports = [root], list(root.imports)
    else:
        documents = importer.follow()
    finish(documents)
    ontology = Ontology(documents, catalog.files() | importer.resolved, options)
    if options.own:
        _ = ontology.own_classes  # a prefix that matches nothing is refused before any work is done
    if options.language and not same_language(options.language, ENGLISH):
        tags = sorted(filter(None, ontology.names.label_languages))
        if not any(same_language(tag, options.language) for tag in tags):
            known = f"its labels are in {', '.join(tags)}" if tags else "its labels name no language"
            root.warnings.append(f"{root.path.name} has no label in '{options.language}'; {known}")
    return ontology
