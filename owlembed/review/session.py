"""An open review folder: collects decisions into the ledger, makes new ones, checks and exports."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from owlembed.changes import Basis, Change, Reason, Suggestion, axiom_id
from owlembed.logic.terms import Compound, Term, literal, names_in
from owlembed.ontology.hermit import Harm, check_with_hermit
from owlembed.ontology.loading import load
from owlembed.ontology.ontology import Ontology
from owlembed.owl.catalog import CATALOG
from owlembed.owl.document import COMMENT
from owlembed.owl.names import one_line, quoted
from owlembed.review.check import Checked, check_jointly
from owlembed.review.exports import Export, write_exports
from owlembed.review.ledger import LEDGER, Decision, Entry, Ledger
from owlembed.review.manifest import ID, MANIFEST, PROPERTY_LABELS, SCORE, SOURCE_NOTE, Manifest
from owlembed.review.protege import OWL_SUFFIXES, SavedList, values
from owlembed.review.readings import Findings
from owlembed.review.sheet import SHEET_SUFFIXES, read_sheet
from owlembed.support.errors import MissingImportError, OwlembedError, QueryError, ReadError, UsageError
from owlembed.support.files import StrPath, write_text

Target = str | int | Suggestion | Compound
"""An id, a rank, a row, or any axiom."""
_IN_SOURCE, _WAIT = "source", 60


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One command at a time changes a folder. Within a thread this may be nested."""
    try:
        with FileLock((folder / ".lock").resolve(), _WAIT, is_singleton=True):
            yield
    except Timeout:
        raise OwlembedError(f"another command is writing to {folder}; try again when it is done") from None


def curators_files(folder: Path) -> list[Path]:
    """Ours, and what "Save as" makes of them, such as suggestions.csv."""
    return [
        p for p in sorted(folder.glob("suggestions*")) if p.suffix.lower() in OWL_SUFFIXES + SHEET_SUFFIXES
    ]


def _user() -> str:
    try:
        return os.environ.get("OWLEMBED_CURATOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


class Review:
    """Creating one reads the folder and writes nothing."""

    def __init__(self, folder: Path, ontology: Ontology, who: str | None = None) -> None:
        self.folder, self.ontology, self.who = folder, ontology, one_line(who or _user())
        self.recorded: list[Entry] = []
        """The lines that this object has added to the ledger."""
        self._read()

    def _read(self) -> None:
        """Read the ledger and the curator's files, and add to the ledger in memory what is new in them."""
        self.manifest = manifest = Manifest.read(self.folder) or Manifest("", {}, {})
        self.ledger, self._found = Ledger(self.folder / LEDGER), Findings()
        self.problems, self.notes = self._found.problems, self._found.notes
        for path in curators_files(self.folder) if manifest.list_id else ():
            said = self._said(path.name)
            # Version 1 has the scores and the evidence only in the OWL file.
            if manifest.is_untouched(self.folder, path.name) and manifest.details and not said:
                continue
            try:
                if path.suffix.lower() in SHEET_SUFFIXES:
                    read_sheet(path, manifest, self._found)
                else:
                    SavedList(path, manifest, self.ontology, self._found).read_decisions(said)
            except ReadError as problem:
                self.problems.append(str(problem))
        self._take_in()

    def _said(self, via: str) -> dict[Compound, Entry]:
        """What one of this list's files said when it was last collected."""
        entries = (entry for history in self.ledger.history.values() for entry in history)
        return {e.axiom: e for e in entries if e.via == via and e.list_id == self.manifest.list_id}

    def _take_in(self) -> None:
        ledger, listed = self.ledger, self.manifest.axioms.values()
        stated = [Entry(a, Decision.ACCEPTED, _IN_SOURCE) for a in listed if a in self.ontology.axioms]
        said = {via: self._said(via) for via in {entry.via for entry in (*self._found.entries, *stated)}}
        for entry in (*self._found.entries, *stated):
            last, state = said[entry.via].get(entry.axiom), ledger.state(entry.axiom)
            was = last.decision if last else Decision.PENDING
            if entry.via == _IN_SOURCE and state == Decision.ACCEPTED:
                continue
            if entry.decision == Decision.PENDING and state != Decision.CONFLICT:
                # A restored copy of a file looks just the same, so this withdraws nothing.
                if was == state != Decision.PENDING:
                    self.notes.append(
                        f"{entry.via} no longer decides {entry.id}; it stays {state} until you --reopen it"
                    )
            elif entry.decision != was or (
                last and state == was and entry.reason and one_line(entry.reason) != last.reason
            ):
                self._add(replace(entry, was=entry.was or was))
        for entry in self.accepted:
            last = ledger.history[entry.axiom][-1]
            if entry.axiom in self.ontology.axioms:
                if last.via != _IN_SOURCE:
                    self._add(Entry(entry.axiom, entry.decision, _IN_SOURCE, entry.reason, entry.decision))
            elif entry.axiom in self._found.annotations and entry.annotations != self._remarks(entry.axiom):
                self._add(replace(entry, was=entry.decision))

    def _row(self, rank: int, key: str, axiom: Compound) -> Suggestion:
        noted = self._found.annotations.get(axiom, [])
        details = self.manifest.details.get(key) or {
            "rank": rank,
            "score": float(next(iter(values(noted, SCORE)), 0)),
            "evidence": "; ".join(values(noted, COMMENT)),
        }
        weak, evidence = details.get("weak", False), details["evidence"]
        reasons = (Reason(Basis.NOTE, evidence.removeprefix("a weak guess; ") if weak else evidence),)
        return Suggestion(
            details["rank"], details["score"], Change.add(axiom), self.text(axiom), reasons, weak
        )

    def _remarks(self, axiom: Compound) -> list[tuple[str, Term]]:
        """The annotations that the curator has added."""
        noted = self._found.annotations[axiom]
        ours = [(COMMENT, literal(self._row(0, key, axiom).evidence)) for key in values(noted, ID)]
        return [n for n in noted if n[0] not in PROPERTY_LABELS and n not in (*ours, SOURCE_NOTE)]

    def _new_terms(self, axiom: Compound) -> dict[str, str]:
        labels = self.manifest.new_terms | self._found.labels
        for entry in self.ledger.history.get(axiom, ())[-1:]:
            labels = entry.new_terms | labels
        return {iri: labels[iri] for iri in names_in(axiom) if iri in labels}

    def text(self, axiom: Compound) -> str:
        """Manchester syntax with labels, those of new terms too."""
        text = self.ontology.render(axiom)
        for iri, label in self._new_terms(axiom).items():
            text = text.replace(f"<{iri}>", quoted(label))
        return one_line(text)

    def _add(self, entry: Entry) -> None:
        """Complete it with all that an export needs once the list has been replaced."""
        axiom = entry.axiom
        last = self.ledger.history.get(axiom, [entry])[-1]
        row = self._row(0, entry.id, axiom) if entry.id in self.manifest.axioms else None
        completed = replace(
            entry,
            reason=one_line(entry.reason),
            who=entry.who or self.who,
            list_id=entry.list_id or self.manifest.list_id,
            text=self.text(axiom),
            score=repr(row.score) if row and row.evidence else last.score,
            evidence=one_line(row.evidence if row else "") or last.evidence,
            annotations=self._remarks(axiom) if axiom in self._found.annotations else last.annotations,
            new_terms=self._new_terms(axiom),
        )
        self.ledger.add(completed)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with locked(self.folder):
            self._read()
            yield
            added, attributes = self.ledger.unsaved, self.folder / ".gitattributes"
            self.ledger.save()
            self.recorded += added
            if added and not attributes.exists():
                write_text(attributes, f"{LEDGER} merge=union\n")

    def collect(self) -> list[Entry]:
        """Record what was decided in Protégé or a spreadsheet since the last time, and return that."""
        with self._changing():
            return self.ledger.unsaved

    def _axiom(self, target: Target) -> Compound:
        if isinstance(target, Suggestion):
            return target.axiom
        if isinstance(target, tuple):
            return self.ontology.parse_axiom(target)
        name = str(target).strip()
        known = {axiom_id(axiom): axiom for axiom in (*self.ledger.history, *self._found.annotations)}
        if name.isdecimal():
            known = {str(row.rank): row.axiom for row in self.suggestions}
        if axiom := (known | self.manifest.axioms).get(name.lower()):
            return axiom
        if " " in name:
            return self.ontology.parse_axiom(name)
        raise QueryError(
            f"{self.folder} has no suggestion {name!r}; give an id or a rank from suggestions.tsv"
        )

    def decide(self, *decisions: tuple[Target, Decision], reason: str = "", via: str = "library") -> None:
        """Record all of these or none. Each replaces whatever was decided before, a conflict too."""
        with self._changing():
            wanted: dict[Compound, Decision] = {}
            for target, decision in decisions:
                if wanted.setdefault(self._axiom(target), decision) != decision:
                    raise UsageError(f"{target} is given two different decisions; choose one")
            removed = {entry.axiom for entry in self.removed}
            for axiom, decision in wanted.items():
                if (was := self.ledger.state(axiom)) != decision or reason or axiom in removed:
                    self._add(Entry(axiom, decision, via, reason, was))

    def accept(self, *targets: Target, reason: str = "") -> None:
        self.decide(*((target, Decision.ACCEPTED) for target in targets), reason=reason)

    def reject(self, *targets: Target, reason: str = "") -> None:
        self.decide(*((target, Decision.REJECTED) for target in targets), reason=reason)

    def reopen(self, *targets: Target, reason: str = "") -> None:
        self.decide(*((target, Decision.PENDING) for target in targets), reason=reason)

    @property
    def suggestions(self) -> list[Suggestion]:
        """The folder's current list."""
        return [self._row(rank, *pair) for rank, pair in enumerate(self.manifest.axioms.items(), 1)]

    @property
    def pending(self) -> list[Suggestion]:
        return [row for row in self.suggestions if self.ledger.state(row.axiom) == Decision.PENDING]

    def _in_state(self, state: Decision) -> list[Compound]:
        return [axiom for axiom in self.ledger.history if self.ledger.state(axiom) == state]

    @property
    def accepted(self) -> list[Entry]:
        """From every list that the folder has held."""
        return [self.ledger.latest(axiom, Decision.ACCEPTED) for axiom in self._in_state(Decision.ACCEPTED)]

    @property
    def rejected(self) -> list[Entry]:
        return [self.ledger.latest(axiom, Decision.REJECTED) for axiom in self._in_state(Decision.REJECTED)]

    @property
    def conflicts(self) -> list[tuple[Entry, Entry]]:
        """An acceptance and a rejection, neither of which replaced the other."""
        latest, axioms = self.ledger.latest, self._in_state(Decision.CONFLICT)
        return [(latest(axiom, Decision.ACCEPTED), latest(axiom, Decision.REJECTED)) for axiom in axioms]

    @property
    def removed(self) -> list[Entry]:
        """Accepted, seen in the ontology, and then taken out of it again. These are not brought back."""
        return [e for e in self.accepted if e.via == _IN_SOURCE and e.axiom not in self.ontology.axioms]

    @property
    def unmerged(self) -> list[Entry]:
        """Accepted, and still to be merged into the ontology."""
        return [e for e in self.accepted if e.via != _IN_SOURCE and e.axiom not in self.ontology.axioms]

    def check(self) -> tuple[list[Checked], list[Entry]]:
        """A verdict on each unmerged axiom; and the rejected axioms that follow all the same."""
        return check_jointly(self.ontology, self.unmerged, self.rejected)

    def check_with_hermit(self) -> Harm:
        return check_with_hermit(self.ontology, (entry.axiom for entry in self.unmerged))

    def export(self) -> list[Export]:
        """Collect, then write the unmerged axioms in all three formats."""
        with locked(self.folder):
            self.collect()
            return write_exports(self.unmerged, self.ontology, self.folder)


def open_review(
    folder: StrPath,
    source: Ontology | StrPath | None = None,
    *,
    who: str | None = None,
    catalog: StrPath | None = None,
    ignore_imports: bool = False,
    **reading: Any,
) -> Review:
    """Open a review folder and collect its decisions. `source` is by default the one that it names."""
    given = Path(folder)
    folder = given.parent if given.is_file() else given
    manifest = Manifest.read(folder)
    if not manifest and not (source and (folder / LEDGER).is_file()):
        raise ReadError(
            f"{given} is not a review folder, with a {MANIFEST}; give the NAME.review that `suggest` wrote"
        )
    if not isinstance(source, Ontology):
        path = Path(source or os.path.relpath((folder / (manifest.source if manifest else "")).resolve()))
        if not source and not path.is_file():
            raise ReadError(f"the source of {folder} is no longer at {path}; name it with --source")
        alone = ignore_imports or bool(manifest and manifest.ignore_imports)
        try:
            source = load(path, catalog=catalog, ignore_imports=alone, **reading)
        except MissingImportError:
            if catalog or not (folder / CATALOG).is_file():
                raise
            source = load(path, catalog=folder / CATALOG)  # `suggest` was given a catalog
    review = Review(folder, source, who)
    review.collect()
    return review
