"""What it means for two names to differ in a word.

Names that are alike but for one word show whether that swap goes with subsumption ('oak' to 'tree')
or marks a contrast ('left' to 'right'). The empty word stands for leaving a word out.
"""

import numpy as np
from scipy import sparse

from owlembed.ranking.lexicon import Lexicon
from owlembed.ranking.sparse import (
    Floats,
    Mask,
    Matrix,
    at,
    canonical,
    cells,
    join,
    matrix,
    ranges,
    row_entries,
    sizes,
)
from owlembed.ranking.structure import Structure

_LARGEST_GROUP, _MOST_SWAPS = 60, 6


class Swaps:
    def __init__(self, structure: Structure, lexicon: Lexicon) -> None:
        names, self.empty = lexicon.names, lexicon.words.shape[1]
        labels = np.flatnonzero(names.primary)
        owners, places = ranges(names.starts[labels], names.lengths[labels])
        # An entry for each label with each of its words left out, then for each whole label.
        rests = names.hashes[labels[owners]] - np.diff(names.sums)[places]
        rests = np.concatenate([rests, names.hashes[labels]])
        concepts = names.owners[np.concatenate([labels[owners], labels])]
        left_out = np.concatenate([names.words[places], np.full(len(labels), self.empty)])
        # A group is the entries with the same rest. Every two of a group show a swap.
        _, group, counts = np.unique(rests, return_inverse=True, return_counts=True)
        members = np.flatnonzero((counts[group] > 1) & (counts[group] <= _LARGEST_GROUP))
        members = members[np.argsort(rests[members], kind="stable")]
        first, second = (members[side] for side in join(rests[members], rests[members]))

        def count(chosen: Mask) -> Matrix:
            swaps = left_out[first[chosen]], left_out[second[chosen]]
            shape = self.empty + 1, self.empty + 1
            return canonical(sparse.csr_array((np.ones(chosen.sum()), swaps), shape=shape))

        under = at(structure.ancestors, concepts[first], concepts[second]) > 0
        self.subsuming, self.other = count(under), count(~under)
        """Words x words: how often a swap leads to a superclass, and how often to another class."""

    def _or_empty(self, words: Matrix) -> Matrix:
        """With the empty word in the rows that have no other."""
        rows, columns = cells(words)
        none = np.flatnonzero(sizes(words) == 0)
        shape = words.shape[0], self.empty + 1
        return matrix(
            np.concatenate([rows, none]), np.concatenate([columns, np.full(len(none), self.empty)]), shape
        )

    def counts(self, only_in_subject: Matrix, only_in_target: Matrix) -> tuple[Floats, Floats]:
        """For each row, over the swaps of its words: the most subsuming uses, and the most others."""
        size = only_in_subject.shape[0]
        near = np.flatnonzero(sizes(only_in_subject) * sizes(only_in_target) <= _MOST_SWAPS)
        rows, mine = cells(self._or_empty(only_in_subject[near]))
        owners, theirs = row_entries(self._or_empty(only_in_target[near]), rows)
        found = np.zeros((2, size), np.float32)
        for result, table in zip(found, (self.subsuming, self.other), strict=True):
            np.maximum.at(result, near[rows[owners]], at(table, mine[owners], theirs))
        return found[0], found[1]
