"""Adam for a few small tensors. torch's own imports its compiler, which takes longer than the training."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _TINY = 0.9, 1e-8


class Adam:
    def __init__(self, parameters: Iterable[Tensor], rate: float, memory: float = 0.999) -> None:
        """`memory` is β2."""
        self._moments = [(each, torch.zeros_like(each), torch.zeros_like(each)) for each in parameters]
        self._rate, self._memory, self._steps = rate, memory, 0

    @torch.no_grad()
    def step(self, share: float = 1.0) -> None:
        """With that share of the rate. It uses up the gradients."""
        self._steps += 1
        rate, unbiased = share * self._rate / (1 - _MOMENTUM**self._steps), 1 - self._memory**self._steps
        for values, mean, square in self._moments:
            if (gradient := values.grad) is not None:
                mean.lerp_(gradient, 1 - _MOMENTUM)
                square.lerp_(gradient.square(), 1 - self._memory)
                values.addcdiv_(mean, (square / unbiased).sqrt_().add_(_TINY), value=-rate)
                values.grad = None
