"""The parameter table. Each concept or role is a bag of rows: its own, and one for each token."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag


@dataclass
class Lookup:
    """A sparse (slots x rows) matrix, ordered by slot."""

    slots: Tensor
    rows: Tensor
    weights: Tensor
    size: int


def _sum_bags(values: Tensor, indices: Tensor, counts: Tensor, weights: Tensor) -> Tensor:
    return embedding_bag(indices, values, counts.cumsum(0) - counts, mode="sum", per_sample_weights=weights)


class Table:
    def __init__(self, tokens: sparse.csr_array, values: Tensor) -> None:
        """`tokens` is (entities x vocabulary); `values` holds the entities' rows, then the tokens'."""
        device, size = values.device, tokens.shape[0]
        counts = np.diff(tokens.indptr)
        scaled = sparse.diags_array(np.maximum(counts, 1) ** -0.5) @ tokens
        bags = sparse.hstack([sparse.eye_array(size), scaled], format="csr").sorted_indices()
        self.values = values
        self._starts = torch.tensor(bags.indptr, dtype=torch.int64, device=device)
        self._rows = torch.tensor(bags.indices, dtype=torch.int64, device=device)
        self._weights = torch.tensor(bags.data, dtype=torch.float32, device=device)
        self._squares = torch.zeros(len(values), device=device)

    def lookup(
        self, entities: Tensor, dropout: float = 0.0, generator: torch.Generator | None = None
    ) -> Lookup:
        starts = self._starts[entities]
        counts = self._starts[entities + 1] - starts
        slots = torch.repeat_interleave(counts)
        entries = torch.arange(len(slots), device=slots.device) + (starts - counts.cumsum(0) + counts)[slots]
        weights = self._weights[entries]
        if dropout:
            # A bag of one row would be left with nothing, so it is spared.
            keep = torch.where(counts[slots] > 1, 1 - dropout, 1.0)
            kept = (torch.rand(len(slots), generator=generator, device=slots.device) < keep).nonzero()[:, 0]
            slots, entries, weights = slots[kept], entries[kept], (weights / keep)[kept]
        return Lookup(slots, self._rows[entries], weights, len(entities))

    def gather(self, lookup: Lookup) -> Tensor:
        """(slots, width) parameters."""
        counts = torch.bincount(lookup.slots, minlength=lookup.size)
        return _sum_bags(self.values, lookup.rows, counts, lookup.weights)

    def update(self, lookup: Lookup, gradient: Tensor, rate: float) -> None:
        """Row-wise Adagrad on the rows that `lookup` touched; `gradient` is that of `gather`."""
        rows, order = lookup.rows.sort(stable=True)
        touched, counts = rows.unique_consecutive(return_counts=True)
        step = _sum_bags(gradient, lookup.slots[order], counts, lookup.weights[order])
        squares = self._squares[touched] + torch.linalg.vector_norm(step, dim=1).square() / step.shape[1]
        self._squares[touched] = squares
        self.values.index_add_(0, touched, step.mul_((-rate * (squares + 1e-10).rsqrt())[:, None]))
