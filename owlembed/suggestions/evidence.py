"""Reasons for a candidate in plain words. Every one is a fact about the ontology as it stands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from owlembed.changes import Basis, Reason
from owlembed.logic.normal import Ints
from owlembed.logic.terms import SUBCLASS
from owlembed.ranking.lexicon import LAST_WORD
from owlembed.ranking.patterns import DIFFERENCE, Matches
from owlembed.ranking.sparse import at, row
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import NO_CONCEPT, Subjects
from owlembed.ranking.tables import OntologyTables
from owlembed.suggestions.candidates import inclusion, right_side

NONE_DIRECT = Reason(
    Basis.EMBEDDING, "the embedding ranks it here; the ontology gives no more direct evidence"
)
_MOST_REASONS = 3
_LEAST_RECORD = 0.2  # a pattern that holds less often than this is no support
_ENOUGH_PAIRS = 5  # with this many, such a record speaks against a candidate
_LEAST_LIKENESS = 0.15


class SubjectFacts(NamedTuple):
    """What evidence needs to know of one subject."""

    tables: OntologyTables
    concept: int
    """NO_CONCEPT for an expression."""
    matches: Matches
    parents: Ints
    children: Ints
    satisfied: Ints
    """The restrictions that it is under."""
    contained: Ints
    """The concepts whose names are inside one of its own."""

    @classmethod
    def of_first(cls, batch: Subjects) -> "SubjectFacts":
        concept = int(batch.ids[0])
        return cls(
            tables=batch.tables,
            concept=concept,
            matches=batch.matches,
            parents=row(batch.parents, 0),
            children=row(batch.children, 0),
            satisfied=row(batch.satisfied, 0),
            contained=row(batch.contained, 0) if concept != NO_CONCEPT else np.zeros(0, np.int64),
        )

    @classmethod
    def of_concept(cls, tables: OntologyTables, concept: int) -> "SubjectFacts":
        structure = tables.structure
        return cls(
            tables=tables,
            concept=concept,
            matches=tables.patterns.of(np.array([concept])),
            parents=row(structure.parents, concept),
            children=row(structure.children, concept),
            satisfied=row(structure.satisfied, concept),
            contained=row(tables.contained, concept),
        )


class _Tally(NamedTuple):
    """Of `total` classes, `holding` are under the candidate's right side."""

    holding: int
    total: int


class Evidence:
    """Call it for the reasons why a subject is under `target`, or under ∃role.target."""

    def __init__(self, facts: SubjectFacts, role: int, target: int) -> None:
        self.facts, self.subject, self.role, self.target = facts, facts.concept, role, target
        self.tables, self.structure = facts.tables, facts.tables.structure

    def __call__(self) -> list[Reason]:
        reasons = [*self._pattern(), *self._siblings(), *self._children(), *self._words(), *self._logic()]
        supporting = [reason for reason in reasons if not reason.against][:_MOST_REASONS]
        opposing = [reason for reason in reasons if reason.against]
        return [*(supporting or [NONE_DIRECT]), *opposing, *self._redundant_parents()]

    def _name(self, concept: int) -> str:
        return self.tables.ontology.render(self.tables.forms.concepts[concept])

    def _axiom(self, subject: int, role: int, target: int) -> str:
        forms = self.tables.forms
        axiom = inclusion(forms.concepts[subject], right_side(forms, role, target))
        return self.tables.ontology.render(axiom)

    def _pattern(self) -> Iterator[Reason]:
        """The match whose pattern has the best record."""
        patterns, matches = self.tables.patterns, self.facts.matches
        matches = matches.take(
            np.flatnonzero((matches.roles == self.role) & (matches.targets == self.target))
        )
        if not len(matches.patterns):
            return
        records = patterns.records(matches.patterns)
        best = np.argmax(records.entailed / (records.fitting + 1))
        by_label = matches.by_label[best]
        if matches.kinds[best] != DIFFERENCE:
            names = "the two names" if by_label else "a synonym of one and a name of the other"
            link = self._axiom(matches.replaced[best], matches.via[best], matches.replacements[best])
            yield Reason(Basis.PATTERN, f"{names} differ only in two terms, and {link}")

        entailed, fitting = records.entailed[best], records.fitting[best]
        record = f"{entailed:.0f} of {fitting:.0f} such pairs"
        if entailed < _LEAST_RECORD * fitting:
            if fitting >= _ENOUGH_PAIRS:
                yield Reason(Basis.PATTERN, f"this way of naming holds for only {record}", against=True)
        elif (example := self._closest_example(matches.patterns[best])) is not None:
            known = patterns.matches
            axiom = self._axiom(known.subjects[example], known.roles[example], known.targets[example])
            pattern = "naming pattern" if by_label and known.by_label[example] else "pattern of synonyms"
            yield Reason(Basis.PATTERN, f"follows the same {pattern} as {axiom}, which holds for {record}")

    def _closest_example(self, pattern: int) -> int | None:
        """The match that holds and whose subject is most like ours, if it is the same sort of thing at all.

        Likeness is the share of our subject's superclasses that it has too. A narrow one counts for more.
        """
        patterns, structure = self.tables.patterns, self.structure
        examples = np.flatnonzero((patterns.matches.patterns == pattern) & patterns.is_entailed)
        examples = examples[patterns.matches.subjects[examples] != self.subject]
        if not len(examples) or self.subject == NO_CONCEPT:
            return None
        others, above = patterns.matches.subjects[examples], row(structure.ancestors, self.subject)
        above = above[above != self.subject]
        weights = np.log(structure.size / structure.descendants[above])
        likeness = structure.ancestors[others][:, above] @ weights / max(weights.sum(), 1e-6)
        last_words = self.tables.lexicon.ends[:, LAST_WORD]
        apt = (likeness >= _LEAST_LIKENESS) | (last_words[others] == last_words[self.subject])
        if not apt.any():
            return None
        return int(examples[np.argmax(np.where(apt, likeness + patterns.matches.by_label[examples], -1))])

    def _tally(self, others: Ints) -> _Tally:
        others = others[self.tables.eligible[others] & (others != self.subject) & (others != self.target)]
        if not len(others):
            return _Tally(0, 0)
        roles, targets = np.full(len(others), self.role), np.full(len(others), self.target)
        return _Tally(int(self.structure.holds(others, roles, targets).sum()), len(others))

    def _neighbours_reason(self, neighbours: str, count: int) -> Reason:
        verb = "is" if count == 1 else "are"
        state = "under this class" if self.role == IS_A else "so related"
        return Reason(Basis.NEIGHBOURS, f"{neighbours} {verb} {state}")

    def _siblings(self) -> Iterator[Reason]:
        """Under the parent where most of them agree."""
        tallies = {parent: self._tally(row(self.structure.children, parent)) for parent in self.facts.parents}
        if not tallies:
            return
        parent = max(tallies, key=lambda parent: tallies[parent].holding / (tallies[parent].total + 1))
        holding, total = tallies[parent]
        if holding >= max(1, total / 4):
            siblings = "its only sibling" if total == 1 else f"{holding} of its {total} siblings"
            yield self._neighbours_reason(f"{siblings} under {self._name(parent)}", holding)

    def _children(self) -> Iterator[Reason]:
        holding, total = self._tally(self.facts.children)
        if holding >= max(1, total / 2):
            if total == 1:
                yield self._neighbours_reason("its only direct subclass", holding)
            else:
                yield self._neighbours_reason(f"{holding} of its {total} direct subclasses", holding)

    def _words(self) -> Iterator[Reason]:
        if self.target in self.facts.contained:
            text = f"its name or a synonym contains the words of a name of {self._name(self.target)}"
            yield Reason(Basis.NAME, text)

    def _logic(self) -> Iterator[Reason]:
        """A restriction of the superclass that the subject meets already."""
        if self.role != IS_A:
            return
        structure = self.structure
        for restriction in row(structure.restrictions, self.target):
            role, filler = structure.stated_roles[restriction], structure.stated_fillers[restriction]
            if restriction in self.facts.satisfied and self.tables.eligible[filler]:
                shared = self.tables.ontology.render(right_side(self.tables.forms, role, filler))
                yield Reason(Basis.LOGIC, f"like {self._name(self.target)}, it is under {shared}")
                return

    def _redundant_parents(self) -> Iterator[Reason]:
        if self.subject == NO_CONCEPT or self.role != IS_A:
            return
        concepts, axioms = self.tables.forms.concepts, self.tables.ontology.axioms
        parents = row(self.structure.asserted, self.subject)
        implied = parents[at(self.structure.ancestors, np.full(len(parents), self.target), parents) > 0]
        stated = [
            parent for parent in implied if (SUBCLASS, concepts[self.subject], concepts[parent]) in axioms
        ]
        if stated:
            noun, names = "parent" if len(stated) == 1 else "parents", " and ".join(map(self._name, stated))
            yield Reason(Basis.CONSEQUENCE, f"would make its asserted {noun} {names} redundant")


def concept_evidence(tables: OntologyTables, subject: int, role: int, target: int) -> list[Reason]:
    return Evidence(SubjectFacts.of_concept(tables, subject), role, target)()
