"""The box algebra. Every tensor is (..., d), and leading axes broadcast."""

from typing import NamedTuple

import torch
from torch import Tensor


class Box(NamedTuple):
    """The points within `offset` of `centre` on every axis."""

    centre: Tensor
    offset: Tensor

    def take(self, index: Tensor | slice) -> "Box":
        return Box(self.centre[index], self.offset[index])

    def split(self, sizes: list[int]) -> list["Box"]:
        return [Box(*pair) for pair in zip(self.centre.split(sizes), self.offset.split(sizes), strict=True)]


def concatenate(boxes: list[Box]) -> Box:
    return Box(torch.cat([box.centre for box in boxes]), torch.cat([box.offset for box in boxes]))


def add(first: Box, second: Box) -> Box:
    """All sums of a point of each box."""
    return Box(first.centre + second.centre, first.offset + second.offset)


def intersect(first: Box, second: Box) -> Box:
    """Axis by axis. An axis on which the boxes do not meet shrinks to the middle of their gap."""
    low = torch.maximum(first.centre - first.offset, second.centre - second.offset)
    high = torch.minimum(first.centre + first.offset, second.centre + second.offset)
    return Box((low + high) / 2, ((high - low) / 2).relu())


def protrusion(inner: Box, outer: Box) -> Tensor:
    """How far `inner` sticks out of `outer`, zero if contained: ‖[|Δc| + o_in - o_out]+‖, -> (...)."""
    excess = (inner.centre - outer.centre).abs() + inner.offset - outer.offset
    return torch.linalg.vector_norm(excess.relu(), dim=-1)


def overlap(first: Box, second: Box) -> Tensor:
    """How far one box must move to leave the other, zero if they are apart. -> (...)"""
    depth = first.offset + second.offset - (first.centre - second.centre).abs()
    return depth.amin(dim=-1).relu()
