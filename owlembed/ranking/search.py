"""The embedding's best answers to many questions at once."""

from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.devices import chunks, in_parallel
from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import Ints
from owlembed.ranking.sparse import Floats, Mask, Matrix, cells, find

if TYPE_CHECKING:
    from owlembed.ranking.tables import OntologyTables

_BLOCK, _REFERENCE_SUBJECTS = 16, 1024
# Past this many answers, a CPU scores each group of like subjects against a pool of its own.
# Pools are made for all concepts at once, which pays only for whole batches of subjects.
MOST_EXACT, _WHOLE_BATCH = 60_000, 2000
_GROUP, _POOL, _SAMPLING, _KMEANS_ROWS = 32, 2048, 16, 256


class Best(NamedTuple):
    """(questions, k): the best answers that are not yet known. Padding is -inf."""

    scores: Floats
    columns: Ints


def _nearest(means: Tensor, half_squares: Tensor, points: Tensor) -> Ints:
    return torch.addmm(half_squares, points, means.T, alpha=-1).numpy().argmin(1)


class Answers:
    def __init__(self, embedding: Embedding, sides: Tensor, columns: Ints, left: bool = False) -> None:
        """`sides` are the answers' right or `left` sides, and the sorted `columns` their numbers."""
        self.embedding, self.sides, self.columns, self.left = embedding, sides, columns, left

    def scores(self, questions: Tensor) -> Tensor:
        compare = self.embedding.compare
        return compare(self.sides, questions).T if self.left else compare(questions, self.sides)

    def best(self, questions: Tensor, known: Matrix, count: int) -> Best:
        """Exact top-k. It looks only into the blocks with the highest maxima, which is much faster."""
        embedding, size = self.embedding, len(self.columns)
        width = size // _BLOCK if size > 2 * _BLOCK * count else 0
        rest = torch.arange(width * _BLOCK, size, device=embedding.device)
        offsets = torch.arange(_BLOCK, device=embedding.device)[:, None] * width
        found = Best(
            np.full((len(questions), count), -np.inf, np.float32), np.zeros((len(questions), count), np.int64)
        )
        for part in chunks(len(questions), size * embedding.size, embedding.device) if size else ():
            scores, (rows, columns) = self.scores(questions[part]), cells(known[part])
            places = find(self.columns, columns)
            scores[rows[places >= 0], places[places >= 0]] = -torch.inf
            looked = rest.expand(len(scores), -1)
            if width:
                blocks = (
                    scores[:, : width * _BLOCK]
                    .unflatten(1, (_BLOCK, width))
                    .amax(1)
                    .topk(count, sorted=False)
                )
                looked = torch.cat([(blocks.indices[:, None, :] + offsets).flatten(1), looked], dim=1)
            top = scores.gather(1, looked).topk(min(count, size))
            found.scores[part, :size] = top.values.cpu().numpy()
            found.columns[part, :size] = self.columns[looked.gather(1, top.indices).cpu().numpy()]
        return found

    def best_in_pools(self, groups: list[Ints], known: Matrix, count: int) -> Best:
        """For every concept. A group's pool is what scores best for its mean."""
        embedding, lefts = self.embedding, self.embedding.lefts
        found = Best(np.zeros((len(lefts), count), np.float32), np.zeros((len(lefts), count), np.int64))

        def fill(part: slice) -> None:
            scores = self.scores(torch.stack([lefts[group].mean(0) for group in groups[part]]))
            # A sample tells the score that about a pool's worth of answers reach.
            limits = scores[:, ::_SAMPLING].topk(_POOL // _SAMPLING).values[:, -1:]
            for group, chosen in zip(groups[part], (scores >= limits).numpy(), strict=True):
                pool = np.flatnonzero(chosen)
                own = Answers(embedding, self.sides.index_select(0, embedding.ids(pool)), self.columns[pool])
                found.scores[group], found.columns[group] = own.best(lefts[group], known[group], count)

        list(
            in_parallel(fill, chunks(len(groups), len(self.columns) * embedding.size // 2, embedding.device))
        )
        return found


class Search:
    """The answers that one embedding may give in one ontology."""

    def __init__(self, tables: "OntologyTables", embedding: Embedding) -> None:
        self.structure, self.eligible, self.embedding = tables.structure, tables.eligible, embedding
        self._pooled: dict[Answers, Best] = {}
        self._typicals: dict[Answers, Floats] = {}
        self._lock = Lock()

    def _answers(self, roles: Ints, targets: Ints, allowed: Mask) -> Answers:
        return Answers(
            self.embedding,
            self.embedding.right_sides(roles[allowed], targets[allowed]),
            np.flatnonzero(allowed),
        )

    @cached_property
    def classes(self) -> Answers:
        return self._answers(np.full(len(self.eligible), -1), np.arange(len(self.eligible)), self.eligible)

    @cached_property
    def restrictions(self) -> Answers:
        """Those that some axiom states."""
        s = self.structure
        return self._answers(
            s.stated_roles, s.stated_fillers, (self.eligible | s.forms.nominal)[s.stated_fillers]
        )

    @cached_property
    def subjects(self) -> Answers:
        ids = np.flatnonzero(self.eligible)
        return Answers(self.embedding, self.embedding.left_sides(ids), ids, left=True)

    @cached_property
    def reference(self) -> Tensor:
        """The left sides of an even sample of the classes."""
        ids = np.flatnonzero(self.eligible)
        return self.embedding.left_sides(ids[:: len(ids) // _REFERENCE_SUBJECTS + 1])

    def _typical(self, rights: Tensor) -> Floats:
        embedding, reference = self.embedding, self.reference
        parts = chunks(len(rights), 4 * len(reference) * embedding.size, embedding.device) or [slice(0)]
        return torch.cat([embedding.compare(reference, rights[p]).logsumexp(0) for p in parts]).cpu().numpy()

    def typical(self, roles: Ints, targets: Ints, rights: Tensor, subjects: int) -> Floats:
        """How well each right side suits classes at large. Whole batches of subjects share one table."""
        if subjects < _WHOLE_BATCH:
            return self._typical(rights)
        found, missing = np.zeros(len(roles), np.float32), np.ones(len(roles), bool)
        plain, stated = np.where(roles < 0, targets, -1), self.structure.restriction_ids(roles, targets)
        spaces = [(self.classes, plain)] if (plain >= 0).any() else []
        spaces += [(self.restrictions, stated)] if (stated >= 0).any() else []
        for answers, columns in spaces:
            with self._lock:
                if answers not in self._typicals:
                    self._typicals[answers] = self._typical(answers.sides)
            places = find(answers.columns, columns)
            found[places >= 0] = self._typicals[answers][places[places >= 0]]
            missing &= places < 0
        found[missing] = self._typical(rights[self.embedding.ids(np.flatnonzero(missing))])
        return found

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

    def pools(self, answers: Answers, questions: int) -> bool:
        return (
            len(answers.columns) > MOST_EXACT
            and questions >= _WHOLE_BATCH
            and self.embedding.device.type == "cpu"
        )

    def pooled(self, answers: Answers, ids: Ints, known: Matrix, count: int) -> Best:
        """`known` has a row for every concept."""
        with self._lock:
            if answers not in self._pooled:
                self._pooled[answers] = answers.best_in_pools(self._groups, known, count)
        return Best(self._pooled[answers].scores[ids], self._pooled[answers].columns[ids])
