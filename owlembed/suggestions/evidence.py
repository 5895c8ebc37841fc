"""Reasons for a candidate in plain words. Every one is a fact about the ontology as it stands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.logic.terms import SUBCLASS
from owlembed.ranking.patterns import DIFFERENCE, Matches
from owlembed.ranking.sparse import at, row
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.tables import OntologyTables
from owlembed.suggestions.candidates import inclusion, right_side

NONE_DIRECT = "the embedding ranks it here; the ontology gives no more direct evidence"
_MOST_REASONS = 3


class About(NamedTuple):
    """What evidence needs to know of one subject."""

    tables: OntologyTables
    subject: int
    matches: Matches
    parents: Ints
    children: Ints
    satisfied: Ints
    contained: Ints

    @classmethod
    def first(cls, batch: Subjects) -> "About":
        rows = [row(m, 0) for m in (batch.parents, batch.children, batch.satisfied, batch.contained)]
        about = cls(batch.tables, int(batch.ids[0]), batch.matches, *rows)
        named = batch.form == "new" or about.subject
        return about if named else about._replace(contained=about.contained[:0])

    @classmethod
    def concept(cls, tables: OntologyTables, subject: int) -> "About":
        s = tables.structure
        rows = [row(m, subject) for m in (s.parents, s.children, s.satisfied, tables.contained)]
        return cls(tables, subject, tables.patterns.of(np.array([subject])), *rows)


class Evidence:
    """For a subject being under `target`, or under ∃role.target."""

    def __init__(self, about: About, role: int, target: int) -> None:
        self.about, self.subject, self.role, self.target = about, about.subject, role, target
        self.tables, self.structure = about.tables, about.tables.structure
        self.have = "under this class" if role == IS_A else "so related"

    def _name(self, concept: int) -> str:
        return self.tables.ontology.render(self.tables.forms.concepts[concept])

    def _axiom(self, subject: int, role: int, target: int) -> str:
        forms = self.tables.forms
        return self.tables.ontology.render(
            inclusion(forms.concepts[subject], right_side(forms, role, target))
        )

    def _count(self, others: Ints) -> tuple[int, int]:
        others = others[self.tables.eligible[others] & (others != self.subject) & (others != self.target)]
        if not len(others):
            return 0, 0
        roles, targets = np.full(len(others), self.role), np.full(len(others), self.target)
        return int(self.structure.holds(others, roles, targets).sum()), len(others)

    def _pattern(self) -> Iterator[str]:
        patterns, found = self.tables.patterns, self.about.matches
        found = found.take(np.flatnonzero((found.roles == self.role) & (found.targets == self.target)))
        fits, true, _ = patterns.records(found.patterns).T
        for i in np.argsort(-true / (fits + 1), kind="stable")[:1]:
            names = "the two names" if found.by_label[i] else "a synonym of one and a name of the other"
            if found.kinds[i] != DIFFERENCE:
                part, via, other = found.parts[i].tolist()
                yield f"{names} differ only in two terms, and {self._axiom(part, via, other)}"
            known = patterns.matches
            examples = np.flatnonzero((known.patterns == found.patterns[i]) & patterns.true)
            if len(examples) and true[i] >= 0.2 * fits[i]:
                example = known.take(examples[np.argmax(known.by_label[examples])])
                text = self._axiom(int(example.subjects), int(example.roles), int(example.targets))
                pattern = (
                    "naming pattern" if found.by_label[i] and example.by_label else "pattern of synonyms"
                )
                record = f"{true[i]:.0f} of {fits[i]:.0f} such pairs"
                yield f"follows the same {pattern} as {text}, which holds for {record}"

    def _neighbours(self) -> Iterator[str]:
        groups = [(*self._count(row(self.structure.children, p)), p) for p in self.about.parents]
        count, size, parent = max(groups, key=lambda g: g[0] / (g[1] + 1), default=(0, 0, 0))
        if count >= max(1, size / 4):
            siblings = (
                f"its only sibling under {self._name(parent)}"
                if size == 1
                else f"{count} of its {size} siblings under {self._name(parent)}"
            )
            yield f"{siblings} {'is' if count == 1 else 'are'} {self.have}"
        count, size = self._count(self.about.children)
        if count >= max(1, size / 2):
            children = "its only direct subclass" if size == 1 else f"{count} of its {size} direct subclasses"
            yield f"{children} {'is' if count == 1 else 'are'} {self.have}"

    def _words(self) -> Iterator[str]:
        if self.subject and self.target in row(self.tables.lexicon.mentions, self.subject):
            yield f"its text definition mentions {self._name(self.target)}"
        if self.target in self.about.contained:
            yield f"its name or a synonym contains the words of a name of {self._name(self.target)}"

    def _logic(self) -> Iterator[str]:
        s = self.structure
        wanted = row(s.restrictions, self.target).tolist() if self.role == IS_A else []
        met = [k for k in wanted if k in self.about.satisfied and self.tables.eligible[s.stated_fillers[k]]]
        if met:
            restriction = right_side(s.forms, s.stated_roles[met[0]], s.stated_fillers[met[0]])
            yield f"like {self._name(self.target)}, it is under {self.tables.ontology.render(restriction)}"

    def _redundant(self) -> Iterator[str]:
        s, concepts = self.structure, self.tables.forms.concepts
        parents = (
            row(s.asserted, self.subject) if self.subject and self.role == IS_A else np.zeros(0, np.int64)
        )
        implied = parents[at(s.ancestors, np.full(len(parents), self.target), parents) > 0]
        stated = [
            p
            for p in implied
            if (SUBCLASS, concepts[self.subject], concepts[p]) in self.tables.ontology.axioms
        ]
        if stated:
            names = " and ".join(map(self._name, stated))
            yield f"would make its asserted parent{'s' * (len(stated) > 1)} {names} redundant"

    def __call__(self) -> list[str]:
        reasons = [*self._pattern(), *self._neighbours(), *self._words(), *self._logic()]
        return [*(reasons[:_MOST_REASONS] or [NONE_DIRECT]), *self._redundant()]


def concept_evidence(tables: OntologyTables, subject: int, role: int, target: int) -> list[str]:
    return Evidence(About.concept(tables, subject), role, target)()
