"""An ontology's classes as precedents: how each is worded, and what its wording says of where it stands."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.placement.catalogue import Catalogue, Wording
from owlembed.placement.corpus import Corpus, Parsed
from owlembed.placement.cues import Cues
from owlembed.placement.edits import Edits
from owlembed.placement.patterns import Patterns
from owlembed.placement.reader import Reader, Reading, centred, encode
from owlembed.placement.variants import Variants
from owlembed.ranking.sparse import (
    Floats,
    Mask,
    Matrix,
    averaging,
    canonical,
    cells,
    dot,
    matrix,
    sizes,
    total,
    without,
)
from owlembed.support.progress import SILENT, Progress
from owlembed.text.encoder import Encoder
from owlembed.text.language import quote, spaced

_COHESIVE = ("label", "letters", "text")


class Cohesion:
    """The mean cosine of two children of a class. It is 0 where there are not two."""

    def __init__(self, children: Matrix, view: Matrix) -> None:
        self._view, self._sums, self._counts = view, children @ view, sizes(children)
        self._squares = _squares(view)
        self._pairs = _squares(self._sums) - children @ self._squares
        self.of_all = _mean_of_pairs(self._pairs, self._counts)

    def of_others(self, parents: Ints, members: Ints) -> Floats:
        """With one child of each parent left out."""
        with_others = (self._view[members] * self._sums[parents]).sum(axis=1) - self._squares[members]
        return _mean_of_pairs(self._pairs[parents] - 2 * with_others, self._counts[parents] - 1)


def _squares(rows: Matrix) -> Floats:
    return total(cells(rows)[0], rows.data**2, rows.shape[0])


def _mean_of_pairs(sums: Floats, counts: Ints) -> Floats:
    return np.where(counts > 1, sums / np.maximum(counts * (counts - 1), 1), 0).astype(np.float32)


class Vectors(NamedTuple):
    """The encoder's vectors of an ontology's classes, less their `means`."""

    centred: dict[str, Floats]
    means: dict[str, Floats]

    @classmethod
    def of(cls, catalogue: Catalogue, encoder: Encoder, progress: Progress = SILENT) -> "Vectors":
        vectors = encode(encoder, catalogue.wordings, progress)
        means = {name: rows.mean(axis=0) for name, rows in vectors.items()}
        return cls({name: centred(rows, means[name]) for name, rows in vectors.items()}, means)


@dataclass
class _OnDemand:
    """What only some questions need."""

    catalogue: Catalogue
    reading: Reading

    @cached_property
    def cues(self) -> Cues:
        return Cues(self.catalogue, self.reading)

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.catalogue, self.reading.parsed)

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.reading.corpus)


def _parsed(wordings: list[Wording], earlier: "Precedents | None") -> list[Parsed]:
    known = dict(zip(earlier.catalogue.wordings, earlier.reading.parsed, strict=True)) if earlier else {}
    return [known.get(wording) or Parsed.of(wording) for wording in wordings]


class Precedents:
    def __init__(self, catalogue: Catalogue, earlier: "Precedents | None" = None) -> None:
        """The wordings that an `earlier` version has too are not parsed again."""
        self.catalogue, self._means = catalogue, dict[str, Floats]()
        if earlier and earlier.catalogue.wordings == catalogue.wordings:
            reader, reading = earlier.reader, earlier.reading
        else:
            corpus = Corpus(_parsed(catalogue.wordings, earlier))
            reader = Reader(corpus)
            reading = reader.read(corpus, np.arange(catalogue.size))
        self.reader: Reader = reader
        self.reading: Reading = reading
        corpus = reading.corpus
        self.columns = {name: canonical(rows.T) for name, rows in reading.views.items()}
        """Each view, as tokens x N."""
        self.namers = {cue: canonical(classes.T) for cue, classes in reading.named.items()}
        """N x N: for each class, those that name it as their genus, and so on."""
        self.has_definition, self.label_lengths = corpus.definitions.lengths > 0, corpus.labels.lengths
        self.habits = self._habits()
        """For each class, 1 where it follows a habit: that its genus is its parent, and so on."""
        self.cohesion = {name: Cohesion(catalogue.children, reading.views[name]) for name in _COHESIVE}

        # These three have a row for each class, and a column for each root.
        of_names, of_texts = self.reader.roots, self.reader.vocabularies["text"]
        self.name_roots = of_names.has(corpus.roots["label"])
        self.affirmed_roots = of_names.has(corpus.label_roots - corpus.denied_roots())
        self.definition_shares = of_texts.shares(corpus.definition_roots)
        self.root_bearers = canonical(self.name_roots.T)

        classes, relations = cells(catalogue.restrictions)
        self.related = matrix(classes, catalogue.relation_fillers[relations], catalogue.parents.shape)
        """N x N: the fillers of each class's relations."""
        in_label = reading.found.in_label.wholes().table(catalogue.parents.shape)
        self.differentiae = {
            "fillers": averaging(self.related),
            "names in its label": averaging(without(in_label, catalogue.ancestors)),
        }
        """N x N: the classes that set each one apart from its siblings, with weights that sum to 1."""

        self.edits = Edits(corpus.label_roots, of_names, catalogue.parents)
        self._on_demand = _OnDemand(catalogue, reading)
        corpus.drop_bags()

    @property
    def cues(self) -> Cues:
        return self._on_demand.cues

    @property
    def patterns(self) -> Patterns:
        return self._on_demand.patterns

    @property
    def variants(self) -> Variants:
        return self._on_demand.variants

    def with_vectors(self, vectors: Vectors) -> "Precedents":
        """A copy that shares all else."""
        other = copy(self)
        other.reading, other._means = replace(self.reading, vectors=vectors.centred), vectors.means
        return other

    def read(self, wordings: Sequence[Wording], selves: Ints, encoder: Encoder | None) -> Reading:
        """`selves` has the class that each wording describes, or -1. The encoder is that of the vectors."""
        reading = self.reader.read(Corpus(list(map(Parsed.of, wordings))), selves)
        if encoder:
            vectors = encode(encoder, wordings)
            reading.vectors = {name: centred(rows, self._means[name]) for name, rows in vectors.items()}
            openings = [
                quote(wording.definition, *term.opening) or spaced(wording.label)
                for wording, term in zip(wordings, reading.parsed, strict=True)
            ]
            reading.genus_vectors = centred(encoder.encode(openings), self._means["label"])
        return reading

    def _habits(self) -> dict[str, Floats]:
        catalogue, everyone = self.catalogue, np.arange(self.catalogue.size)
        habits: dict[str, Floats | Mask] = {}
        for cue, classes in self.reading.named.items():
            habits[f"has {cue}"] = sizes(classes) > 0
            habits[f"{cue} is parent"] = dot(classes, everyone, catalogue.parents, everyone) > 0
            habits[f"{cue} is ancestor"] = dot(classes, everyone, catalogue.ancestors, everyone) > 0
        labels, (lower, upper) = self.reading.views["letters"], cells(catalogue.parents)
        cosines = (labels[lower] * labels[upper]).sum(axis=1)
        habits["parent is alike"] = total(lower, cosines / sizes(catalogue.parents, lower), catalogue.size)
        habits["several parents"] = sizes(catalogue.parents) > 1
        habits["has children"] = sizes(catalogue.children) > 0
        habits["has definition"] = self.has_definition
        habits["has relations"] = sizes(catalogue.restrictions) > 0
        habits["is defined"] = np.isin(everyone, list(catalogue.definitions))
        return {name: values.astype(np.float32) for name, values in habits.items()}
