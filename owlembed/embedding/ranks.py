"""Ranks of held-out answers among all concepts, and the metrics made from them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from owlembed.embedding.devices import chunks
from owlembed.embedding.embedding import Embedding
from owlembed.logic.normal import BOTTOM, CLASS_FORMS, TOP, Ints, NormalForms

Floats = NDArray[np.float64]

# The column that each form's query asks for, and the columns that cannot be its answer.
ANSWER = {"nf1": 1, "nf2": 2, "nf3": 0, "nf4": 2}
GIVEN = {"nf1": [0], "nf2": [0, 1], "nf3": [], "nf4": []}


class Shortlists(NamedTuple):
    """An entry for each shortlisted answer of each row, ordered by row."""

    rows: Ints
    answers: Ints
    scores: NDArray[np.float32]


class Answerer(Protocol):
    size: int
    device: torch.device

    def answer_scores(self, form: str, rows: Ints) -> Tensor: ...


def known_answers(form: str, rows: Ints, known: Ints, concepts: int) -> sparse.csr_array:
    """(rows, concepts): for each row's query, the answers that `known` gives."""
    queries = np.delete(np.concatenate([rows, known]), ANSWER[form], axis=1)
    keys = np.unique(queries, axis=0, return_inverse=True)[1].ravel()
    cells = keys[len(rows) :], known[:, ANSWER[form]]
    table = sparse.csr_array((np.ones(len(known), np.float32), cells), shape=(len(keys), concepts))
    return table[keys[: len(rows)]]


def answer_ranks(
    embedding: Answerer,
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
    found = []
    for part in chunks(len(rows), len(candidates) * embedding.size, embedding.device):
        scores = embedding.answer_scores(form, rows[part])
        if first:
            chosen = slice(*np.searchsorted(first.rows, [part.start, part.stop]))
            ahead = torch.as_tensor(first.scores[chosen] + 100, device=scores.device).clamp(min=1)
            scores -= scores.amax(1, keepdim=True)
            scores[first.rows[chosen] - part.start, first.answers[chosen]] = ahead
        found.append(
            ranks_among(scores, rows[part, ANSWER[form]], outside, rows[part][:, GIVEN[form]], others[part])
        )
    return joined(found)


def joined(parts: Sequence[Mapping[str, Floats]]) -> dict[str, Floats]:
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def ranks_among(
    scores: Tensor, answers: Ints, outside: Ints, given: Ints, others: sparse.csr_array
) -> dict[str, Floats]:
    """1 + better + ties / 2 for each row's answer, `raw` and `filtered`, and the size of the pool for each.

    The columns `outside` and a row's `given` ones are no candidates. Filtering removes its `others` too.
    `scores` is overwritten.
    """
    index, width = np.arange(len(answers)), scores.shape[1]
    ours = sparse.csr_array(
        (np.ones(given.size), (index.repeat(given.shape[1]), given.ravel())), shape=scores.shape
    )
    allowed = np.ones(width, bool)
    allowed[outside] = False
    true = scores[index, answers]
    scores[:, outside] = -torch.inf
    scores[index, answers] = true
    # The whole row is counted once. The few cells that do not belong are then taken off again.
    signs = scores.sub_(true[:, None]).sign_()
    twice = (signs.sum(1).long() + width - 1).cpu().numpy()  # 2 for a better score, and 1 for a tie
    found = {}
    for name, removed in (("raw", ours), ("filtered", ours + others)):
        rows, columns = removed.nonzero()
        keep = allowed[columns] & (columns != answers[rows])
        rows, columns = rows[keep], columns[keep]
        counted = signs[rows, columns].cpu().numpy() + 1
        found[name] = 1 + (twice - np.bincount(rows, counted, len(index))) / 2
        found[name + "_pool"] = (
            allowed.sum() + ~allowed[answers] - np.bincount(rows, minlength=len(index))
        ).astype(np.float64)
    return found


def validation_ranks(
    embedding: Embedding, valid: Mapping[str, Ints], forms: NormalForms, most: int
) -> Floats:
    """The filtered ranks of an even sample of `valid`, by the embedding alone."""
    usable = {
        form: valid[form][forms.named[valid[form][:, ANSWER[form]]]]
        for form in CLASS_FORMS
        if form in embedding.method.forms
    }
    stride = sum(map(len, usable.values())) // most + 1
    found = [
        answer_ranks(embedding, form, rows[::stride], np.concatenate([forms.rows[form], rows]), forms.named)[
            "filtered"
        ]
        for form, rows in usable.items()
        if len(rows)
    ]
    return np.concatenate(found) if found else np.ones(1)


def metrics(ranks: Floats, pools: Floats) -> dict[str, float]:
    """`auc` is the mean share of a query's other candidates that rank below its answer."""
    return {
        **{f"hits@{k}": float(np.mean(ranks <= k)) for k in (1, 10, 100)},
        "mrr": float(np.mean(1 / ranks)),
        "mean_rank": float(np.mean(ranks)),
        "median_rank": float(np.median(ranks)),
        "auc": float(np.mean(1 - (ranks - 1) / np.maximum(pools - 1, 1))),
    }


def task_metrics(ranks: Mapping[str, Mapping[str, Floats]]) -> dict[str, Any]:
    """The raw and filtered metrics of each task, and of `all` together."""
    return {
        task: {
            "n": len(found["raw"]),
            **{key: metrics(found[key], found[key + "_pool"]) for key in ("raw", "filtered")},
        }
        for task, found in {**ranks, "all": joined(list(ranks.values()))}.items()
    }
