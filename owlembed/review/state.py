"""A folder's state: its ledger, brought up to date in memory with the curator's files and the ontology."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from owlembed.changes import Action, Change, NewTerm
from owlembed.logic.terms import digest, literal
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import COMMENT
from owlembed.owl.names import one_line, quoted
from owlembed.review.files import curators_files, decision_table, is_named_as_ours, is_table
from owlembed.review.ledger import IN_SOURCE, LEDGER, Decision, Entry, Ledger
from owlembed.review.manifest import ID, PROPERTY_LABELS, SOURCE_NOTE, Listed, Manifest, earlier_rows, values
from owlembed.review.new_terms import find_made, followed, namesakes
from owlembed.review.notation import Notation
from owlembed.review.protege import DELETED, Annotations, SavedList
from owlembed.review.readings import Reading
from owlembed.review.records import Source
from owlembed.review.sheet_reader import Known, SheetReader
from owlembed.support.errors import ReadError

Voice = tuple[bool, str]


def _is_from_a_file(entry: Entry) -> bool:
    """The other values of `via` are plain words."""
    return not entry.via.isalpha()


def _in_the_name_of(cause: Entry, change: Change, decision: Decision, reason: str, was: Decision) -> Entry:
    """A decision that follows from what the same file or reviewer has said about another change."""
    return Entry(change, decision, cause.via, reason, was, cause.who, signed=cause.signed, saved=cause.saved)


class FolderState:
    """Creating one writes nothing: what is new is in `ledger.unsaved`."""

    def __init__(
        self,
        folder: Path,
        ontology: Ontology,
        who: str,
        other_files: Sequence[Path] = (),
        created: Mapping[str, str] | None = None,
    ) -> None:
        self.folder, self.ontology, self.who = folder, ontology, who
        self.ledger = Ledger(folder / LEDGER)
        self.source = Source.of(ontology, folder)
        self.manifest = Manifest.read(folder) or Manifest(self.source, self.ledger.list_id)
        self.reading = Reading()
        self.files: list[Path] = []
        """The folder's files that are lists or hold decisions."""
        self.real_iris: dict[str, str] = {}
        """Of the new terms that the ontology has by now."""
        changes = [*(entry.change for entry in self.ledger.entries()), *self.listed]
        terms = {term.iri: term for change in changes for term in change.new_terms}
        self.notation = Notation(ontology, terms, self.real_iris)
        self._follow_new_terms(created or {})
        self._read_files(other_files)
        for entry in self._latest_words():
            self._take_in(entry)
        self._take_in_the_ontology()

    @property
    def listed(self) -> list[Change]:
        return [row.change for row in self.manifest.rows.values()]

    @cached_property
    def _earlier_rows(self) -> dict[str, Listed]:
        return earlier_rows(self.folder)

    def look_up(self, key: str) -> Known | None:
        """The change with this id, in the list, an earlier list or the ledger."""
        if row := self.manifest.rows.get(key) or self._earlier_rows.get(key):
            self.notation.new_terms |= {term.iri: term for term in row.change.new_terms}
            return Known(row.change, row.cells)
        if change := self.ledger.by_id.get(key):
            return Known(self.ledger.history[change][-1].change, {})
        return None

    def is_made(self, change: Change) -> bool:
        """Whether the ontology is as the change would leave it."""
        if change.action == Action.FLAG:
            return False
        if change.action == Action.CREATE:
            iri = change.new_terms[0].iri
            return self.real_iris.get(iri, iri) in self.ontology.entities["C"]
        change, axioms = followed(change, self.real_iris), self.ontology.axioms
        return (change.added is None or change.added in axioms) and change.removed not in axioms

    # New terms

    def _follow_new_terms(self, created: Mapping[str, str]) -> None:
        terms, classes = self.notation.new_terms, self.ontology.entities["C"]
        self.real_iris |= {old: new for old, new in self.ledger.real_iris.items() if new in classes}
        for iri, real_iri in created.items():
            if iri in terms and real_iri not in (iri, self.real_iris.get(iri)):
                self.follow(terms[iri], real_iri)
        older = {iri: set(self.manifest.namesakes.get(iri, ())) for iri in terms}
        wanted = {term.iri for change in self.listed for term in change.new_terms}
        for entry in self.ledger.in_state(Decision.ACCEPTED):
            for term in entry.change.new_terms:
                older[term.iri].update(entry.namesakes)
                wanted.add(term.iri)
        waiting = [terms[iri] for iri in sorted(wanted - classes - self.real_iris.keys())]
        made, doubtful = find_made(waiting, older, self.real_iris.values(), self.ontology)
        for term, real_iri in made.items():
            self.follow(term, real_iri)
        self.doubtful_terms = doubtful
        """The new terms that the ontology may have by now, each with the classes that it may be."""
        for term, iris in doubtful.items():
            self.reading.notes.append(
                f"the new term {quoted(term.label)} may be {' or '.join(f'<{iri}>' for iri in iris)} by now; "
                f"if so, say which with `--made {term.iri} CLASS`"
            )

    def follow(self, term: NewTerm, real_iri: str) -> None:
        self.real_iris[term.iri] = real_iri
        reason = f"is now {self.ontology.names.curie(real_iri) or real_iri}"
        self.add(
            Entry(
                Change.create(term), Decision.PENDING, IN_SOURCE, reason, Decision.PENDING, real_iri=real_iri
            )
        )

    # The curator's files

    def _read_files(self, other_files: Sequence[Path]) -> None:
        own = list(curators_files(self.folder))
        named = {path.resolve() for path in other_files}
        for path in own:
            with suppress(FileNotFoundError):  # another command is replacing the list
                if self._is_untouched(path) or self._read_file(path, path.name, path.resolve() in named):
                    self.files.append(path)
        for path in other_files:
            if path.resolve() not in {own_path.resolve() for own_path in own}:
                # Two reviewers may send files of one name.
                self._read_file(path, f"{path.name} ({digest(str(path.resolve().parent))[:4]})", named=True)

    def _is_untouched(self, path: Path) -> bool:
        """A file that has decided before may be taking that back by being as it was written."""
        return self.manifest.is_untouched(self.folder, path.name) and not self._words_of(path.name)

    def _read_file(self, path: Path, via: str, named: bool) -> bool:
        """Whether the file is about this review."""
        try:
            if not is_table(path):
                saved = SavedList(path, via, self.manifest, self.notation, self.reading)
                saved.read_decisions(self._words_of(via))
            elif table := decision_table(path, expected=named or is_named_as_ours(path)):
                SheetReader(self.look_up, self.notation, self.ledger, self.reading).read(table, via)
            else:
                return False
        except ReadError as problem:
            self.reading.problems.append(str(problem))
        return True

    def _words_of(self, via: str) -> dict[Change, Entry]:
        """What one of this list's files said when it was last collected."""
        entries = (e for e in self.ledger.entries() if e.via == via and not e.is_remark)
        return {entry.change: entry for entry in entries if entry.list_id == self.manifest.list_id}

    def _last_words(self, change: Change) -> dict[Voice, Entry]:
        """What each file or reviewer last decided. A row that is listed again is open to all afresh."""
        entries = [entry for entry in self.ledger.history.get(change, ()) if not entry.is_remark]
        if change.id in self.manifest.rows:
            entries = [entry for entry in entries if entry.list_id == self.manifest.list_id]
        return {entry.voice: entry for entry in entries}

    def _latest_words(self) -> Iterable[Entry]:
        """One entry for each change from each file or reviewer. A later save replaces an earlier one."""
        groups: dict[tuple[Voice, Change], list[Entry]] = defaultdict(list)
        for entry in self.reading.entries:
            groups[entry.voice, entry.change].append(entry)
        words = {key: self._as_one(entries) for key, entries in groups.items()}
        corrections = {(word.voice, word.id): word.correction for word in words.values()}
        for word in words.values():
            if not word.corrects or corrections.get((word.voice, word.corrects), word.id) == word.id:
                yield word

    @staticmethod
    def _as_one(entries: list[Entry]) -> Entry:
        newest = max(entry.saved for entry in entries)
        entries = [entry for entry in entries if entry.saved == newest]
        decision = Decision.of(*(entry.decision for entry in entries))
        if len({entry.correction for entry in entries} - {""}) > 1:
            decision = Decision.CONFLICT
        reason = "; ".join(dict.fromkeys(one_line(entry.reason) for entry in entries if entry.reason))
        telling = max(entries, key=lambda entry: (bool(entry.correction), bool(entry.decision.sides)))
        return replace(telling, decision=decision, reason=reason)

    def _take_in(self, entry: Entry) -> None:
        """Record what a file says, if it is not what the same file or reviewer said before."""
        others, state = self._last_words(entry.change), self.ledger.state(entry.change)
        last = others.pop(entry.voice, None)
        if self._is_outdated(entry) or (entry.reason == DELETED and state == Decision.UNWANTED):
            return
        if last is None or last.decision == Decision.PENDING:
            if entry.decision == Decision.PENDING:
                self._take_in_remark(entry)
            else:
                self.add(replace(entry, was=Decision.PENDING))
                self._dispute_other_corrections(entry, others.values())
        elif entry.decision == Decision.PENDING and state != Decision.CONFLICT and entry.saved <= last.saved:
            # Only a later date tells an emptied cell from a restored copy of the file.
            self._take_in_remark(entry)
            if state == last.decision:
                self.reading.notes.append(
                    f"{entry.via} no longer decides {entry.id}; it stays {state} until you --reopen it"
                )
        elif (entry.decision, entry.correction) != (last.decision, last.correction):
            self._take_in_new_mind(entry, last, list(others.values()))
        elif state == last.decision and entry.reason and entry.reason != last.reason:
            self.add(replace(entry, was=state))

    def _take_in_new_mind(self, entry: Entry, last: Entry, others: list[Entry]) -> None:
        """It replaces its own last word, but overrules no other file or reviewer that agreed with that."""
        agreeing = [word for word in others if word.decision == last.decision]
        if entry.decision != Decision.PENDING:
            agreeing = list(filter(_is_from_a_file, agreeing))
        was = Decision.PENDING if agreeing else last.decision
        self.add(replace(entry, was=entry.was or was, withdraws=entry.decision == Decision.PENDING))
        if last.correction != entry.correction:
            self.withdraw_correction(last, entry)
        self._dispute_other_corrections(entry, others)

    def _is_outdated(self, entry: Entry) -> bool:
        """Whether its reviewer has saved a later word on the row."""
        row = self.ledger.by_id.get(entry.corrects, entry.change)
        history = self.ledger.history.get(row, ())
        return bool(entry.saved) and any(
            old.voice == entry.voice and old.saved > entry.saved for old in history
        )

    def _take_in_remark(self, entry: Entry) -> None:
        """A reason beside no decision is kept too."""
        history = self.ledger.history.get(entry.change, ())
        if entry.reason and not any(
            (old.voice, old.reason) == (entry.voice, entry.reason) for old in history
        ):
            self.add(replace(entry, was=Decision.PENDING))

    def withdraw_correction(self, corrected: Entry, cause: Entry) -> None:
        """The row has another decision now, so the correction goes, unless it is wanted on its own."""
        change = self.ledger.by_id.get(corrected.correction)
        if not change or self.is_made(change):
            return
        if _is_from_a_file(cause):
            own = (entry for entry in self.reading.entries if entry.voice == cause.voice)
            others = (word for voice, word in self._last_words(change).items() if voice != cause.voice)
            if any(entry.change == change and entry.saved >= cause.saved for entry in own):
                return  # the file itself says what becomes of it
            if any(word.decision == Decision.ACCEPTED for word in others):
                return
        accepted = self.ledger.standing(change).get(Decision.ACCEPTED)
        if accepted and accepted.corrects == corrected.id:
            self.add(
                _in_the_name_of(
                    cause, change, Decision.PENDING, "no longer the correction", was=Decision.ACCEPTED
                )
            )

    def _dispute_other_corrections(self, entry: Entry, others: Iterable[Entry]) -> None:
        """Two reviewers who correct one row in two ways disagree, though both reject the row itself."""
        for other in others:
            rival = self.ledger.by_id.get(other.correction)
            if not rival or entry.correction in ("", other.correction) or self.is_made(rival):
                continue
            if self.ledger.state(rival) == Decision.ACCEPTED:
                reason = f"corrected {entry.id} to {entry.correction} instead"
                self.add(_in_the_name_of(entry, rival, Decision.REJECTED, reason, was=Decision.PENDING))

    # The ontology

    def _take_in_the_ontology(self) -> None:
        """A listed change that has been made is accepted; and an accepted one is not to be made again."""
        for change in filter(self.is_made, self.listed):
            noticed = (False, IN_SOURCE) in self._last_words(change)
            if not noticed and self.ledger.state(change) != Decision.ACCEPTED:
                self.add(Entry(change, Decision.ACCEPTED, IN_SOURCE, was=Decision.PENDING))
        for entry in self.ledger.in_state(Decision.ACCEPTED):
            if self.is_made(entry.change):
                if entry.via != IN_SOURCE:
                    made = Entry(entry.change, entry.decision, IN_SOURCE, entry.reason, entry.decision)
                    self.add(replace(made, corrects=entry.corrects))
            elif entry.annotations != self._curators_annotations(entry.change, entry.annotations):
                self.add(replace(entry, was=entry.decision))

    def _curators_annotations(self, change: Change, recorded: Annotations) -> Annotations:
        """Those in an OWL file that has the axiom, or else those that were recorded."""
        if change.action != Action.ADD or change.axiom not in self.reading.annotations:
            return recorded
        noted = self.reading.annotations[change.axiom]
        ours: Annotations = [SOURCE_NOTE]
        for key in values(noted, ID):
            if row := self.manifest.rows.get(key) or self._earlier_rows.get(key):
                ours.append((COMMENT, literal(row.finding.evidence)))
            else:  # of a list that is gone, so its evidence cannot be told from a curator's comment
                ours += [note for note in noted if note[0] == COMMENT]
        return [note for note in noted if note[0] not in PROPERTY_LABELS and note not in ours]

    def add(self, entry: Entry) -> None:
        """Complete it with all that an export needs once the list has been replaced."""
        change, history = entry.change, self.ledger.history.get(entry.change)
        last = history[-1] if history else entry
        if row := self.manifest.rows.get(entry.id):
            change = row.change  # which knows its new terms
            last = replace(last, score=repr(row.finding.score), evidence=one_line(row.finding.evidence))
        elif not change.new_terms:
            change = last.change
        self.ledger.add(
            replace(
                entry,
                change=change,
                reason=one_line(entry.reason),
                who=entry.who or self.who,
                list_id=entry.list_id or self.manifest.list_id,
                text=self.notation.text(change),
                score=entry.score or last.score,
                evidence=entry.evidence or last.evidence,
                annotations=self._curators_annotations(change, last.annotations),
                namesakes=last.namesakes if history else self._namesakes(change),
                source=None if self.ledger.source == self.source else self.source,
            )
        )

    def _namesakes(self, change: Change) -> tuple[str, ...]:
        found: set[str] = set()
        for term in change.new_terms:
            if term.iri in self.manifest.namesakes:
                found.update(self.manifest.namesakes[term.iri])
            elif change.id not in self.manifest.rows:
                found.update(namesakes([term], self.ontology)[term.iri])
        return tuple(sorted(found - set(self.real_iris.values())))
