"""How the names of one class differ from each other, as 'lung tumor' does from 'pulmonary neoplasm'.

A set of words is hashed to the sum of its words' hashes.
"""

from collections import Counter
from collections.abc import Set

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.placement.corpus import Corpus
from owlembed.placement.phrases import Phrases, word_hash
from owlembed.placement.tables import counts_of
from owlembed.ranking.sparse import cells, join, matrix, ranges, row_entries, sizes
from owlembed.text.language import FUNCTION_WORDS
from owlembed.text.mentions import Scope

_MOST_NAMES, _MOST_DIFFERENT = 6, 3


def _content(names: Phrases) -> Phrases:
    """The `content_words` of each."""
    last = np.zeros(len(names.ids), bool)
    last[(names.starts + names.lengths - 1)[names.lengths > 1]] = True
    return names.keeping(~names.where(FUNCTION_WORDS.__contains__) | (last & names.where("a".__eq__)))


def _key(these: Ints, those: Ints) -> Ints:
    """The same either way round."""
    return np.minimum(these, those) * 1_000_003 + np.maximum(these, those)


class _Tally:
    """How many classes have each pair of hashes."""

    def __init__(self, classes: Ints, these: Ints, those: Ints) -> None:
        keys = _key(these, those)
        self._keys = np.sort(keys[np.unique(keys * 1_000_003 + classes, return_index=True)[1]])

    def most(self, these: int, others: list[int]) -> int:
        """The highest count of `these` with any one of the others."""
        keys = _key(np.array([these]), np.array(others, np.int64))
        return int((self._keys.searchsorted(keys, "right") - self._keys.searchsorted(keys)).max(initial=0))


class Variants:
    def __init__(self, corpus: Corpus) -> None:
        chosen = (corpus.name_scopes != Scope.LOOSE) & (corpus.name_places < _MOST_NAMES)
        owners, places = corpus.name_owners[chosen], corpus.name_places[chosen]
        names = _content(corpus.names.take(chosen))
        words = matrix(names.rows, names.ids, (len(names), len(names.words)))
        hashes = np.array(list(map(word_hash, names.words)), np.int64)

        later, earlier = ranges(np.arange(len(names)) - places, places)
        differences = words[later] - words[earlier]
        these, those = differences > 0, differences < 0
        small = np.flatnonzero(np.maximum(sizes(these), sizes(those)) <= _MOST_DIFFERENT)
        classes, these, those = owners[later[small]], these[small], those[small]
        self._swaps = _Tally(classes, these @ hashes, those @ hashes)
        pairs, firsts = cells(these)
        entries, seconds = row_entries(those, pairs)
        self._pairs = _Tally(classes[pairs[entries]], hashes[firsts[entries]], hashes[seconds])

        rows, columns = cells(words)
        having = counts_of(owners[rows], columns, (corpus.size, len(names.words)))
        classes, columns = cells(having)
        all_names = np.bincount(owners)[classes]
        varied, kept = columns[having.data < all_names], columns[(having.data == all_names) & (all_names > 1)]
        self._varied = Counter(map(names.words.__getitem__, varied.tolist()))
        self._kept = Counter(map(names.words.__getitem__, kept.tolist()))

        labels = corpus.labels
        initials = labels.keeping(~labels.where(FUNCTION_WORDS.__contains__)).changed(lambda word: word[0])
        several, hashed = np.flatnonzero(labels.lengths > 1), initials.hashes()
        self._by_initials = several[np.argsort(hashed[several], kind="stable")]
        self._initials = hashed[self._by_initials]

    def abbreviated(self, abbreviations: list[str]) -> tuple[Ints, Ints]:
        """(i, class) for each class whose label has the initials abbreviations[i]."""
        rows, places = join(self._initials, Phrases.of(abbreviations).hashes())
        return rows, self._by_initials[places]

    def swaps(self, these: Set[str], those: Set[str]) -> int:
        """How many classes have two names that differ by exactly these words."""
        return self._swaps.most(sum(map(word_hash, these)), [sum(map(word_hash, those))])

    def pairings(self, word: str, others: Set[str]) -> int:
        """The most classes in whose names the word stands in for one of the others."""
        return self._pairs.most(word_hash(word), list(map(word_hash, others)))

    def looseness(self, word: str) -> float:
        """The share of the classes with this word in a name that also have a name without it."""
        return (self._varied[word] + 0.5) / (self._varied[word] + self._kept[word] + 1)
