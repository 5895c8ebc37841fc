"""The triple models. PyKEEN scores the triples of a batch; all pairs at once are a matrix product here."""

from abc import ABC, abstractmethod
from math import isqrt

import torch
from pykeen.nn.modules import ConvEInteraction, DistMultInteraction, TransDInteraction, TransEInteraction
from pykeen.utils import project_entity
from torch import Tensor, nn

from owlembed.embedding.boxes import norm
from owlembed.embedding.devices import chunks
from owlembed.support.errors import UsageError

_CHANNELS, _KERNEL = 10, 3


class TripleModel(nn.Module, ABC):
    """Scores (head, relation, tail) from a row of `width` parameters for each; higher is likelier."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.dim = self.width = dim

    @abstractmethod
    def forward(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        """(..., width) each, broadcast -> (...)"""

    @abstractmethod
    def matrix(self, heads: Tensor, relation: Tensor, tails: Tensor) -> Tensor:
        """(n, width), (width,), (m, width) -> (n, m)"""


class TransE(TripleModel):
    """-‖h + r - t‖"""

    def forward(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return TransEInteraction(p=2)(heads, relations, tails)

    def matrix(self, heads: Tensor, relation: Tensor, tails: Tensor) -> Tensor:
        return torch.cdist(heads + relation, tails).neg_()


class TransD(TripleModel):
    """-‖f(h) + r - f(t)‖², where f(e) = e + (e' · e) r', clipped to norm 1. A row is e, then e'."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        self.width = 2 * dim

    def forward(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return TransDInteraction()(*(rows.chunk(2, dim=-1) for rows in (heads, relations, tails)))

    def matrix(self, heads: Tensor, relation: Tensor, tails: Tensor) -> Tensor:
        shift, direction = relation.chunk(2)
        heads, tails = (
            project_entity(e=rows[:, : self.dim], e_p=rows[:, self.dim :], r_p=direction)
            for rows in (heads, tails)
        )
        return torch.cdist(heads + shift, tails).square_().neg_()


class DistMult(TripleModel):
    """Σ h r t"""

    def forward(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return DistMultInteraction()(heads, relations, tails)

    def matrix(self, heads: Tensor, relation: Tensor, tails: Tensor) -> Tensor:
        return (heads * relation) @ tails.T


class ConvE(TripleModel):
    """net(h, r) · t + bias(t). A row is the vector, then the bias."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        self.width = dim + 1
        height = next(side for side in range(isqrt(dim), 0, -1) if dim % side == 0)
        self.image = 1, height, dim // height
        if min(2 * height, dim // height) < _KERNEL:
            raise UsageError(
                f"ConvE cannot fold {dim} numbers into an image; use a dim such as 16, 200 or 256"
            )
        self.network = ConvEInteraction(
            embedding_dim=dim, embedding_height=height, output_channels=_CHANNELS, kernel_width=_KERNEL
        )

    def forward(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return self.network(heads[..., :-1], relations[..., :-1], (tails[..., :-1], tails[..., -1]))

    def _features(self, heads: Tensor, relation: Tensor) -> Tensor:
        halves = [rows[:, :-1].unflatten(1, self.image) for rows in (heads, relation.expand_as(heads))]
        return self.network.hr1d(self.network.hr2d(torch.cat(halves, dim=-2)).flatten(1))

    def matrix(self, heads: Tensor, relation: Tensor, tails: Tensor) -> Tensor:
        parts = chunks(len(heads), 4 * _CHANNELS * self.dim, heads.device)
        features = torch.cat([self._features(heads[part], relation) for part in parts])
        return torch.addmm(tails[:, -1], features, tails[:, :-1].T)


class OrderE(TripleModel):
    """-‖[t - h]+‖, whatever the relation. PyKEEN does not have it."""

    def forward(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return -norm((tails - heads).relu_())

    def matrix(self, heads: Tensor, relation: Tensor, tails: Tensor) -> Tensor:
        """No product gives this, so it takes a few heads at a time."""
        scores = heads.new_empty(len(heads), len(tails))
        for part in chunks(len(heads), tails.numel(), heads.device):
            scores[part] = self(heads[part, None], relation, tails)
        return scores
