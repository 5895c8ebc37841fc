"""The embedding's score, by itself and beside its other scores."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from owlembed.embedding.devices import chunks
from owlembed.ranking.features import Features
from owlembed.ranking.sparse import (
    Floats,
    cells,
    sizes,
    total,
)
from owlembed.ranking.structure import IS_A
from owlembed.ranking.subjects import Subjects
from owlembed.ranking.triples import Triples

# The best answer's score is worked out twice, and the two differ by a rounding that depends on the batch.
_ROUNDING = 1e-2


def _signed_log(values: NDArray[Any]) -> NDArray[Any]:
    return np.sign(values) * np.log1p(np.abs(values))


def _scores(subjects: Subjects, triples: Triples) -> tuple[Floats, Floats]:
    """Each triple's score, and how well its right side suits classes at large."""
    embedding, size = subjects.embedding, subjects.tables.structure.size
    # Many triples share a right side, which is embedded once.
    keys, side_of_triple = np.unique((triples.roles + 1) * size + triples.targets, return_inverse=True)
    roles, targets = keys // size - 1, keys % size
    rights = embedding.right_sides(roles, targets)
    left_rows, right_rows = embedding.ids(triples.subjects), embedding.ids(side_of_triple)
    scores = [
        embedding.paired(subjects.left[left_rows[part]], rights[right_rows[part]])
        for part in chunks(len(left_rows), 8192 * embedding.size, embedding.device)
    ]
    typical = subjects.search.typical(roles, targets, rights, subjects.in_sweep)
    return torch.cat(scores).cpu().numpy(), typical[side_of_triple]


def _beside_the_best(subjects: Subjects, triples: Triples, scores: Floats) -> Features:
    """A superclass is set beside the subject's best new classes, and a relation beside its restrictions."""
    gap, share, rank = np.zeros((3, len(scores)), np.float32)
    for plain in (True, False):
        chosen = (triples.roles == IS_A) == plain
        if not chosen.any():
            continue
        top_scores = subjects.best_scores(of_classes=plain).clip(min=-1e4)  # the best first
        highest, rows = top_scores[:, :1], triples.subjects[chosen]
        behind = scores[chosen] - highest[rows, 0]
        gap[chosen] = behind * (np.abs(behind) > _ROUNDING)
        share[chosen] = gap[chosen] - np.logaddexp.reduce(top_scores - highest, axis=1)[rows]
        rank[chosen] = (top_scores[rows] > scores[chosen, None] + _ROUNDING).sum(axis=1)
    yield "gap to best", _signed_log(gap)
    yield "log share", _signed_log(share)
    yield "rank", np.log1p(rank)


def _mean_score_of_parents(subjects: Subjects) -> NDArray[Any]:
    embedding = subjects.embedding
    rows, parents = cells(subjects.parents)
    rights = embedding.right_sides(np.full(len(parents), IS_A), parents)
    scores = embedding.paired(subjects.left[embedding.ids(rows)], rights).cpu().numpy()
    return total(rows, scores, len(subjects)) / np.maximum(sizes(subjects.parents), 1)


def features(subjects: Subjects, triples: Triples) -> Features:
    scores, typical = _scores(subjects, triples)
    yield "score", _signed_log(scores)
    yield "score among subjects", _signed_log(scores - np.nan_to_num(typical, neginf=-99))
    yield from _beside_the_best(subjects, triples, scores)
    gap = scores - _mean_score_of_parents(subjects)[triples.subjects]
    yield "gap to parents", np.where(sizes(subjects.parents, triples.subjects) > 0, _signed_log(gap), 0)
