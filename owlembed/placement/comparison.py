"""Sets a batch of B requests beside all N classes: how alike they are, and which ones are named."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
import torch

from owlembed.embedding.boxes import Box
from owlembed.logic.normal import Ints
from owlembed.placement.precedents import Precedents
from owlembed.placement.reader import Parsed, Reading
from owlembed.placement.shortlist import Features
from owlembed.placement.tables import best, highest, pick, scatter, table_of
from owlembed.placement.text_boxes import TextBoxes
from owlembed.ranking.sparse import Floats, Matrix, binary, canonical, cells, flatten, matrix, shares
from owlembed.text.language import CONNECTIVES, denied, denied_roots, roots
from owlembed.text.mentions import Mention, Scope

NEW = -1
"""In place of a class's number, for a term that the ontology does not have."""
_CELLS, _MOST_REQUESTS = 1 << 22, 200
_NEIGHBOURS, _NEIGHBOUR_SPREAD, _LIKELIEST = 24, 0.1, 64


def batches(requests: int, classes: int) -> list[slice]:
    """Few enough requests at a time that tables with a cell for each of them and each class stay small."""
    size = int(np.clip(_CELLS // classes, 1, _MOST_REQUESTS))
    return [slice(start, start + size) for start in range(0, requests, size)]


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
        self.named = reading.named
        self.has_definition = np.array([bool(term.definition) for term in reading.parsed])

    def hide(self, table: Floats, value: float = 0.0) -> Floats:
        table[self._hidden_cells] = value
        return table

    @cached_property
    def likeness(self) -> dict[str, Floats]:
        """(B, N) cosines, by each view and by `all` of them."""
        theirs = self.precedents.reading.vectors
        found = {
            name: (rows @ self.precedents.columns[name]).toarray()
            for name, rows in self.reading.views.items()
        }
        found |= {f"encoded {name}": rows @ theirs[name].T for name, rows in self.reading.vectors.items()}
        found["all"] = sum(found.values()) / len(found)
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
    def request_roots(self) -> dict[str, list[set[str]]]:
        terms = self.reading.parsed
        return {
            "label": [term.name_roots for term in terms],
            "opening": [roots(term.genus_words) for term in terms],
            "text": [term.name_roots | roots(term.definition) for term in terms],
        }

    @cached_property
    def coverage(self) -> dict[str, Floats]:
        """(B, N): how much of any one name of a class each part of the request holds, in any order."""
        reader, found = self.precedents.reader, {}
        for part, bags in self.request_roots.items():
            by_name, by_class = reader.roots.has(bags) @ reader.name_shares, np.zeros(self.shape, np.float32)
            requests, names = cells(by_name)
            np.maximum.at(
                by_class.ravel(), requests * self.catalogue.size + reader.name_owners[names], by_name.data
            )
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
        words = self.precedents.reader.roots.shares(self.request_roots["label"])
        return (words @ self.precedents.name_roots).toarray()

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

    @property
    def _denied_roots(self) -> list[set[str]]:
        return [denied_roots(term.label) for term in self.reading.parsed]

    def _mention_table(
        self, mentions: Iterable[Sequence[Mention]], value: Callable[[Parsed, Mention], float]
    ) -> Matrix:
        entries = [
            (row, mention.term, value(term, mention))
            for row, (term, own) in enumerate(zip(self.reading.parsed, mentions, strict=True))
            for mention in own
        ]
        return table_of(entries, self.shape)

    @cached_property
    def mentions(self) -> dict[str, Matrix]:
        """(B, N): where and how the request names each class."""
        found = self.reading.found
        in_label, in_definition = [f.in_label for f in found], [f.in_definition for f in found]
        table = self._mention_table
        return {
            "share of label": table(in_label, lambda t, m: (m.end - m.start) / len(t.label)),
            "whole in label": table(in_label, lambda t, m: m.whole),
            "starts label": table(in_label, lambda t, m: m.start == 0),
            "ends label": table(in_label, lambda t, m: m.end == len(t.label)),
            "label has label": table(in_label, lambda t, m: m.scope == Scope.LABEL),
            "after connective in label": table(
                in_label, lambda t, m: not CONNECTIVES.isdisjoint(t.label[: m.start])
            ),
            "denied in label": table(in_label, lambda t, m: denied(t.label, m.start)),
            "in synonym": table([f.in_synonyms for f in found], lambda t, m: 0.5 + m.whole / 2),
            "early in definition": table(
                in_definition, lambda t, m: (1 + abs(m.start - t.opening.start)) ** -0.5
            ),
            "length in definition": table(in_definition, lambda t, m: np.log1p(m.end - m.start)),
            "whole in definition": table(in_definition, lambda t, m: m.whole),
            "starts definition": table(in_definition, lambda t, m: m.start == t.opening.start),
            "starts in opening": table(
                in_definition, lambda t, m: t.opening.start <= m.start < t.opening.end
            ),
            "ends opening": table(in_definition, lambda t, m: m.end == t.opening.end),
            "before connective": table(
                in_definition, lambda t, m: not CONNECTIVES.isdisjoint(t.definition[m.end :][:1])
            ),
            "definition has label": table(in_definition, lambda t, m: m.scope == Scope.LABEL),
            "definition has exact name": table(in_definition, lambda t, m: m.scope != Scope.LOOSE),
            "denied in definition": table(in_definition, lambda t, m: denied(t.definition, m.start)),
        }

    @cached_property
    def request_features(self) -> Features:
        """(B, 1): what holds whatever the candidate, such as the habits of the classes like the request."""
        terms, near = self.reading.parsed, self.neighbours["all"]
        features = {f"neighbours: {name}": near @ values for name, values in self.precedents.habits.items()}
        features |= {f"request has {cue}": named.sum(axis=1) > 0 for cue, named in self.named.items()}
        features |= {f"best {name}": cosines.max(axis=1) for name, cosines in self.likeness.items()}
        features["has encoder"] = np.full(self.size, bool(self.reading.vectors))
        features["request has definition"] = self.has_definition
        features["request's label length"] = np.log1p([len(term.label) for term in terms])
        features["request's opening length"] = np.log1p([len(term.genus_words) for term in terms])
        return {name: np.asarray(values, np.float32)[:, None] for name, values in features.items()}

    def class_features(self, classes: Ints) -> Features:
        """(B, C): how the request's wording bears on each of these classes, whatever its place would be."""
        precedents = self.precedents
        features: Features = {
            f"like {name}": pick(cosines, classes) for name, cosines in self.likeness.items()
        }
        features |= {f"name within {part}": pick(share, classes) for part, share in self.coverage.items()}
        for part, bags in self.request_roots.items():
            features[f"{part} within names"] = pick(
                precedents.reader.roots.shares(bags) @ precedents.name_roots, classes
            )
        for part, cosines in self.encoded_to_labels.items():
            features[f"label like {part}"] = pick(cosines, classes)
            features[f"best label like {part}"] = cosines.max(axis=1, keepdims=True)
        words = precedents.reader.vocabularies["text"].has(self.request_roots["text"])
        features["definition within text"] = pick(words @ precedents.definition_shares, classes)
        features |= {name: pick(table, classes) for name, table in self.mentions.items()}
        features |= {f"is {cue}": pick(named, classes) for cue, named in self.named.items()}
        features["denies its word"] = (
            pick(precedents.reader.roots.has(self._denied_roots) @ precedents.affirmed_roots, classes) > 0
        )
        features["label length"] = np.log1p(precedents.label_lengths[classes])
        features["has definition"] = precedents.has_definition[classes]
        features["own class"] = self.catalogue.own[classes]
        return features
