"""Scored axioms on their way to the curator."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from owlembed.changes import Reason
from owlembed.logic.inclusions import inclusions
from owlembed.logic.normal import NormalForms
from owlembed.logic.terms import ONE_OF, SOME, SUBCLASS, VALUE, Compound, Term
from owlembed.ranking.sparse import Floats
from owlembed.ranking.structure import IS_A
from owlembed.ranking.triples import Triples


class Candidate(NamedTuple):
    score: float
    axiom: Compound
    evidence: Callable[[], list[Reason]]
    """Worked out only for the few that are shown."""


class Calibrated(Candidate):
    """Its score is the chance that it is right."""

    __slots__ = ()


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
    if isinstance(concept, str):
        return (SOME, forms.roles[role], concept)
    _, individual = concept
    return (VALUE, forms.roles[role], individual)


def axiom_of(forms: NormalForms, subject: int, role: int, target: int) -> Compound:
    return inclusion(forms.concepts[subject], right_side(forms, role, target))


def role_and_target(forms: NormalForms, term: Term) -> tuple[int, int] | None:
    """The (role, target) of a class or of a restriction to a name; None for anything else."""
    match term:
        case "ObjectSomeValuesFrom", role, filler if role in forms.role_ids and filler in forms.concept_ids:
            return forms.role_ids[role], forms.concept_ids[filler]
        case "ObjectHasValue", role, individual:
            return role_and_target(forms, (SOME, role, (ONE_OF, individual)))
    return (IS_A, forms.concept_ids[term]) if term in forms.concept_ids else None


def triple_of(forms: NormalForms, axiom: Compound) -> tuple[int, int, int] | None:
    """The (subject, role, target) of an axiom of a shape that the ranker scores."""
    match inclusions(axiom):
        case [(sub, sup)] if sub in forms.concept_ids and (right := role_and_target(forms, sup)):
            return forms.concept_ids[sub], *right
    return None


def best_first(triples: Triples, scores: Floats) -> Iterator[tuple[float, int, int, int]]:
    """(score, subject, role, target) of each triple."""
    for i in np.argsort(-scores, kind="stable"):
        yield float(scores[i]), int(triples.subjects[i]), int(triples.roles[i]), int(triples.targets[i])


def merge(lists: Iterable[Iterable[Candidate]]) -> Iterator[Candidate]:
    """One list, best first, of lists that each are so."""
    return heapq.merge(*lists, key=lambda candidate: -candidate.score)
