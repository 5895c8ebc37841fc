"""Turns the wording of terms into bags of words, mentions of classes, and the encoder's vectors."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from owlembed.embedding.words import Words, incidence, tokens
from owlembed.logic.normal import Ints
from owlembed.placement.catalogue import Wording
from owlembed.ranking.sparse import Floats, Matrix, by_column, canonical, flatten, matrix, sizes
from owlembed.support.progress import SILENT, Progress
from owlembed.text.encoder import Encoder
from owlembed.text.language import Phrase, noun_phrase, opening, roots, spaced, stems
from owlembed.text.mentions import Mention, NameIndex, Scope, heads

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


@lru_cache(1 << 16)
def _word_letters(word: str) -> list[str]:
    padded = f"<{word}>"
    return [padded[start : start + 4] for start in range(max(len(padded) - 3, 1))]


def letters(words: Words) -> set[str]:
    """The runs of four letters in these words."""
    return set(chain.from_iterable(map(_word_letters, words)))


def _views(term: Parsed) -> dict[str, set[str]]:
    """The ways in which two terms can be alike, each as a bag of tokens."""
    first_words = term.definition[term.opening.start :][:_OPENING_WORDS]
    return {
        "label": tokens(term.label),
        "letters": letters(term.label),
        "text": term.name_roots | roots(term.definition),
        "opening": tokens(term.genus_words) | tokens(first_words),
    }


class Vocabulary:
    """Tokens, weighted by how rare they are among some bags."""

    def __init__(self, bags: Sequence[Set[str]], fewest: int = 1) -> None:
        counts = Counter(chain.from_iterable(bags))
        kept = sorted(token for token, count in counts.items() if count >= fewest)
        self.columns = {token: column for column, token in enumerate(kept)}
        self.unknown = float(np.log(len(bags) + 2))
        """The weight of a token that no bag has."""
        self.weights = self.unknown - np.log1p(
            np.array([counts[token] for token in self.columns], np.float32)
        )

    def weight(self, token: str) -> float:
        return float(self.weights[self.columns[token]]) if token in self.columns else self.unknown

    def has(self, bags: Sequence[Set[str]]) -> Matrix:
        return incidence(bags, self.columns)

    def shares(self, bags: Sequence[Set[str]], power: int = 1) -> Matrix:
        """Each token's part of its bag's weight. Unknown tokens have their part too, but no column."""
        found = by_column(self.has(bags), (self.weights**power).astype(np.float32))
        unknown = np.array(list(map(len, bags))) - sizes(found)
        totals = found.sum(axis=1) + unknown * self.unknown**power
        found.data /= np.repeat(totals, sizes(found))
        return found

    def unit(self, bags: Sequence[Set[str]]) -> Matrix:
        """Tf-idf rows, whose products are cosines."""
        return self.shares(bags, 2).sqrt()


class Found(NamedTuple):
    """The classes that one term's wording names."""

    in_label: list[Mention]
    in_synonyms: list[Mention]
    in_definition: list[Mention]
    head: list[Mention]
    """What the label says that the term is: 'fruit' for 'dried fruit of a vine'."""
    genus: list[Mention]
    """What the definition says that it is."""
    first: list[Mention]
    """The first class that the definition names."""


@dataclass
class Reading:
    """Some terms, a row for each."""

    parsed: list[Parsed]
    found: Sequence[Found]
    named: dict[str, Matrix]
    """The classes that the wording puts forward as what the term is: its `genus`, `first name` and `head`."""
    views: dict[str, Matrix]
    vectors: dict[str, Floats]
    """The encoder's, of the `label` and of the whole `text`. Empty without an encoder."""
    genus_vectors: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """For requests, the encoder's vectors of the words that should name the genus."""

    @property
    def terms(self) -> Iterator[tuple[Parsed, Found]]:
        return zip(self.parsed, self.found, strict=True)


def named_by(mentions: Iterable[Iterable[Mention]], classes: int) -> Matrix:
    """1 for each class in a row's mentions."""
    terms = [[mention.term for mention in row] for row in mentions]
    return matrix(*flatten(terms), (len(terms), classes))


class Reader:
    """Reads any wording in the light of the names and definitions of an ontology's classes."""

    def __init__(self, parsed: Sequence[Parsed], vectors: dict[str, Floats]) -> None:
        names = [(term, scope, words) for term, own in enumerate(parsed) for scope, words in own.names]
        identifiers = [
            (term, Scope.IDENTIFIER, own.identifier) for term, own in enumerate(parsed) if own.identifier[1:]
        ]
        self.classes, self.index = len(parsed), NameIndex(names + identifiers)
        views = list(map(_views, parsed))
        self.vocabularies = {
            name: Vocabulary([own[name] for own in views]) for name in _views(Parsed.of(Wording("")))
        }
        self.means = {name: rows.mean(axis=0) for name, rows in vectors.items()}

        self.name_owners = np.array([term for term, _, _ in names], dtype=np.int64)
        self.name_scopes = np.array([scope for _, scope, _ in names], dtype=np.int64)
        self.name_words = [words for _, _, words in names]
        self.roots = Vocabulary([own.name_roots for own in parsed])
        self.name_shares = canonical(self.roots.shares([roots(words) for words in self.name_words]).T)
        """roots x names"""

    def read(self, parsed: list[Parsed], vectors: dict[str, Floats], selves: Ints) -> Reading:
        """`selves` has the class that each term is, whose names are no mentions, or -1 for a new one."""
        views = list(map(_views, parsed))
        found = [self._find(term, itself) for term, itself in zip(parsed, selves.tolist(), strict=True)]
        cues = {
            "genus": [f.genus for f in found],
            "first name": [f.first for f in found],
            "head": [f.head for f in found],
        }
        return Reading(
            parsed,
            found,
            {cue: named_by(mentions, self.classes) for cue, mentions in cues.items()},
            {name: words.unit([own[name] for own in views]) for name, words in self.vocabularies.items()},
            {name: centred(rows, self.means[name]) for name, rows in vectors.items()},
        )

    def _find(self, term: Parsed, itself: int) -> Found:
        in_label = self.index.find(term.label, itself)
        in_definition = self.index.find(term.definition, itself)
        in_synonyms = [m for words in term.synonyms[:_MOST_SYNONYMS] for m in self.index.find(words, itself)]
        head = heads([m for m in in_label if m.end - m.start < len(term.label)], noun_phrase(term.label))
        # 'A weight trait (TO:0000014) which ...' says exactly which class it means.
        cited = [m for m in in_definition if m.scope == Scope.IDENTIFIER and m.start == term.opening.end]
        later = [m for m in in_definition if m.whole and m.start >= term.opening.start]
        first = [m for m in later if (m.start, m.scope) == (later[0].start, later[0].scope)]
        return Found(
            in_label, in_synonyms, in_definition, head, cited or heads(in_definition, term.opening), first
        )


def centred(vectors: Floats, mean: Floats) -> Floats:
    """Unit vectors without what all of an ontology's share, which makes encoders' cosines comparable."""
    shifted = vectors - mean
    return shifted / np.maximum(np.linalg.norm(shifted, axis=1, keepdims=True), 1e-6)


def encode(
    encoder: Encoder | None, wordings: Sequence[Wording], progress: Progress = SILENT
) -> dict[str, Floats]:
    if encoder is None:
        return {}
    labels = [spaced(wording.label) for wording in wordings]
    texts = [
        f"{label}: {wording.definition}" if wording.definition else label
        for label, wording in zip(labels, wordings, strict=True)
    ]
    of_labels, of_texts = np.split(encoder.encode(labels + texts, progress), 2)
    return {"label": of_labels, "text": of_texts}
