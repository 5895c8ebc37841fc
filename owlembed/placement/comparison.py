"""Sets a batch of B requests beside all N classes: how alike they are, and which ones are named."""

from collections.abc import Set
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch

from owlembed.embedding.boxes import Box
from owlembed.logic.normal import Ints
from owlembed.placement.corpus import Corpus
from owlembed.placement.names import Mentions
from owlembed.placement.phrases import Phrases
from owlembed.placement.precedents import Precedents
from owlembed.placement.reader import Reading
from owlembed.placement.shortlist import Features
from owlembed.placement.tables import best, highest, overlap, pick, product, scatter
from owlembed.placement.text_boxes import TextBoxes
from owlembed.ranking.sparse import Floats, Mask, Matrix, binary, canonical, cells, flatten, matrix, shares
from owlembed.text.language import CONNECTIVES, DENIAL_REACH, DENIALS
from owlembed.text.mentions import Scope

NEW = -1
"""In place of a class's number, for a term that the ontology does not have."""
_CELLS, _MOST_REQUESTS = 1 << 22, 200
_NEIGHBOURS, _NEIGHBOUR_SPREAD, _LIKELIEST = 24, 0.1, 64


def batches(requests: int, classes: int) -> list[slice]:
    """Few enough requests at a time that tables with a cell for each of them and each class stay small."""
    size = int(np.clip(_CELLS // classes, 1, _MOST_REQUESTS))
    return [slice(start, start + size) for start in range(0, requests, size)]


def _has_word(phrases: Phrases, words: Set[str], rows: Ints, starts: Ints, ends: Ints) -> Mask:
    """Whether phrases[row][start:end] has one of the words."""
    return phrases.take(rows).cut(starts.clip(0), ends).having(words.__contains__)


def _in_label(mentions: Mentions, corpus: Corpus) -> Features:
    rows, _, scopes, starts, ends, whole = mentions
    labels = corpus.labels
    return {
        "share of label": (ends - starts) / labels.lengths[rows],
        "whole in label": whole,
        "starts label": starts == 0,
        "ends label": ends == labels.lengths[rows],
        "label has label": scopes == Scope.LABEL,
        "after connective in label": _has_word(labels, CONNECTIVES, rows, np.zeros_like(starts), starts),
        "denied in label": _has_word(labels, DENIALS, rows, starts - DENIAL_REACH, starts),
    }


def _in_definition(mentions: Mentions, corpus: Corpus) -> Features:
    rows, _, scopes, starts, ends, whole = mentions
    definitions, opens, closes = corpus.definitions, corpus.opening_starts[rows], corpus.opening_ends[rows]
    return {
        "early in definition": (1 + abs(starts - opens)) ** -0.5,
        "length in definition": np.log1p(ends - starts),
        "whole in definition": whole,
        "starts definition": starts == opens,
        "starts in opening": (opens <= starts) & (starts < closes),
        "ends opening": ends == closes,
        "before connective": _has_word(definitions, CONNECTIVES, rows, ends, ends + 1),
        "definition has label": scopes == Scope.LABEL,
        "definition has exact name": scopes != Scope.LOOSE,
        "denied in definition": _has_word(definitions, DENIALS, rows, starts - DENIAL_REACH, starts),
    }


class Comparison:
    """A request may be a class of the ontology. Then that class and all under it are hidden from it."""

    def __init__(
        self,
        precedents: Precedents,
        boxes: TextBoxes | None,
        reading: Reading,
        selves: Ints,
        unseen: Matrix | None = None,
    ) -> None:
        """`unseen` has more classes to hide from each request."""
        self.precedents, self.catalogue, self.boxes = precedents, precedents.catalogue, boxes
        self.reading, self.selves, self.size = reading, selves, len(selves)
        self.shape = self.size, self.catalogue.size
        known = np.flatnonzero(selves != NEW)
        self.itself = matrix(known, selves[known], self.shape)
        self.hidden = canonical(self.itself @ self.catalogue.descendants)
        if unseen is not None:
            self.hidden = binary(self.hidden + unseen)
        self.own_parents = canonical(self.itself @ self.catalogue.parents)
        self._hidden_cells = cells(self.hidden)
        self.named, self.corpus = reading.named, reading.corpus
        self.has_definition = self.corpus.definitions.lengths > 0

    def hide(self, table: Floats, value: float = 0.0) -> Floats:
        table[self._hidden_cells] = value
        return table

    @cached_property
    def likeness(self) -> dict[str, Floats]:
        """(B, N) cosines, by each view and by `all` of them."""
        theirs = self.precedents.reading.vectors
        found = {
            name: product(rows, self.precedents.columns[name]) for name, rows in self.reading.views.items()
        }
        found |= {f"encoded {name}": rows @ theirs[name].T for name, rows in self.reading.vectors.items()}
        first, *others = found.values()
        found["all"] = mean = first.copy()
        for cosines in others:
            mean += cosines
        mean /= 1 + len(others)
        return {name: self.hide(cosines) for name, cosines in found.items()}

    @cached_property
    def nearest(self) -> dict[str, Matrix]:
        """The highest cosines of each likeness."""
        return {name: highest(cosines, _NEIGHBOURS) for name, cosines in self.likeness.items()}

    @cached_property
    def neighbours(self) -> dict[str, Matrix]:
        """By each likeness, the most alike classes, with weights that sum to 1."""
        found = {}
        for name, cosines in self.nearest.items():
            weights = cosines.copy()
            weights.data = np.exp(cosines.data / _NEIGHBOUR_SPREAD)
            found[name] = shares(weights)
        return found

    @cached_property
    def fellows(self) -> dict[str, Matrix]:
        """By each cue, the classes that name the same genus or head as the request."""
        found = {cue: canonical(named @ self.precedents.namers[cue]) for cue, named in self.named.items()}
        return {cue: canonical(fellows - fellows * self.hidden) for cue, fellows in found.items()}

    @cached_property
    def namesakes(self) -> Matrix:
        """The classes that have the request's very label. They may be the same, but not over or under it."""
        named = (self.precedents.reader.index.named(term.label) for term in self.reading.parsed)
        found = [[cls for cls, scope in bearers.items() if scope == Scope.LABEL] for bearers in named]
        return matrix(*flatten(found), self.shape)

    @cached_property
    def coverage(self) -> dict[str, Floats]:
        """(B, N): how much of any one name of a class each part of the request holds, in any order."""
        reader, found = self.precedents.reader, {}
        for part, bags in self.corpus.roots.items():
            by_name, by_class = reader.roots.has(bags) @ reader.name_shares, np.zeros(self.shape, np.float32)
            for cells_of_request, (start, end) in zip(by_class, pairwise(by_name.indptr), strict=True):
                owners = reader.name_owners.take(by_name.indices[start:end])
                np.maximum.at(cells_of_request, owners, by_name.data[start:end])
            found[part] = self.hide(by_class)
        return found

    @cached_property
    def best_covered(self) -> dict[str, Matrix]:
        """The classes with the highest `coverage`, the more alike first."""
        boost = 1 + self.likeness["all"]
        tables = self.coverage | self.encoded_to_labels
        return {part: highest(share * boost, _NEIGHBOURS) for part, share in tables.items()}

    @cached_property
    def covered(self) -> Floats:
        """(B, N): how much of the request's names the names of each class hold."""
        words = self.precedents.reader.roots.shares(self.corpus.roots["label"])
        return product(words, self.precedents.root_bearers)

    @cached_property
    def encoded_to_labels(self) -> dict[str, Floats]:
        """(B, N) cosines of each class's label with the request's whole text, and with its genus words."""
        if not self.reading.vectors:
            return {}
        ours = {"encoded text": self.reading.vectors["text"], "encoded opening": self.reading.genus_vectors}
        return {
            name: self.hide(rows @ self.precedents.reading.vectors["label"].T) for name, rows in ours.items()
        }

    @cached_property
    def request_boxes(self) -> Box:
        assert self.boxes
        return self.boxes.of(self.reading)

    @cached_property
    def box_chances(self) -> Matrix:
        """The highest of the chances that `box_scores` stand for."""
        likeliest = best(self.box_scores, _LIKELIEST)
        return scatter(likeliest, np.exp(pick(self.box_scores, likeliest)), self.catalogue.size)

    @cached_property
    def likely_parents(self) -> Matrix:
        """A rough first guess, with weights that sum to 1."""
        guess = self.neighbours["all"] @ self.catalogue.parents + self.named["genus"] / 2
        return shares(canonical(guess + self.box_chances if self.boxes else guess))

    @cached_property
    def box_scores(self) -> Floats:
        """(B, N): the logarithm of the chance, by the boxes alone, that each class is the parent."""
        assert self.boxes
        scores = self.hide(self.boxes.class_scores(self.request_boxes), -1e4)
        return torch.from_numpy(scores).log_softmax(1).numpy()

    @cached_property
    def mentions(self) -> dict[str, Matrix]:
        """(B, N): where and how the request names each class."""
        found, corpus = self.reading.found, self.corpus
        return (
            self._tables(found.in_label, _in_label(found.in_label, corpus))
            | self._tables(found.in_synonyms, {"in synonym": 0.5 + found.in_synonyms.whole / 2})
            | self._tables(found.in_definition, _in_definition(found.in_definition, corpus))
        )

    def _tables(self, mentions: Mentions, features: Features) -> dict[str, Matrix]:
        """A class that is named twice gets the larger value."""
        return {
            name: matrix(mentions.rows, mentions.terms, self.shape, values.astype(np.float32))
            for name, values in features.items()
        }

    @cached_property
    def request_features(self) -> Features:
        """(B, 1): what holds whatever the candidate, such as the habits of the classes like the request."""
        near = self.neighbours["all"]
        features = {f"neighbours: {name}": near @ values for name, values in self.precedents.habits.items()}
        features |= {f"request has {cue}": named.sum(axis=1) > 0 for cue, named in self.named.items()}
        features |= {f"best {name}": cosines.max(axis=1) for name, cosines in self.likeness.items()}
        features["has encoder"] = np.full(self.size, bool(self.reading.vectors))
        features["request has definition"] = self.has_definition
        features["request's label length"] = np.log1p(self.corpus.labels.lengths)
        features["request's opening length"] = np.log1p(self.corpus.genus_words.lengths)
        return {name: np.asarray(values, np.float32)[:, None] for name, values in features.items()}

    def class_features(self, classes: Ints) -> Features:
        """(B, C): how the request's wording bears on each of these classes, whatever its place would be."""
        precedents = self.precedents
        features: Features = {
            f"like {name}": pick(cosines, classes) for name, cosines in self.likeness.items()
        }
        features |= {f"name within {part}": pick(share, classes) for part, share in self.coverage.items()}
        for part, bags in self.corpus.roots.items():
            words = precedents.reader.roots.shares(bags)
            features[f"{part} within names"] = overlap(words, precedents.name_roots, classes)
        for part, cosines in self.encoded_to_labels.items():
            features[f"label like {part}"] = pick(cosines, classes)
            features[f"best label like {part}"] = cosines.max(axis=1, keepdims=True)
        words = precedents.reader.vocabularies["text"].has(self.corpus.roots["text"])
        features["definition within text"] = overlap(words, precedents.definition_shares, classes)
        features |= {name: pick(table, classes) for name, table in self.mentions.items()}
        features |= {f"is {cue}": pick(named, classes) for cue, named in self.named.items()}
        denied = precedents.reader.roots.has(self.corpus.denied_roots())
        features["denies its word"] = overlap(denied, precedents.affirmed_roots, classes) > 0
        features["label length"] = np.log1p(precedents.label_lengths[classes])
        features["has definition"] = precedents.has_definition[classes]
        features["own class"] = self.catalogue.own[classes]
        return features
