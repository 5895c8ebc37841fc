"""TransBox's boxes, computed from text, so that a term has a box before any axiom speaks of it.

A box is a weighted sum of rows: one for each token of the label, synonyms and definition, and one for each
class that they name, plus a linear map of the encoder's vectors. As a superclass or a filler, a class also
has a row of its own. That is the row which a mention of it adds, so 'A fibroblast that ...' starts out near
the box of fibroblast, even if that class has no subclass to learn from.

The score and ∃r.B = box(r) + box(B) are those of the default recipe in `owlembed.embedding`.
"""

from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import cross_entropy, embedding_bag, softplus

from owlembed.embedding.boxes import Box, add
from owlembed.embedding.sides import MIN_OFFSET, left_side, right_side
from owlembed.embedding.words import Words
from owlembed.logic.normal import Ints
from owlembed.placement.precedents import Precedents
from owlembed.placement.reader import Parsed, Reading, Vocabulary, named_by
from owlembed.ranking.sparse import Floats, Mask, Matrix, averaging, by_column, canonical, cells, sizes
from owlembed.ranking.structure import IS_A
from owlembed.support.progress import SILENT, Progress
from owlembed.text.language import root, roots
from owlembed.text.mentions import wholes

_DIM, _OFFSET_RANK, _INITIAL_SPREAD = 128, 8, 0.5
_PASSES, _BATCH, _FEWEST_STEPS, _MOST_STEPS, _RIVALS = 8, 256, 30, 400, 512
_ROW_RATE, _GAIN_RATE, _MAP_RATE = 0.035, 0.03, 0.005
_DROPOUT, _WITHOUT_DEFINITION = 0.4, 0.15
_WARM_STEPS, _MOST_MENTIONS = 160, 6


class _Part(NamedTuple):
    """A source of rows, with the weight that it starts from on each side of ⊑."""

    name: str
    as_subclass: float
    as_superclass: float
    in_definition: bool


_PARTS = (
    _Part("label", 0.6, 0.6, False),
    _Part("label's pairs", 0.3, 0.3, False),
    _Part("label's last word", 0.3, 0.3, False),
    _Part("synonyms", 0.2, 0.2, False),
    _Part("opening", 0.4, 0, True),
    _Part("opening's last word", 0.2, 0, True),
    _Part("definition", 0.3, 0.1, True),
    _Part("head", 0.3, 0, False),
    _Part("named in label", 0.1, 0, False),
    _Part("genus", 0.8, 0, True),
    _Part("first name", 0.3, 0, True),
    _Part("named in definition", 0.1, 0, True),
    _Part("itself", 0, 0.7, False),
)


class _Side(IntEnum):
    SUBCLASS = 0
    SUPERCLASS = 1


def _pairs(words: Words) -> set[str]:
    return {f"{root(first)} {root(second)}" for first, second in pairwise(words)}


def _last(words: Words) -> set[str]:
    return {root(word) + "$" for word in words[-1:]}


def _bags(term: Parsed) -> dict[str, set[str]]:
    """The tokens of each part of a wording. A token has one row, wherever it stands."""
    return {
        "label": roots(term.label),
        "label's pairs": _pairs(term.label),
        "label's last word": _last(term.label),
        "synonyms": term.name_roots - roots(term.label),
        "opening": roots(term.genus_words) | _pairs(term.genus_words),
        "opening's last word": _last(term.genus_words),
        "definition": roots(term.definition),
    }


def _vectors(reading: Reading) -> Tensor:
    """The encoder's vectors of label and text, side by side. Without an encoder they have no columns."""
    nothing = np.zeros((len(reading.parsed), 0), np.float32)
    return torch.from_numpy(np.hstack([nothing, *reading.vectors.values()]))


class _Weights(torch.nn.Module):
    def __init__(self, rows: int, roles: int, encoded: int, generator: torch.Generator) -> None:
        super().__init__()

        def centres(count: int, spread: float) -> torch.nn.Parameter:
            """Rows that point anywhere, and leave the offsets alone."""
            values = torch.randn(count, _DIM, generator=generator) * spread
            return torch.nn.Parameter(torch.nn.functional.pad(values, (0, _OFFSET_RANK)))

        def of_each(*values: float) -> Tensor:
            return torch.tensor(values)[:, None].repeat(1, _DIM)

        self.rows = centres(rows, _INITIAL_SPREAD)
        self.map = centres(encoded, _INITIAL_SPREAD / 2)
        self.map_by_side = centres(encoded, 0)
        self.gains = torch.nn.Parameter(
            torch.tensor([[p.as_subclass, p.as_superclass] for p in _PARTS]).T.clone()
        )
        self.widening = torch.nn.Parameter(0.1 + 0.1 * torch.randn(_OFFSET_RANK, _DIM, generator=generator))
        self.widths = torch.nn.Parameter(of_each(-1.0, 0.0))
        self.roles = torch.nn.Parameter(of_each(0.0, -3.0).repeat(roles + 1, 1, 1))

    def boxes(self, entries: Matrix, vectors: Tensor, side: _Side) -> Box:
        """`entries` has a column for each row in each part."""
        parts, rows = map(torch.from_numpy, np.divmod(entries.indices.astype(np.int64), len(self.rows)))
        starts = torch.from_numpy(entries.indptr[:-1].astype(np.int64))
        weights = torch.from_numpy(entries.data) * self.gains[side].index_select(0, parts)
        sums = embedding_bag(rows, self.rows, starts, mode="sum", per_sample_weights=weights)
        sums = sums + vectors @ (self.map + self.map_by_side * (side - 0.5))
        return Box(sums[:, :_DIM], softplus(sums[:, _DIM:] @ self.widening + self.widths[side]) + MIN_OFFSET)

    def some(self, roles: Ints, fillers: Box) -> Box:
        """∃r.B, or B itself where the role is IS_A."""
        centre, width = self.roles.index_select(0, torch.from_numpy(roles - IS_A)).unbind(1)
        related = torch.from_numpy(roles != IS_A)[:, None]
        return add(Box(centre * related, softplus(width) * related), fillers)


class TextBoxes:
    def __init__(
        self, precedents: Precedents, unseen: Mask | None = None, progress: Progress = SILENT
    ) -> None:
        """Learn from the parents and relations of all classes but the `unseen`."""
        catalogue, reading = precedents.catalogue, precedents.reading
        self._classes = catalogue.size
        bags = list(map(_bags, reading.parsed))
        self._vocabulary = Vocabulary([set().union(*own.values()) for own in bags], fewest=2)
        self._rows = len(self._vocabulary.columns) + self._classes
        generator, vectors = torch.Generator().manual_seed(0), _vectors(reading)
        self._weights = _Weights(self._rows, len(catalogue.roles), vectors.shape[1], generator)

        as_subclass = self._entries(reading, bags)
        own_rows = sparse.eye_array(*as_subclass.shape, k=as_subclass.shape[1] - self._classes, format="csr")
        used = np.repeat([part.as_superclass > 0 for part in _PARTS], self._rows).astype(np.float32)
        as_superclass = by_column(canonical(as_subclass + own_rows), used)

        children, parents = cells(catalogue.parents)
        subjects, relations = cells(catalogue.restrictions)
        axioms = _Axioms(
            np.concatenate([children, subjects]),
            np.concatenate([np.full(len(children), IS_A), catalogue.relation_roles[relations]]),
            np.concatenate([parents, catalogue.relation_fillers[relations]]),
        )
        learnt = sizes(as_subclass) > 0 if unseen is None else (sizes(as_subclass) > 0) & ~unseen
        training = _Training(self._weights, as_subclass, as_superclass, vectors, generator)
        training.run(axioms.take(learnt[axioms.subjects]), progress)
        self._weights.requires_grad_(False).zero_grad()
        self.classes = self._weights.boxes(as_superclass, vectors, _Side.SUPERCLASS)
        """The box of each class."""
        self._right_sides = right_side(self.classes.centre, self.classes.offset)

    def _entries(self, reading: Reading, bags: list[dict[str, set[str]]]) -> Matrix:
        """(terms, parts x rows): the weight of each row within each part. Tokens' rows precede classes'."""
        in_label = (wholes(found.in_label) for found in reading.found)
        in_definition = (wholes(found.in_definition)[:_MOST_MENTIONS] for found in reading.found)
        named = reading.named | {
            "named in label": named_by(in_label, self._classes),
            "named in definition": named_by(in_definition, self._classes),
        }
        no_tokens = sparse.csr_array((len(bags), self._rows - self._classes))
        no_classes = sparse.csr_array((len(bags), self._classes))
        blocks = []
        for name, *_ in _PARTS:
            blocks.append(
                self._vocabulary.unit([own[name] for own in bags]) if name in bags[0] else no_tokens
            )
            blocks.append(averaging(named[name]).sqrt() if name in named else no_classes)
        return canonical(sparse.hstack(blocks, format="csr"))

    def of(self, reading: Reading) -> Box:
        """The boxes of any terms, from their wording alone."""
        entries = self._entries(reading, list(map(_bags, reading.parsed)))
        return self._weights.boxes(entries, _vectors(reading), _Side.SUBCLASS)

    def class_scores(self, terms: Box) -> Floats:
        """(B, N): the score of each term ⊑ each class."""
        return (left_side(terms.centre, terms.offset) @ self._right_sides.T).numpy()

    def relation_scores(self, terms: Box, roles: Ints, fillers: Ints) -> Floats:
        """(B, C): the score of each term ⊑ ∃r.B, for (B, C) roles and fillers."""
        wholes = self._weights.some(roles.ravel(), self.classes.take(torch.from_numpy(fillers.ravel())))
        rights = right_side(wholes.centre, wholes.offset).unflatten(0, roles.shape)
        return torch.linalg.vecdot(left_side(terms.centre, terms.offset)[:, None], rights).numpy()


class _Axioms(NamedTuple):
    """subject ⊑ ∃role.target, or subject ⊑ target where the role is IS_A."""

    subjects: Ints
    roles: Ints
    targets: Ints

    def take(self, index: Ints | Mask) -> "_Axioms":
        return _Axioms(*(column[index] for column in self))


class _Training:
    """A sampled softmax: each axiom's right side against others of its shape."""

    def __init__(
        self,
        weights: _Weights,
        as_subclass: Matrix,
        as_superclass: Matrix,
        vectors: Tensor,
        generator: torch.Generator,
    ) -> None:
        self.weights, self.as_subclass, self.as_superclass = weights, as_subclass, as_superclass
        self.vectors, self.generator, self.random = vectors, generator, np.random.default_rng(0)
        self.classes = as_subclass.shape[0]

    def run(self, axioms: _Axioms, progress: Progress) -> None:
        count, weights = len(axioms.subjects), self.weights
        if not count:
            return
        groups = [
            {"params": [weights.rows, weights.roles], "lr": _ROW_RATE},
            {"params": [weights.gains, weights.widening, weights.widths], "lr": _GAIN_RATE},
            {"params": [weights.map, weights.map_by_side], "lr": _MAP_RATE},
        ]
        optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        batch = min(_BATCH, count)
        one_pass = count / batch  # a large ontology needs fewer passes, since its words recur
        steps = int(np.clip(min(_PASSES * one_pass, _WARM_STEPS + one_pass), _FEWEST_STEPS, _MOST_STEPS))
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(1, 2 * (1 - step / steps)))
        order = np.concatenate([self.random.permutation(count) for _ in range(steps * batch // count + 1)])
        with torch.enable_grad():
            for step in range(steps):
                progress.step("Learning boxes from text", step, steps)
                optimizer.zero_grad()
                self._loss(axioms.take(order[step * batch :][:batch]), axioms).backward()
                optimizer.step()
                schedule.step()

    def _loss(self, batch: _Axioms, axioms: _Axioms) -> Tensor:
        entries = self.as_subclass[batch.subjects]
        named = entries.indices % len(self.weights.rows) - (len(self.weights.rows) - self.classes)
        # The rivals: what the subjects' own wording names, the right sides of other axioms, and any class.
        tempting = self.random.permutation(np.flatnonzero(named >= 0))[:_RIVALS]
        others = axioms.take(self.random.integers(len(axioms.subjects), size=_RIVALS // 2))
        any_class = self.random.integers(self.classes, size=_RIVALS // 4)
        roles = [
            batch.roles,
            batch.roles[cells(entries)[0][tempting]],
            others.roles,
            np.full(len(any_class), IS_A),
        ]
        targets = [batch.targets, named[tempting], others.targets, any_class]
        keys, places = np.unique(
            np.concatenate(roles) * self.classes + np.concatenate(targets), return_inverse=True
        )
        rival_roles, rival_targets = np.divmod(keys, self.classes)

        subjects = self._blurred(entries, named < 0, self.vectors[batch.subjects])
        fillers = self.weights.boxes(
            self.as_superclass[rival_targets], self.vectors[rival_targets], _Side.SUPERCLASS
        )
        rivals = self.weights.some(rival_roles, fillers)
        scores = left_side(subjects.centre, subjects.offset) @ right_side(rivals.centre, rivals.offset).T
        other_shape = (rival_roles == IS_A) != (batch.roles == IS_A)[:, None]
        no_rival = torch.from_numpy(other_shape | (rival_targets == batch.subjects[:, None]))
        answers = torch.from_numpy(places[: len(batch.subjects)])
        no_rival[torch.arange(len(answers)), answers] = False
        return cross_entropy(scores.masked_fill(no_rival, -torch.inf), answers)

    def _blurred(self, entries: Matrix, is_token: Mask, vectors: Tensor) -> Box:
        """The subjects' boxes with some tokens dropped, and for some subjects the whole definition."""
        bare = self.random.random(entries.shape[0]) < _WITHOUT_DEFINITION
        in_definition = np.array([part.in_definition for part in _PARTS])[
            entries.indices // len(self.weights.rows)
        ]
        kept = np.where(is_token, (self.random.random(entries.nnz) > _DROPOUT) / (1 - _DROPOUT), 1)
        kept[bare[cells(entries)[0]] & in_definition] = 0
        entries.data = (entries.data * kept).astype(np.float32)
        half = vectors.shape[1] // 2
        vectors[bare, half:] = vectors[bare, :half]
        vectors = vectors * (torch.rand(vectors.shape, generator=self.generator) > _DROPOUT) / (1 - _DROPOUT)
        return self.weights.boxes(canonical(entries), vectors, _Side.SUBCLASS)
