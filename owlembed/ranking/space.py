"""The embedding's best among some answers, for many questions at once."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from owlembed.embedding.devices import chunks, quick_type
from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import Ints
from owlembed.ranking.sparse import Floats, Matrix, cells, find, sizes

_BLOCK, _PAIR_CELLS = 16, 8192
_WORTH_ROUNDING, _SPARE = 1 << 21, 4


class Best(NamedTuple):
    """(questions, k): the best answers that are not yet known, the best first. Padding is -inf."""

    scores: Floats
    columns: Ints

    def cells(self, most: int | None = None) -> tuple[Ints, Ints]:
        """(question, answer), without the padding."""
        rows, places = np.nonzero(np.isfinite(self.scores[:, :most]))
        return rows, self.columns[rows, places]


class Leading(NamedTuple):
    """`Best.scores` of each of some subjects."""

    classes: Floats
    restrictions: Floats

    def take(self, index: Ints) -> "Leading":
        return Leading(self.classes[index], self.restrictions[index])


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


def _dot_products(questions: Tensor, sides: Tensor, chosen: Tensor) -> Tensor:
    """questions[i] · sides[chosen[i, j]], a few questions at a time so that their sides stay in the cache."""
    parts = chunks(len(questions), 64 * chosen.shape[1] * sides.shape[1], sides.device)
    return torch.cat(
        [
            torch.linalg.vecdot(torch.nn.functional.embedding(chosen[p], sides), questions[p, None])
            for p in parts
        ]
    )


class SearchSpace:
    """All possible answers to one kind of question."""

    def __init__(self, embedding: Embedding, sides: Tensor, columns: Ints, left: bool = False) -> None:
        """`sides` are the answers' right or `left` sides, and the sorted `columns` their ids."""
        self.embedding, self.sides, self.columns, self.left = embedding, sides, columns, left

    def narrowed(self, places: Ints) -> "SearchSpace":
        sides = self.sides.index_select(0, self.embedding.ids(places))
        return SearchSpace(self.embedding, sides, self.columns[places], self.left)

    @cached_property
    def _rounded_sides(self) -> Tensor:
        return self.sides.to(quick_type(self.embedding.device))

    def _is_rough(self, questions: int) -> bool:
        can_round = self.embedding.is_dot_product and quick_type(self.embedding.device) != self.sides.dtype
        return can_round and questions * len(self.columns) >= _WORTH_ROUNDING

    def scores(self, questions: Tensor, rough: bool = False) -> Tensor:
        """(questions, answers)"""
        sides = self._rounded_sides if rough else self.sides
        if self.left and not self.embedding.is_dot_product:
            return self.embedding.compare(sides, questions).T
        return self.embedding.compare(questions.to(sides.dtype), sides)

    def best(self, questions: Tensor, known: Matrix, count: int) -> Best:
        """The top `count`, less each question's `known` answers.

        A large search picks a few more by rounded scores, and then works theirs out exactly.
        """
        embedding, size, shape = self.embedding, len(self.columns), (len(questions), count)
        best = Best(np.full(shape, -np.inf, np.float32), np.zeros(shape, np.int64))
        if not size:
            return best
        rough = self._is_rough(len(questions))
        wanted = min(count + _SPARE if rough else count, size)
        for part in chunks(len(questions), size * embedding.size, embedding.device):
            scores = self.scores(questions[part], rough)
            rows, columns = cells(known[part])
            places = find(self.columns, columns)
            scores[rows[places >= 0], places[places >= 0]] = -torch.inf
            promising = _promising(scores, wanted)
            top, order = scores.gather(1, promising).topk(wanted)
            chosen = promising.gather(1, order)
            if rough:
                exact = _dot_products(questions[part], self.sides, chosen)
                top, order = exact.where(top.isfinite(), -torch.inf).topk(min(count, size))
                chosen = chosen.gather(1, order)
            best.scores[part, :size] = top.cpu().numpy()
            best.columns[part, :size] = self.columns[chosen.cpu().numpy()]
        return best

    def joined(self, best: Best, lefts: Tensor, others: Matrix) -> Best:
        """`best`, where each question's `others` may take the place of worse answers."""
        embedding, (rows, columns) = self.embedding, cells(others)
        places = find(self.columns, columns)
        is_there = (best.columns[rows] == columns[:, None]) & np.isfinite(best.scores)[rows]
        new = np.flatnonzero((places >= 0) & ~is_there.any(axis=1))
        slots = new - others.indptr[rows[new]]
        scores = np.full((len(lefts), sizes(others).max()), -np.inf, np.float32)
        answers = np.zeros(scores.shape, np.int64)
        answers[rows[new], slots] = columns[new]
        for part in chunks(len(new), _PAIR_CELLS * embedding.size, embedding.device):
            questions = lefts.index_select(0, embedding.ids(rows[new[part]]))
            sides = self.sides.index_select(0, embedding.ids(places[new[part]]))
            scores[rows[new[part]], slots[part]] = embedding.paired(questions, sides).cpu().numpy()
        scores, answers = np.hstack([best.scores, scores]), np.hstack([best.columns, answers])
        order = np.argsort(-scores, axis=1, kind="stable")[:, : best.scores.shape[1]]
        return Best(np.take_along_axis(scores, order, 1), np.take_along_axis(answers, order, 1))
