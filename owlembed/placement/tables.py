"""Idioms for tables that have a row for each of B requests, and C candidates in each row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse

from owlembed.logic.normal import Ints
from owlembed.ranking.sparse import (
    Floats,
    Mask,
    Matrix,
    at,
    canonical,
    cells,
    dot,
    join,
    matrix,
    row_entries,
    sizes,
    strongest,
)

_DEPTH, _PATIENCE = 30, 3
_CELLS_AT_ONCE = 1 << 18
"""Few enough that the terms of their sums stay in the processor's cache."""


def table_of(entries: Sequence[tuple[int, int, float]], shape: tuple[int, int]) -> Matrix:
    """From (row, column, value). A cell gets the largest of its values."""
    rows, columns, values = np.array(entries, dtype=np.float64).reshape(-1, 3).T
    return matrix(rows.astype(np.int64), columns.astype(np.int64), shape, values.astype(np.float32))


def counts_of(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """How often each cell is given."""
    return canonical(sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape))


def best(scores: Floats, count: int) -> Ints:
    """The columns of each row's highest scores, the highest first."""
    return torch.from_numpy(scores).topk(min(count, scores.shape[1])).indices.numpy()


def pick(table: NDArray[Any] | Matrix, columns: Ints) -> NDArray[Any]:
    """table[b, columns[b, c]]"""
    if isinstance(table, np.ndarray):
        return np.take_along_axis(table, columns, 1)
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    return at(canonical(table), rows, columns.ravel()).reshape(columns.shape)


def overlap(requests: Matrix, table: Matrix, classes: Ints) -> Floats:
    """pick(requests @ table.T, classes), in time that grows with those rows of `table` alone."""
    rows = np.repeat(np.arange(len(classes)), classes.shape[1])
    return dot(table, classes.ravel(), canonical(requests), rows).reshape(classes.shape)


def product(requests: Matrix, table: Matrix) -> Floats:
    """(requests @ table).toarray(), without the sparse product, which is slow where most cells fill."""
    result = np.empty((requests.shape[0], table.shape[1]), np.float32)
    step = max(_CELLS_AT_ONCE // table.shape[1], 1)
    for start in range(0, len(result), step):
        starts = requests.indptr[start : start + step + 1]
        used = slice(starts[0], starts[-1])
        terms = table[requests.indices[used]]
        terms.data *= requests.data[used].repeat(sizes(terms))
        part = result[start : start + step]
        sparse.csr_array((terms.data, terms.indices, terms.indptr[starts - starts[0]]), part.shape).toarray(
            out=part
        )
    return result


def scatter(columns: Ints, values: Floats, width: int) -> Matrix:
    """The opposite of `pick`."""
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    return canonical(sparse.csr_array((values.ravel(), (rows, columns.ravel())), shape=(len(columns), width)))


def highest(scores: Floats, count: int) -> Matrix:
    """Each row's highest scores, where they are positive."""
    columns = best(scores, count)
    return scatter(columns, pick(scores, columns).clip(0), scores.shape[1])


class Around:
    """The classes that `links`, such as children or parents, reach from each of some (B, C) classes."""

    def __init__(self, links: Matrix, classes: Ints, hidden: Matrix) -> None:
        cell, others = row_entries(links, classes.ravel())
        requests = cell // classes.shape[1]
        seen = at(hidden, requests, others) == 0
        self._requests, self._others = requests[seen], others[seen]
        self.counts = np.bincount(cell[seen], minlength=classes.size).reshape(classes.shape)
        self._filled = self.counts > 0
        self._starts = np.flatnonzero(np.diff(cell[seen], prepend=-1))

    def _reduced(self, how: np.ufunc, table: Floats) -> Floats:
        result = np.zeros(self.counts.shape, np.float32)
        result[self._filled] = how.reduceat(table[self._requests, self._others], self._starts)
        return result

    def most(self, table: Floats) -> Floats:
        return self._reduced(np.maximum, table)

    def mean(self, table: Floats) -> Floats:
        return np.divide(self._reduced(np.add, table), self.counts.clip(1), dtype=np.float32)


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
    top.data = 1 / (_PATIENCE + ranks_in_rows(top)).astype(np.float32)
    return top


def ranks_in_rows(scores: Matrix) -> Ints:
    """Of each entry within its row, from 0."""
    rows, ranks = cells(scores)[0], np.zeros(scores.nnz, np.int64)
    ranks[np.lexsort((-scores.data, rows))] = np.arange(scores.nnz) - scores.indptr[rows]
    return ranks
