"""A projected ontology, as triples of rows in one parameter table."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from owlembed.logic.normal import Ints, NormalForms
from owlembed.logic.terms import Compound, Term

Edge = tuple[Term, Term, Term]
"""Head, relation, tail. A class is its IRI and an individual its nominal, as in `NormalForms`."""

IS_A, TYPE, HAS_SUBCLASS = ("relation", "is a"), ("relation", "type"), ("relation", "has subclass")
"""`IS_A` is OWL2Vec*'s `subclassof` and CatE's `arrow`."""


def role(iri: Term) -> Compound:
    """An object property, kept apart from a class with the same IRI."""
    return ("role", iri)


class Graph(NamedTuple):
    """The rows are the concepts, the roles, `IS_A`, `TYPE`, and then whatever else the edges mention."""

    edges: Ints
    nodes: Ints
    """The rows that may be drawn as false tails."""
    size: int

    @classmethod
    def of(cls, edges: Iterable[Edge], forms: NormalForms) -> "Graph":
        rows = {term: i for i, term in enumerate([*forms.concepts, *map(role, forms.roles), IS_A, TYPE])}
        numbers = [rows.setdefault(term, len(rows)) for edge in edges for term in edge]
        triples = np.unique(np.array(numbers, dtype=np.int64).reshape(-1, 3), axis=0)
        return cls(triples, np.union1d(triples[:, ::2], np.flatnonzero(forms.named)), len(rows))
