"""Gradient-boosted oblivious trees that read a candidate's features.

Each level of a tree asks one question of every row, so a tree is a few comparisons and a table:
plain tensors to save, on any device. They also ranked held-out gaps better than a small neural network.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from owlembed.embedding.devices import chunks
from owlembed.ranking.inputs import unknown_input
from owlembed.ranking.sparse import Floats

MISSING, TRUE = 0, 1
"""The two outputs: that a candidate is the very axiom that is missing, and that it is true."""
_TREES, _DEPTH, _BINS = 200, 7, 32
_RATE, _L2, _LONGEST_STEP = 0.18, 6.0, 1.5
_ROWS, _FEATURE_SHARE = 20_000, 0.3  # what one tree sees
_LEAST_CHANCE = 0.02


def _leaves(columns: Tensor, features: Tensor, thresholds: Tensor) -> Tensor:
    """(trees, n): each row's leaf in each tree. `columns` is (features, n), and the others (trees, depth).

    A leaf's number has a bit for each level, which is set where the feature is above the threshold.
    """
    leaves = torch.zeros(len(features), columns.shape[1], dtype=torch.uint8, device=columns.device)
    for level_features, level_thresholds in zip(features.T, thresholds.T, strict=True):
        above = columns.index_select(0, level_features) > level_thresholds[:, None]
        leaves = torch.add(above.view(torch.uint8), leaves, alpha=2)
    return leaves.int()


@dataclass
class Ranker:
    features: list[str]
    forms: list[str]
    """The kinds of question that it has seen enough examples of."""
    weights: dict[str, Tensor]
    """`features` and `thresholds` are (trees, depth), `values` (trees, leaves, 2) and `base` (2,)."""

    def as_json(self) -> dict[str, list[str]]:
        """All but the weights."""
        return {"features": self.features, "forms": self.forms}

    def logits(self, features: Mapping[str, Floats]) -> Floats:
        """(n, 2): the log-odds of MISSING and of TRUE."""
        for name in self.features:
            if name not in features:
                raise unknown_input("feature", name)
        weights, device = self.weights, self.weights["base"].device
        columns = torch.as_tensor(np.stack([features[name] for name in self.features]), device=device)
        trees, leaves_each, _ = weights["values"].shape
        # All trees' leaves are numbered through, so that one lookup sums a row's values.
        values = weights["values"].flatten(0, 1)
        first_leaves = torch.arange(0, trees * leaves_each, leaves_each, dtype=torch.int32, device=device)
        totals = []
        for part in chunks(columns.shape[1], 32 * trees, device):
            leaves = _leaves(columns[:, part].contiguous(), weights["features"], weights["thresholds"])
            totals.append(embedding_bag((leaves.T + first_leaves).contiguous(), values, mode="sum"))
        return (torch.cat(totals) + weights["base"]).cpu().numpy()


def _bin_edges(column: Tensor, positives: Tensor) -> Tensor:
    """Quantiles of all rows and of the positives. The extremes, where most values lie, are left out."""
    levels = torch.linspace(0, 1, _BINS // 2 - 1, device=column.device)
    sample, edges = column[:: len(column) // 50_000 + 1], []
    for values in (sample, column[positives]):
        edges.append(values.min()[None])
        inner = values[(values > values.min()) & (values < values.max())]
        if len(inner):
            edges.append(inner.quantile(levels))
    distinct = torch.cat(edges).unique()[: _BINS - 1]
    return torch.nn.functional.pad(distinct, (0, _BINS - 1 - len(distinct)), value=torch.inf)


def _gain(sums: Tensor) -> Tensor:
    gradient, hessian = sums
    return gradient.square() / (hessian + _L2)


def _histogram(bins: Tensor, leaves: Tensor, leaf_count: int, derivatives: Tensor) -> Tensor:
    """(2, features, leaves, bins): the sums of `derivatives` over the rows in each bin of each leaf."""
    feature_count = len(bins)
    sums = derivatives.new_zeros(2, feature_count, leaf_count * _BINS)
    cells = (bins + leaves * _BINS).expand(2, -1, -1)
    sums.scatter_add_(2, cells, derivatives[:, None].expand(-1, feature_count, -1))
    return sums.view(2, feature_count, leaf_count, _BINS)


def _grow(bins: Tensor, derivatives: Tensor) -> tuple[Tensor, Tensor]:
    """Level by level, the feature and the bin to split at that gain most.

    `bins` is (n, features), and `derivatives` (2, n): each row's negative gradient, and its hessian.
    """
    leaves = torch.zeros(len(bins), dtype=torch.int64, device=bins.device)
    histogram = _histogram(bins.T.contiguous(), leaves, 1, derivatives)
    features, splits = [], []
    while True:
        below = histogram.cumsum(3)  # the sums on either side of each possible split
        above = below[..., -1:] - below
        gains = (_gain(below) + _gain(above)).sum(1)
        feature, split = divmod(int(gains[:, :-1].argmax()), _BINS - 1)
        features.append(feature)
        splits.append(split)
        if len(features) == _DEPTH:
            return torch.tensor(features, device=bins.device), torch.tensor(splits, device=bins.device)
        # Only the smaller side of the split is counted. The other is what that leaves of the parent's sums.
        goes_right = bins[:, feature] > split
        right_is_smaller = 2 * int(goes_right.sum()) < len(bins)
        rows = (goes_right == right_is_smaller).nonzero().flatten()
        smaller = _histogram(
            bins.index_select(0, rows).T.contiguous(), leaves[rows], histogram.shape[2], derivatives[:, rows]
        )
        sides = [histogram - smaller, smaller] if right_is_smaller else [smaller, histogram - smaller]
        histogram = torch.stack(sides, dim=3).flatten(2, 3)
        leaves = leaves * 2 + goes_right


def _sample(errors: Tensor, size: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """About `size` rows, drawn with chances that grow with their errors; and the chance of each."""
    chances = (errors * (size / errors.sum())).clamp_(_LEAST_CHANCE, 1)
    drawn = torch.rand(len(chances), generator=generator, device=errors.device) < chances
    rows = drawn.nonzero().flatten()
    return rows, chances[rows]


def fit_ranker(
    names: list[str],
    forms: list[str],
    columns: Tensor,
    labels: Tensor,
    counts: Tensor,
    generator: torch.Generator,
) -> Ranker:
    """`columns` is (features, n), `labels` (n, 2), and `counts` how many candidates each row stands for."""
    positives = labels[:, MISSING] > 0
    edges = torch.stack([_bin_edges(column, positives) for column in columns])
    bins = torch.stack(
        [
            torch.bucketize(column, own, out_int32=True).to(torch.uint8)
            for column, own in zip(columns, edges, strict=True)
        ]
    )
    bins_by_row = bins.T.contiguous()
    base = (counts @ labels / counts.sum()).logit(1e-6)
    logits, trees = base.repeat(len(labels), 1), []
    sample_size = min(_ROWS, 10 * int(positives.sum()))
    for number in range(_TREES):
        missing_errors, true_errors = logits.sigmoid().sub_(labels).abs_().T
        rows, chances = _sample((missing_errors + true_errors).mul_(counts), sample_size, generator)
        row_weights = counts[rows] / chances
        predicted = logits[rows].sigmoid()
        derivatives = (
            torch.stack([labels[rows] - predicted, predicted * (1 - predicted)]) * row_weights[:, None]
        )
        shuffled = torch.randperm(len(names), generator=generator, device=columns.device)
        offered = shuffled[: max(int(len(names) * _FEATURE_SHARE), 2)]
        # Both outputs share each tree. They take turns to choose its splits.
        output = TRUE if number % 4 == 3 else MISSING
        sampled_bins = (
            bins_by_row.index_select(0, rows).T.contiguous().index_select(0, offered).T.contiguous()
        )
        chosen, splits = _grow(sampled_bins, derivatives[:, :, output].contiguous())
        features = offered[chosen]
        (leaves,) = _leaves(bins, features[None], splits[None].to(torch.uint8))
        gradients, hessians = derivatives.new_zeros(2, 1 << _DEPTH, 2).index_add_(
            1, leaves[rows], derivatives
        )
        newton_steps = (gradients / (hessians + _L2)).clamp(-_LONGEST_STEP, _LONGEST_STEP)
        values = _RATE * newton_steps
        logits += values.index_select(0, leaves)
        trees.append((features, edges[features, splits], values))
    features, thresholds, values = map(torch.stack, zip(*trees, strict=True))
    weights = {"features": features, "thresholds": thresholds, "values": values, "base": base}
    return Ranker(names, forms, weights)
