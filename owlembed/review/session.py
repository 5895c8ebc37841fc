"""An open review folder: collects decisions into the ledger, makes new ones, checks and exports."""

import getpass
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from owlembed.changes import Action, Change, Finding, NewTerm
from owlembed.logic.terms import Compound
from owlembed.ontology.hermit import Harm, check_with_hermit
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import one_line, quoted
from owlembed.review.check import Checked, check_jointly, without_removed
from owlembed.review.exports import Export, write_exports
from owlembed.review.git import write_git_files
from owlembed.review.ledger import IN_SOURCE, Decision, Entry, Ledger
from owlembed.review.new_terms import followed
from owlembed.review.readings import correcting
from owlembed.review.sources import load_source, review_folder
from owlembed.review.state import FolderState
from owlembed.review.swap import locked
from owlembed.support.errors import QueryError, UsageError
from owlembed.support.files import StrPath

Target = str | int | Finding | Change | Compound
"""An id, a rank, a row, a change, or any axiom, which stands for its addition."""


def _user() -> str:
    try:
        return os.environ.get("OWLEMBED_CURATOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


class Review:
    """Creating one reads the folder, and any other `files` of decisions, and writes nothing."""

    def __init__(
        self, folder: Path, ontology: Ontology, who: str | None = None, files: Iterable[StrPath] = ()
    ) -> None:
        self.folder, self.ontology, self.who = folder, ontology, one_line(who or _user())
        self.recorded: list[Entry] = []
        """The lines that this object has added to the ledger."""
        self._files = [Path(path) for path in files]
        self.current = FolderState(folder, ontology, self.who, self._files)

    @property
    def ledger(self) -> Ledger:
        return self.current.ledger

    @property
    def problems(self) -> list[str]:
        """Each may hide a decision."""
        return self.current.reading.problems

    @property
    def notes(self) -> list[str]:
        return self.current.reading.notes

    def text(self, item: Change | Compound) -> str:
        """Manchester syntax with labels, those of new terms too."""
        return self.current.notation.text(item)

    # Deciding

    @contextmanager
    def _changing(self, created: Mapping[str, str] | None = None) -> Iterator[FolderState]:
        """Read all afresh under the lock, and save what is new when the block succeeds."""
        with locked(self.folder):
            current = FolderState(self.folder, self.ontology, self.who, self._files, created)
            yield current
            added = current.ledger.unsaved
            current.ledger.save()
            self.current = current
            self.recorded += added
            if added:
                write_git_files(self.folder)

    def collect(self) -> list[Entry]:
        """Record what is new in the files from Protégé, spreadsheets and the page, and return that."""
        with self._changing() as current:
            return current.ledger.unsaved

    def _change(self, target: Target, current: FolderState) -> Change:
        if isinstance(target, Finding):
            return target.change
        if isinstance(target, Change):
            return self._as_recorded(target, current)
        if isinstance(target, tuple):
            return self._as_recorded(current.notation.addition(target), current)
        name = one_line(str(target))
        if name.isdecimal():
            return self._at_rank(int(name), current)
        if known := current.look_up(name.lower()):
            return known.change
        recorded = [*current.listed, *current.ledger.history]
        for change in (*recorded, *map(current.notation.addition, current.reading.annotations)):
            if name.lower() == followed(change, current.real_iris).id:
                return change
            if change.action != Action.ADD and name == current.notation.text(change):
                return change
        if " " in name:
            return self._as_recorded(current.notation.addition(name), current)
        raise QueryError(
            f"{self.folder} has no suggestion {name!r}; give an id or a rank from suggestions.tsv"
        )

    @staticmethod
    def _as_recorded(change: Change, current: FolderState) -> Change:
        """The ledger goes on knowing a new term's changes under its provisional IRI."""
        if current.real_iris:
            for recorded in (*current.listed, *current.ledger.history):
                if followed(recorded, current.real_iris) == change:
                    return recorded
        return change

    def _at_rank(self, rank: int, current: FolderState) -> Change:
        rows = [row for row in current.manifest.rows.values() if row.finding.rank == rank]
        if len(rows) > 1:
            raise QueryError(
                f"{len(rows)} rows of {self.folder} have rank {rank}; give an id from suggestions.tsv"
            )
        if not rows:
            raise QueryError(
                f"{self.folder} has no suggestion '{rank}'; give an id or a rank from suggestions.tsv"
            )
        return rows[0].change

    def decide(
        self,
        *decisions: tuple[Target, Decision],
        corrections: Iterable[tuple[Target, str | Compound]] = (),
        reason: str = "",
        via: str = "library",
    ) -> list[Change]:
        """Record all of these or none. Each replaces whatever was decided before, a conflict too.

        Returns the change that each correction comes to.
        """
        with self._changing() as current:

            def entry_for(target: Target, decision: Decision) -> Entry:
                entry = Entry(self._change(target, current), decision, via, reason)
                if isinstance(target, Finding):  # it need not be on the list
                    entry = replace(entry, score=repr(target.score), evidence=one_line(target.evidence))
                return entry

            entries = [entry_for(target, decision) for target, decision in decisions]
            corrected = []
            for target, axiom in corrections:
                entry = entry_for(target, Decision.ACCEPTED)
                current.notation.new_terms |= {term.iri: term for term in entry.change.new_terms}
                corrected.append(current.notation.corrected(entry.change, axiom))
                entries += [entry] if corrected[-1] == entry.change else correcting(entry, corrected[-1])
            wanted: dict[Change, Entry] = {}
            for entry in entries:
                first = wanted.setdefault(entry.change, entry)
                if (first.decision, first.correction) != (entry.decision, entry.correction):
                    raise UsageError(
                        f"{self.text(entry.change)} is given two different decisions; choose one"
                    )
            for entry in wanted.values():
                self._record(entry, current, wanted)
            return corrected

    @staticmethod
    def _record(entry: Entry, current: FolderState, together: Mapping[Change, Entry]) -> None:
        standing = current.ledger.standing(entry.change)
        was, last = Decision.of(*standing), standing.get(entry.decision)
        rejection = standing.get(Decision.REJECTED)
        if rejection and entry.decision == Decision.REJECTED and not entry.correction:
            entry = replace(entry, correction=rejection.correction)
        undone = last and last.via == IN_SOURCE and not current.is_made(entry.change)
        if was != entry.decision or entry.reason or undone:
            current.add(replace(entry, was=was))
        if (
            rejection
            and current.ledger.by_id.get(rejection.correction) not in together
            and entry.correction != rejection.correction
        ):
            current.withdraw_correction(rejection, entry)

    def accept(self, *targets: Target, reason: str = "") -> None:
        self.decide(*((target, Decision.ACCEPTED) for target in targets), reason=reason)

    def reject(self, *targets: Target, reason: str = "") -> None:
        self.decide(*((target, Decision.REJECTED) for target in targets), reason=reason)

    def unwanted(self, *targets: Target, reason: str = "") -> None:
        """True, but not worth stating: it is not suggested again, and holds back nothing else."""
        self.decide(*((target, Decision.UNWANTED) for target in targets), reason=reason)

    def correct(
        self, target: Target, axiom: str | Compound, reason: str = "", via: str = "library"
    ) -> Change:
        """Accept the curator's axiom in the row's place. A class expression alone is a new right side."""
        return self.decide(corrections=[(target, axiom)], reason=reason, via=via)[0]

    def reopen(self, *targets: Target, reason: str = "") -> None:
        self.decide(*((target, Decision.PENDING) for target in targets), reason=reason)

    # What has been decided

    def change(self, target: Target) -> Change:
        return self._change(target, self.current)

    def state(self, target: Target) -> Decision:
        return self.ledger.state(self.change(target))

    @property
    def suggestions(self) -> list[Finding]:
        """The folder's current list."""
        findings = (row.finding for row in self.current.manifest.rows.values())
        return [row if row.text else replace(row, text=self.text(row.change)) for row in findings]

    @property
    def pending(self) -> list[Finding]:
        return [row for row in self.suggestions if self.ledger.state(row.change) == Decision.PENDING]

    def pattern_of(self, target: Target) -> list[Change]:
        """The row's change, and those of the pending rows that the same pattern proposes."""
        change = self.change(target)
        patterns = {row.pattern for row in self.suggestions if row.change == change and row.pattern}
        others = [row.change for row in self.pending if row.pattern in patterns and row.change != change]
        return [change, *others]

    @property
    def accepted(self) -> list[Entry]:
        """From every list that the folder has held."""
        return self.ledger.in_state(Decision.ACCEPTED)

    @property
    def rejected(self) -> list[Entry]:
        """With the rows that were corrected."""
        return self.ledger.in_state(Decision.REJECTED)

    @property
    def unwanted_entries(self) -> list[Entry]:
        return self.ledger.in_state(Decision.UNWANTED)

    @property
    def conflicts(self) -> list[tuple[Entry, Entry]]:
        """Two decisions on one change, neither of which replaced the other. An acceptance comes first."""
        standings = (list(self.ledger.standing(change).values()) for change in self.ledger.history)
        return [(entries[0], entries[1]) for entries in standings if len(entries) > 1]

    def remarks(self, change: Change) -> list[Entry]:
        """The reasons that were written beside no decision."""
        return [
            entry for entry in self.ledger.history.get(change, ()) if entry.is_remark and not entry.real_iri
        ]

    # Making the accepted changes

    def is_made(self, change: Change) -> bool:
        return self.current.is_made(change)

    def followed(self, change: Change) -> Change:
        """The change with the real IRIs of those of its new terms that exist by now."""
        return followed(change, self.current.real_iris)

    @property
    def removed(self) -> list[Entry]:
        """Accepted, seen in the ontology, and then undone there. These are not made again."""
        return [e for e in self.accepted if e.via == IN_SOURCE and not self.is_made(e.change)]

    @property
    def unmerged(self) -> list[Entry]:
        """Accepted, and still to be made. New terms that exist by now have their real IRIs."""
        entries = [e for e in self.accepted if e.via != IN_SOURCE and not self.is_made(e.change)]
        entries = [entry for entry in entries if entry.change.action != Action.FLAG]
        return [replace(entry, change=self._to_make(entry.change)) for entry in entries]

    def _to_make(self, change: Change) -> Change:
        change, classes = self.followed(change), self.ontology.entities["C"]
        return replace(change, new_terms=tuple(term for term in change.new_terms if term.iri not in classes))

    def record_made(self, ontology: Ontology, created: Mapping[str, str] | None = None) -> None:
        """Go on with the ontology as it is after an edit. `created` maps provisional IRIs to real ones."""
        self.ontology = ontology
        with locked(self.folder):
            with self._changing(created):
                pass
            self.export()

    def made_by_hand(self, term: NewTerm | str, real_class: str) -> None:
        """Say which class a new term, given by label or provisional IRI, has become."""
        terms, name = (
            self.current.notation.new_terms.values(),
            term.iri if isinstance(term, NewTerm) else term,
        )
        fitting = [known for known in terms if name in (known.iri, known.label)]
        if len(fitting) != 1:
            choices = ", ".join(f"{known.iri} ({quoted(known.label)})" for known in fitting or terms)
            raise QueryError(
                f"{name!r} does not name one new term of {self.folder}; it has {choices or 'none'}"
            )
        real_iri = real_class if real_class in self.ontology.entities["C"] else None
        real_iri = real_iri or self._class_named(real_class)
        self.record_made(self.ontology, {fitting[0].iri: real_iri})

    def _class_named(self, name: str) -> str:
        try:
            return self.ontology.names.resolve(name, "C")
        except ValueError as problem:
            raise QueryError(str(problem)) from None

    def check(self) -> tuple[list[Checked], list[Entry]]:
        """A verdict on each unmerged change; and the rejected axioms that follow all the same."""
        refused = [e for e in self.rejected if e.change.action == Action.ADD and not e.correction]
        refused = [replace(entry, change=self.followed(entry.change)) for entry in refused]
        return check_jointly(self.ontology, self.unmerged, refused)

    def check_with_hermit(self) -> Harm:
        entries = self.unmerged
        added = [axiom for entry in entries if (axiom := entry.change.added)]
        return check_with_hermit(without_removed(self.ontology, entries), added)

    def export(self) -> list[Export]:
        """Collect, then write the changes that are still to be made in every format."""
        with locked(self.folder):
            self.collect()
            return write_exports(self.unmerged, self.ontology, self.folder)


def open_review(
    folder: StrPath,
    source: Ontology | StrPath | None = None,
    *,
    who: str | None = None,
    files: Iterable[StrPath] = (),
    **reading: Any,
) -> Review:
    """Open a review folder, and collect the decisions in it and in `files`.

    `source` is by default the one that the folder names. It is read as it was for the list, but for the
    keywords of `load` that are given.
    """
    found, files = review_folder(folder), list(files)
    ontology = source if isinstance(source, Ontology) else load_source(found, source, **reading)
    review = Review(found, ontology, who, files)
    review.collect()
    return review
