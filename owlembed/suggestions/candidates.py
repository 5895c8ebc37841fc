"""Scored axioms on their way to the curator, and the vetting that every one of them passes."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import PLACEHOLDER
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import NormalForms
from owlembed.logic.terms import AND, HELPER, NOTHING, ONE_OF, SOME, SUBCLASS, VALUE, Compound, Term, names_in
from owlembed.ontology import Ontology
from owlembed.ranking.shortlist import Pairs
from owlembed.ranking.sparse import Floats
from owlembed.ranking.structure import IS_A
from owlembed.suggestions.results import UNDECIDED, Decided


class Candidate(NamedTuple):
    score: float
    axiom: Compound
    evidence: Callable[[], list[str]]
    """Worked out only for the few that are shown."""


def inclusion(sub: Term, sup: Term) -> Compound:
    """sub ⊑ sup, as an assertion if `sub` is an individual."""
    match sub, sup:
        case (head, source), ("ObjectHasValue", role, target) if head == ONE_OF:
            return ("ObjectPropertyAssertion", role, source, target)
        case (head, individual), _ if head == ONE_OF:
            return ("ClassAssertion", sup, individual)
    return (SUBCLASS, sub, sup)


def right_side(forms: NormalForms, role: int, target: int) -> Term:
    concept = forms.concepts[target]
    if role == IS_A:
        return concept
    return (
        (SOME, forms.roles[role], concept)
        if isinstance(concept, str)
        else (VALUE, forms.roles[role], concept[1])
    )


def as_pair(forms: NormalForms, term: Term) -> tuple[int, int] | None:
    """The (role, target) of a class or of a restriction to a name; None for anything else."""
    match term:
        case "ObjectSomeValuesFrom", role, filler if role in forms.role_ids and filler in forms.concept_ids:
            return forms.role_ids[role], forms.concept_ids[filler]
        case "ObjectHasValue", role, individual:
            return as_pair(forms, (SOME, role, (ONE_OF, individual)))
    return (IS_A, forms.concept_ids[term]) if term in forms.concept_ids else None


def best_first(pairs: Pairs, scores: Floats) -> Iterator[tuple[float, int, int, int]]:
    for i in np.argsort(-scores, kind="stable"):
        yield float(scores[i]), int(pairs.subjects[i]), int(pairs.roles[i]), int(pairs.targets[i])


def merge(lists: Iterable[Iterable[Candidate]]) -> Iterator[Candidate]:
    return heapq.merge(*lists, key=lambda candidate: -candidate.score)


def _presentable(ontology: Ontology, axiom: Compound) -> bool:
    names = ontology.names
    return not any(
        iri in names.obsolete or PLACEHOLDER.fullmatch(names.label(iri)) for iri in names_in(axiom)
    )


@contextmanager
def _assuming(ontology: Ontology, decided: Decided) -> Iterator[list[Term]]:
    """Within a `what_if`, takes accepted axioms for true, and yields a witness against each rejection.

    The witness against C ⊑ D is a class under C and disjoint with D. It is empty once C ⊑ D follows.
    """
    reasoner, witnesses, denials = ontology.reasoner, list[Term](), list[Compound]()
    for axiom in decided.accepted:
        for sub, _ in (inclusions(axiom) or [])[:1]:
            reasoner.judge(axiom, keep=True, watch=[sub])
    for number, axiom in enumerate(decided.rejected):
        match [pair for pair in inclusions(axiom) or () if not reasoner.follows((SUBCLASS, *pair))]:
            case [(sub, sup)]:
                witnesses.append(witness := f"{HELPER}witness-{number}")
                denials += [(SUBCLASS, witness, sub), (SUBCLASS, (AND, witness, sup), NOTHING)]
    with reasoner.what_if(denials):
        yield witnesses


def vet(
    ontology: Ontology,
    candidates: Iterable[Candidate],
    top: int,
    varied: bool = False,
    decided: Decided = UNDECIDED,
) -> list[Candidate]:
    """The first `top` candidates that are new and safe, given the ontology and all those before them.

    None of them was `decided`, follows from what was accepted, or makes a rejected axiom follow.
    With `varied`, one subject or one right side gets only a few rows in any stretch of the list.
    """
    chosen, seen = list[Candidate](), Counter[tuple[str, Term]]()
    with ontology.constrained() as judge, _assuming(ontology, decided) as witnesses:
        for candidate in candidates:
            sub, sup = (inclusions(candidate.axiom) or [])[0]
            if varied and (
                seen["sub", sub] > 1 + len(chosen) // 100 or seen["sup", sup] > 1 + len(chosen) // 40
            ):
                continue
            if candidate.axiom in decided.withheld or not _presentable(ontology, candidate.axiom):
                continue
            if judge(candidate.axiom, keep=True, watch=[sub, *witnesses]) == "new":
                chosen.append(candidate)
                seen.update([("sub", sub), ("sup", sup)])
                if len(chosen) == top:
                    break
    return chosen
