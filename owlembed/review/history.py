"""Gathers what was decided about one ontology, in all of its review folders."""

import os
from collections.abc import Iterable
from pathlib import Path

from owlembed.changes import Change, Decided
from owlembed.logic.terms import Compound
from owlembed.ontology.ontology import Ontology
from owlembed.review.ledger import LEDGER, Decision
from owlembed.review.manifest import MANIFEST, Manifest
from owlembed.review.session import Review
from owlembed.support.errors import ReadError
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress


def nearby_folders(ontology: Ontology, output: Path | None = None, progress: Progress = SILENT) -> list[Path]:
    """The ontology's review folders: up to two levels below the current folder, and beside `output`."""
    places = [Path().glob("*/" * depth + MANIFEST) for depth in range(3)]
    places += [output.resolve().parent.glob(f"*/{MANIFEST}")] if output else []
    default = Path(f"{ontology.stem}.review")  # version control may hold nothing of it but the ledger
    found = [default] if (default / LEDGER).is_file() and not (default / MANIFEST).exists() else []
    for folder in sorted(path.parent for paths in places for path in paths):
        try:
            if (manifest := Manifest.read(folder)) and manifest.is_about(ontology, folder):
                found.append(folder)
        except (ReadError, OSError) as problem:
            progress.note(f"the decisions in {folder} may be left out: {problem}")
    return found


def gather(ontology: Ontology, folders: Iterable[StrPath], progress: Progress = SILENT) -> Decided:
    """Decisions count whether or not they have been collected. Nothing is written."""
    states: dict[Compound, Decision] = {}
    read: dict[Path, int] = {}
    removed: set[Compound] = set()
    for path in map(Path, folders):
        folder = Path(os.path.relpath((path.parent if path.is_file() else path).resolve()))
        if folder in read:
            continue
        if not any((folder / name).is_file() for name in (MANIFEST, LEDGER)):
            raise ReadError(f"{path} is not a review folder: it has no {LEDGER} and no {MANIFEST}")
        review = Review(folder, ontology)
        own = {axiom: state for axiom in review.ledger.history if (state := review.ledger.state(axiom)).sides}
        states |= {axiom: Decision.of(state, states.get(axiom, state)) for axiom, state in own.items()}
        read[folder] = len(own)
        removed |= {entry.axiom for entry in review.removed}
        for problem in review.problems:
            progress.note(problem)
    accepted, rejected, disputed = (
        [axiom for axiom, state in states.items() if state == wanted and axiom not in removed]
        for wanted in (Decision.ACCEPTED, Decision.REJECTED, Decision.CONFLICT)
    )
    if states:
        where = ", ".join(str(folder) for folder, count in read.items() if count)
        progress.note(f"using {len(accepted):,} accepted and {len(rejected):,} rejected axioms from {where}")
    for axiom in disputed:
        progress.note(f"{ontology.render(axiom)} was both accepted and rejected, so it counts as neither")
    return Decided(tuple(accepted), tuple(rejected), frozenset(map(Change.add, states)))
