"""Turns the wording of terms into bags of words, mentions of classes, and the encoder's vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.placement.catalogue import Wording
from owlembed.placement.corpus import Corpus, Parsed
from owlembed.placement.names import Mentions, NameIndex
from owlembed.placement.phrases import Vocabulary
from owlembed.ranking.sparse import Floats, Matrix, canonical
from owlembed.support.progress import SILENT, Progress
from owlembed.text.encoder import Encoder
from owlembed.text.language import spaced
from owlembed.text.mentions import Mention, Scope


class Found(NamedTuple):
    """The classes that one term's wording names."""

    in_label: list[Mention]
    in_synonyms: list[Mention]
    in_definition: list[Mention]
    head: list[Mention]
    """What the label says that the term is: 'fruit' for 'dried fruit of a vine'."""
    genus: list[Mention]
    """What the definition says that it is."""


class Finds:
    """The same for all terms of a corpus. `finds[row]` is one term's `Found`."""

    def __init__(self, index: NameIndex, corpus: Corpus, selves: Ints) -> None:
        """`selves` has the class that each term is, whose names are no mentions, or -1 for a new one."""
        self.in_label = in_label = index.find(corpus.labels, selves)
        self.in_definition = index.find(corpus.definitions, selves)
        in_synonyms = index.find(corpus.synonyms, selves[corpus.synonym_owners])
        self.in_synonyms = in_synonyms._replace(rows=corpus.synonym_owners[in_synonyms.rows])
        parts = in_label.take(in_label.ends - in_label.starts < corpus.labels.lengths[in_label.rows])
        self.head = parts.take(parts.heads(np.zeros(corpus.size, np.int64), corpus.head_ends))
        self.genus = _genus(self.in_definition, corpus)
        self.first = _first(self.in_definition, corpus)
        """The first class that the definition names."""
        self._opened: dict[int, Found] = {}

    def __getitem__(self, row: int) -> Found:
        if row not in self._opened:
            parts = self.in_label, self.in_synonyms, self.in_definition, self.head, self.genus
            self._opened[row] = Found(*(mentions.of(row) for mentions in parts))
        return self._opened[row]


def _genus(mentions: Mentions, corpus: Corpus) -> Mentions:
    # 'A weight trait (TO:0000014) which ...' says exactly which class it means.
    cited = (mentions.scopes == Scope.IDENTIFIER) & (mentions.starts == corpus.opening_ends[mentions.rows])
    citing = np.bincount(mentions.rows[cited], minlength=corpus.size) > 0
    heads = mentions.heads(corpus.opening_starts, corpus.opening_ends)
    return mentions.take(np.where(citing[mentions.rows], cited, heads))


def _first(mentions: Mentions, corpus: Corpus) -> Mentions:
    later = mentions.take(mentions.whole & (mentions.starts >= corpus.opening_starts[mentions.rows]))
    first = later.rows.searchsorted(later.rows)
    return later.take((later.starts == later.starts[first]) & (later.scopes == later.scopes[first]))


@dataclass
class Reading:
    """Some terms, a row for each."""

    corpus: Corpus
    found: Finds
    named: dict[str, Matrix]
    """The classes that the wording puts forward as what the term is: its `genus`, `first name` and `head`."""
    views: dict[str, Matrix]
    vectors: dict[str, Floats] = field(default_factory=dict)
    """The encoder's, of the `label` and of the whole `text`. Empty without an encoder."""
    genus_vectors: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """For requests, the encoder's vectors of the words that should name the genus."""

    @property
    def parsed(self) -> list[Parsed]:
        return self.corpus.parsed


class Reader:
    """Reads any wording in the light of the names and definitions of an ontology's classes."""

    def __init__(self, classes: Corpus) -> None:
        self.classes, self.index = classes.size, classes.index()
        self.vocabularies = {name: Vocabulary(bags) for name, bags in classes.views.items()}
        self.roots = Vocabulary(classes.roots["label"])
        self.name_owners = classes.name_owners
        self.name_shares = canonical(self.roots.shares(classes.names.roots()).T)
        """roots x names"""

    def read(self, corpus: Corpus, selves: Ints) -> Reading:
        found = Finds(self.index, corpus, selves)
        cues = {"genus": found.genus, "first name": found.first, "head": found.head}
        return Reading(
            corpus,
            found,
            {cue: mentions.table((corpus.size, self.classes)) for cue, mentions in cues.items()},
            {name: words.unit(corpus.views[name]) for name, words in self.vocabularies.items()},
        )


def centred(vectors: Floats, mean: Floats) -> Floats:
    """Unit vectors without what all of an ontology's share, which makes encoders' cosines comparable."""
    shifted = vectors - mean
    return shifted / np.maximum(np.linalg.norm(shifted, axis=1, keepdims=True), 1e-6)


def encode(encoder: Encoder, wordings: Sequence[Wording], progress: Progress = SILENT) -> dict[str, Floats]:
    labels = [spaced(wording.label) for wording in wordings]
    texts = [
        f"{label}: {wording.definition}" if wording.definition else label
        for label, wording in zip(labels, wordings, strict=True)
    ]
    of_labels, of_texts = np.split(encoder.encode(labels + texts, progress), 2)
    return {"label": of_labels, "text": of_texts}
