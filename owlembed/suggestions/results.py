"""What `suggest` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from owlembed.changes import NewTerm, Suggestion

WEAK_IN_LIST, WEAK_ANSWER = 0.2, 0.05
"""Below these scores a row is a weak guess: in the whole-ontology list, and in the answer to a query."""


@dataclass(frozen=True)
class Duplicate:
    """An existing term that may be the one that was asked for."""

    iri: str
    text: str
    score: float
    evidence: str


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
            "terms": [
                {"label": term.label, "iri": term.iri, "duplicates": [vars(found) for found in duplicates]}
                for term, duplicates in self.terms.items()
            ],
        }
