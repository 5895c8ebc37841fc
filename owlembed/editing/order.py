"""Which term an axiom is filed under, and the order in which OWLAPI 4.5 writes things."""

import re
from collections.abc import Sequence
from typing import Any

from owlembed.logic.terms import AND, EQUIVALENT, INVERSE, LITERAL, ONE_OF, OR, Compound, Term
from owlembed.owl.document import ASSERTION

DECLARATION = "Declaration"
Key = tuple[Any, ...]

_CONSTRUCTORS = """
    Class ObjectProperty ObjectInverseOf DataProperty NamedIndividual AnnotationProperty
    Declaration EquivalentClasses SubClassOf DisjointClasses DisjointUnion ClassAssertion SameIndividual
    DifferentIndividuals ObjectPropertyAssertion NegativeObjectPropertyAssertion DataPropertyAssertion
    NegativeDataPropertyAssertion EquivalentObjectProperties SubObjectPropertyOf InverseObjectProperties
    FunctionalObjectProperty InverseFunctionalObjectProperty SymmetricObjectProperty AsymmetricObjectProperty
    TransitiveObjectProperty ReflexiveObjectProperty IrreflexiveObjectProperty ObjectPropertyDomain
    ObjectPropertyRange DisjointObjectProperties EquivalentDataProperties SubDataPropertyOf
    FunctionalDataProperty DataPropertyDomain DataPropertyRange DisjointDataProperties HasKey DLSafeRule
    AnnotationAssertion
    ObjectIntersectionOf ObjectUnionOf ObjectComplementOf ObjectOneOf ObjectSomeValuesFrom ObjectAllValuesFrom
    ObjectHasValue ObjectMinCardinality ObjectExactCardinality ObjectMaxCardinality ObjectHasSelf
    DataSomeValuesFrom DataAllValuesFrom DataHasValue DataMinCardinality DataExactCardinality
    DataMaxCardinality Datatype Literal
"""
_RANKS = {constructor: rank for rank, constructor in enumerate(_CONSTRUCTORS.split(), 1)}
_UNORDERED = {AND, OR, ONE_OF, EQUIVALENT, "DisjointClasses", "SameIndividual", "DifferentIndividuals"}
_SYMMETRIC = {
    EQUIVALENT,
    "DisjointClasses",
    "SameIndividual",
    "DifferentIndividuals",
    "InverseObjectProperties",
    *(f"{word}{family}Properties" for word in ("Equivalent", "Disjoint") for family in ("Object", "Data")),
}
_XML_NAME_AT_END = re.compile(r"[^\W\d][\w.-]*$")


def split_iri(iri: str) -> tuple[str, str]:
    """The namespace, and the longest ending that is an XML name."""
    tail = _XML_NAME_AT_END.search(iri, iri.rfind("/") + 1)
    return (iri[: tail.start()], tail[0]) if tail else (iri, "")


def order_key(term: Any) -> Key:
    """Names come before expressions. An axiom's annotations have no say."""
    if isinstance(term, str):
        return 0, *split_iri(term)
    if isinstance(term, int):
        return -1, term
    head, *arguments = term
    rank = _RANKS.get(head, len(_RANKS) + 1)
    if head == LITERAL:
        return rank, *arguments
    keys = [order_key(argument) for argument in arguments]
    if head in _UNORDERED:
        keys.sort()
    elif head == "ClassAssertion" or head.endswith(("PropertyAssertion", ASSERTION, "Cardinality")):
        keys[:2] = reversed(keys[:2])  # the subject first, or the property before the number
    return rank, keys


def in_order(term: Any) -> Any:
    """The term with its operands as OWLAPI writes them. The result is for writing only."""
    if not isinstance(term, tuple) or term[0] == LITERAL:
        return term
    arguments = sorted(term[1:], key=order_key) if term[0] in _UNORDERED else term[1:]
    return term[0], *map(in_order, arguments)


def subjects_of(axiom: Compound) -> list[str]:
    """The terms that an axiom can be filed under, OWLAPI's choice first. A general axiom has none."""
    head = axiom[0]
    candidates: Sequence[Term]
    if head == DECLARATION:
        candidates = axiom[1][1:]
    elif head in _SYMMETRIC:
        candidates = sorted(axiom[1:], key=order_key) if len(axiom) == 3 else ()
    elif head.endswith("Assertion"):
        candidates = axiom[2:3]
    elif head == "SubObjectPropertyOf" and not isinstance(axiom[1], str) and axiom[1][0] != INVERSE:
        candidates = axiom[2:]
    else:
        candidates = axiom[1:2]
    return [term for term in candidates if isinstance(term, str)]


def place_among(keys: Sequence[Key], key: Key) -> int:
    """The index for a new item: after the last that does not sort later. The others need not be sorted."""
    return next((place for place in range(len(keys), 0, -1) if keys[place - 1] <= key), 0)
