"""How a model that was trained with SemREC's similarity loss ranks (Zhapa-Camacho and Hoehndorf 2023).

An individual is in a class by the logit x · c + mean(o), and a class under another by minus the inclusion
loss. The similarity loss moves centres for its own ends, so their distances say nothing.
"""

import torch
from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.embedding.devices import chunks
from owlembed.embedding.method import Geometric


def logits(method: Geometric, individuals: Box, classes: Box) -> Tensor:
    """(..., n, m)"""
    points, regions = method.region(individuals), method.region(classes)
    return points.centre @ regions.centre.mT + regions.offset.mean(-1)[..., None, :]


class Similarity:
    """Stands in for a method's `compare` and `paired`. A side is [centre, offset, 1 for an individual]."""

    def __init__(self, method: Geometric, centre_width: int) -> None:
        self.method, self.width = method, centre_width

    def _box(self, sides: Tensor) -> Box:
        return Box(sides[..., : self.width], sides[..., self.width : -1])

    def compare(self, lefts: Tensor, rights: Tensor) -> Tensor:
        sup = self._box(rights[..., None, :, :])
        parts = chunks(lefts.shape[-2], rights.numel(), lefts.device) or [slice(0)]
        losses = torch.cat(
            [self.method.nf1(self._box(lefts[..., part, None, :]), sup) for part in parts], dim=-2
        )
        return logits(self.method, self._box(lefts), self._box(rights)).where(lefts[..., -1:] > 0, -losses)

    def paired(self, lefts: Tensor, rights: Tensor) -> Tensor:
        return self.compare(lefts[..., None, :], rights[..., None, :])[..., 0, 0]
