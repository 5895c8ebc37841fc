"""The settings of a training run. One set of defaults serves every ontology."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from owlembed.embedding.plugins import DEFAULT_METHOD, load_plugin
from owlembed.support.errors import UsageError

MAX_DIM = 4096


class Recipe(StrEnum):
    RANKING = "ranking"
    PAPER = "paper"


class Aggregate(StrEnum):
    MIN = "min"
    MAX = "max"
    MEAN = "mean"
    MEDIAN = "median"


class Membership(StrEnum):
    GEOMETRIC = "geometric"
    SIMILARITY = "similarity"


_PAPER = {"words": False, "ranker": False, "dropout": 0.0, "rivals": 1024}
_WITHOUT_WORDS = {"passes": 8}  # with no words to share, boxes learn more slowly
_PAPER_STEPS, _PAPER_REACH = 1000, 2.5  # the paper takes 5,000 steps at a rate of 0.0005
_RANKING_ONLY = {"passes", "dropout", "narrowest"}
_PUBLISHED_ONLY = {"steps", "margin", "regularizer", "negatives", "distance", "least_offset", "extended"}
_RANGES = {
    "dim": (1, MAX_DIM),
    "seed": (0, (1 << 63) - 1001),
    "models": (1, 1000),
    "batch": (1, 1 << 16),
    "rate": (1e-9, 1000),
    "passes": (1, 10_000),
    "rivals": (1, 1 << 16),
    "dropout": (0, 0.99),
    "narrowest": (0, 1),
    "steps": (1, 10_000_000),
    "margin": (-1000, 1000),
    "regularizer": (0, 1000),
    "negatives": (0, 1000),
    "distance": (0, 1000),
    "least_offset": (0, 1000),
}


@dataclass(frozen=True, init=False)
class Settings:
    """What is not given takes the default of the method and recipe."""

    dim: int = 200
    method: str = DEFAULT_METHOD
    recipe: Recipe = Recipe.RANKING
    seed: int = 0
    models: int = 1
    aggregate: Aggregate = Aggregate.MEAN
    batch: int = 1024
    rate: float = 0.1

    # The ranking recipe
    passes: int = 4
    """The most passes over the axioms. Training stops sooner once validation stops improving."""
    words: bool = True
    """Whether labels and names are read at all."""
    ranker: bool = True
    """Whether the second stage is trained."""
    rivals: int = 512
    """The negatives that a batch shares."""
    dropout: float = 0.2
    narrowest: float = 0.7
    """An intersection keeps at least this share of the narrower box's width, on each axis."""

    # The published recipes
    steps: int = 5000
    margin: float = 0.0
    """Above 0 it is lenient, in every method."""
    regularizer: float = 1.0
    negatives: int = 1
    """For each A ⊑ ∃r.B."""
    distance: float = 1.0
    """How far apart a negative is pushed."""
    least_offset: float = 0.0
    """Narrower boxes are penalised, so that they stay visible in a picture."""
    enhance: bool = True
    extended: bool = True
    """Whether an intersection may be empty on some axes and not on others."""
    membership: Membership = Membership.GEOMETRIC

    def __init__(self, **given: Any) -> None:
        kinds: dict[str, Any] = {field.name: field.type for field in fields(self)}
        if unknown := sorted(given.keys() - kinds.keys()):
            raise UsageError(f"unknown setting {unknown[0]!r}; choose from {', '.join(kinds)}")
        given = {name: _checked(name, value, kinds[name]) for name, value in given.items()}
        method = given.get("method", DEFAULT_METHOD)
        if method != DEFAULT_METHOD:
            if given.setdefault("recipe", Recipe.PAPER) != Recipe.PAPER:
                raise UsageError(f"{method} has only the recipe of its paper; leave out --recipe")
            given = {"rate": 0.005, **getattr(load_plugin(method), "defaults", {}), **given}
        if given.get("recipe") == Recipe.PAPER:
            given = _PAPER | given
            if method == DEFAULT_METHOD:
                given.setdefault("rate", min(_PAPER_REACH / given.setdefault("steps", _PAPER_STEPS), 0.01))
            if given["words"] or given["ranker"]:
                raise UsageError("words and the ranker belong to TransBox's ranking recipe")
        elif given.get("membership") == Membership.SIMILARITY:
            raise UsageError("the similarity loss goes with --recipe paper, or with another --method")
        elif not given.get("words", True):
            given = _WITHOUT_WORDS | given
        for name in kinds:
            object.__setattr__(self, name, given.get(name, getattr(Settings, name)))

    @classmethod
    def chosen(cls, given: Mapping[str, Any]) -> "Settings":
        """As the constructor, but a changed setting that the recipe does not read is refused."""
        settings = cls(**given)
        settings.check_effect(given)
        return settings

    def why_no_effect(self, name: str) -> str | None:
        """For a setting that was changed, although this method or recipe does not read it."""
        if self.recipe == Recipe.RANKING and name in _PUBLISHED_ONLY:
            why = f"{name} has no effect in the ranking recipe; it goes with --recipe paper"
        elif self.recipe == Recipe.PAPER and name in _RANKING_ONLY:
            why = f"{name} has no effect in the paper recipe; it goes with --recipe ranking"
        elif self.method != DEFAULT_METHOD and name in ("enhance", "extended"):
            why = f"{name} has no effect on {self.method}; it is a switch of {DEFAULT_METHOD}"
        else:
            return None
        plain = Settings(method=self.method, recipe=self.recipe)
        return None if getattr(self, name) == getattr(plain, name) else why

    def check_effect(self, names: Iterable[str]) -> None:
        for name in names:
            if why := self.why_no_effect(name):
                raise UsageError(why)


def _checked(name: str, value: Any, kind: Any) -> Any:
    if issubclass(kind, StrEnum):
        if value not in list(kind):
            raise UsageError(f"unknown {name} {value!r}; choose from {', '.join(kind)}")
    elif kind in (str, bool):
        if not isinstance(value, kind):
            raise UsageError(f"{name} must be {'a name' if kind is str else 'true or false'}")
    else:
        least, most = _RANGES[name]
        if (
            not hasattr(value, "real")
            or not least <= value <= most
            or (kind is int and value != math.floor(value))
        ):
            number = "a whole number" if kind is int else "a number"
            raise UsageError(f"{name} must be {number} from {least:,} to {most:,}")
    return kind(value)
