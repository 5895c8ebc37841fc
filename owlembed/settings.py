"""The settings of a training run. One set of defaults serves every ontology."""

from dataclasses import dataclass
from enum import StrEnum

from owlembed.errors import UsageError

MAX_DIM = 4096


class Recipe(StrEnum):
    RANKING = "ranking"


@dataclass(frozen=True)
class Settings:
    dim: int = 200
    method: str = "transbox"
    recipe: Recipe = Recipe.RANKING
    seed: int = 0
    passes: int = 8
    """The most passes over the axioms. Training stops sooner once validation stops improving."""
    words: bool = True
    """Whether labels and names are read at all."""
    ranker: bool = True
    """Whether the second stage is trained."""
    batch: int = 1024
    rivals: int = 1024
    rate: float = 0.1
    dropout: float = 0.2

    def __post_init__(self) -> None:
        limits = {"dim": MAX_DIM, "passes": 10_000, "batch": 1 << 16, "rivals": 1 << 16}
        for name, most in limits.items():
            if not 1 <= getattr(self, name) <= most:
                raise UsageError(f"{name} must be from 1 to {most:,}")
        if self.recipe not in list(Recipe):
            raise UsageError(f"unknown recipe {self.recipe!r}; choose from {', '.join(Recipe)}")
        if not 0 <= self.seed < 1 << 63:
            raise UsageError("seed must be a 63-bit number, not negative")
        if not (self.rate > 0 and 0 <= self.dropout < 1):
            raise UsageError("rate must be above 0, and dropout from 0 to below 1")
