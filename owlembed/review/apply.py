"""Makes a review folder's accepted changes in the ontology's own files, and records that in the ledger."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from owlembed.changes import Change, NewTerm
from owlembed.editing.plan import Plan, plan_edits
from owlembed.logic.terms import Compound, functional, substitute
from owlembed.ontology.loading import load
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.project import find_project
from owlembed.owl.document import ANNOTATION
from owlembed.owl.names import quoted
from owlembed.review.check import FAULTS
from owlembed.review.ledger import Entry
from owlembed.review.notation import Notation
from owlembed.review.session import Review
from owlembed.review.sources import load_source, review_folder
from owlembed.review.swap import locked
from owlembed.support.errors import OwlembedError
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress


@dataclass(frozen=True)
class Outcome:
    """An axiom that was added, removed or kept, or a change that was left."""

    id: str
    axiom: Compound
    text: str
    why: str = ""

    def as_json(self) -> dict[str, str]:
        fields = {"id": self.id, "axiom": functional(self.axiom), "text": self.text}
        return fields | {"why": self.why} if self.why else fields


@dataclass
class Applied:
    """What `apply` did or, in a dry run, would do."""

    added: list[Outcome]
    removed: list[Outcome]
    """A parent that went because it became redundant says so in `why`."""
    kept: list[Outcome]
    """The parents that became redundant, and stay."""
    created: list[NewTerm]
    left: list[Outcome]
    """The accepted changes that were not made. They stay accepted, and the next run tries them again."""
    needs_decision: bool
    """Whether some of those are in conflict or fail the check, as against being impossible to write."""
    _plan: Plan = field(repr=False)

    @property
    def files(self) -> list[Path]:
        return [edit.path for edit in self._plan.files]

    @property
    def diff(self) -> str:
        """In the unified format."""
        return "".join(edit.diff() for edit in self._plan.files)

    def as_json(self) -> dict[str, Any]:
        lists = {"added": self.added, "removed": self.removed, "kept": self.kept, "left": self.left}
        return {
            "files": [str(path) for path in self.files],
            "created": [{"label": term.label, "iri": term.iri} for term in self.created],
            **{key: [outcome.as_json() for outcome in outcomes] for key, outcomes in lists.items()},
        }


def _held_back(review: Review) -> Iterator[tuple[Entry, str]]:
    """The changes that wait for a curator."""
    for first, second in review.conflicts:
        yield first, f"it was both {first.decision} and {second.decision}; settle that with `review`"
    doubtful = review.current.doubtful_terms
    for checked in review.check()[0]:
        entry = checked.entry
        if term := next((term for term in entry.change.new_terms if term in doubtful), None):
            advice = f"say which class it is with `review --made {term.iri} CLASS`"
            yield entry, f"the ontology may have {quoted(term.label)} by now; {advice}"
        elif checked.verdict in FAULTS:
            others = "; ".join(map(review.text, checked.because))
            yield entry, f"it {FAULTS[checked.verdict]}" + (f", together with: {others}" if others else "")


def _outcome(review: Review, plan: Plan, entries: list[Entry], held: list[tuple[Entry, str]]) -> Applied:
    real_iris = {old: term.iri for old, term in plan.created.items()}
    notation = Notation(review.ontology, {term.iri: term for term in plan.created.values()})
    added_by = {substitute(e.change.added, real_iris): e for e in entries}
    removed_by = {e.change.removed: e for e in entries}

    def about(axiom: Compound, entry: Entry | None, why: str = "") -> Outcome:
        return Outcome(entry.id if entry else Change.remove(axiom).id, axiom, notation.text(axiom), why)

    reasons = {old: f"redundant given {notation.text(new)}" for old, new in plan.redundant.items()}
    left = [*held, *((entry, plan.left[entry.change]) for entry in entries if entry.change in plan.left)]
    return Applied(
        added=[about(axiom, added_by[axiom]) for axiom in plan.added],
        removed=[about(axiom, removed_by.get(axiom), reasons.get(axiom, "")) for axiom in plan.removed],
        kept=[about(axiom, None, why) for axiom, why in plan.kept.items()],
        created=list(plan.created.values()),
        left=[Outcome(entry.id, entry.axiom, review.text(entry.change), why) for entry, why in left],
        needs_decision=bool(held),
        _plan=plan,
    )


def _apply(
    review: Review, dry_run: bool, keep_redundant: bool, id_range: str | None, progress: Progress
) -> Applied:
    if dry_run:
        review = Review(review.folder, review.ontology, review.who)
    else:
        review.collect()
    if review.problems:
        raise OwlembedError("\n".join([*review.problems, "that may hide a decision, so nothing is applied"]))
    progress.step("Checking the accepted changes")
    held = list(_held_back(review))
    waiting = {entry.change for entry, _ in held}
    entries = [entry for entry in review.unmerged if entry.change not in waiting]
    progress.step("Working out the edit")
    plan = plan_edits(
        review.ontology,
        (entry.change for entry in entries),
        keep_redundant=keep_redundant,
        id_range=id_range,
        notes={e.change: [(ANNOTATION, *pair) for pair in e.annotations] for e in entries},
        reserved=review.ledger.real_iris.values(),
    )
    applied = _outcome(review, plan, entries, held)
    if plan.files and not dry_run:
        # After a kill between saving and recording, the next run finds each new term by its label.
        plan.save()
        progress.step("Recording the changes")
        edited = load(review.ontology.path, **vars(review.ontology.options))
        review.record_made(edited, {old: term.iri for old, term in plan.created.items()})
    elif not dry_run:
        review.export()
    return applied


def apply(
    folder: StrPath | Review,
    source: Ontology | StrPath | None = None,
    *,
    dry_run: bool = False,
    keep_redundant: bool | None = None,
    id_range: str | None = None,
    who: str | None = None,
    progress: Progress = SILENT,
    **reading: Any,
) -> Applied:
    """Make the accepted changes in the file that owns each term, and leave every other byte alone.

    `folder` is a review folder, or an open `Review`, which then goes on with the edited ontology. `source`,
    `who` and `reading` are as for `open_review`. A dry run writes neither the ontology nor the ledger.
    Options that are not given are taken from the project's owlembed.toml.
    """
    path = folder.folder if isinstance(folder, Review) else review_folder(folder)
    with locked(path):
        if isinstance(folder, Review):
            review = folder
        else:
            progress.step("Reading the ontology")
            ontology = source if isinstance(source, Ontology) else load_source(path, source, **reading)
            review = Review(path, ontology, who)
        standing = find_project(review.ontology.path).options("apply")
        if keep_redundant is None:
            keep_redundant = standing.get("keep_redundant", False)
        return _apply(review, dry_run, keep_redundant, id_range or standing.get("id_range"), progress)
