"""The embedding's best answers to many questions at once."""

from functools import cached_property, partial
from threading import Lock
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.devices import chunks, in_parallel
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.precision import exact_products
from owlembed.logic.normal import Ints
from owlembed.ranking.sparse import Floats, Mask, Matrix, cells, find
from owlembed.ranking.structure import IS_A, Structure

_BLOCK, _REFERENCE_SUBJECTS = 16, 1024
# Past this many answers, a CPU scores each group of like subjects against a pool of its own.
# Pools are made for all concepts at once, which pays only for whole batches of subjects.
MOST_EXACT, _WHOLE_BATCH = 60_000, 2000
_GROUP, _POOL, _SAMPLING, _KMEANS_ROWS = 32, 2048, 16, 256


class Best(NamedTuple):
    """(questions, k): the best answers that are not yet known, the best first. Padding is -inf."""

    scores: Floats
    columns: Ints

    def cells(self) -> tuple[Ints, Ints]:
        """(question, answer), without the padding."""
        rows, places = np.nonzero(np.isfinite(self.scores))
        return rows, self.columns[rows, places]


def _nearest(means: Tensor, half_squares: Tensor, points: Tensor) -> Ints:
    with exact_products():
        return torch.addmm(half_squares, points, means.T, alpha=-1).numpy().argmin(1)


def _promising(scores: Tensor, count: int) -> Tensor:
    """(questions, some): places among which each row's `count` highest scores lie.

    The scores are dealt into blocks, and only the blocks with the highest maxima can hold the highest
    scores. Looking into those alone is much faster than a top-k over all.
    """
    questions, size = scores.shape
    if size <= 2 * _BLOCK * count:
        return torch.arange(size, device=scores.device).expand(questions, -1)
    blocks = size // _BLOCK  # block b has the places b, b + blocks, b + 2 blocks and so on
    maxima = scores[:, : blocks * _BLOCK].unflatten(1, (_BLOCK, blocks)).amax(1)
    best_blocks = maxima.topk(count, sorted=False).indices
    offsets = torch.arange(_BLOCK, device=scores.device)[:, None] * blocks
    left_over = torch.arange(blocks * _BLOCK, size, device=scores.device).expand(questions, -1)
    return torch.cat([(best_blocks[:, None, :] + offsets).flatten(1), left_over], dim=1)


class SearchSpace:
    """All possible answers to one kind of question."""

    def __init__(self, embedding: Embedding, sides: Tensor, columns: Ints, left: bool = False) -> None:
        """`sides` are the answers' right or `left` sides, and the sorted `columns` their ids."""
        self.embedding, self.sides, self.columns, self.left = embedding, sides, columns, left

    def scores(self, questions: Tensor) -> Tensor:
        """(questions, answers)"""
        if self.left:
            return self.embedding.compare(self.sides, questions).T
        return self.embedding.compare(questions, self.sides)

    def best(self, questions: Tensor, known: Matrix, count: int) -> Best:
        """The exact top `count`, less each question's `known` answers."""
        embedding, size, shape = self.embedding, len(self.columns), (len(questions), count)
        best = Best(np.full(shape, -np.inf, np.float32), np.zeros(shape, np.int64))
        if not size:
            return best
        for part in chunks(len(questions), size * embedding.size, embedding.device):
            scores = self.scores(questions[part])
            rows, columns = cells(known[part])
            places = find(self.columns, columns)
            scores[rows[places >= 0], places[places >= 0]] = -torch.inf
            promising = _promising(scores, count)
            top = scores.gather(1, promising).topk(min(count, size))
            best.scores[part, :size] = top.values.cpu().numpy()
            best.columns[part, :size] = self.columns[promising.gather(1, top.indices).cpu().numpy()]
        return best

    def best_in_pools(self, groups: list[Ints], known: Matrix, count: int) -> Best:
        """For every concept. A group's pool is what scores best for its mean."""
        embedding, lefts = self.embedding, self.embedding.lefts
        best = Best(np.zeros((len(lefts), count), np.float32), np.zeros((len(lefts), count), np.int64))

        def fill(part: slice) -> None:
            scores = self.scores(torch.stack([lefts[group].mean(0) for group in groups[part]]))
            # A sample tells the score that about a pool's worth of answers reach.
            limits = scores[:, ::_SAMPLING].topk(_POOL // _SAMPLING).values[:, -1:]
            for group, chosen in zip(groups[part], (scores >= limits).numpy(), strict=True):
                places = np.flatnonzero(chosen)
                sides = self.sides.index_select(0, embedding.ids(places))
                pool = SearchSpace(embedding, sides, self.columns[places])
                best.scores[group], best.columns[group] = pool.best(lefts[group], known[group], count)

        parts = chunks(len(groups), len(self.columns) * embedding.size // 2, embedding.device)
        list(in_parallel(fill, parts))
        return best


class Search:
    """The answers that one embedding may give in one ontology."""

    def __init__(self, structure: Structure, eligible: Mask, embedding: Embedding) -> None:
        self.structure, self.eligible, self.embedding = structure, eligible, embedding
        self._pooled: dict[SearchSpace, Best] = {}
        self._typicals: dict[SearchSpace, Floats] = {}
        self._lock = Lock()

    def _right_sides(self, roles: Ints, targets: Ints, allowed: Mask) -> SearchSpace:
        sides = self.embedding.right_sides(roles[allowed], targets[allowed])
        return SearchSpace(self.embedding, sides, columns=np.flatnonzero(allowed))

    @cached_property
    def classes(self) -> SearchSpace:
        size = len(self.eligible)
        return self._right_sides(np.full(size, IS_A), np.arange(size), self.eligible)

    @cached_property
    def restrictions(self) -> SearchSpace:
        """Those that some axiom states."""
        structure = self.structure
        usable = self.eligible | structure.forms.nominal
        return self._right_sides(
            structure.stated_roles, structure.stated_fillers, usable[structure.stated_fillers]
        )

    @cached_property
    def subjects(self) -> SearchSpace:
        ids = np.flatnonzero(self.eligible)
        return SearchSpace(self.embedding, self.embedding.left_sides(ids), ids, left=True)

    @cached_property
    def _reference(self) -> Tensor:
        """The left sides of an even sample of the classes or, if there are none, of the individuals."""
        ids = np.flatnonzero(self.eligible if self.eligible.any() else self.structure.forms.nominal)
        return self.embedding.left_sides(ids[:: len(ids) // _REFERENCE_SUBJECTS + 1])

    def _typical(self, rights: Tensor) -> Floats:
        embedding, reference = self.embedding, self._reference
        parts = chunks(len(rights), 4 * len(reference) * embedding.size, embedding.device) or [slice(0)]
        return torch.cat([embedding.compare(reference, rights[p]).logsumexp(0) for p in parts]).cpu().numpy()

    def _typical_of_all(self, space: SearchSpace) -> Floats:
        with self._lock:
            if space not in self._typicals:
                self._typicals[space] = self._typical(space.sides)
            return self._typicals[space]

    def typical(self, roles: Ints, targets: Ints, rights: Tensor, batch_size: int) -> Floats:
        """How well each right side suits classes at large. Whole batches of subjects share one table."""
        if batch_size < _WHOLE_BATCH:
            return self._typical(rights)
        typical, pending = np.zeros(len(roles), np.float32), np.ones(len(roles), bool)
        classes, restrictions = (
            np.where(roles == IS_A, targets, -1),
            self.structure.restriction_ids(roles, targets),
        )
        spaces = []
        if (classes >= 0).any():
            spaces.append((self.classes, classes))
        if (restrictions >= 0).any():
            spaces.append((self.restrictions, restrictions))
        for space, columns in spaces:
            places = find(space.columns, columns)
            typical[places >= 0] = self._typical_of_all(space)[places[places >= 0]]
            pending &= places < 0
        typical[pending] = self._typical(rights[self.embedding.ids(np.flatnonzero(pending))])
        return typical

    @cached_property
    def _groups(self) -> list[Ints]:
        """Concepts whose centres lie close together: two rounds of k-means."""
        centres = self.embedding.members()[0].concept_boxes.centre.contiguous()
        means = centres[::_GROUP].clone()
        for _ in range(2):
            pieces = centres.split(_KMEANS_ROWS)
            found = in_parallel(partial(_nearest, means, means.square().sum(1) / 2), pieces)
            nearest = torch.from_numpy(np.concatenate(list(found)))
            sizes = nearest.bincount(minlength=len(means))
            means = torch.zeros_like(means).index_add_(0, nearest, centres) / sizes.clamp(min=1)[:, None]
        return [group.numpy() for group in nearest.argsort(stable=True).split(sizes.tolist()) if len(group)]

    def uses_pools(self, space: SearchSpace, batch_size: int) -> bool:
        on_cpu = self.embedding.device.type == "cpu"
        return on_cpu and len(space.columns) > MOST_EXACT and batch_size >= _WHOLE_BATCH

    def pooled(self, space: SearchSpace, ids: Ints, known: Matrix, count: int) -> Best:
        """The best for these concepts, by the bounded search. `known` has a row for every concept."""
        with self._lock:
            if space not in self._pooled:
                self._pooled[space] = space.best_in_pools(self._groups, known, count)
        return Best(self._pooled[space].scores[ids], self._pooled[space].columns[ids])
