"""From ranked answers to the rows that a curator gets: chosen, put in order, and vetted together."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from owlembed.changes import Basis, Change, Decided, Kind, NewTerm, Reason, Suggestion
from owlembed.logic.terms import EQUIVALENT, SUBCLASS, Compound, Term, make, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import quoted
from owlembed.placement.answers import Answers
from owlembed.placement.catalogue import Catalogue
from owlembed.placement.evidence import Evidence
from owlembed.ranking.sparse import row
from owlembed.suggestions.candidates import Candidate
from owlembed.suggestions.results import Duplicate
from owlembed.suggestions.vetting import vet

WEAK = 0.25
"""Below this chance a row is a weak guess."""
_LEAST_RELATION, _LEAST_DEFINITION, _LEAST_CHILD = 0.02, 0.02, 0.1
_EQUIVALENT_DEFINITION, _SURELY_SAME = 0.5, 0.95
_MOST_CLASSIFIED = 3


@dataclass
class Draft:
    """The axioms that might be proposed for one term, in the order in which they are to be vetted."""

    term: NewTerm
    candidates: list[Candidate] = field(default_factory=list)
    duplicates: list[Duplicate] = field(default_factory=list)
    guesses: dict[Compound, float] = field(default_factory=dict)
    """The axioms that the requester's guesses stand for, with their chances."""


class Drafter:
    """For one request of a batch."""

    def __init__(
        self, ontology: Ontology, answers: Answers, request: int, evidence: Evidence, draft: Draft
    ) -> None:
        self.ontology, self.answers, self.request, self.evidence = ontology, answers, request, evidence
        self.draft, self.iri = draft, draft.term.iri
        self.catalogue: Catalogue = answers.comparison.catalogue

    def parents(self) -> list[Candidate]:
        ranking, iris = self.answers.parents, self.catalogue.iris
        return [
            Candidate(chance, (SUBCLASS, self.iri, iris[cls]), partial(self.evidence.parent, cls, ranking))
            for cls, chance in ranking.of(self.request)
        ]

    def relations(self, least: float) -> Iterator[Candidate]:
        for number, chance in self.answers.relations.of(self.request) if self.answers.relations else ():
            relation = self.catalogue.numbered(number)
            if chance >= least:
                axiom = (SUBCLASS, self.iri, self.catalogue.restriction(relation))
                yield Candidate(chance, axiom, partial(self.evidence.relation, relation))

    def definition(self) -> Candidate | None:
        """The best that would not make the term the same as an existing class."""
        if not self.answers.definitions:
            return None
        proposals, ranking = self.answers.definitions
        reasoner, concepts, names = self.ontology.reasoner, self.ontology.forms.concepts, self.ontology.names
        for place, chance in ranking.of(self.request)[:3]:
            if chance < _LEAST_DEFINITION:
                break
            definition = proposals.definitions[self.request][place]
            expression = self.catalogue.intersection(definition)
            below = {c for c in reasoner.subclasses(expression) if concepts[c] in self.catalogue.ids}
            same = sorted(str(concepts[c]) for c in below & reasoner.superclasses(expression))
            if not same:
                reasons = partial(self.evidence.definition, definition, proposals.models[self.request])
                classified = sorted(names.show(str(concepts[c])) for c in below)
                return Candidate(
                    chance,
                    make(EQUIVALENT, [self.iri, expression]),
                    partial(_with_consequence, reasons, classified),
                )
            if chance >= _EQUIVALENT_DEFINITION and same[0] not in {
                found.iri for found in self.draft.duplicates
            }:
                evidence = f"it would be defined as {self.ontology.render(expression)}, which is this term"
                self.draft.duplicates.append(
                    Duplicate(same[0], names.show(same[0]), round(chance, 3), evidence)
                )
        return None

    def children(self, above: Collection[Term]) -> Iterator[Candidate]:
        """None of them is over one of the expressions that the term is to be under."""
        likely = [
            (cls, chance) for cls, chance in self.answers.children.of(self.request) if chance >= _LEAST_CHILD
        ]
        for cls, chance in likely:
            iri = self.catalogue.iris[cls]
            if not any(self.ontology.reasoner.follows((SUBCLASS, expression, iri)) for expression in above):
                yield Candidate(chance, (SUBCLASS, iri, self.iri), partial(self.evidence.child, cls))

    def fill(self, kinds: Collection[Kind], top: int) -> None:
        """The best parent comes first, then the other rows that we stand behind, then the guesses."""
        catalogue, draft = self.catalogue, self.draft
        definition = self.definition() if Kind.DEFINITION in kinds else None
        same = {duplicate.iri for duplicate in draft.duplicates if duplicate.score >= _SURELY_SAME}
        parents = [c for c in self.parents() if c.axiom[2] not in same or c.axiom in draft.guesses]
        draft.guesses = {c.axiom: c.score for c in parents if c.axiom in draft.guesses}
        parents = parents if Kind.SUBCLASS in kinds else []
        relations = list(self.relations(_LEAST_RELATION if parents else 0)) if Kind.RELATION in kinds else []
        relations = [c for c in relations if c.axiom[2][2] not in same]
        sure_parents = parents[:1] + [c for c in parents[1:] if c.score >= WEAK]
        children = []
        if Kind.SUBCLASS in kinds:
            above = [c.axiom[2] for c in sure_parents + ([definition] if definition else [])]
            children = [
                c for c in self.children(above) if c.axiom[1] not in {d.iri for d in draft.duplicates}
            ]
        under = {
            catalogue.iris[cls]
            for c in children
            for cls in row(catalogue.descendants, catalogue.ids[c.axiom[1]])
        }
        others = [*relations, *([definition] if definition else []), *children]
        guesses = [c for c in parents[len(sure_parents) :] if c.axiom[2] not in under] + [
            c for c in others if c.score < WEAK
        ]
        guesses.sort(key=lambda candidate: -candidate.score)
        ordered = [*draft.candidates, *sure_parents, *(c for c in others if c.score >= WEAK), *guesses]
        depth = 3 * top + 10  # vetting discards some
        draft.candidates = ordered[:depth] + [c for c in ordered[depth:] if c.axiom in draft.guesses]


def _with_consequence(reasons: Callable[[], list[Reason]], classified: list[str]) -> list[Reason]:
    if not classified:
        return reasons()
    more = len(classified) - _MOST_CLASSIFIED
    listed = ", ".join(classified[:_MOST_CLASSIFIED]) + (f" and {more:,} more" if more > 0 else "")
    return [*reasons(), Reason(Basis.CONSEQUENCE, f"it would classify {listed} under the new term")]


def vetted_rows(ontology: Ontology, drafts: Sequence[Draft], top: int, decided: Decided) -> list[Suggestion]:
    """Each term's first `top` rows that are new and safe, given all before them, of any term."""
    everything = [candidate for draft in drafts for candidate in draft.candidates]
    passed = {id(candidate) for candidate in vet(ontology, everything, len(everything), decided=decided)}
    terms, rows = {draft.term.iri: draft.term for draft in drafts}, []
    for draft in drafts:
        chosen = [candidate for candidate in draft.candidates if id(candidate) in passed][:top]
        doubts = [
            Reason(Basis.NAME, f"it may exist already, as {d.text}", against=True)
            for d in draft.duplicates[:1]
        ]
        exists = any(
            d.score >= _SURELY_SAME and d.iri not in ontology.names.obsolete for d in draft.duplicates
        )
        for rank, (score, axiom, evidence) in enumerate(chosen, 1):
            reasons = doubts + evidence()
            if axiom in draft.guesses:
                reasons.append(Reason(Basis.REVIEW, "it is the requester's guess"))
            if rank == 1:
                reasons += _other_guesses(ontology, draft, chosen)
            others = [terms[iri] for iri in names_in(axiom) if iri in terms and iri != draft.term.iri]
            change, text = Change.add(axiom, [draft.term, *others]), ontology.render(axiom)
            for term in change.new_terms:
                text = text.replace(f"<{term.iri}>", quoted(term.label))
            rows.append(
                Suggestion(
                    rank, float(f"{score:.4g}"), change, text, tuple(reasons), weak=exists or score < WEAK
                )
            )
    return rows


def _other_guesses(ontology: Ontology, draft: Draft, chosen: list[Candidate]) -> Iterator[Reason]:
    """What became of the requester's guesses that have no row."""
    first = chosen[0].axiom
    for axiom in sorted(draft.guesses.keys() - {candidate.axiom for candidate in chosen}):
        guess = f"the requester's guess, {ontology.render(axiom[2])},"
        if first[:2] == axiom[:2] and ontology.reasoner.follows((SUBCLASS, first[2], axiom[2])):
            yield Reason(Basis.REVIEW, f"{guess} is broader, and follows from this")
        else:
            yield Reason(Basis.REVIEW, f"{guess} scores {draft.guesses[axiom]:.2g}", against=True)
