"""Restates OWL's many kinds of class and individual axiom as inclusions C ⊑ D."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from owlembed.logic.normal import nominal
from owlembed.logic.terms import (
    AND,
    INVERSE,
    NOTHING,
    OR,
    RDFS,
    SOME,
    THING,
    VALUE,
    Compound,
    Term,
    make,
)

Inclusion = tuple[Term, Term]
_MOST_PAIRWISE = 32


def inclusions(axiom: Compound) -> list[Inclusion] | None:
    """Inclusions that together say the same as `axiom`, or None if it is about properties alone."""
    match axiom:
        case "SubClassOf", sub, sup:
            return [(sub, sup)]
        case "EquivalentClasses", first, *others:
            return [pair for other in others for pair in ((first, other), (other, first))]
        case "DisjointClasses", *classes:
            return list(_disjoint(classes))
        case "DisjointUnion", whole, *parts:
            union = make(OR, parts)
            return [(whole, union), (union, whole), *_disjoint(parts)]
        case "ObjectPropertyDomain", str(role), domain:
            return [((SOME, role, THING), domain)]
        case "ObjectPropertyRange", (_, role), domain:
            return [((SOME, role, THING), domain)]
        case "DataPropertyDomain", role, domain:
            return [(("DataSomeValuesFrom", role, RDFS + "Literal"), domain)]
        case "ClassAssertion", cls, individual:
            return [(nominal(individual), cls)]
        case "SameIndividual", *individuals:
            return inclusions(("EquivalentClasses", *map(nominal, individuals)))
        case "DifferentIndividuals", *individuals:
            return list(_disjoint([nominal(i) for i in individuals]))
        case head, (inverse, role), source, target if inverse == INVERSE:
            return inclusions((head, role, target, source))
        case "ObjectPropertyAssertion", role, source, target:
            return [(nominal(source), (VALUE, role, target))]
        case "NegativeObjectPropertyAssertion", role, source, target:
            return [(make(AND, [nominal(source), (VALUE, role, target)]), NOTHING)]
        case "DataPropertyAssertion", role, source, value:
            return [(nominal(source), ("DataHasValue", role, value))]
        case "NegativeDataPropertyAssertion", role, source, value:
            return [(make(AND, [nominal(source), ("DataHasValue", role, value)]), NOTHING)]
    return None


def _disjoint(classes: Sequence[Term]) -> Iterator[Inclusion]:
    """Every pair of a short list. A long one is halved, which takes n log n axioms and not n²."""
    if len(classes) <= _MOST_PAIRWISE:
        yield from ((make(AND, pair), NOTHING) for pair in combinations(classes, 2))
        return
    halves = classes[: len(classes) // 2], classes[len(classes) // 2 :]
    yield make(AND, [make(OR, half) for half in halves]), NOTHING
    for half in halves:
        yield from _disjoint(half)
