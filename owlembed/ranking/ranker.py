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
from owlembed.ranking.sparse import Floats

_TREES, _DEPTH, _BINS = 200, 7, 32
_RATE, _L2 = 0.18, 6.0
_ROWS, _FEATURE_SHARE = 20_000, 0.35  # what one tree sees


def _leaves(columns: Tensor, features: Tensor, thresholds: Tensor) -> Tensor:
    """(trees, n): each row's leaf in each tree. `columns` is (features, n), and the others (trees, depth)."""
    index = torch.zeros(len(features), columns.shape[1], dtype=torch.uint8, device=columns.device)
    for asked, limits in zip(features.T, thresholds.T, strict=True):
        index = torch.add(
            (columns.index_select(0, asked) > limits[:, None]).view(torch.uint8), index, alpha=2
        )
    return index.int()


@dataclass
class Ranker:
    features: list[str]
    forms: list[str]
    """The kinds of question that it has seen enough examples of."""
    weights: dict[str, Tensor]
    """`features` and `thresholds` are (trees, depth), `values` (trees, leaves, 2) and `base` (2,)."""

    def entry(self) -> dict[str, list[str]]:
        """All but the weights, for JSON."""
        return {"features": self.features, "forms": self.forms}

    def logits(self, features: Mapping[str, Floats]) -> Floats:
        """(n, 2): that the axiom is the very one missing, and that it is true."""
        w = self.weights
        columns = torch.as_tensor(
            np.stack([features[name] for name in self.features]), device=w["base"].device
        )
        trees, leaves, _ = w["values"].shape
        firsts = torch.arange(0, trees * leaves, leaves, dtype=torch.int32, device=columns.device)
        totals = []
        for part in chunks(columns.shape[1], 32 * trees, columns.device):
            found = _leaves(columns[:, part].contiguous(), w["features"], w["thresholds"]).T + firsts
            totals.append(embedding_bag(found.contiguous(), w["values"].flatten(0, 1), mode="sum"))
        return (torch.cat(totals) + w["base"]).cpu().numpy()


def _cuts(column: Tensor, positives: Tensor) -> Tensor:
    """Quantiles of all rows and of the positives, leaving out each one's commonest end."""
    parts = []
    for values in (column[:: len(column) // 50_000 + 1], column[positives]):
        inner = values[(values > values.min()) & (values < values.max())]
        levels = torch.linspace(0, 1, _BINS // 2 - 1, device=column.device)
        parts.append(torch.cat([values.min()[None], inner.quantile(levels) if len(inner) else values[:0]]))
    cuts = torch.cat(parts).unique()[: _BINS - 1]
    return torch.nn.functional.pad(cuts, (0, _BINS - 1 - len(cuts)), value=torch.inf)


def _grow(bins: Tensor, slopes: Tensor) -> tuple[Tensor, Tensor]:
    """Level by level, the (feature, bin) with the greatest gain. `slopes` is (2, n): gradient, curvature."""
    width, size = bins.shape
    leaf, features, splits = torch.zeros(size, dtype=torch.int64, device=bins.device), [], []
    for level in range(_DEPTH):
        cells = bins + leaf * _BINS
        sums = slopes.new_zeros(2, width, _BINS << level)
        sums.scatter_add_(2, cells.expand(2, -1, -1), slopes[:, None].expand(-1, width, -1))
        below = sums.view(2, width, -1, _BINS).cumsum(3)
        above = below[..., -1:] - below
        gain = sum(side[0].square() / (side[1] + _L2) for side in (below, above)).sum(1)  # type: ignore[union-attr]
        best = gain[:, :-1].argmax()[None]
        feature, split = best // (_BINS - 1), best % (_BINS - 1)
        features.append(feature)
        splits.append(split)
        leaf = leaf * 2 + (bins[feature][0] > split)
    return torch.cat(features), torch.cat(splits)


def fit_ranker(
    names: list[str], forms: list[str], columns: Tensor, labels: Tensor, generator: torch.Generator
) -> Ranker:
    """`columns` is (features, n) and `labels` (n, 2)."""
    device = columns.device
    cuts = torch.stack([_cuts(column, labels[:, 0] > 0) for column in columns])
    bins = torch.stack(
        [torch.bucketize(column, own).to(torch.uint8) for column, own in zip(columns, cuts, strict=True)]
    )
    base = labels.mean(0).logit(1e-6)
    logits, trees = base.repeat(len(labels), 1), []
    sampled = min(_ROWS, 10 * int(labels[:, 0].sum()))
    for number in range(_TREES):
        # A tree sees each row with a chance that grows with its error, and weighs it by the inverse.
        predicted = logits.sigmoid()
        errors = labels - predicted
        chance = errors.abs().sum(1)
        chance = (chance * (sampled / chance.sum())).clamp_(0.002, 1)
        rows = (torch.rand(len(chance), generator=generator, device=device) < chance).nonzero()[:, 0]
        slopes = torch.stack([errors[rows], predicted[rows] * (1 - predicted[rows])]) / chance[rows, None]
        offered = torch.randperm(len(names), generator=generator, device=device)[
            : int(len(names) * _FEATURE_SHARE)
        ]
        head = int(number % 4 == 3)  # both outputs share each tree; they take turns to choose its questions
        asked, splits = _grow(bins[offered].index_select(1, rows).long(), slopes[:, :, head].contiguous())
        asked = offered[asked]
        leaves = _leaves(bins, asked[None], splits[None].to(torch.uint8))[0]
        sums = slopes.new_zeros(2, 1 << _DEPTH, 2).index_add_(1, leaves[rows], slopes)
        values = _RATE * (sums[0] / (sums[1] + _L2)).clamp(-3, 3)
        logits += values.index_select(0, leaves)
        trees.append((asked, cuts[asked, splits], values))
    features, thresholds, values = map(torch.stack, zip(*trees, strict=True))
    return Ranker(
        names, forms, {"features": features, "thresholds": thresholds, "values": values, "base": base}
    )
