"""TransBox's boxes, computed from text, so that a term has a box before any axiom speaks of it.

A box is a weighted sum of rows: one for each token of the label, synonyms and definition, and one for each
class that they name, plus a linear map of the encoder's vectors. As a superclass or a filler, a class also
has a row of its own. That is the row which a mention of it adds, so 'A fibroblast that ...' starts out near
the box of fibroblast, even if that class has no subclass to learn from.

The score and ∃r.B = box(r) + box(B) are those of the default recipe in `owlembed.embedding`.
"""

from copy import copy
from enum import IntEnum
from functools import reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import cross_entropy, pad, softplus

from owlembed.embedding.boxes import Box, add
from owlembed.embedding.sides import MIN_OFFSET, left_side, right_side
from owlembed.embedding.table import Lookup, Table
from owlembed.logic.normal import Ints
from owlembed.placement.adam import Adam
from owlembed.placement.corpus import Corpus
from owlembed.placement.phrases import Bags, Vocabulary, looked_up
from owlembed.placement.precedents import Precedents
from owlembed.placement.reader import Reading
from owlembed.ranking.sparse import (
    Floats,
    Mask,
    Matrix,
    averaging,
    by_column,
    canonical,
    cells,
    matrix,
    sizes,
)
from owlembed.ranking.structure import IS_A
from owlembed.support.progress import SILENT, Progress
from owlembed.text.language import root

_DIM, _OFFSET_RANK, _INITIAL_SPREAD = 128, 8, 0.5
_PASSES, _BATCH, _FEWEST_STEPS, _MOST_STEPS, _RIVALS = 8, 256, 30, 400, 512
_ROW_RATE, _GAIN_RATE, _MAP_RATE = 0.035, 0.03, 0.005
_MEMORY = 0.99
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


def _bags(corpus: Corpus) -> dict[str, Bags]:
    """The tokens of each part of a wording. A token has one row, wherever it stands."""
    labels, openings = corpus.labels.changed(root), corpus.genus_words.changed(root)
    return {
        "label": corpus.label_roots,
        "label's pairs": labels.pairs(),
        "label's last word": labels.edge(True, "{}$"),
        "synonyms": corpus.roots["label"] - corpus.label_roots,
        "opening": corpus.roots["opening"] | openings.pairs(),
        "opening's last word": openings.edge(True, "{}$"),
        "definition": corpus.definition_roots,
    }


def _vectors(reading: Reading) -> Tensor:
    """The encoder's vectors of label and text, side by side. Without an encoder they have no columns."""
    nothing = np.zeros((len(reading.parsed), 0), np.float32)
    return torch.from_numpy(np.hstack([nothing, *reading.vectors.values()]))


def _centres(count: int, spread: float, generator: torch.Generator) -> Tensor:
    """Rows that point anywhere, and leave the offsets alone."""
    return pad(torch.randn(count, _DIM, generator=generator) * spread, (0, _OFFSET_RANK))


def _of_each(*values: float) -> Tensor:
    return torch.tensor(values)[:, None].repeat(1, _DIM)


class _Weights:
    def __init__(self, rows: int, roles: int, encoded: int, generator: torch.Generator) -> None:
        self.rows = _centres(rows, _INITIAL_SPREAD, generator)
        self.map = _centres(encoded, _INITIAL_SPREAD / 2, generator)
        self.map_by_side = _centres(encoded, 0, generator)
        self.gains = torch.tensor([[p.as_subclass, p.as_superclass] for p in _PARTS]).T.clone()
        self.widening = 0.1 + 0.1 * torch.randn(_OFFSET_RANK, _DIM, generator=generator)
        self.widths = _of_each(-1.0, 0.0)
        self.roles = _of_each(0.0, -3.0).repeat(roles + 1, 1, 1)

    def rearranged(self, rows: Ints, roles: Ints, seed: int) -> "_Weights":
        """A copy with these rows and roles. For -1, a row or a role is as before training."""
        other, new = copy(self), np.flatnonzero(rows < 0).tolist()
        other.rows = self.rows.index_select(0, torch.from_numpy(rows.clip(0)))
        other.rows[new] = _centres(len(new), _INITIAL_SPREAD, torch.Generator().manual_seed(seed))
        other.roles = self.roles[np.append(IS_A, roles) - IS_A]  # that of IS_A is never trained
        return other

    def lookup(self, entries: Matrix, side: _Side) -> Lookup:
        """`entries` has a column for each row in each part."""
        terms, columns = cells(entries)
        parts, rows = map(torch.from_numpy, np.divmod(columns, len(self.rows)))
        weights = torch.from_numpy(entries.data) * self.gains[side].index_select(0, parts)
        return Lookup(torch.from_numpy(terms), rows, weights, entries.shape[0])

    def shaped(self, sums: Tensor, vectors: Tensor, side: _Side) -> Box:
        """From the sums of some terms' rows."""
        if len(self.map):
            sums = sums + vectors @ (self.map + self.map_by_side * (side - 0.5))
        centres, widths = sums.split([_DIM, _OFFSET_RANK], 1)
        return Box(centres, softplus(widths @ self.widening + self.widths[side]) + MIN_OFFSET)

    def boxes(self, entries: Matrix, vectors: Tensor, side: _Side) -> Box:
        return self.shaped(Table(self.rows).gather(self.lookup(entries, side)), vectors, side)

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
        self._classes, self._ids, self._role_ids = catalogue.size, catalogue.ids, catalogue.role_ids
        self._marks = self.learnt_from = catalogue.marks
        bags = _bags(copy(reading.corpus))  # which keeps the bags for no longer than they are needed
        self._vocabulary = Vocabulary(reduce(or_, bags.values()), fewest=2)
        self._rows = len(self._vocabulary.columns) + self._classes
        generator, vectors = torch.Generator().manual_seed(0), _vectors(reading)
        self._weights = _Weights(self._rows, len(catalogue.roles), vectors.shape[1], generator)

        as_subclass = self._entries(reading, bags)
        as_superclass = self._as_superclass(as_subclass, np.arange(self._classes))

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
        self.classes = self._weights.boxes(as_superclass, vectors, _Side.SUPERCLASS)
        """The box of each class."""
        self._right_sides = right_side(self.classes.centre, self.classes.offset)

    def carried_to(self, precedents: Precedents) -> "TextBoxes":
        """For a later version, with nothing learnt. Tokens, classes and roles keep their rows."""
        catalogue, other = precedents.catalogue, copy(self)
        other._classes, other._ids, other._role_ids = catalogue.size, catalogue.ids, catalogue.role_ids
        other._marks, tokens = catalogue.marks, self._rows - self._classes
        other._rows = tokens + catalogue.size
        before = looked_up(catalogue.iris, self._ids)
        other._weights = self._weights.rearranged(
            np.concatenate([np.arange(tokens), np.where(before < 0, -1, tokens + before)]),
            looked_up(catalogue.roles, self._role_ids),
            seed=int(catalogue.marks.sum()),
        )
        changed = np.flatnonzero((before < 0) | (self._marks[before] != catalogue.marks))
        reading = precedents.reader.read(Corpus([precedents.reading.parsed[cls] for cls in changed]), changed)
        reading.vectors = {name: rows[changed] for name, rows in precedents.reading.vectors.items()}
        entries = other._as_superclass(other._entries(reading, _bags(reading.corpus)), changed)
        boxes = other._weights.boxes(entries, _vectors(reading), _Side.SUPERCLASS)
        other.classes = self.classes.take(torch.from_numpy(before.clip(0)))
        other.classes.centre[changed], other.classes.offset[changed] = boxes.centre, boxes.offset
        other._right_sides = right_side(other.classes.centre, other.classes.offset)
        return other

    def _as_superclass(self, entries: Matrix, classes: Ints) -> Matrix:
        """The entries of some classes with their own rows, in the parts that count on that side."""
        own_rows = matrix(np.arange(len(classes)), entries.shape[1] - self._classes + classes, entries.shape)
        used = np.repeat([part.as_superclass > 0 for part in _PARTS], self._rows).astype(np.float32)
        return by_column(canonical(entries + own_rows), used)

    def _entries(self, reading: Reading, bags: dict[str, Bags]) -> Matrix:
        """(terms, parts x rows): the weight of each row within each part. Tokens' rows precede classes'."""
        in_label, in_definition = reading.found.in_label.wholes(), reading.found.in_definition.wholes()
        shape = reading.corpus.size, self._classes
        named = reading.named | {
            "named in label": in_label.table(shape),
            "named in definition": in_definition.take(in_definition.places < _MOST_MENTIONS).table(shape),
        }
        no_tokens, no_classes = (sparse.csr_array((shape[0], n)) for n in (self._rows - shape[1], shape[1]))
        blocks = []
        for name, *_ in _PARTS:
            blocks.append(self._vocabulary.unit(bags[name]) if name in bags else no_tokens)
            blocks.append(averaging(named[name]).sqrt() if name in named else no_classes)
        return canonical(sparse.hstack(blocks, format="csr"))

    def of(self, reading: Reading) -> Box:
        """The boxes of any terms, from their wording alone."""
        entries = self._entries(reading, _bags(reading.corpus))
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
        self.classes, self.table = as_subclass.shape[0], Table(weights.rows, memory=_MEMORY, rowwise=False)
        self.gathered: list[tuple[Lookup, Tensor]] = []
        """This step's lookups in the table, each with its sums."""

    def run(self, axioms: _Axioms, progress: Progress) -> None:
        count, weights = len(axioms.subjects), self.weights
        if not count:
            return
        groups = {
            _ROW_RATE: [weights.roles],
            _GAIN_RATE: [weights.gains, weights.widening, weights.widths],
            _MAP_RATE: [weights.map, weights.map_by_side],
        }
        optimizers = [Adam(group, rate, _MEMORY) for rate, group in groups.items()]
        batch = min(_BATCH, count)
        one_pass = count / batch  # a large ontology needs fewer passes, since its words recur
        steps = int(np.clip(min(_PASSES * one_pass, _WARM_STEPS + one_pass), _FEWEST_STEPS, _MOST_STEPS))
        order = np.concatenate([self.random.permutation(count) for _ in range(steps * batch // count + 1)])
        for values in chain(*groups.values()):
            values.requires_grad_(True)
        for step in range(steps):
            progress.step("Learning boxes from text", step, steps)
            with torch.enable_grad():
                self._loss(axioms.take(order[step * batch :][:batch]), axioms).backward()
            share = min(1, 2 * (1 - step / steps))
            self._update_rows(share * _ROW_RATE)
            for optimizer in optimizers:
                optimizer.step(share)
        for values in chain(*groups.values()):
            values.requires_grad_(False)

    def _boxes(self, entries: Matrix, vectors: Tensor, side: _Side) -> Box:
        lookup = self.weights.lookup(entries, side)
        sums = self.table.gather(lookup)
        sums.retain_grad()
        self.gathered.append((lookup, sums))
        return self.weights.shaped(sums, vectors, side)

    @torch.no_grad()
    def _update_rows(self, rate: float) -> None:
        (subjects, subject_sums), (fillers, filler_sums) = self.gathered
        assert subjects.weights is not None and fillers.weights is not None
        assert subject_sums.grad is not None and filler_sums.grad is not None
        both = Lookup(
            torch.cat([subjects.slots, fillers.slots + subjects.size]),
            torch.cat([subjects.rows, fillers.rows]),
            torch.cat([subjects.weights, fillers.weights]),
            subjects.size + fillers.size,
        )
        self.table.update(both, torch.cat([subject_sums.grad, filler_sums.grad]), rate)
        self.gathered.clear()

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
        fillers = self._boxes(
            self.as_superclass[rival_targets], self.vectors[rival_targets], _Side.SUPERCLASS
        )
        rivals = self.weights.some(rival_roles, fillers)
        lefts, rights = left_side(subjects.centre, subjects.offset), right_side(rivals.centre, rivals.offset)
        loss, plain = torch.zeros(()), int((rival_roles == IS_A).sum())  # the plain rivals come first
        shapes = zip(
            (batch.roles == IS_A, batch.roles != IS_A), (0, plain), rights.tensor_split([plain]), strict=True
        )
        for of_shape, first, own_rights in shapes:
            rows = np.flatnonzero(of_shape)
            answers = places[rows] - first
            itself = rival_targets[first : first + len(own_rights)] == batch.subjects[rows, None]
            itself[np.arange(len(rows)), answers] = False
            scores = (lefts[rows] @ own_rights.T).masked_fill_(torch.from_numpy(itself), -torch.inf)
            loss = loss + cross_entropy(scores, torch.from_numpy(answers), reduction="sum")
        return loss / len(batch.subjects)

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
        return self._boxes(canonical(entries), vectors, _Side.SUBCLASS)
