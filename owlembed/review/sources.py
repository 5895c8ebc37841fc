"""Finds the ontology that a review folder is about, even if the folder holds nothing but its ledger."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from owlembed.logic.terms import names_in
from owlembed.ontology.loading import load
from owlembed.ontology.ontology import Ontology
from owlembed.owl.catalog import CATALOG
from owlembed.review.ledger import LEDGER, Ledger, is_ledger
from owlembed.review.manifest import MANIFEST, Manifest
from owlembed.review.protege import OWL_SUFFIXES
from owlembed.review.records import Source, shortened, without_blanks
from owlembed.review.sheet import subject_of
from owlembed.review.swap import recover
from owlembed.support.errors import MissingImportError, ReadError
from owlembed.support.files import StrPath

_MOST_GUESSES = 3


def review_folder(given: StrPath) -> Path:
    """A file stands for its folder."""
    path = Path(given)
    folder = path.parent if path.is_file() else path
    recover(folder)
    if not Manifest.read(folder) and not (folder / LEDGER).is_file():
        raise ReadError(
            f"{given} is not a review folder: it has no {LEDGER} and no {MANIFEST}; "
            "give the NAME.review that `suggest` wrote"
        )
    return folder


def recorded_source(folder: Path) -> Source | None:
    """None for a ledger of version 1 alone."""
    manifest = Manifest.read(folder)
    return manifest.source if manifest else Ledger(folder / LEDGER).source


def has_its_subjects(ledger: Ledger, ontology: Ontology) -> bool:
    """Whether most of the terms that the decisions are about are the ontology's own."""
    subjects = {subject_of(change) for change in ledger.history if not change.new_terms}
    named = {subject for subject in subjects if isinstance(subject, str)}
    if not named:  # all is about new terms, so their parents have to tell
        used = {iri for change in ledger.history for iri in names_in(change.axiom)}
        return not used or not used.isdisjoint(ontology.entities["C"])
    own = [iri for iri in named if iri in ontology.own_classes or iri in ontology.entities["I"]]
    return 2 * len(own) >= len(named)


def is_about(folder: Path, ontology: Ontology) -> bool:
    if not (folder / MANIFEST).exists() and not is_ledger(folder / LEDGER):
        return False
    source = recorded_source(folder)
    if source and (
        source.is_of(ontology, folder) or Manifest.read(folder) or (folder / source.path).is_file()
    ):
        return source.is_of(ontology, folder)
    ledger = Ledger(folder / LEDGER)
    return bool(ledger.history) and has_its_subjects(ledger, ontology)


def _files_nearby(folder: Path) -> Iterator[Path]:
    """The ontology files beside the folder and in the current one. Only its namesakes, if it has any."""
    paths = dict.fromkeys(
        path.resolve() for place in (folder.resolve().parent, Path()) for path in sorted(place.glob("*"))
    )
    stems = {
        path: Path(path.name.removesuffix(".gz")) for path in paths if path.is_file() and path.name != CATALOG
    }
    files = [path for path, name in stems.items() if name.suffix.lower() in OWL_SUFFIXES]
    named = [path for path in files if stems[path].stem == folder.resolve().stem]
    yield from map(shortened, named or files)


def _guess(folder: Path, keywords: dict[str, Any]) -> Ontology | None:
    """The one file nearby that has the ledger's terms."""
    ledger, paths, fitting = Ledger(folder / LEDGER), list(_files_nearby(folder)), []
    if len(paths) > _MOST_GUESSES:
        return None
    for path in paths:
        try:
            ontology = load(path, **keywords)
        except ReadError:
            continue
        if has_its_subjects(ledger, ontology):
            fitting.append(ontology)
    return fitting[0] if len(fitting) == 1 else None


def load_source(folder: Path, path: StrPath | None = None, **reading: Any) -> Ontology:
    """Read the ontology as the command that wrote the folder did, but for the options that are given."""
    source, given = recorded_source(folder), without_blanks(reading)
    keywords = source.load_keywords(folder) if source else {}
    if "catalog" in keywords and not keywords["catalog"].is_file():
        del keywords["catalog"]
    keywords |= given
    if path is None:
        path = shortened(folder / source.path) if source else None
        if not (path and path.is_file()):
            if not Manifest.read(folder) and (guessed := _guess(folder, keywords)):
                return guessed
            where = f"is no longer at {path}" if path else "is not recorded in its ledger"
            raise ReadError(f"the source of {folder} {where}; name it with --source")
    try:
        return load(path, **keywords)
    except MissingImportError:
        if "catalog" in keywords or not (folder / CATALOG).is_file():
            raise
        keywords["catalog"] = folder / CATALOG  # older manifests name no catalog
        return load(path, **keywords)
