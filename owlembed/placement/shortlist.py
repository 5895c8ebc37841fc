"""A few candidates for each request, with what is known for and against each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from owlembed.logic.normal import Ints
from owlembed.placement.comparison import highest, pick
from owlembed.ranking.sparse import (
    Floats,
    Mask,
    Matrix,
    canonical,
    cells,
    join,
    logistic,
    row_entries,
    sizes,
    strongest,
)

_DEPTH, _PATIENCE = 30, 3
REQUIRED = 1000.0
"""A prior that puts a candidate on the list whatever else speaks for it."""


@dataclass
class Shortlist:
    """B requests with C candidates each."""

    candidates: Ints
    valid: Mask
    """False for the padding of a request that has fewer."""
    features: Mapping[str, NDArray[Any]]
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


def among(relation: Matrix, classes: Ints) -> Mask:
    """(B, C, C): relation[classes[b, i], classes[b, j]], where i is not j."""
    requests, width = classes.shape
    keys = (np.arange(requests)[:, None] * relation.shape[1] + classes).ravel()
    order = np.argsort(keys, kind="stable")
    sources, related = row_entries(relation, classes.ravel())
    entries, places = join(keys[order], sources // width * relation.shape[1] + related)
    found = np.zeros((requests * width, width), bool)
    found[sources[entries], order[places] % width] = True
    return found.reshape(requests, width, width) & ~np.eye(width, dtype=bool)


def by_rank(scores: Floats | Matrix, depth: int = _DEPTH) -> Matrix:
    """For each row's highest positive scores, a weight that falls with rank. Sums of these fuse lists."""
    if isinstance(scores, np.ndarray):
        scores = highest(scores, depth)
    top = strongest(scores, depth)
    top.data = 1 / (_PATIENCE + _ranks(top)).astype(np.float32)
    return top


def _ranks(scores: Matrix) -> Ints:
    """Of each entry within its row, from 0."""
    rows, ranks = cells(scores)[0], np.zeros(scores.nnz, np.int64)
    ranks[np.lexsort((-scores.data, rows))] = np.arange(scores.nnz) - scores.indptr[rows]
    return ranks


def chosen(prior: Matrix, count: int) -> tuple[Ints, Mask, Floats]:
    """(columns, valid, priors) of each row's `count` highest priors, among them all required ones."""
    prior = canonical(prior)
    count = max(count, int((prior >= REQUIRED).sum(axis=1).max()))
    top = strongest(prior, count)
    rows, columns = cells(top)
    candidates = np.zeros((prior.shape[0], count), np.int64)
    candidates[rows, _ranks(top)] = columns
    valid = np.arange(count) < sizes(top)[:, None]
    return candidates, valid, pick(prior, candidates) % REQUIRED
