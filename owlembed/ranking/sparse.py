"""Sparse-matrix idioms that compute a feature for a million pairs at once."""

from collections.abc import Collection, Sequence
from copy import copy
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from owlembed.logic.normal import Ints

Matrix: TypeAlias = sparse.csr_array
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


def canonical(m: Matrix) -> Matrix:
    """CSR with sorted rows and no stored zeros, which `at` needs for its binary search."""
    if m.format != "csr" or m.dtype != np.float32:
        m = sparse.csr_array(m, dtype=np.float32)
    m.sum_duplicates()
    if not m.data.all():
        m.eliminate_zeros()
    return m


def _scaled(m: Matrix, factors: NDArray[Any]) -> Matrix:
    """Each stored entry times its factor."""
    scaled = copy(m)  # SciPy's constructor would check all that is known already
    scaled.indices, scaled.indptr = m.indices.copy(), m.indptr.copy()
    scaled.data = (m.data * factors).astype(np.float32, copy=False)
    return canonical(scaled)


def by_column(m: Matrix, factors: Floats) -> Matrix:
    """Each column times its factor."""
    return _scaled(m, factors[m.indices])


def binary(m: Matrix) -> Matrix:
    """With 1 for every entry."""
    m = copy(canonical(m))
    m.data = np.ones(m.nnz, np.float32)
    return m


def without(m: Matrix, known: Matrix) -> Matrix:
    """`m` less the cells of the 0/1 matrix `known`."""
    m = canonical(m)
    return _scaled(m, 1 - at(known, *cells(m)))


def matrix(rows: Ints, columns: Ints, shape: tuple[int, int], values: Floats | None = None) -> Matrix:
    """A 0/1 matrix or, with `values`, the largest value given for each cell."""
    if values is None:
        cells = rows.astype(np.int32), columns.astype(np.int32)
        return binary(sparse.csr_array((np.ones(len(rows), np.float32), cells), shape=shape))
    order = np.argsort(-values, kind="stable")
    first = order[np.unique((rows * shape[1] + columns)[order], return_index=True)[1]]
    return canonical(sparse.csr_array((values[first], (rows[first], columns[first])), shape=shape))


def flatten(sets: Sequence[Collection[int]]) -> tuple[Ints, Ints]:
    """(index of the set, member) for every member."""
    rows = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    return rows, np.fromiter(chain.from_iterable(sets), np.int64, len(rows))


def cells(m: Matrix) -> tuple[Ints, Ints]:
    """(row, column) of every entry."""
    return np.repeat(np.arange(m.shape[0]), sizes(m)), m.indices.astype(np.int64)


def row(m: Matrix, index: int) -> Ints:
    """The columns of one row's entries."""
    return m.indices[m.indptr[index] : m.indptr[index + 1]].astype(np.int64)


def sizes(m: Matrix, rows: Ints | None = None) -> Ints:
    """The number of entries of each row, or of these rows."""
    return (np.diff(m.indptr) if rows is None else m.indptr[rows + 1] - m.indptr[rows]).astype(np.int64)


def averaging(m: Matrix) -> Matrix:
    """Each row divided by its number of entries."""
    counts = sizes(m)
    return _scaled(m, (1 / np.maximum(counts, 1).astype(np.float32)).repeat(counts))


def shares(m: Matrix) -> Matrix:
    """Each row divided by its sum."""
    return _scaled(m, (1 / np.maximum(m.sum(axis=1), 1e-12)).repeat(sizes(m)))


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """(i, position) for each position in range(starts[i], starts[i] + counts[i])."""
    owners = np.repeat(np.arange(len(starts)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


def row_entries(m: Matrix, rows: Ints) -> tuple[Ints, Ints]:
    """(i, column) for every entry of each m[rows[i]]."""
    owners, places = ranges(m.indptr[rows], sizes(m, rows))
    return owners, m.indices[places].astype(np.int64)


def join(keys: NDArray[Any], wanted: NDArray[Any]) -> tuple[Ints, Ints]:
    """(i, j) for all keys[j] == wanted[i]. `keys` is sorted."""
    starts = np.searchsorted(keys, wanted)
    return ranges(starts, np.searchsorted(keys, wanted, side="right") - starts)


def find(keys: NDArray[Any], wanted: NDArray[Any]) -> Ints:
    """The position of each wanted key in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    positions = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[positions] == wanted, positions, -1)


def at(m: Matrix, rows: Ints, columns: Ints) -> Floats:
    """m[rows[i], columns[i]]"""
    if not (len(rows) and m.nnz):
        return np.zeros(len(rows), np.float32)
    if m.shape[0] == 1:  # one query: SciPy's checks would take longer than the search
        places = find(canonical(m).indices, columns)
        return np.where(places >= 0, m.data[places], 0)
    if m.nnz > 10 * len(rows) > 2000:  # SciPy would scan each row, where it otherwise bisects
        used, rows = np.unique(rows, return_inverse=True)
        m = m[used]
    return m[rows, columns]


def total(owners: Ints, values: NDArray[Any], size: int) -> Floats:
    """The sum of each owner's values."""
    return np.bincount(owners, values, size).astype(np.float32)


def dot(short: Matrix, rows: Ints, long: Matrix, other_rows: Ints) -> Floats:
    """short[rows[i]] · long[other_rows[i]], in time that grows with the rows of `short` alone."""
    owners, places = ranges(short.indptr[rows], sizes(short, rows))
    return total(owners, short.data[places] * at(long, other_rows[owners], short.indices[places]), len(rows))


def through(short: Matrix, rows: Ints, table: Matrix, columns: Ints) -> Floats:
    """(short @ table)[rows[i], columns[i]], without the product."""
    owners, places = ranges(short.indptr[rows], sizes(short, rows))
    return total(owners, short.data[places] * at(table, short.indices[places], columns[owners]), len(rows))


def mean_dot(short: Matrix, rows: Ints, long: Matrix, other_rows: Ints) -> Floats:
    """`dot`, with each row of `short` divided by its number of entries."""
    return np.divide(dot(short, rows, long, other_rows), np.maximum(sizes(short, rows), 1), dtype=np.float32)


def into(m: Matrix, table: Matrix) -> Matrix:
    """m @ table.T, without turning the whole of `table` round."""
    return (table @ m.T).T


def strongest(m: Matrix, count: int, known: Matrix | None = None) -> Matrix:
    """The largest `count` entries of each row that the 0/1 matrix `known` lacks. All are positive."""
    m = canonical(m) if known is None else without(m, known)
    rows = cells(m)[0]
    # The bits of a positive float sort as it does, so one key orders by row and then by value.
    order = np.argsort((rows << 32) - m.data.view(np.int32), kind="stable")
    keep = np.sort(order[np.arange(m.nnz) - m.indptr[rows] < count])
    starts = np.concatenate([[0], np.minimum(sizes(m), count).cumsum()]).astype(m.indptr.dtype)
    return sparse.csr_array((m.data[keep], m.indices[keep], starts), shape=m.shape)


def logistic(odds: NDArray[Any]) -> NDArray[Any]:
    """SciPy has it too, in a module that takes a sixth of a second to import."""
    return np.exp(-np.logaddexp(0, -odds))
