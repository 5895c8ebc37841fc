"""The default recipe's score as a dot product: a vector for the left box, and one for the right.

The slopes are written out, since autograd's own take more than twice the passes over memory.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

SCALE, MIN_OFFSET = 0.05, 0.05


def _parts(side: Tensor) -> tuple[Tensor, ...]:
    dim = side.shape[-1] // 2 - 1
    return side.split([dim, dim, 1, 1], dim=-1)


def _blank(centre: Tensor) -> Tensor:
    return centre.new_empty(*centre.shape[:-1], 2 * centre.shape[-1] + 2)


def _unless_raised(slope: Tensor, offset: Tensor) -> Tensor:
    """An offset that was raised to the least has no slope."""
    return torch.ops.aten.threshold_backward(slope, offset, MIN_OFFSET)


class _Left(torch.autograd.Function):
    """[c² + o², c, 1, Σ(2 log o + 1)]"""

    @staticmethod
    def forward(ctx: Any, centre: Tensor, offset: Tensor) -> Tensor:
        side, offset = _blank(centre), offset.clamp(min=MIN_OFFSET)
        spread, place, one, size = _parts(side)
        torch.mul(centre, centre, out=spread).addcmul_(offset, offset)
        place.copy_(centre)
        one.fill_(1)
        size.copy_(2 * offset.log().sum(-1, keepdim=True) + offset.shape[-1])
        ctx.save_for_backward(centre, offset)
        return side

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        (centre, offset), (spread, place, _, size) = ctx.saved_tensors, _parts(gradient)
        widening = (2 * size / offset).addcmul_(spread, offset, value=2)
        return torch.addcmul(place, spread, centre, value=2), _unless_raised(widening, offset)


class _Right(torch.autograd.Function):
    """0.05 [-1/o², 2c/o², -Σ(c²/o² + 2 log o), 1]"""

    @staticmethod
    def forward(ctx: Any, centre: Tensor, offset: Tensor) -> Tensor:
        side, offset = _blank(centre), offset.clamp(min=MIN_OFFSET)
        weight, pull, cost, one = _parts(side)
        torch.div(one.fill_(-SCALE), offset * offset, out=weight)
        torch.mul(centre, weight, out=pull).mul_(-2)
        cost.copy_(-2 * SCALE * offset.log().addcmul_(pull, centre, value=0.25 / SCALE).sum(-1, keepdim=True))
        one.fill_(SCALE)
        ctx.save_for_backward(centre, offset, side)
        return side

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        centre, offset, side = ctx.saved_tensors
        (weight, *_), (by_weight, by_pull, by_cost, _) = _parts(side), _parts(gradient)
        away = torch.addcmul(by_pull, centre, by_cost, value=-1)
        weighing = torch.addcmul(by_weight, centre, away + by_pull, value=-1)
        widening = torch.addcmul(-2 * SCALE * by_cost, weighing, weight, value=-2).div_(offset)
        return away.mul_(weight).mul_(-2), _unless_raised(widening, offset)


left_side: Callable[[Tensor, Tensor], Tensor] = _Left.apply
right_side: Callable[[Tensor, Tensor], Tensor] = _Right.apply
