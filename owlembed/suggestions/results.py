"""What `suggest` returns."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from owlembed.logic.terms import Compound, digest, functional

NEW_TERM = "urn:owlembed:new-term:"
WEAK_IN_LIST, WEAK_ANSWER = 0.2, 0.05
"""Below these scores a row is a weak guess: in the whole-ontology list, and in the answer to a query."""


class Kind(StrEnum):
    SUBCLASS = "subclass"
    RELATION = "relation"
    DEFINITION = "definition"
    TYPE = "type"
    LINK = "link"


def kind_of(axiom: Compound) -> Kind:
    match axiom:
        case "EquivalentClasses", *_:
            return Kind.DEFINITION
        case "ClassAssertion", *_:
            return Kind.TYPE
        case "ObjectPropertyAssertion", *_:
            return Kind.LINK
        case "SubClassOf", _, ("ObjectSomeValuesFrom" | "ObjectHasValue", *_):
            return Kind.RELATION
    return Kind.SUBCLASS


def axiom_id(axiom: Compound) -> str:
    """A hash of the bare axiom. The letters in front keep a spreadsheet from reading a number."""
    return "ax" + digest(axiom)[:12]


class Decided(NamedTuple):
    """What curators have said so far."""

    accepted: list[Compound]
    rejected: list[Compound]
    withheld: Collection[Compound]
    """All that is not to be suggested: those, and the axioms whose decisions conflict."""


UNDECIDED = Decided([], [], ())


@dataclass(frozen=True)
class Suggestion:
    rank: int
    score: float
    axiom: Compound
    text: str
    """Manchester syntax with labels."""
    evidence: str
    weak: bool = False
    agreement: float | None = None
    """The share of an ensemble's members that have it among their ten best for its subject."""

    @property
    def id(self) -> str:
        return axiom_id(self.axiom)

    @property
    def kind(self) -> Kind:
        return kind_of(self.axiom)

    def as_json(self) -> dict[str, Any]:
        fields = {"id": self.id, "rank": self.rank, "score": self.score, "kind": self.kind.value}
        texts = {"axiom": functional(self.axiom), "text": self.text, "evidence": self.evidence}
        return fields | texts | {"weak": self.weak, "agreement": self.agreement}


@dataclass
class Suggestions:
    """A ranked list that is new and coherent as a whole. Iterating gives its rows."""

    rows: list[Suggestion] = field(default_factory=list)
    entailed: int = 0
    """How many answers to the query the ontology already entails."""
    entailed_examples: list[str] = field(default_factory=list)
    checked: dict[str, Any] | None = None
    """For a query with no hole: its axiom, text, verdict, score and evidence."""
    new_terms: dict[str, str] = field(default_factory=dict)
    """The label of each provisional IRI."""

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Suggestion:
        return self.rows[index]

    def as_json(self) -> dict[str, Any]:
        return {
            "suggestions": [row.as_json() for row in self.rows],
            "entailed": {"count": self.entailed, "examples": self.entailed_examples},
            "checked": [self.checked] if self.checked else [],
        }
