"""A change to an ontology, and a finding that proposes one.

One `Change` travels from its finder through vetting, the review folder and the ledger to the exports.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from owlembed.logic.terms import Compound, digest, functional, names_in

NEW_TERM = "urn:owlembed:new-term:"
"""How the IRI of a term starts until `apply` gives it a real one."""


@dataclass(frozen=True)
class NewTerm:
    """A class that someone has asked for."""

    iri: str
    label: str
    definition: str = ""
    synonyms: tuple[str, ...] = ()
    source: str = ""

    @classmethod
    def requested(
        cls, label: str, definition: str = "", synonyms: Iterable[str] = (), source: str = ""
    ) -> "NewTerm":
        """With a provisional IRI. One label with two definitions makes two terms."""
        key = f"{label}\n{definition}" if definition else label
        return cls(NEW_TERM + digest(key), label, definition, tuple(synonyms), source)


class Action(StrEnum):
    ADD = "add"
    REMOVE = "remove"
    REPLACE = "replace"
    CREATE = "create"
    FLAG = "flag"
    """Changes nothing: a finding with no remedy is a row only so that it can be dismissed."""


@dataclass(frozen=True)
class Change:
    """Two changes are equal if they do the same to the same axioms."""

    action: Action
    axiom: Compound
    """What is added, removed or put in the place of `old`. For a new term, its declaration."""
    old: Compound | None = None
    new_terms: tuple[NewTerm, ...] = field(default=(), compare=False)
    """The terms of `axiom` that the ontology does not have yet."""

    @classmethod
    def add(cls, axiom: Compound, new_terms: Iterable[NewTerm] = ()) -> "Change":
        used = set(names_in(axiom))
        return cls(Action.ADD, axiom, new_terms=tuple(term for term in new_terms if term.iri in used))

    @classmethod
    def remove(cls, axiom: Compound) -> "Change":
        return cls(Action.REMOVE, axiom)

    @classmethod
    def replace(cls, old: Compound, new: Compound) -> "Change":
        return cls(Action.REPLACE, new, old)

    @classmethod
    def create(cls, term: NewTerm) -> "Change":
        return cls(Action.CREATE, ("Declaration", ("Class", term.iri)), new_terms=(term,))

    @classmethod
    def flag(cls, claim: Compound) -> "Change":
        return cls(Action.FLAG, claim)

    @property
    def added(self) -> Compound | None:
        """The logical axiom that the ontology gains."""
        return self.axiom if self.action in (Action.ADD, Action.REPLACE) else None

    @property
    def removed(self) -> Compound | None:
        """The logical axiom that the ontology loses."""
        return self.axiom if self.action == Action.REMOVE else self.old

    @property
    def id(self) -> str:
        """The same in every run. The letters in front keep a spreadsheet from reading a number."""
        match self.action:
            case Action.ADD:
                return axiom_id(self.axiom)
            case Action.REMOVE:
                return "rm" + digest(self.axiom)[:12]
            case Action.REPLACE:
                return "re" + digest(("Replace", self.old, self.axiom))[:12]
            case Action.CREATE:
                return "nt" + digest(self.axiom)[:12]
            case Action.FLAG:
                return "fl" + digest(self.axiom)[:12]


def axiom_id(axiom: Compound) -> str:
    """The id of the change that adds this axiom."""
    return "ax" + digest(axiom)[:12]


class Basis(StrEnum):
    """What a reason rests on."""

    PATTERN = "pattern"
    NEIGHBOURS = "neighbours"
    NAME = "name"
    DEFINITION = "definition"
    LOGIC = "logic"
    EMBEDDING = "embedding"
    REVIEW = "review"
    """What a curator or a requester has said."""
    CONSEQUENCE = "consequence"
    """What else the change would do, such as make a parent redundant."""
    NOTE = "note"
    """Of no known basis: a remark, or evidence that an older folder stored as plain text."""


@dataclass(frozen=True)
class Reason:
    basis: Basis
    text: str
    against: bool = False
    """Whether it speaks against the change."""
    quote: str = ""
    """The deciding words, exactly as a text definition has them."""

    def as_json(self) -> dict[str, Any]:
        return {"basis": self.basis.value, "text": self.text, "against": self.against, "quote": self.quote}


class Kind(StrEnum):
    """The shapes of axiom that are suggested."""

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


@dataclass(frozen=True)
class Finding:
    """A change with the case for it: one row of a list."""

    rank: int
    score: float
    change: Change
    text: str
    """The change in Manchester syntax with labels."""
    reasons: tuple[Reason, ...]
    weak: bool = False
    """Whether it is a guess that owlembed does not stand behind."""
    fault: str | None = None
    """For a remedy that `check` proposes, the kind of fault that it mends."""
    tier: str | None = None
    """`likely`, `possible` or `weak`, where the score is calibrated."""
    pattern: str | None = None
    """What the rows share that one pattern proposes."""
    alternatives: tuple[Change, ...] = ()
    """The next best changes in its place."""

    @property
    def id(self) -> str:
        return self.change.id

    @property
    def axiom(self) -> Compound:
        return self.change.axiom

    @property
    def kind(self) -> str:
        return self.fault or kind_of(self.axiom)

    @property
    def evidence(self) -> str:
        """The reasons as one line."""
        texts = [reason.text for reason in self.reasons]
        if self.weak:
            texts.insert(0, "a weak guess")
        return "; ".join(texts)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "rank": self.rank,
            "score": self.score,
            "kind": str(self.kind),
            "action": self.change.action.value,
            "axiom": functional(self.axiom),
            "old": None if self.change.old is None else functional(self.change.old),
            "text": self.text,
            "evidence": self.evidence,
            "reasons": [reason.as_json() for reason in self.reasons],
            "weak": self.weak,
            "tier": self.tier,
            "pattern": self.pattern,
        }


@dataclass(frozen=True)
class Suggestion(Finding):
    """A finding that proposes a missing axiom."""

    agreement: float | None = None
    """The share of an ensemble's members that have it among their ten best for its subject."""

    @property
    def term(self) -> str | None:
        """The label of the requested term that it places."""
        return self.change.new_terms[0].label if self.change.new_terms else None

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"agreement": self.agreement, "term": self.term}


@dataclass(frozen=True)
class Decided:
    """What curators have said so far."""

    accepted: tuple[Compound, ...] = ()
    """The axioms that accepted changes add. They are taken for true."""
    rejected: tuple[Compound, ...] = ()
    """The axioms whose addition was rejected. They are taken for false."""
    withheld: frozenset[Change] = frozenset()
    """All that is not to be proposed again: accepted, rejected, unwanted or in conflict."""
    declined: frozenset[Change] = frozenset()
    """Those of `withheld` that were rejected or are unwanted."""


UNDECIDED = Decided()
