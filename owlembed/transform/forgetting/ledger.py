"""The limits of one forgetting, and its account of what it kept as a helper or lost."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from owlembed.logic.normalize import Loss
from owlembed.logic.terms import HELPER, Compound, Term, digest, substitute

MAX_SIZE = 80
"""The most names that an expression may grow to. It also keeps nesting within the readers' limit."""

Reason = Literal["cycle", "budget", "chain", "range", "nominal"]


class Helper(NamedTuple):
    """A new name. Every axiom of the result is entailed when it is read as `meaning`."""

    iri: str
    kind: Literal["class", "property"]
    meaning: Term
    reason: Reason


class Ledger:
    def __init__(self, budget: int, taken: Iterable[str]) -> None:
        self.budget = budget
        self.helpers: dict[str, Helper] = {}
        self.losses: dict[Compound, Loss] = {}
        self.aliases: dict[str, Term] = {}
        """What each name that is made up on the way stands for."""
        self._salt = digest(("", *sorted(name for name in taken if name.startswith(HELPER))))

    def alias(self, meaning: Term, kind: str = "part") -> str:
        meaning = substitute(meaning, self.aliases)
        name = HELPER + digest((kind + self._salt, meaning))
        self.aliases[name] = meaning
        return name

    def helper(self, meaning: Term, reason: Reason, kind: Literal["class", "property"] = "class") -> str:
        name = self.alias(meaning, kind)
        self.helpers.setdefault(name, Helper(name, kind, self.aliases[name], reason))
        return name

    def lose(self, axiom: Compound, fate: Literal["weakened", "dropped"], reason: str) -> None:
        self.losses.setdefault(axiom, Loss(axiom, fate, reason))
