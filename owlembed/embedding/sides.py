"""The default recipe's score as a dot product: a vector for the left box, and one for the right.

With centre c and offset o, and sums over the axes:

    left     [ c² + o²,  c,      1,                   Σ(2 log o + 1) ]
    right    [ -1/o²,    2c/o²,  -Σ(c²/o² + 2 log o), 1              ] * SCALE

The gradients are written out, since autograd's own take more than twice the passes over memory.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

SCALE, MIN_OFFSET = 0.05, 0.05


def _parts(side: Tensor) -> tuple[Tensor, ...]:
    """Views of the four parts above."""
    dim = side.shape[-1] // 2 - 1
    return side.split([dim, dim, 1, 1], dim=-1)


def _blank(centre: Tensor) -> Tensor:
    return centre.new_empty(*centre.shape[:-1], 2 * centre.shape[-1] + 2)


def _unless_clamped(gradient: Tensor, offset: Tensor) -> Tensor:
    """An offset that was raised to MIN_OFFSET has no gradient."""
    return torch.ops.aten.threshold_backward(gradient, offset, MIN_OFFSET)


class _Left(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, centre: Tensor, offset: Tensor) -> Tensor:
        side, offset = _blank(centre), offset.clamp(min=MIN_OFFSET)
        quadratic, linear, one, log_volume = _parts(side)
        torch.mul(centre, centre, out=quadratic).addcmul_(offset, offset)
        linear.copy_(centre)
        one.fill_(1)
        log_volume.copy_(2 * offset.log().sum(-1, keepdim=True) + offset.shape[-1])
        ctx.save_for_backward(centre, offset)
        return side

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        centre, offset = ctx.saved_tensors
        of_quadratic, of_linear, _, of_log_volume = _parts(gradient)
        of_centre = torch.addcmul(of_linear, of_quadratic, centre, value=2)
        of_offset = (2 * of_log_volume / offset).addcmul_(of_quadratic, offset, value=2)
        return of_centre, _unless_clamped(of_offset, offset)


class _Right(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, centre: Tensor, offset: Tensor) -> Tensor:
        side, offset = _blank(centre), offset.clamp(min=MIN_OFFSET)
        quadratic, linear, constant, one = _parts(side)
        torch.div(one.fill_(-SCALE), offset * offset, out=quadratic)
        torch.mul(centre, quadratic, out=linear).mul_(-2)
        halves = offset.log().addcmul_(linear, centre, value=0.25 / SCALE)  # log o + c² / 2o²
        constant.copy_(-2 * SCALE * halves.sum(-1, keepdim=True))
        one.fill_(SCALE)
        ctx.save_for_backward(centre, offset, side)
        return side

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        """With q = -SCALE / o², the parts are q, -2cq and Σ(c²q - 2 SCALE log o)."""
        centre, offset, side = ctx.saved_tensors
        quadratic, *_ = _parts(side)
        of_quadratic, of_linear, of_constant, _ = _parts(gradient)
        shared = torch.addcmul(of_linear, centre, of_constant, value=-1)
        through_q = torch.addcmul(of_quadratic, centre, shared + of_linear, value=-1)
        of_offset = torch.addcmul(-2 * SCALE * of_constant, through_q, quadratic, value=-2).div_(offset)
        of_centre = shared.mul_(quadratic).mul_(-2)
        return of_centre, _unless_clamped(of_offset, offset)


left_side: Callable[[Tensor, Tensor], Tensor] = _Left.apply
right_side: Callable[[Tensor, Tensor], Tensor] = _Right.apply
