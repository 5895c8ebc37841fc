"""From ranked answers to the axioms that might be proposed for one term, chosen and put in order."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from owlembed.changes import Kind, NewTerm
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, Compound, Term, make
from owlembed.ontology.ontology import Ontology
from owlembed.placement.answers import Answers
from owlembed.placement.catalogue import Definition
from owlembed.placement.duplicates import SAME_DEFINITION, SAME_NAME
from owlembed.placement.evidence import Evidence
from owlembed.ranking.sparse import row
from owlembed.suggestions.candidates import Candidate
from owlembed.suggestions.results import Duplicate
from owlembed.text.language import denied, roots, spaced, stems

WEAK = 0.25
"""Below this chance a row is a weak guess."""
_WEAK_RELATION = 0.5
"""The same for a relation or a definition, whose wrong ones are less often merely too broad."""
_LEAST_RELATION, _LEAST_DEFINITION, _LEAST_NAMED_DEFINITION, _LEAST_CHILD = 0.02, 0.03, 0.002, 0.15
_UNLIKELY, _DEFINITIONS_TRIED = 0.1, 3


@dataclass
class Draft:
    term: NewTerm
    duplicates: list[Duplicate]
    guesses: list[str]
    """The existing classes that the requester takes for parents."""
    sure: list[Candidate] = field(default_factory=list)
    """The best parent, and the other axioms that we stand behind."""
    weak: list[Candidate] = field(default_factory=list)
    parent_chances: dict[str, float] = field(default_factory=dict)

    def under(self, superclass: Term) -> Compound:
        return (SUBCLASS, self.term.iri, superclass)


class _Meaning(NamedTuple):
    """What an expression is among the live classes."""

    below: set[str]
    same: list[str]


@dataclass
class Drafter:
    """For one request of a batch."""

    ontology: Ontology
    answers: Answers
    request: int
    evidence: Evidence
    draft: Draft

    def __post_init__(self) -> None:
        self.catalogue = self.answers.comparison.catalogue

    def fill(self, kinds: Collection[Kind], top: int) -> None:
        draft, iris = self.draft, self.catalogue.iris
        defined_already = self._note_logical_duplicate()
        same = {duplicate.iri for duplicate in draft.duplicates if duplicate.score >= SAME_NAME}
        draft.parent_chances = {iris[cls]: chance for cls, chance in self.answers.parents.of(self.request)}
        parents = [iri for iri in draft.parent_chances if iri not in same]
        above = parents[:1] + [iri for iri in parents[1:] if draft.parent_chances[iri] >= WEAK]

        duplicates = {duplicate.iri for duplicate in draft.duplicates}
        others, children, below = list[Candidate](), list[tuple[int, Candidate]](), set[str]()
        if Kind.RELATION in kinds:
            others += self._relations(_LEAST_RELATION if Kind.SUBCLASS in kinds else 0, duplicates)
        expressions: list[Term] = [*above]
        if Kind.DEFINITION in kinds and not defined_already and (defined := self._definition(above)):
            definition, below = defined
            others.append(definition)
            expressions.append(definition.axiom[2])
        if Kind.SUBCLASS in kinds:
            children = [] if duplicates - self.ontology.names.obsolete else list(self._children(expressions))
            below.update(iris[lower] for cls, _ in children for lower in row(self.catalogue.descendants, cls))
            draft.sure += map(self._parent, above)
            # A parent that is also under the term would make the two the same.
            draft.weak += (self._parent(iri) for iri in parents if iri not in above and iri not in below)
        for candidate in others:
            (draft.sure if candidate.score >= _WEAK_RELATION else draft.weak).append(candidate)
        for cls, child in children:
            (draft.sure if child.score >= WEAK and self._names_it(cls) else draft.weak).append(child)
        # The requester's guesses and a definition are shown before the many unlikely parents.
        asked = {draft.under(iri) for iri in draft.guesses}
        draft.weak.sort(
            key=lambda c: (
                c.axiom not in asked and c.axiom[0] != EQUIVALENT and c.score < _UNLIKELY,
                -c.score,
            )
        )
        del draft.weak[2 * top + 8 :]  # vetting discards some

    def _parent(self, iri: str) -> Candidate:
        reasons = partial(self.evidence.parent, self.catalogue.ids[iri], self.answers.parents)
        return Candidate(self.draft.parent_chances[iri], self.draft.under(iri), reasons)

    def _relations(self, least: float, duplicates: Collection[str]) -> Iterator[Candidate]:
        for number, chance in self.answers.relations.of(self.request) if self.answers.relations else ():
            relation = self.catalogue.numbered(number)
            if chance >= least and self.catalogue.iris[relation.filler] not in duplicates:
                axiom = self.draft.under(self.catalogue.restriction(relation))
                yield Candidate(chance, axiom, partial(self.evidence.relation, relation))

    def _meaning(self, expression: Term) -> _Meaning:
        reasoner, concepts = self.ontology.reasoner, self.ontology.forms.concepts
        below = {c for c in reasoner.subclasses(expression) if concepts[c] in self.catalogue.ids}
        same = below & reasoner.superclasses(expression)
        return _Meaning({str(concepts[c]) for c in below}, sorted(str(concepts[c]) for c in same))

    def _is_spelt_out(self, definition: Definition) -> bool:
        """Whether the text definition names these parts, and says no more than they and the roles do."""
        comparison, labels = self.answers.comparison, self.catalogue.role_labels
        term, found = comparison.reading.parsed[self.request], comparison.reading.found[self.request]
        parts = definition.genera + definition.fillers
        named = {m.term for m in found.in_definition if not denied(term.definition, m.start)}
        if not named.issuperset(parts):
            return False
        rest = roots(term.definition[term.opening.start :]) - comparison.precedents.patterns.roots_of(parts)
        return not rest.difference(*(roots(stems(spaced(labels[role]))) for role in definition.roles))

    def _note_logical_duplicate(self) -> bool:
        """Whether the text definition spells out what a class is already equivalent to."""
        if not self.answers.definitions:
            return False
        proposals, _ = self.answers.definitions
        for definition in filter(self._is_spelt_out, proposals.definitions[self.request]):
            expression = self.catalogue.intersection(definition)
            for iri in self._meaning(expression).same[:1]:
                if iri not in {duplicate.iri for duplicate in self.draft.duplicates}:
                    evidence = f"its definition says {self.ontology.render(expression)}, which is this term"
                    self.draft.duplicates.append(
                        Duplicate(iri, self.ontology.names.show(iri), SAME_DEFINITION, evidence)
                    )
                    self.draft.duplicates.sort(key=lambda duplicate: -duplicate.score)
                return True
        return False

    def _definition(self, parents: Collection[str]) -> tuple[Candidate, set[str]] | None:
        """The best that is no existing class and is over none of the `parents`, with the classes under it."""
        if not self.answers.definitions:
            return None
        proposals, ranking = self.answers.definitions
        found = self.answers.comparison.reading.found[self.request]
        named = {mention.term for mention in found.in_label + found.in_definition}
        for place, chance in ranking.of(self.request)[:_DEFINITIONS_TRIED]:
            definition = proposals.definitions[self.request][place]
            if chance < (
                _LEAST_NAMED_DEFINITION if named.issuperset(definition.fillers) else _LEAST_DEFINITION
            ):
                continue
            expression = self.catalogue.intersection(definition)
            below, same = self._meaning(expression)
            if not same and below.isdisjoint(parents):
                reasons = partial(self.evidence.definition, definition, proposals.models[self.request], below)
                return Candidate(chance, make(EQUIVALENT, [self.draft.term.iri, expression]), reasons), below
        return None

    def _names_it(self, cls: int) -> bool:
        """Whether a class's label or definition says that it is a kind of the requested term."""
        comparison = self.answers.comparison
        theirs, label = (
            comparison.precedents.reading.parsed[cls],
            comparison.reading.parsed[self.request].label,
        )
        return label in (theirs.label[-len(label) :], theirs.genus_words[-len(label) :])

    def _children(self, above: Collection[Term]) -> Iterator[tuple[int, Candidate]]:
        """The most general first. None is over an expression that the term is to be under."""
        catalogue = self.catalogue
        likely = [
            (cls, chance) for cls, chance in self.answers.children.of(self.request) if chance >= _LEAST_CHILD
        ]
        for cls, chance in sorted(likely, key=lambda pair: catalogue.depths[pair[0]]):
            iri, follows = catalogue.iris[cls], self.ontology.reasoner.follows
            if not any(follows((SUBCLASS, expression, iri)) for expression in above):
                yield (
                    cls,
                    Candidate(
                        chance, (SUBCLASS, iri, self.draft.term.iri), partial(self.evidence.child, cls)
                    ),
                )
