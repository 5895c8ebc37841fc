"""The names of concepts as bags of words, and where one name occurs inside another text.

A phrase is hashed to the sum of its words' hashes. So the words that two names share cancel when
their hashes are subtracted, and replacing part of a name is arithmetic on whole arrays.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import Words, concept_words, incidence, split_words
from owlembed.logic.normal import Ints, NormalForms
from owlembed.owl.names import Names
from owlembed.ranking.sparse import Mask, Matrix, binary, by_column, join, matrix, ranges, shares
from owlembed.text.language import negated

_LONGEST_SPAN, _MOST_SYNONYMS, _MOST_HOMONYMS, _SIEVE = 10, 6, 20, (1 << 24) - 1

FIRST_WORD, LAST_WORD = 0, 1
"""The columns of `Lexicon.ends`."""
NO_WORD = -1


def _stem(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "sui" else word


def _word_hash(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.encode(), digest_size=8).digest(), signed=True)


@dataclass
class Phrases:
    """Names or sentences. `owners` and `lengths` have an entry for each."""

    owners: Ints
    lengths: Ints
    words: Ints
    """The words of all phrases, end to end; NO_WORD for one that no name has."""
    sums: Ints
    """Running sums of their hashes, from 0."""

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def hashes(self) -> Ints:
        return self.sums[self.starts + self.lengths] - self.sums[self.starts]

    @cached_property
    def primary(self) -> Mask:
        """Which phrases are their owner's first: its label."""
        return np.diff(self.owners, prepend=-1) != 0


class Spans(NamedTuple):
    """Names found inside phrases, with an entry for each find."""

    phrases: Ints
    concepts: Ints
    """Whose name it is."""
    hashes: Ints
    starts: Ints
    """In words, from the start of the phrase."""
    lengths: Ints


class Lexicon:
    def __init__(self, forms: NormalForms, names: Names, eligible: Mask, use_words: bool = True) -> None:
        self.size = len(forms.concepts)
        self.labels = concept_words(forms, names) if use_words else [()] * self.size
        live = [i for i in np.flatnonzero(eligible | forms.nominal).tolist() if self.labels[i]]
        self._texts: list[tuple[int, Sequence[str]]] = []
        all_names = []
        for i in live:
            concept = forms.concepts[i]
            synonyms: Sequence[str] = ()
            if isinstance(concept, str):
                self._texts.append((i, names.definitions.get(concept, ())))
                synonyms = names.synonyms.get(concept, [])[:_MOST_SYNONYMS]
            distinct = dict.fromkeys([self.labels[i], *map(split_words, synonyms)])
            all_names += [(i, words) for words in distinct if words]
        stems = sorted({_stem(word) for word in set(chain.from_iterable(words for _, words in all_names))})
        self._word_ids = {stem: i for i, stem in enumerate(stems)}
        self.numbered = np.array([any(map(str.isdigit, stem)) for stem in stems], dtype=np.float32)
        """1 for each word that has a digit."""
        self.names = self.phrases(all_names)
        self._index_names()

        primary = self.names.primary
        self.hashes = np.zeros(self.size, np.int64)
        """Of each concept's label; 0 if it has none."""
        self.hashes[self.names.owners[primary]] = self.names.hashes[primary]
        self.words, self.all_words = self.bags(self.names, self.size)
        counts = np.bincount(self.words.indices, minlength=len(stems))
        self.idf = np.log((len(live) + 2) / (counts + 1)).astype(np.float32)
        pairs = sorted({" ".join(pair) for words in self.labels for pair in pairwise(words)})
        self._pair_ids = {pair: i for i, pair in enumerate(pairs)}
        self.pairs = self.word_pairs(self.labels)
        self.negations = self.denied(self.labels)
        self.ends = self.first_and_last(self.names, self.size)

    def _index_names(self) -> None:
        """For `lookup`: the names in the order of their hashes, and a sieve that spares most searches."""
        hashes = self.names.hashes
        # A name that very many terms share points at none of them, and would pair each with each.
        _, homonyms, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        order = np.argsort(hashes, kind="stable")
        self._order = order[counts[homonyms[order]] <= _MOST_HOMONYMS]
        self._keys = hashes[self._order]
        self._sieve = np.zeros(_SIEVE + 1, bool)
        self._sieve[self._keys & _SIEVE] = True

    def __getstate__(self) -> dict[str, object]:
        """The definitions' texts are needed for `mentions` alone."""
        return vars(self) | {"mentions": self.mentions, "_texts": []}

    def phrases(self, items: Sequence[tuple[int, Words]]) -> Phrases:
        """`items` are (owner, words), with each owner's together and its label first."""
        flat = list(chain.from_iterable(words for _, words in items))
        distinct = {word: i for i, word in enumerate(dict.fromkeys(flat))}
        places = np.fromiter(map(distinct.__getitem__, flat), np.int64, len(flat))
        stems = list(map(_stem, distinct))
        ids = np.array([self._word_ids.get(stem, NO_WORD) for stem in stems], dtype=np.int64)
        hashes = np.array(list(map(_word_hash, stems)), dtype=np.int64)
        owners = np.array([owner for owner, _ in items], dtype=np.int64)
        lengths = np.array([len(words) for _, words in items], dtype=np.int64)
        return Phrases(owners, lengths, ids[places], np.concatenate([[0], np.cumsum(hashes[places])]))

    def phrase_words(self, phrases: Phrases) -> Matrix:
        rows, known = np.repeat(np.arange(len(phrases.owners)), phrases.lengths), phrases.words != NO_WORD
        return matrix(rows[known], phrases.words[known], (len(phrases.owners), len(self._word_ids)))

    def bags(self, phrases: Phrases, owners: int) -> tuple[Matrix, Matrix]:
        """Each owner's words: those of its label, and those of all its names."""
        words, index = self.phrase_words(phrases), np.arange(len(phrases.owners))
        shape, primary = (owners, len(index)), phrases.primary
        of_label = matrix(phrases.owners[primary], index[primary], shape) @ words
        of_all_names = matrix(phrases.owners, index, shape) @ words
        return binary(of_label), binary(of_all_names)

    def first_and_last(self, phrases: Phrases, owners: int) -> Ints:
        """(owners, 2): the ends of each label, where the head word is in most languages."""
        ends, primary = np.full((owners, 2), NO_WORD), phrases.primary
        places = np.column_stack([phrases.starts, phrases.starts + phrases.lengths - 1])
        ends[phrases.owners[primary]] = phrases.words[places[primary]]
        return ends

    def word_pairs(self, labels: Sequence[Words]) -> Matrix:
        """Each label's neighbouring words, which tell orders apart that a bag cannot."""
        return incidence([map(" ".join, pairwise(words)) for words in labels], self._pair_ids)

    def denied(self, labels: Sequence[Words]) -> Matrix:
        """The words that each label negates. Saved rankers read this, so `negated` must keep its rules."""
        return incidence([map(_stem, negated(words)) for words in labels], self._word_ids)

    def weighted(self, words: Matrix) -> Matrix:
        """Rows that sum to 1, with rare words counting for more."""
        return shares(by_column(words, self.idf))

    def unit(self, words: Matrix) -> Matrix:
        """Tf-idf rows of length 1."""
        return shares(by_column(words, self.idf**2)).sqrt()

    def lookup(self, hashes: Ints) -> tuple[Ints, Ints]:
        """(i, name) for each name whose hash is hashes[i]."""
        likely = np.flatnonzero(self._sieve[hashes & _SIEVE])
        found, places = join(self._keys, hashes[likely])
        return likely[found], self._order[places]

    def spans(self, phrases: Phrases) -> Spans:
        """Every stretch of words that is some concept's name."""
        # An entry for each word of each phrase.
        owners, places = ranges(phrases.starts, phrases.lengths)
        offsets = places - phrases.starts[owners]
        room = phrases.lengths[owners] - offsets
        parts = []
        for length in range(1, _LONGEST_SPAN + 1):
            starts = np.flatnonzero(room >= length)
            found, names = self.lookup(phrases.sums[starts + length] - phrases.sums[starts])
            starts = starts[found]
            concepts, hashes = self.names.owners[names], self.names.hashes[names]
            parts.append((owners[starts], concepts, hashes, offsets[starts], np.full(len(starts), length)))
        return Spans(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def name_spans(self) -> Spans:
        return self.spans(self.names)

    def contained(self, phrases: Phrases, spans: Spans, owners: int) -> Matrix:
        """(owners, N): the share of a name that each other name fills; halved for a synonym."""
        share = (
            spans.lengths / phrases.lengths[spans.phrases] * np.where(phrases.primary[spans.phrases], 1, 0.5)
        )
        return matrix(
            phrases.owners[spans.phrases], spans.concepts, (owners, self.size), share.astype(np.float32)
        )

    @cached_property
    def mentions(self) -> Matrix:
        """N x N: names in a concept's text definition, by how early; a quarter if inside a longer name."""
        phrases = self.phrases([(i, split_words(texts[0])) for i, texts in self._texts if texts])
        spans = self.spans(phrases)
        starts = phrases.starts[spans.phrases] + spans.starts
        # For each word of the texts, the length of the longest name that covers it.
        longest = np.zeros(len(phrases.words), np.int64)
        covered, places = ranges(starts, spans.lengths)
        np.maximum.at(longest, places, spans.lengths[covered])
        values = np.where(longest[starts] > spans.lengths, 0.25, 1) / np.sqrt(np.maximum(spans.starts, 1))
        return matrix(
            phrases.owners[spans.phrases], spans.concepts, (self.size, self.size), values.astype(np.float32)
        )
