"""A few candidates for each request, with what is known for and against each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from owlembed.logic.normal import Ints
from owlembed.placement.tables import pick, ranks_in_rows
from owlembed.ranking.sparse import (
    Floats,
    Mask,
    Matrix,
    canonical,
    cells,
    logistic,
    sizes,
    strongest,
)

Features = dict[str, NDArray[Any]]
_FIRST = 1000.0


@dataclass
class Shortlist:
    """B requests with C candidates each."""

    candidates: Ints
    valid: Mask
    """False for the padding of a request that has fewer."""
    features: Features
    """Each is (B, C), or (B, 1) if it is the same for all candidates."""
    links: Mask
    """(B, L, C, C): L relations among the candidates, such as which is under which."""

    def stacked(self, names: Iterable[str]) -> Floats:
        """(B, C, F). A feature that was not computed, such as one of an encoder, is 0."""
        columns = [np.broadcast_to(self.features.get(name, 0), self.valid.shape) for name in names]
        return np.stack(columns, axis=-1, dtype=np.float32)


@dataclass
class Ranking:
    shortlist: Shortlist
    odds: Floats
    """(B, C): the log-odds of each candidate."""

    @cached_property
    def chances(self) -> Floats:
        return logistic(self.odds)

    def with_odds(self, request: int) -> list[tuple[int, float, float]]:
        """One request's candidates, each with its chance and its log-odds, the best first."""
        order = np.argsort(-self.odds[request], kind="stable")
        places = order[self.shortlist.valid[request, order]]
        columns = self.shortlist.candidates, self.chances, self.odds
        return list(zip(*(column[request, places].tolist() for column in columns), strict=True))

    def of(self, request: int) -> list[tuple[int, float]]:
        """One request's candidates with their chances, the best first."""
        return [(candidate, chance) for candidate, chance, _ in self.with_odds(request)]

    def feature(self, name: str, request: int, candidate: int) -> float:
        place = np.argmax(self.shortlist.candidates[request] == candidate)
        return float(self.shortlist.features[name][request, place])


def chosen(prior: Matrix, count: int, required: Matrix | None = None) -> tuple[Ints, Mask, Floats]:
    """(columns, valid, priors) of the `count` highest priors of each row, among them all `required` ones."""
    prior = raised = canonical(prior)
    if required is not None:
        raised, count = prior + _FIRST * required, max(count, int(sizes(required).max()))
    top = strongest(raised, count)
    rows, columns = cells(top)
    candidates = np.zeros((prior.shape[0], count), np.int64)
    candidates[rows, ranks_in_rows(top)] = columns
    valid = np.arange(count) < sizes(top)[:, None]
    return candidates, valid, pick(prior, candidates)
