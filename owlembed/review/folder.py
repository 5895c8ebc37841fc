"""Writes the review folder. Decisions are collected first, and files that were edited are kept."""

import os
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from owlembed.changes import Suggestion
from owlembed.logic.terms import XSD, Compound, digest, functional, literal
from owlembed.ontology.ontology import Ontology, related
from owlembed.owl.catalog import CATALOG, catalog_text
from owlembed.owl.document import ASSERTION, COMMENT, LABEL
from owlembed.owl.files import read_bytes
from owlembed.owl.writer import annotated, label_axioms, ontology_text, signature
from owlembed.review.exports import EXPORTS
from owlembed.review.ledger import LEDGER, Ledger
from owlembed.review.manifest import (
    COPIES,
    ID,
    MANIFEST,
    OWL_FILE,
    PROPERTY_LABELS,
    RANK,
    SCORE,
    SHEET,
    SOURCE,
    STATUS,
    Manifest,
    checksum,
    import_iri,
    list_iri,
)
from owlembed.review.session import curators_files, locked, open_review
from owlembed.review.sheet import sheet_text
from owlembed.suggestions.results import Suggestions
from owlembed.support.errors import OwlembedError
from owlembed.support.files import StrPath, replacing
from owlembed.support.progress import SILENT, Progress

EARLIER = "earlier"


def prepare_folder(folder: Path, ontology: Ontology, progress: Progress = SILENT) -> None:
    """Collect the folder's decisions. Refuse if writing would lose one, or a file that is not ours."""
    if folder.exists() and not folder.is_dir():
        raise OwlembedError(f"{folder} is a file; -o takes a folder")
    manifest = Manifest.read(folder)
    if manifest is None:
        names = (CATALOG, MANIFEST, *(() if (folder / LEDGER).exists() else EXPORTS))
        for path in (*(folder / name for name in names), *curators_files(folder)):
            if path.exists():
                raise OwlembedError(
                    f"{path} was not written by owlembed; move it, or choose another folder with -o"
                )
        return
    same = manifest.is_about(ontology, folder) or not (folder / manifest.source).is_file()
    review = open_review(folder, ontology if same else None)
    if review.ledger.history and not related(review.ontology.entities["C"], ontology.entities["C"]):
        raise OwlembedError(
            f"{folder} holds decisions about another ontology, {review.ontology.path}; use another -o"
        )
    if review.recorded:
        review.export()
    if collected := {entry.axiom for entry in review.recorded if entry.decision != entry.was}:
        progress.note(f"decisions collected into {folder / LEDGER}: {len(collected):,}")
    for note in review.notes:
        progress.note(note)
    if review.problems:
        raise OwlembedError(f"{folder} may hold decisions that cannot be read.\n{review.problems[0]}")
    if review.conflicts:
        raise OwlembedError(f"{folder} holds conflicting decisions; `owlembed review {folder}` shows them")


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
    entities["A"] |= {*PROPERTY_LABELS, SOURCE}
    own_labels = PROPERTY_LABELS | {SOURCE: "source"} | {term.iri: term.label for term in suggestions.terms}
    labels += [(ASSERTION, LABEL, iri, literal(label)) for iri, label in own_labels.items()]
    iri = list_iri(source_iri, axioms)
    return ontology_text(iri, entities, [*labels, *map(_annotated, suggestions)], [source_iri])


def _files(suggestions: Suggestions, ontology: Ontology, folder: Path, ledger: Ledger) -> dict[str, bytes]:
    root = ontology.documents[0]
    source_iri = import_iri(root)
    # Protégé's own catalog entries come along; those of files that were read take their place.
    entries = (
        {import_iri(d): d.path for d in ontology.documents[1:]} | ontology.catalog | {source_iri: root.path}
    )
    files: dict[str, bytes] = {}
    for number, document in enumerate(ontology.documents):
        if document.gzipped:  # Protégé cannot import it, so an unpacked copy stands in
            name = f"{COPIES}/{number}-{document.path.name.removesuffix('.gz')}"
            files[name] = read_bytes(document.path)[0]
            entries |= {
                iri: folder / name
                for iri, path in entries.items()
                if path.resolve() == document.path.resolve()
            }
    files[CATALOG] = catalog_text(entries, folder).encode()
    files[OWL_FILE] = _owl_text(suggestions, ontology, source_iri).encode()
    files[SHEET] = sheet_text(suggestions, ontology).encode()
    checksums = {name: checksum(data) for name, data in files.items() if name != CATALOG}
    manifest = Manifest(
        Path(os.path.relpath(root.path.resolve(), folder.resolve())).as_posix(),
        checksums,
        {row.id: functional(row.axiom) for row in suggestions},
        root.iri,
        bool(root.imports and not ontology.catalog),
        # The same list may be written again after decisions, and is then a new one to the ledger.
        digest(f"{checksums[OWL_FILE]} {sum(map(len, ledger.history.values()))}")[:8],
        {
            s.id: {"rank": s.rank, "score": s.score, "evidence": s.evidence, "weak": s.weak}
            for s in suggestions
        },
        {term.iri: term.label for term in suggestions.terms},
    )
    return files | {MANIFEST: manifest.text().encode()}


def _set_aside(folder: Path, files: dict[str, bytes]) -> None:
    """An edited file may hold more than decisions, such as remarks."""
    if not (old := Manifest.read(folder)):
        return
    copies = [name for name in files if name.startswith(COPIES) and (folder / name).exists()]
    for name in (*(path.name for path in curators_files(folder)), *copies):
        if not old.is_untouched(folder, name) and (data := (folder / name).read_bytes()) != files.get(name):
            kept = folder / EARLIER / f"{old.list_id}-{checksum(data)[:4]}-{Path(name).name}"
            kept.parent.mkdir(exist_ok=True)
            (folder / name).replace(kept)


def write_review(suggestions: Suggestions, ontology: Ontology, folder: StrPath) -> Path:
    """Write the rows that the folder's ledger has not decided. Returns the path of suggestions.owl."""
    folder = Path(folder)
    if not Manifest.read(folder):
        prepare_folder(folder, ontology)  # before a lock is left in someone else's folder
    for path in curators_files(folder):
        ontology.output_path(path)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder), ExitStack() as renames:  # nothing is renamed into place until all is written
        prepare_folder(folder, ontology)
        ledger = Ledger(folder / LEDGER)
        undecided = [row for row in suggestions if not ledger.state(row.axiom).sides]
        files = _files(replace(suggestions, rows=undecided), ontology, folder, ledger)
        for name, data in files.items():
            renames.enter_context(replacing(ontology.output_path(folder / name))).write_bytes(data)
        _set_aside(folder, files)
    return folder / OWL_FILE
