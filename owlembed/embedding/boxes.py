"""The box algebra. Every tensor is (..., d), and leading axes broadcast."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor


class Box(NamedTuple):
    """The points within `offset` of `centre` on every axis. A ball has one offset, its radius."""

    centre: Tensor
    offset: Tensor
    gap: Tensor | None = None
    """Above 0 on the axes where the box is empty: how far the parts of an intersection miss each other."""

    @property
    def mask(self) -> Tensor:
        """1 on the axes that are not empty."""
        return torch.ones_like(self.centre) if self.gap is None else (self.gap == 0).to(self.centre.dtype)

    def take(self, index: Tensor | slice) -> "Box":
        def rows(part: Tensor) -> Tensor:
            return part[index] if isinstance(index, slice) else part.index_select(0, index)

        return Box(rows(self.centre), rows(self.offset), None if self.gap is None else rows(self.gap))

    def split(self, sizes: list[int]) -> list["Box"]:
        return [Box(*parts) for parts in zip(*(p.split(sizes) for p in self if p is not None), strict=True)]


class _Norm(torch.autograd.Function):
    """‖x‖ or, given a `reach`, ‖[|x| + reach]+‖. Autograd's own gradient takes three times the passes."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, reach: Tensor | None) -> Tensor:
        inner = values if reach is None else (values.abs() + reach).relu_()
        length = torch.linalg.vector_norm(inner, dim=-1)
        ctx.save_for_backward(inner, length, None if reach is None else values)
        return length

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor | None]:
        inner, length, values = ctx.saved_tensors
        of_inner = inner * (gradient / length).masked_fill_(length == 0, 0)[..., None]
        if values is None:
            return of_inner, None
        return values.sign().expand_as(of_inner) * of_inner, of_inner


_norm: Callable[[Tensor, Tensor | None], Tensor] = _Norm.apply


def norm(values: Tensor) -> Tensor:
    return _norm(values, None)


def as_points(offset: Tensor, points: Tensor | None) -> Tensor:
    """The offsets, with those of individuals at zero."""
    return offset if points is None else offset * ~points


def concatenate(boxes: list[Box]) -> Box:
    whole = Box(torch.cat([box.centre for box in boxes]), torch.cat([box.offset for box in boxes]))
    if all(box.gap is None for box in boxes):
        return whole
    return whole._replace(
        gap=torch.cat([torch.zeros_like(b.centre) if b.gap is None else b.gap for b in boxes])
    )


def _sum(first: Tensor | None, second: Tensor | None) -> Tensor | None:
    if first is None:
        return second
    return first if second is None else first + second


def add(first: Box, second: Box) -> Box:
    """All sums of a point of each box."""
    return Box(first.centre + second.centre, first.offset + second.offset, _sum(first.gap, second.gap))


def erode(role: Box, filler: Box) -> Box:
    """The points that `role` relates to every point of `filler`.

    Where there are none the offset is negative, so that a loss still has a gradient there.
    """
    return Box(role.centre + filler.centre, role.offset - filler.offset, filler.gap)


def intersect(first: Box, second: Box, masked: bool = False) -> Box:
    """An axis on which the boxes do not meet shrinks to the middle of their gap, which `masked` records."""
    low = torch.maximum(first.centre - first.offset, second.centre - second.offset)
    high = torch.minimum(first.centre + first.offset, second.centre + second.offset)
    gap = _sum((low - high).relu(), _sum(first.gap, second.gap)) if masked else None
    return Box((low + high) * 0.5, ((high - low) * 0.5).relu(), gap)


def separation(first: Box, second: Box) -> Tensor:
    """|Δc| - o1 - o2 on each axis: below 0 where the boxes overlap."""
    return (first.centre - second.centre).abs() - first.offset - second.offset


def protrusion(inner: Box, outer: Box, margin: float = 0.0) -> Tensor:
    """How far `inner` sticks out of `outer`, zero if contained. -> (...)

    ‖[|Δc| + o_in - o_out - margin]+‖ where both have the axis, plus ‖o_in‖ where only `inner` has.
    """
    shift, reach = inner.centre - outer.centre, inner.offset - outer.offset
    reach = reach - margin if margin else reach
    if (gap := _sum(inner.gap, outer.gap)) is None:
        return _norm(shift, reach)
    lacking = 0 if outer.gap is None else norm(inner.offset * (inner.mask * (outer.gap > 0)))
    return _norm(shift, reach.masked_fill(gap > 0, -torch.inf)) + lacking


def distance(first: Box, second: Box, margin: float = 0.0) -> Tensor:
    """‖[separation + margin]+‖: with no margin, zero if the boxes meet. -> (...)"""
    return _norm(first.centre - second.centre, margin - (first.offset + second.offset))


def overlap(first: Box, second: Box, margin: float = 0.0) -> Tensor:
    """‖[-separation - margin]+‖: zero only if the boxes are apart on every axis. -> (...)"""
    return norm((-separation(first, second) - margin).relu())


def penetration(first: Box, second: Box) -> Tensor:
    """How far one box must move to leave the other, zero if they are apart on any axis. -> (...)"""
    return (-separation(first, second)).amin(dim=-1).relu()
