"""The wording of terms as words: of one term as tuples, and of many as arrays."""

import re
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import Words
from owlembed.logic.normal import Ints
from owlembed.placement.catalogue import Wording
from owlembed.placement.names import NameIndex
from owlembed.placement.phrases import Bags, Phrases
from owlembed.ranking.sparse import ranges
from owlembed.text.language import (
    CONNECTIVES,
    Phrase,
    denied_roots,
    is_negating,
    opening,
    roots,
    spaced,
    stems,
)
from owlembed.text.mentions import Scope

_OPENING_WORDS, _MOST_SYNONYMS = 8, 12
_QUALIFIED = re.compile(r"(.+) \([^()]+\)")


class Parsed(NamedTuple):
    """A wording as stems."""

    label: Words
    synonyms: list[Words]
    loose_synonyms: list[Words]
    definition: Words
    opening: Phrase
    """The words of the definition that should name the genus."""
    identifier: Words

    @classmethod
    def of(cls, wording: Wording) -> "Parsed":
        label, definition = stems(spaced(wording.label)), stems(wording.definition)
        synonyms = [stems(spaced(name)) for name in wording.synonyms]
        loose = [stems(spaced(name)) for name in wording.loose_synonyms]
        own_words = set(chain(label, *synonyms))
        if unqualified := _QUALIFIED.fullmatch(wording.label):
            loose.append(stems(unqualified[1]))
        start = opening(wording.definition, definition, own_words)
        return cls(label, synonyms, loose, definition, start, stems(wording.identifier))

    @property
    def names(self) -> list[tuple[Scope, Words]]:
        return [
            (Scope.LABEL, self.label),
            *((Scope.EXACT, words) for words in self.synonyms),
            *((Scope.LOOSE, words) for words in self.loose_synonyms),
        ]

    @property
    def genus_words(self) -> Words:
        return self.definition[self.opening.start : self.opening.end]

    @property
    def name_roots(self) -> set[str]:
        return roots(chain(self.label, *self.synonyms[:_MOST_SYNONYMS]))


class Corpus:
    """The ontology's classes, or some requests. All but the names have a row for each term."""

    def __init__(self, parsed: list[Parsed]) -> None:
        self.parsed, self.size = parsed, len(parsed)
        self.name_words = [
            words for term in parsed for words in (term.label, *term.synonyms, *term.loose_synonyms)
        ]
        self.names = Phrases.of(self.name_words)
        exact = np.array([len(term.synonyms) for term in parsed], np.int64)
        loose = np.array([len(term.loose_synonyms) for term in parsed], np.int64)
        self.name_owners, self.name_places = ranges(np.zeros_like(exact), 1 + exact + loose)
        """The term of each name, and its place among that term's `names`."""
        self.name_scopes = np.where(self.name_places <= exact[self.name_owners], Scope.EXACT, Scope.LOOSE)
        self.name_scopes[self.name_places == 0] = Scope.LABEL

        self.labels = self.names.take(self.name_places == 0)
        counted = (self.name_scopes == Scope.EXACT) & (self.name_places <= _MOST_SYNONYMS)
        self.synonyms, self.synonym_owners = self.names.take(counted), self.name_owners[counted]
        self.definitions = Phrases.of([term.definition for term in parsed])
        openings = np.fromiter(chain.from_iterable(term.opening for term in parsed), np.int64)
        self.opening_starts, self.opening_ends = openings[::2].copy(), openings[1::2].copy()
        self.genus_words = self.definitions.cut(self.opening_starts, self.opening_ends)

    def index(self) -> NameIndex:
        cited = [row for row, term in enumerate(self.parsed) if term.identifier[1:]]
        identifiers = [self.parsed[row].identifier for row in cited]
        return NameIndex(
            self.name_words + identifiers,
            self.names + Phrases.of(identifiers),
            np.concatenate([self.name_owners, np.array(cited, np.int64)]),
            np.concatenate([self.name_scopes, np.full(len(cited), Scope.IDENTIFIER)]),
        )

    @cached_property
    def label_roots(self) -> Bags:
        return self.labels.roots()

    @cached_property
    def definition_roots(self) -> Bags:
        return self.definitions.roots()

    @cached_property
    def roots(self) -> dict[str, Bags]:
        """Those of the `label` with the synonyms, of the `opening`, and of the whole `text`."""
        of_names = self.label_roots | self.synonyms.roots().merged(self.synonym_owners, self.size)
        return {
            "label": of_names,
            "opening": self.genus_words.roots(),
            "text": of_names | self.definition_roots,
        }

    @cached_property
    def views(self) -> dict[str, Bags]:
        """The ways in which two terms can be alike."""
        first_words = self.definitions.cut(self.opening_starts, self.opening_starts + _OPENING_WORDS)
        return {
            "label": self.labels.tokens(),
            "letters": self.labels.letters(),
            "text": self.roots["text"],
            "opening": self.genus_words.tokens() | first_words.tokens(),
        }

    def drop_bags(self) -> None:
        """An ontology's are large, and are needed only to build its tables."""
        for name in ("label_roots", "definition_roots", "roots", "views"):
            vars(self).pop(name, None)

    def denied_roots(self) -> Bags:
        """Those of the words that each label negates."""
        rows = np.flatnonzero(self.labels.having(is_negating))
        denied = Phrases.of([denied_roots(self.parsed[row].label) for row in rows.tolist()])
        return denied.bags().merged(rows, self.size)

    @property
    def head_ends(self) -> Ints:
        """Where the noun phrase ends that each label starts with."""
        labels, ends = self.labels, self.labels.lengths.copy()
        rows, places = ranges(np.zeros_like(ends), labels.lengths)
        ending = labels.where(CONNECTIVES.__contains__) & (places > 0)
        np.minimum.at(ends, rows[ending], places[ending])
        return ends
