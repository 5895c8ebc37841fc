"""The parameter table. Each concept or role is a bag of rows: its own, and one for each token.

On the CPU, counting is free and every tensor is cut to size. On another device a count would stall the
queue, so tensors are padded with zero weights to sizes known in advance.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag


@dataclass
class Lookup:
    """A sparse (slots x rows) matrix, ordered by slot. With no weights, each slot is one whole row."""

    slots: Tensor
    rows: Tensor
    weights: Tensor | None
    size: int


def _starts(owners: Tensor, size: int) -> Tensor:
    return torch.searchsorted(owners, torch.arange(size, device=owners.device))


class Table:
    def __init__(
        self,
        values: Tensor,
        tokens: sparse.csr_array | None = None,
        memory: float = 0.0,
        rowwise: bool = True,
    ) -> None:
        """`values` holds the entities' rows, then the tokens'; `tokens` is (entities x vocabulary).

        Steps are Adagrad's or, with `memory` as its β2, as long as Adam's. Adam's momentum spreads a gradient
        over the steps that follow; here it is applied at once, so only touched rows cost time.
        """
        device = values.device
        self.values, self.memory, self._exact = values, memory, device.type == "cpu"
        self.squares = torch.zeros(len(values), 1 if rowwise else values.shape[1], device=device)
        """Sums of squared gradients. A row whose sum is infinite stays as it is."""
        self.weight = torch.ones((), device=device)
        """Of this step in `squares`. It grows, in place of all earlier steps fading."""
        self.horizon = torch.full((), float(not memory), device=device)
        """The sum of the weights."""
        self._longest = 1
        if tokens is not None and tokens.nnz:
            counts = np.diff(tokens.indptr)
            scaled = sparse.diags_array(np.maximum(counts, 1) ** -0.5) @ tokens
            bags = sparse.hstack([sparse.eye_array(len(counts)), scaled], format="csr").sorted_indices()
            self._longest += int(counts.max())
            self._starts = torch.tensor(bags.indptr, dtype=torch.int64, device=device)
            self._rows = torch.tensor(bags.indices, dtype=torch.int64, device=device)
            self._weights = torch.tensor(bags.data, dtype=torch.float32, device=device)

    def lookup(
        self, entities: Tensor, dropout: float = 0.0, generator: torch.Generator | None = None
    ) -> Lookup:
        """The rows of each entity's bag. Its place among `entities` is its slot."""
        size, device = len(entities), entities.device
        if self._longest == 1:
            return Lookup(torch.arange(size, device=device), entities, None, size)
        starts = self._starts[entities]
        counts = self._starts[entities + 1] - starts
        room = counts if self._exact else torch.full_like(counts, self._longest)
        slots = torch.repeat_interleave(room, output_size=None if self._exact else size * self._longest)
        # From here on, there is an entry for each place of each slot, and `entries` points into the bags.
        index = torch.arange(len(slots), device=device)
        places, counts = index - (room.cumsum(0) - room)[slots], counts[slots]
        present = places < counts
        entries = starts[slots] + places * present
        weights = self._weights[entries]
        if dropout:
            keep = torch.where(counts > 1, 1 - dropout, 1.0)  # a bag of one row would be left with nothing
            present &= torch.rand(len(slots), generator=generator, device=device) < keep
            weights = weights / keep
        if self._exact:
            kept = present.nonzero()[:, 0]
            return Lookup(slots[kept], self._rows[entries[kept]], weights[kept], size)
        # Padding is spread over all rows, since one row's entries are summed one after the other.
        return Lookup(
            slots, self._rows[entries].where(present, index % len(self.values)), weights * present, size
        )

    def gather(self, lookup: Lookup) -> Tensor:
        """(slots, width) parameters."""
        if lookup.weights is None:
            return self.values.index_select(0, lookup.rows)
        starts = _starts(lookup.slots, lookup.size)
        return embedding_bag(lookup.rows, self.values, starts, mode="sum", per_sample_weights=lookup.weights)

    def update(self, lookup: Lookup, gradient: Tensor, rate: Tensor | float) -> None:
        """One step on the rows that `lookup` touched; `gradient` is that of `gather`."""
        # A row may be in many slots. Its entries are one group, whose gradients are summed.
        rows, order = lookup.rows.sort(stable=True)
        groups = (rows.diff(prepend=rows[:1]) != 0).cumsum(0)
        size = int(groups[-1]) + 1 if self._exact else min(len(rows), len(self.values))
        touched = torch.arange(size, device=rows.device).scatter_(0, groups, rows)
        if lookup.weights is None:
            step = gradient.new_zeros(size, gradient.shape[1]).index_add_(
                0, groups.scatter(0, order, groups), gradient
            )
        else:
            starts, weights = _starts(groups, size), lookup.weights[order]
            step = embedding_bag(
                lookup.slots[order], gradient, starts, mode="sum", per_sample_weights=weights
            )
        if self.squares.shape[1] == 1:
            squares = torch.linalg.vector_norm(step, dim=1, keepdim=True).square() / step.shape[1]
        else:
            squares = step.square()
        if self.memory:
            squares *= self.weight.div_(self.memory)
            self.horizon += self.weight
        self.squares.index_add_(0, touched, squares)
        # The published losses are means, with small gradients.
        tiny = 1e-16 * self.horizon if self.memory else 1e-10
        scale = self.squares.index_select(0, touched).add_(tiny).rsqrt_().mul_(-rate * self.horizon.sqrt())
        self.values.index_add_(0, touched, step.mul_(scale))

    def freeze_all_but(self, rows: Tensor) -> None:
        self.squares.fill_(torch.inf)[rows] = 0

    def rescale(self) -> None:
        """Bring `weight` back to 1. It would overflow after some tens of thousands of steps."""
        if self.memory:
            for tensor in (self.squares, self.horizon, self.weight):
                tensor /= self.weight.clone()
