"""Ranks of held-out answers among all concepts, and the metrics made from them."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import BOTTOM, TOP, Ints

Floats = NDArray[np.float64]
Shortlists = tuple[Ints, Ints, NDArray[np.float32]]
"""(row, answer, score) triples, ordered by row."""

# The column that each form's query asks for, and the columns that cannot be its answer.
ANSWER = {"nf1": 1, "nf2": 2, "nf3": 0, "nf4": 2}
GIVEN = {"nf1": [0], "nf2": [0, 1], "nf3": [], "nf4": []}
_CELLS = 1 << 24  # scores held at once


def chunks(rows: int, columns: int) -> list[slice]:
    size = max(1, _CELLS // max(columns, 1))
    return [slice(start, start + size) for start in range(0, rows, size)]


def known_answers(form: str, rows: Ints, known: Ints, concepts: int) -> sparse.csr_array:
    """(rows, concepts): for each row's query, the answers that `known` gives."""
    queries = np.delete(np.concatenate([rows, known]), ANSWER[form], axis=1)
    keys = np.unique(queries, axis=0, return_inverse=True)[1].ravel()
    cells = keys[len(rows) :], known[:, ANSWER[form]]
    table = sparse.csr_array((np.ones(len(known), np.float32), cells), shape=(len(keys), concepts))
    return table[keys[: len(rows)]]


def rank(scores: Tensor, answers: Tensor) -> Floats:
    """1 + better + ties / 2, for each row's answer."""
    true = scores.gather(1, answers[:, None])
    others = (scores > true).sum(1, dtype=torch.int32) + (scores >= true).sum(1, dtype=torch.int32) - 1
    return 1 + others.cpu().numpy().astype(np.float64) / 2


def answer_ranks(
    embedding: Embedding,
    form: str,
    rows: Ints,
    known: Ints,
    candidates: NDArray[np.bool_],
    first: Shortlists | None = None,
) -> dict[str, Floats]:
    """Each row's `raw` and `filtered` rank, and the size of the pool for each.

    The answers in `first` rank by their own scores, ahead of all that only the embedding scores.
    """
    others = known_answers(form, rows, known, len(candidates))
    outside = np.union1d(np.flatnonzero(~candidates), [TOP, BOTTOM])
    found: dict[str, list[Floats]] = {key: [] for key in ("raw", "filtered", "raw_pool", "filtered_pool")}
    for part in chunks(len(rows), len(candidates)):
        scores = embedding.answer_scores(form, rows[part])
        if first:
            chosen = slice(*np.searchsorted(first[0], [part.start, part.stop]))
            ahead = torch.as_tensor(first[2][chosen] + 100, device=scores.device).clamp(min=1)
            scores -= scores.amax(1, keepdim=True)
            scores[first[0][chosen] - part.start, first[1][chosen]] = ahead
        ids = torch.as_tensor(rows[part], device=scores.device)
        answers = ids[:, ANSWER[form]]
        true = scores.gather(1, answers[:, None])
        scores.scatter_(1, ids[:, GIVEN[form]], -torch.inf)
        scores[:, outside] = -torch.inf
        for name in ("raw", "filtered"):
            if name == "filtered":
                scores[others[part].nonzero()] = -torch.inf
            scores.scatter_(1, answers[:, None], true)
            found[name].append(rank(scores, answers))
            found[name + "_pool"].append((scores > -torch.inf).sum(1, dtype=torch.int32).cpu().numpy())
    return {key: np.concatenate(parts) for key, parts in found.items()}


def metrics(ranks: Floats, pools: Floats) -> dict[str, float]:
    """`auc` is the mean share of a query's other candidates that rank below its answer."""
    return {
        **{f"hits@{k}": float(np.mean(ranks <= k)) for k in (1, 10, 100)},
        "mrr": float(np.mean(1 / ranks)),
        "mean_rank": float(np.mean(ranks)),
        "median_rank": float(np.median(ranks)),
        "auc": float(np.mean(1 - (ranks - 1) / np.maximum(pools - 1, 1))),
    }
