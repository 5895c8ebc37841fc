"""Finds the names of terms in many phrases at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import Words
from owlembed.logic.normal import Ints
from owlembed.placement.phrases import Phrases
from owlembed.ranking.sparse import Mask, Matrix, find, matrix, ranges
from owlembed.text.language import FUNCTION_WORDS
from owlembed.text.mentions import Mention, Scope

_MOST_NAMESAKES = 12
"""A name that more terms share points at none of them."""
_SCOPES = tuple(Scope)


class Mentions(NamedTuple):
    """An entry for each `Mention`: by row, then from left to right, the longest first."""

    rows: Ints
    terms: Ints
    scopes: Ints
    starts: Ints
    ends: Ints
    whole: Mask

    def take(self, chosen: Ints | Mask | slice) -> "Mentions":
        return Mentions._make(column[chosen] for column in self)

    def wholes(self) -> "Mentions":
        return self.take(self.whole)

    def of(self, row: int) -> list[Mention]:
        first, last = self.rows.searchsorted((row, row + 1)).tolist()
        if first == last:
            return []
        columns = (column[first:last].tolist() for column in self[1:])
        return [Mention(term, _SCOPES[scope], *rest) for term, scope, *rest in zip(*columns, strict=True)]

    def table(self, shape: tuple[int, int]) -> Matrix:
        """1 for each term that a row names."""
        return matrix(self.rows, self.terms, shape)

    @property
    def places(self) -> Ints:
        """Of each within its row, from 0."""
        return np.arange(len(self.rows)) - self.rows.searchsorted(self.rows)

    def heads(self, starts: Ints, ends: Ints) -> Mask:
        """The longest name that holds the last word of each row's noun phrase, for its surest bearers."""
        start, end = starts[self.rows], ends[self.rows]
        holding = (start <= self.starts) & (self.starts < end) & (end <= self.ends)
        ranks, best = (self.starts - self.ends) * len(Scope) + self.scopes, np.zeros(len(starts), np.int64)
        np.minimum.at(best, self.rows[holding], ranks[holding])
        return holding & (ranks == best[self.rows])


class _Sieve:
    """Holds some hashes, and a few others by chance."""

    def __init__(self, hashes: Ints) -> None:
        self._marks = np.zeros(8 << len(hashes).bit_length(), bool)
        self._marks[hashes & (len(self._marks) - 1)] = True

    def passing(self, hashes: Ints) -> Ints:
        return np.flatnonzero(self._marks[hashes & (len(self._marks) - 1)])


class NameIndex:
    def __init__(self, names: Sequence[Words], phrases: Phrases, terms: Ints, scopes: Ints) -> None:
        """terms[i] has the name names[i], with scopes[i]. `phrases` are the names too."""
        hashed, starts = phrases.hasher(), phrases.starts
        self._hashes, numbers = np.unique(hashed(starts, starts + phrases.lengths), return_inverse=True)
        self._numbers = dict(zip(names, numbers.tolist(), strict=True))

        bearers = numbers * (terms.max(initial=0) + 1) + terms
        order = np.argsort(bearers * len(Scope) + scopes)
        surest = order[np.diff(bearers[order], prepend=-1) != 0]
        surest = surest[phrases.having(lambda word: word not in FUNCTION_WORDS)[surest]]
        counts = np.bincount(numbers[surest], minlength=len(self._hashes))
        self._terms, self._scopes = terms[surest], scopes[surest]
        self._starts, self._counts = (
            np.cumsum(counts) - counts,
            np.where(counts <= _MOST_NAMESAKES, counts, 0),
        )
        """A name's bearers are that many of `_terms`, from its start."""

        longer, ends = ranges(starts + 1, (phrases.lengths - 1).clip(0))
        self._names, self._beginnings = _Sieve(self._hashes), _Sieve(hashed(starts[longer], ends))

    def named(self, words: Words) -> dict[int, Scope]:
        """The terms that have exactly this name."""
        if (name := self._numbers.get(words)) is None:
            return {}
        bearers = slice(self._starts[name], self._starts[name] + self._counts[name])
        scopes = map(_SCOPES.__getitem__, self._scopes[bearers].tolist())
        return dict(zip(self._terms[bearers].tolist(), scopes, strict=True))

    def _stretches(self, phrases: Phrases) -> tuple[Ints, Ints, Ints]:
        """(start, end, name) of each ids[start:end] that is a name: from left to right, the longest first."""
        hashed, limits = phrases.hasher(), np.repeat(phrases.starts + phrases.lengths, phrases.lengths)
        starts, length, parts = np.arange(len(limits)), 1, list[tuple[Ints, Ints, Ints]]()
        while len(starts) or not parts:
            hashes = hashed(starts, starts + length)
            likely = self._names.passing(hashes)
            parts.append((starts[likely], starts[likely] + length, hashes[likely]))
            starts = starts[self._beginnings.passing(hashes)]
            starts, length = starts[starts + length < limits[starts]], length + 1
        starts, ends, hashes = map(np.concatenate, zip(*reversed(parts), strict=True))
        places = find(self._hashes, hashes)
        order = np.argsort(starts, kind="stable")
        order = order[places[order] >= 0]
        return starts[order], ends[order], places[order]

    def find(self, phrases: Phrases, but: Ints) -> Mentions:
        """The names in each phrase, but for those of one term for each."""
        starts, ends, names = self._stretches(phrases)
        rows = phrases.rows[starts]
        stretches, bearers = ranges(self._starts[names], self._counts[names])
        others = self._terms[bearers] != but[rows[stretches]]
        stretches, bearers = stretches[others], bearers[others]
        reach = np.zeros(len(ends) + 1, np.int64)
        reach[stretches + 1] = ends[stretches]
        whole = ends > np.maximum.accumulate(reach)[:-1]
        offsets = phrases.starts[rows]
        return Mentions(
            rows[stretches],
            self._terms[bearers],
            self._scopes[bearers],
            (starts - offsets)[stretches],
            (ends - offsets)[stretches],
            whole[stretches],
        )
