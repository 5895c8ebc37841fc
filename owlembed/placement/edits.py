"""Which words a child's label adds to its parent's, and which it drops.

A set of words is hashed to the sum of its words' hashes, so a difference of two labels is a subtraction.
"""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from owlembed.logic.normal import Ints
from owlembed.placement.phrases import Bags, Vocabulary
from owlembed.placement.shortlist import Features
from owlembed.ranking.sparse import Floats, Matrix, canonical, cells, sizes


def _hash(root: str) -> int:
    """All numbers count as one word."""
    return zlib.crc32(b"0" if root.isdigit() else root.encode())


def _hashes_of(roots: Iterable[str]) -> NDArray[np.float64]:
    return np.fromiter(map(_hash, roots), np.float64)


def _both(added: Ints, dropped: Ints) -> Ints:
    return added * 1_000_003 + dropped


def _occurrences(ordered: Ints, hashes: Ints) -> Ints:
    return np.searchsorted(ordered, hashes, side="right") - np.searchsorted(ordered, hashes)


class Edits:
    def __init__(self, labels: Bags, vocabulary: Vocabulary, parents: Matrix) -> None:
        """`labels` are the roots of each class's label."""
        self._vocabulary = vocabulary
        self._root_hashes = _hashes_of(vocabulary.columns)
        self._labels = vocabulary.has(labels)
        self._label_hashes = self._hashes(self._labels)
        lower, upper = cells(parents)
        common = self._labels[lower] * self._labels[upper]
        added, dropped = (self._label_hashes[classes] - self._hashes(common) for classes in (lower, upper))
        self._added, self._dropped, self._edited = map(np.sort, (added, dropped, _both(added, dropped)))
        kept, offered = common.sum(axis=0), self._labels[upper].sum(axis=0)
        self._drop_costs = -np.log((offered - kept + 1) / (offered + 2)).astype(np.float32)
        """For each root, how unusual it is for a child's label to lack it when its parent's has it."""

    def _hashes(self, bags: Matrix) -> Ints:
        return (bags @ self._root_hashes).astype(np.int64)

    def times_added(self, some_roots: Sequence[str]) -> int:
        return int(_occurrences(self._added, np.array(sum(map(_hash, some_roots)))))

    def features(self, labels: Bags, classes: Ints, own_edges: Floats) -> Features:
        """Whether other labels differ from their parents' as each of these does from its (B, C) `classes`.

        `own_edges` is 1 where that very pair was counted.
        """
        roots, bags = labels.table
        ours = self._vocabulary.has(labels)[np.repeat(np.arange(labels.size), classes.shape[1])]
        common = canonical(ours * self._labels[classes.ravel()])
        shared = self._hashes(common).reshape(classes.shape)
        added = (bags @ _hashes_of(roots)).astype(np.int64)[:, None] - shared
        dropped = self._label_hashes[classes] - shared

        def by_others(ordered: Ints, hashes: Ints) -> Floats:
            return np.log1p((_occurrences(ordered, hashes) - own_edges).clip(0), dtype=np.float32)

        costs = (self._labels @ self._drop_costs)[classes] - (common @ self._drop_costs).reshape(
            classes.shape
        )
        common_words = sizes(common).reshape(classes.shape)
        return {
            "added likewise": np.where(added != 0, by_others(self._added, added), 0),
            "dropped likewise": np.where(dropped != 0, by_others(self._dropped, dropped), 0),
            "edited likewise": by_others(self._edited, _both(added, dropped)),
            "cost of dropped words": np.log1p(costs.clip(0)),
            "dropped words": np.log1p(sizes(self._labels)[classes] - common_words),
            "added words": np.log1p(sizes(bags)[:, None] - common_words),
        }
