"""The intermediate representation: EL++ normal forms as integer arrays over interned names."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from owlembed.logic.terms import AND, CHAIN, HELPER, ONE_OF, SOME, SUBCLASS, Compound, Term, make

Ints = NDArray[np.int64]
TOP, BOTTOM = 0, 1

# The columns of each form: c is a concept (class, helper, nominal, ⊤ or ⊥) and r a role.
FORMS = {
    "nf1": "cc",
    "nf2": "ccc",
    "nf3": "crc",
    "nf4": "rcc",
    "disjoint": "cc",
    "subrole": "rr",
    "chain": "rrr",
    "range": "rc",
    "reflexive": "r",
}
SHAPES = {
    "nf1": "A ⊑ B",
    "nf2": "A ⊓ B ⊑ C",
    "nf3": "A ⊑ ∃r.B",
    "nf4": "∃r.A ⊑ B",
    "disjoint": "A ⊓ B ⊑ ⊥",
    "subrole": "r ⊑ s",
    "chain": "r ∘ s ⊑ t",
    "range": "ran(r) ⊑ A",
    "reflexive": "ε ⊑ r",
}
CLASS_FORMS = ("nf1", "nf2", "nf3", "nf4")


@dataclass(frozen=True)
class NormalForms:
    """Names and rows are sorted, so equal ontologies give equal arrays.

    A concept is a class IRI or, for an individual, `("ObjectOneOf", iri)`.
    """

    concepts: list[Term]
    roles: list[str]
    rows: dict[str, Ints]

    @cached_property
    def concept_ids(self) -> dict[Term, int]:
        return {concept: i for i, concept in enumerate(self.concepts)}

    @cached_property
    def role_ids(self) -> dict[str, int]:
        return {role: i for i, role in enumerate(self.roles)}

    @cached_property
    def nominal(self) -> NDArray[np.bool_]:
        return np.array([not isinstance(concept, str) for concept in self.concepts])

    @cached_property
    def named(self) -> NDArray[np.bool_]:
        """Which concepts are the ontology's classes: not ⊤, ⊥, a helper or an individual."""
        mask = np.array([isinstance(c, str) and not c.startswith(HELPER) for c in self.concepts])
        mask[[TOP, BOTTOM]] = False
        return mask

    def counts(self) -> dict[str, int]:
        return {form: len(rows) for form, rows in self.rows.items()}

    def rows_over(self, other: "NormalForms") -> dict[str, Ints]:
        """The rows in the ids of `other`, less those that use a name that it lacks."""
        ids = {
            "c": np.array([other.concept_ids.get(c, -1) for c in self.concepts], dtype=np.int64),
            "r": np.array([other.role_ids.get(r, -1) for r in self.roles], dtype=np.int64),
        }
        found = {}
        for form, kinds in FORMS.items():
            rows = np.column_stack(
                [ids[k][column] for k, column in zip(kinds, self.rows[form].T, strict=True)]
            )
            found[form] = rows[(rows >= 0).all(axis=1)]
        return found

    def fingerprint(self) -> str:
        state = hashlib.sha256(repr((self.concepts, self.roles, self.counts())).encode())
        for rows in self.rows.values():
            state.update(rows.astype("<i8").tobytes())
        return state.hexdigest()

    def axiom(self, form: str, row: Sequence[int]) -> Compound:
        """One row as an OWL axiom."""
        tables: dict[str, Sequence[Term]] = {"c": self.concepts, "r": self.roles}
        parts = [tables[kind][i] for kind, i in zip(FORMS[form], row, strict=True)]
        match form, *parts:
            case "nf1", (_, individual), str(cls):
                return ("ClassAssertion", cls, individual)
            case "nf1", a, b:
                return (SUBCLASS, a, b)
            case "nf2", a, b, c:
                return (SUBCLASS, make(AND, [a, b]), c)
            case "nf3", (_, source), r, (_, target):
                return ("ObjectPropertyAssertion", r, source, target)
            case "nf3", a, r, b:
                return (SUBCLASS, a, (SOME, r, b))
            case "nf4", r, a, b:
                return (SUBCLASS, (SOME, r, a), b)
            case "disjoint", a, b:
                return (SUBCLASS, make(AND, [a, b]), self.concepts[BOTTOM])
            case "subrole", r, s:
                return ("SubObjectPropertyOf", r, s)
            case "chain", r, s, t:
                transitive = ("TransitiveObjectProperty", r)
                return transitive if r == s == t else ("SubObjectPropertyOf", (CHAIN, r, s), t)
            case "range", r, a:
                return ("ObjectPropertyRange", r, a)
        return ("ReflexiveObjectProperty", *parts)

    def axioms(self) -> Iterator[Compound]:
        for form, rows in self.rows.items():
            for row in rows.tolist():
                yield self.axiom(form, row)


def nominal(individual: str) -> Compound:
    return (ONE_OF, individual)
