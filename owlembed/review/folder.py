"""Writes the review folder. It never writes over a file that someone has changed."""

import hashlib
import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from owlembed.errors import OwlembedError
from owlembed.logic.terms import XSD, Compound, digest, functional, literal
from owlembed.ontology import Ontology, StrPath
from owlembed.owl.catalog import CATALOG, catalog_text
from owlembed.owl.document import COMMENT, LABEL, OIO, Document
from owlembed.owl.files import read_bytes
from owlembed.owl.writer import annotated, label_axioms, ontology_text, signature
from owlembed.review.sheet import sheet_text
from owlembed.runtime import replacing
from owlembed.suggestions.results import Suggestion, Suggestions

FORMAT, VERSION = "owlembed-review", 1
OWL_FILE, SHEET, MANIFEST = "suggestions.owl", "suggestions.tsv", "review.json"
VOCABULARY = "urn:owlembed:vocabulary#"
ID, RANK, SCORE, STATUS = (VOCABULARY + name for name in ("id", "rank", "score", "status"))
SOURCE = OIO + "source"
_PROPERTY_LABELS = {
    ID: "owlembed id",
    RANK: "owlembed rank",
    SCORE: "owlembed score",
    STATUS: "owlembed status",
    SOURCE: "source",
}


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check_folder(folder: Path) -> None:
    """Refuse a folder in which writing would lose a curator's edits, or files that are not ours."""
    if folder.exists() and not folder.is_dir():
        raise OwlembedError(f"{folder} is a file; -o takes a folder")
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        written, version = dict(manifest["checksums"]), int(manifest["version"])
    except (OSError, ValueError, KeyError, TypeError):
        written, version = {}, VERSION
    if version > VERSION:
        raise OwlembedError(
            f"{folder} has format version {version}; upgrade owlembed or choose another folder"
        )
    # Protégé rewrites a catalog by itself, so a change in that of a review folder is no one's work.
    for name in (OWL_FILE, SHEET) if written else (OWL_FILE, SHEET, CATALOG, MANIFEST):
        if (folder / name).exists() and _checksum((folder / name).read_bytes()) != written.get(name):
            why = (
                "was changed since owlembed wrote it, and may hold decisions"
                if written
                else "was not written by owlembed"
            )
            raise OwlembedError(
                f"{folder / name} {why}; choose another folder with -o, or move the file away"
            )


def _annotated(row: Suggestion) -> Compound:
    values = {
        ID: literal(row.id),
        RANK: literal(str(row.rank), datatype=XSD + "integer"),
        SCORE: literal(repr(row.score), datatype=XSD + "double"),
        STATUS: literal("pending"),
        SOURCE: literal("owlembed"),
        COMMENT: literal(row.evidence),
    }
    return annotated(row.axiom, list(values.items()))


def _owl_text(suggestions: Suggestions, ontology: Ontology, source_iri: str) -> str:
    """The terms' labels are repeated, so that the file reads well even without its import."""
    axioms = [row.axiom for row in suggestions]
    entities = signature(axioms)
    labels = label_axioms(entities, ontology.names)
    entities["A"] |= set(_PROPERTY_LABELS)
    own_labels = _PROPERTY_LABELS | suggestions.new_terms
    labels += [("AnnotationAssertion", LABEL, iri, literal(label)) for iri, label in own_labels.items()]
    iri = "urn:owlembed:suggestions:" + digest(("Ontology", source_iri, *axioms))
    return ontology_text(iri, entities, [*labels, *map(_annotated, suggestions)], [source_iri])


def _import_iri(document: Document) -> str:
    return document.iri or "urn:owlembed:source:" + digest(document.path.name)


def write_review(suggestions: Suggestions, ontology: Ontology, folder: StrPath) -> Path:
    """Write suggestions.owl, its catalog and suggestions.tsv. Returns the path of suggestions.owl."""
    folder, root = Path(folder), ontology.documents[0]
    check_folder(folder)
    source_iri = _import_iri(root)
    # Protégé's own catalog entries come along; those of files that were read take their place.
    entries = (
        {_import_iri(d): d.path for d in ontology.documents[1:]} | ontology.catalog | {source_iri: root.path}
    )
    files: dict[str, bytes] = {}
    for number, document in enumerate(ontology.documents):
        if document.gzipped:  # Protégé cannot import it, so an unpacked copy stands in
            name = f"source/{number}-{document.path.name.removesuffix('.gz')}"
            files[name] = read_bytes(document.path)[0]
            entries |= {
                iri: folder / name
                for iri, path in entries.items()
                if path.resolve() == document.path.resolve()
            }
    files[CATALOG] = catalog_text(entries, folder).encode()
    files[OWL_FILE] = _owl_text(suggestions, ontology, source_iri).encode()
    files[SHEET] = sheet_text(suggestions, ontology).encode()
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "source": Path(os.path.relpath(root.path.resolve(), folder.resolve())).as_posix(),
        "checksums": {name: _checksum(files[name]) for name in (OWL_FILE, SHEET)},
        "suggestions": {row.id: functional(row.axiom) for row in suggestions},
    }
    files[MANIFEST] = json.dumps(manifest, indent=1).encode()
    with ExitStack() as renames:  # nothing is renamed into place until all is written
        for name, data in files.items():
            renames.enter_context(replacing(ontology.output_path(folder / name))).write_bytes(data)
    return folder / OWL_FILE
