"""Gathers what was decided about one ontology, in all of its review folders."""

from collections.abc import Iterable
from pathlib import Path

from owlembed.changes import Action, Change, Decided
from owlembed.logic.terms import Compound
from owlembed.ontology.ontology import Ontology
from owlembed.review.git import committed_ledgers
from owlembed.review.ledger import LEDGER, Decision, Entry
from owlembed.review.manifest import MANIFEST
from owlembed.review.records import shortened
from owlembed.review.session import Review
from owlembed.review.sources import is_about, review_folder
from owlembed.support.errors import ReadError
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress


def nearby_folders(ontology: Ontology, output: Path | None = None, progress: Progress = SILENT) -> list[Path]:
    """The ontology's review folders.

    They are sought up to two levels below the current folder, beside the ontology and `output`, and
    wherever the ontology's git repository has a ledger.
    """
    home = ontology.path.resolve().parent
    places = [(Path(), "*/" * depth) for depth in range(3)] + [(home, "*/")]
    if output:
        places.append((output.resolve().parent, "*/"))
    files = [
        path for place, below in places for name in (MANIFEST, LEDGER) for path in place.glob(below + name)
    ]
    found = []
    for folder in sorted({shortened(path.parent) for path in (*files, *committed_ledgers(home))}):
        try:
            if is_about(folder, ontology):
                found.append(folder)
        except (ReadError, OSError) as problem:
            progress.note(f"the decisions in {folder} may be left out: {problem}")
    return found


def _is_false(entry: Entry, review: Review) -> bool:
    """Whether a rejection says so. A row that follows from its own correction was only too general."""
    if entry.change.action != Action.ADD:
        return False
    correction = review.ledger.by_id.get(entry.correction)
    added = correction and review.followed(correction).added
    if not added:
        return True
    with review.ontology.judge.trial() as judge:
        judge.assume(added)
        return not judge.follows(review.followed(entry.change).axiom)


def gather(ontology: Ontology, folders: Iterable[StrPath], progress: Progress = SILENT) -> Decided:
    """Decisions count whether or not they have been collected. Nothing is written."""
    states: dict[Change, Decision] = {}
    withheld: set[Change] = set()
    declined: set[Change] = set()
    undone: set[Change] = set()
    not_false: set[Change] = set()
    used: list[str] = []
    for folder in dict.fromkeys(shortened(review_folder(path)) for path in folders):
        review = Review(folder, ontology)
        own = {
            change: state for change in review.ledger.history if (state := review.ledger.state(change)).sides
        }
        for recorded, state in own.items():
            change = review.followed(recorded)
            states[change] = Decision.of(state, states.get(change, state))
            withheld |= {recorded, change}
            if state in (Decision.REJECTED, Decision.UNWANTED):
                declined |= {recorded, change}
        undone |= {review.followed(entry.change) for entry in review.removed}
        not_false |= {review.followed(e.change) for e in review.rejected if not _is_false(e, review)}
        if own:
            used.append(str(folder))
        for problem in review.problems:
            progress.note(problem)
    accepted: list[Compound] = []
    rejected: list[Compound] = []
    for change, state in states.items():
        if state == Decision.ACCEPTED and change not in undone:
            if change.added:
                accepted.append(change.added)
            if change.removed:  # or it would be suggested as soon as it is gone
                withheld.add(Change.add(change.removed))
        elif state == Decision.REJECTED and change not in not_false:
            rejected.append(change.axiom)
        elif state == Decision.CONFLICT:
            declined.discard(change)
            progress.note(f"{review.text(change)} was both accepted and rejected, so it counts as neither")
    if used:
        progress.note(
            f"using {len(accepted):,} accepted and {len(rejected):,} rejected axioms from {', '.join(used)}"
        )
    return Decided(tuple(accepted), tuple(rejected), frozenset(withheld), frozenset(declined))
