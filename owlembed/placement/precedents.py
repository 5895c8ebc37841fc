"""An ontology's classes as precedents: how each is worded, and what its wording says of where it stands."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.placement.catalogue import Catalogue, Wording
from owlembed.placement.cues import count_cues, role_names
from owlembed.placement.edits import Edits
from owlembed.placement.patterns import Patterns
from owlembed.placement.reader import Found, Parsed, Reader, Reading, centred, encode, named_by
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
    without,
)
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress
from owlembed.text.encoder import Encoder
from owlembed.text.language import denied_roots, quote, roots, spaced
from owlembed.text.mentions import wholes

_COHESIVE = ("label", "letters", "text")


class Cohesion(NamedTuple):
    """The mean cosine of two children of a class. It is 0 where there are not two."""

    of_all: Floats
    of_others: Matrix
    """N x N: [child, parent] leaves that child out."""


def cohesion(children: Matrix, view: Matrix) -> Cohesion:
    sums, counts = canonical(children @ view), sizes(children)
    squares = (view * view).sum(axis=1)
    pairs = (sums * sums).sum(axis=1) - children @ squares
    parents, members = cells(children)
    others = pairs[parents] - 2 * (dot(view, members, sums, parents) - squares[members])

    def mean(total: Floats, count: Ints) -> Floats:
        return np.where(count > 1, total / np.maximum(count * (count - 1), 1), 0).astype(np.float32)

    return Cohesion(
        mean(pairs, counts), matrix(members, parents, children.shape, mean(others, counts[parents] - 1))
    )


class _Unopened(Sequence[Found]):
    """What each class names, left pickled until it is asked for. Placing a request never asks."""

    def __init__(self, found: Sequence[Found]) -> None:
        self._pickle = np.frombuffer(pickle.dumps(list(found)), np.uint8)

    @cached_property
    def _opened(self) -> list[Found]:
        with paused_gc():
            return pickle.loads(self._pickle.data)

    def __getitem__(self, index: Any) -> Any:
        return self._opened[index]

    def __len__(self) -> int:
        return len(self._opened)


class Precedents:
    def __init__(self, catalogue: Catalogue, encoder: Encoder | None, progress: Progress = SILENT) -> None:
        self.catalogue = catalogue
        vectors = encode(encoder, catalogue.wordings, progress)
        progress.step("Indexing names and definitions")
        parsed = list(map(Parsed.of, catalogue.wordings))
        self.reader = Reader(parsed, vectors)
        self.reading = reading = self.reader.read(parsed, vectors, np.arange(catalogue.size))
        self.columns = {name: canonical(rows.T) for name, rows in reading.views.items()}
        """Each view, as tokens x N."""
        self.namers = {cue: canonical(classes.T) for cue, classes in reading.named.items()}
        """N x N: for each class, those that name it as their genus, and so on."""
        self.has_definition = np.array([bool(term.definition) for term in parsed])
        self.label_lengths = np.array([len(term.label) for term in parsed])
        self.habits = self._habits()
        """For each class, 1 where it follows a habit: that its genus is its parent, and so on."""
        self.cohesion = {name: cohesion(catalogue.children, reading.views[name]) for name in _COHESIVE}

        # These three have a row for each root, and a column for each class.
        of_names, of_texts = self.reader.roots, self.reader.vocabularies["text"]
        affirmed = [roots(term.label) - denied_roots(term.label) for term in parsed]
        self.name_roots = canonical(of_names.has([term.name_roots for term in parsed]).T)
        self.affirmed_roots = canonical(of_names.has(affirmed).T)
        self.definition_shares = canonical(of_texts.shares([roots(term.definition) for term in parsed]).T)

        classes, relations = cells(catalogue.restrictions)
        self.related = matrix(classes, catalogue.relation_fillers[relations], catalogue.parents.shape)
        """N x N: the fillers of each class's relations."""
        in_label = named_by((wholes(found.in_label) for found in reading.found), catalogue.size)
        self.differentiae = {
            "fillers": self.related,
            "names in its label": without(in_label, catalogue.ancestors),
        }
        """N x N: the classes that set each one apart from its siblings."""

        self.edits = Edits([term.label for term in parsed], of_names, catalogue.parents)
        self.patterns = Patterns(catalogue, parsed)
        self.variants = Variants(parsed)
        self.cues, self.role_names = count_cues(catalogue, reading), role_names(catalogue)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"reading": replace(self.reading, found=_Unopened(self.reading.found))}

    def read(self, wordings: Sequence[Wording], selves: Ints, encoder: Encoder | None) -> Reading:
        reading = self.reader.read(list(map(Parsed.of, wordings)), encode(encoder, wordings), selves)
        if encoder:
            openings = [
                quote(wording.definition, *term.opening) or spaced(wording.label)
                for wording, term in zip(wordings, reading.parsed, strict=True)
            ]
            reading.genus_vectors = centred(encoder.encode(openings), self.reader.means["label"])
        return reading

    def _habits(self) -> dict[str, Floats]:
        catalogue, everyone = self.catalogue, np.arange(self.catalogue.size)
        habits: dict[str, Floats | Mask] = {}
        for cue, classes in self.reading.named.items():
            habits[f"has {cue}"] = sizes(classes) > 0
            habits[f"{cue} is parent"] = dot(classes, everyone, catalogue.parents, everyone) > 0
            habits[f"{cue} is ancestor"] = dot(classes, everyone, catalogue.ancestors, everyone) > 0
        labels = self.reading.views["letters"]
        habits["parent is alike"] = dot(
            labels, everyone, canonical(averaging(catalogue.parents) @ labels), everyone
        )
        habits["several parents"] = sizes(catalogue.parents) > 1
        habits["has children"] = sizes(catalogue.children) > 0
        habits["has definition"] = self.has_definition
        habits["has relations"] = sizes(catalogue.restrictions) > 0
        habits["is defined"] = np.isin(everyone, list(catalogue.definitions))
        return {name: values.astype(np.float32) for name, values in habits.items()}
