"""Many phrases as one array of word numbers, so that what is derived from them is derived for all at once."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count, repeat
from typing import TypeVar

import numpy as np
from scipy import sparse

from owlembed.logic.normal import Ints
from owlembed.ranking.sparse import Mask, Matrix, by_column, cells, matrix, ranges, sizes, without
from owlembed.text.language import FUNCTION_WORDS, letter_runs, root

_BASE = 0x5851F42D4C957F2D
_INVERSE = pow(_BASE, -1, 1 << 64) - (1 << 64)
"""Their product is 1 in 64-bit arithmetic."""
Item = TypeVar("Item")


def numbered(items: Iterable[Item]) -> tuple[dict[Item, int], Ints]:
    """A number for each distinct item, in the order in which they come, and the items as those numbers."""
    first_places: dict[Item, int] = {}
    places = np.fromiter(map(first_places.setdefault, items, count()), np.int64)
    numbers = np.cumsum(places == np.arange(len(places))) - 1
    return dict(zip(first_places, count())), numbers[places]


def looked_up(items: Collection[Item], numbers: dict[Item, int]) -> Ints:
    """The number of each item, or -1."""
    return np.fromiter(map(numbers.get, items, repeat(-1)), np.int64, len(items))


@lru_cache(1 << 17)
def word_hash(word: str) -> int:
    """Short enough that sums of some are exact as floats."""
    return int.from_bytes(hashlib.blake2b(word.encode(), digest_size=6).digest())


@dataclass
class Bags:
    """Some sets of tokens: bag rows[i] has tokens[ids[i]]. An entry or a token may be there twice."""

    size: int
    rows: Ints
    ids: Ints
    tokens: list[str]

    def __or__(self, other: "Bags") -> "Bags":
        rows = np.concatenate([self.rows, other.rows])
        ids = np.concatenate([self.ids, other.ids + len(self.tokens)])
        return Bags(self.size, rows, ids, self.tokens + other.tokens)

    def __sub__(self, other: "Bags") -> "Bags":
        tokens, table = self.table
        ids = looked_up(other.tokens, dict(zip(tokens, count())))[other.ids]
        rest = without(table, matrix(other.rows[ids >= 0], ids[ids >= 0], table.shape))
        return Bags(self.size, *cells(rest), tokens)

    def merged(self, owners: Ints, size: int) -> "Bags":
        """A bag for each of `size` owners, with the tokens of all the bags that it owns."""
        return Bags(size, owners[self.rows], self.ids, self.tokens)

    @cached_property
    def table(self) -> tuple[list[str], Matrix]:
        """The tokens that occur, sorted, and a 0/1 matrix with a column for each."""
        used = np.flatnonzero(np.bincount(self.ids, minlength=len(self.tokens)))
        occurring = [self.tokens[token] for token in used.tolist()]
        tokens, columns = sorted(set(occurring)), np.zeros(len(self.tokens), np.int64)
        columns[used] = looked_up(occurring, dict(zip(tokens, count())))
        return tokens, matrix(self.rows, columns[self.ids], (self.size, len(tokens)))


@dataclass
class Phrases:
    words: list[str]
    """Each word once, except in a sum."""
    ids: Ints
    """The phrases end to end, as places in `words`."""
    lengths: Ints

    @classmethod
    def of(cls, phrases: Sequence[Collection[str]]) -> "Phrases":
        words, ids = numbered(chain.from_iterable(phrases))
        return cls(list(words), ids, np.fromiter(map(len, phrases), np.int64, len(phrases)))

    def __len__(self) -> int:
        return len(self.lengths)

    def __add__(self, other: "Phrases") -> "Phrases":
        """These, then the others."""
        ids = np.concatenate([self.ids, other.ids + len(self.words)])
        return Phrases(self.words + other.words, ids, np.concatenate([self.lengths, other.lengths]))

    @property
    def starts(self) -> Ints:
        """Where each phrase starts in `ids`."""
        return np.cumsum(self.lengths) - self.lengths

    @property
    def rows(self) -> Ints:
        """The phrase that each of `ids` is in."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def take(self, chosen: Ints | Mask) -> "Phrases":
        lengths = self.lengths[chosen]
        return Phrases(self.words, self.ids[ranges(self.starts[chosen], lengths)[1]], lengths)

    def cut(self, starts: Ints, ends: Ints) -> "Phrases":
        """phrase[start:end] of each."""
        lengths = (np.minimum(ends, self.lengths) - starts).clip(0)
        return Phrases(self.words, self.ids[ranges(self.starts + starts, lengths)[1]], lengths)

    def where(self, test: Callable[[str], object]) -> Mask:
        """For each of `ids`, whether its word passes."""
        return np.fromiter(map(test, self.words), bool, len(self.words))[self.ids]

    def having(self, test: Callable[[str], object]) -> Mask:
        """For each phrase, whether one of its words passes."""
        return np.bincount(self.rows[self.where(test)], minlength=len(self)) > 0

    def keeping(self, kept: Mask) -> "Phrases":
        """With only some of `ids`."""
        return Phrases(self.words, self.ids[kept], np.bincount(self.rows[kept], minlength=len(self)))

    def changed(self, change: Callable[[str], str]) -> "Phrases":
        words, ids = numbered(map(change, self.words))
        return Phrases(list(words), ids[self.ids], self.lengths)

    def hasher(self) -> Callable[[Ints, Ints], Ints]:
        """Gives the hash of each ids[start:end], which depends on its words alone. That of no words is 0."""

        def powers(base: int) -> Ints:
            return np.cumprod(np.full(len(self.ids) + 1, base, np.int64))

        words = np.fromiter(map(word_hash, self.words), np.int64, len(self.words))
        sums = np.concatenate([[0], np.cumsum(words[self.ids] * powers(_BASE)[1:])])
        shifts = powers(_INVERSE)
        return lambda starts, ends: (sums[ends] - sums[starts]) * shifts[starts]

    def hashes(self) -> Ints:
        """Of each whole phrase."""
        return self.hasher()(self.starts, self.starts + self.lengths)

    def bags(self) -> Bags:
        return Bags(len(self), self.rows, self.ids, self.words)

    def roots(self) -> Bags:
        """The roots of the words that carry meaning."""
        kept = ~self.where(FUNCTION_WORDS.__contains__)
        return Bags(len(self), self.rows[kept], self.ids[kept], list(map(root, self.words)))

    def pairs(self) -> Bags:
        """Each two neighbouring words, with a space between them."""
        rows, words = self.rows, self.words
        inner = np.flatnonzero(rows[:-1] == rows[1:])
        pairs, ids = np.unique(self.ids[inner] * len(words) + self.ids[inner + 1], return_inverse=True)
        firsts, seconds = (column.tolist() for column in np.divmod(pairs, max(len(words), 1)))
        tokens = [f"{words[first]} {words[second]}" for first, second in zip(firsts, seconds, strict=True)]
        return Bags(len(self), rows[inner], ids, tokens)

    def edge(self, last: bool, pattern: str) -> Bags:
        """The first or the last word of each phrase, in the {} of the pattern."""
        rows = np.flatnonzero(self.lengths)
        places = (self.starts + self.lengths - 1 if last else self.starts)[rows]
        used, ids = np.unique(self.ids[places], return_inverse=True)
        return Bags(len(self), rows, ids, [pattern.format(self.words[word]) for word in used.tolist()])

    def tokens(self) -> Bags:
        """Words, word pairs, and the first and last word marked as such."""
        return self.bags() | self.pairs() | self.edge(False, "^ {}") | self.edge(True, "{} $")

    def letters(self) -> Bags:
        """The runs of letters in the words."""
        used, ids = np.unique(self.ids, return_inverse=True)
        runs = Phrases.of([letter_runs(self.words[word]) for word in used.tolist()]).take(ids)
        return runs.bags().merged(self.rows, len(self))


class Vocabulary:
    """Tokens, weighted by how rare they are among some bags."""

    def __init__(self, bags: Bags, fewest: int = 1) -> None:
        tokens, table = bags.table
        counts = np.bincount(table.indices, minlength=len(tokens))
        kept = np.flatnonzero(counts >= fewest)
        self.columns = {tokens[token]: column for column, token in enumerate(kept.tolist())}
        self.unknown = float(np.log(bags.size + 2))
        """The weight of a token that no bag has."""
        self.weights = self.unknown - np.log1p(counts[kept].astype(np.float32))

    def weight(self, token: str) -> float:
        return float(self.weights[self.columns[token]]) if token in self.columns else self.unknown

    def has(self, bags: Bags) -> Matrix:
        tokens, table = bags.table
        columns = looked_up(tokens, self.columns).astype(np.int32)[table.indices]
        known = columns >= 0
        starts = np.concatenate([[0], np.cumsum(known)])[table.indptr].astype(np.int32)
        return sparse.csr_array(
            (table.data[known], columns[known], starts), shape=(bags.size, len(self.columns))
        )

    def shares(self, bags: Bags, power: int = 1) -> Matrix:
        """Each token's part of its bag's weight. Unknown tokens have their part too, but no column."""
        found = by_column(self.has(bags), (self.weights**power).astype(np.float32))
        unknown = sizes(bags.table[1]) - sizes(found)
        totals = found.sum(axis=1) + unknown * self.unknown**power
        found.data /= np.repeat(totals, sizes(found))
        return found

    def unit(self, bags: Bags) -> Matrix:
        """Tf-idf rows, whose products are cosines."""
        found = self.shares(bags, 2)
        found.data = np.sqrt(found.data)
        return found
