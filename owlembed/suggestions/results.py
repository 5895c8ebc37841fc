"""What `suggest` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from owlembed.changes import NewTerm, Suggestion

LIKELY, POSSIBLE = 0.9, 0.5
"""The least score of each tier."""
WEAK_IN_LIST, WEAK_ANSWER = 0.2, 0.05
"""Below these, a row with no tier is a weak guess: in a whole-ontology list, and in an answer to a query."""


class Tier(StrEnum):
    """How far a row with a calibrated score can be trusted. docs/results.md says how often each is right."""

    LIKELY = "likely"
    POSSIBLE = "possible"
    WEAK = "weak"

    @classmethod
    def of(cls, score: float) -> "Tier":
        if score >= LIKELY:
            return cls.LIKELY
        return cls.POSSIBLE if score >= POSSIBLE else cls.WEAK


@dataclass(frozen=True)
class Duplicate:
    """An existing term that may be the one that was asked for."""

    iri: str
    text: str
    score: float
    evidence: str


@dataclass(frozen=True)
class Pattern:
    """A way of naming that goes with an axiom, and leaves gaps."""

    id: str
    text: str
    holding: int
    fitting: int
    """Of this many pairs of classes that are so named, `holding` have the axiom."""
    gaps: int
    examples: tuple[str, ...]
    """Some of those that have it."""


@dataclass
class Suggestions:
    """A ranked list that is new and coherent as a whole. Iterating gives its rows."""

    rows: list[Suggestion] = field(default_factory=list)
    entailed: int = 0
    """How many answers to the query the ontology already entails."""
    entailed_examples: list[str] = field(default_factory=list)
    checked: dict[str, Any] | None = None
    """For a query with no hole: its axiom, text, verdict, score and evidence."""
    terms: dict[NewTerm, list[Duplicate]] = field(default_factory=dict)
    """The terms that were asked for, each with the existing ones that it may duplicate."""
    patterns: list[Pattern] = field(default_factory=list)
    """Those that leave so many gaps that one row stands for them all. That row's `pattern` is their text."""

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
            "patterns": [vars(pattern) | {"examples": list(pattern.examples)} for pattern in self.patterns],
            "terms": [
                {"label": term.label, "iri": term.iri, "duplicates": [vars(found) for found in duplicates]}
                for term, duplicates in self.terms.items()
            ],
        }
