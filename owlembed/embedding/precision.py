"""The precision of matrix products on the CPU, which torch sets for the whole process.

A CPU that has bfloat16 multiplies much faster in it. That is exact enough to train, but not to rank. So a
training step switches it on and back, and never while another thread of owlembed needs exact products.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Condition

import torch


class _Turns:
    """Any number of threads may want quick products together, or exact ones, but not both at once."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._quick = False
        self._holders = 0
        self._waiting = {False: 0, True: 0}
        self._turn = 0
        self._as_found = ""

    def _enter(self, quick: bool) -> None:
        arrived = self._turn

        def admitted() -> bool:
            # One who came during this turn lets the other kind go first, so that neither waits for ever.
            gives_way = self._quick == quick and self._turn == arrived and self._waiting[not quick] > 0
            return not gives_way and (self._holders == 0 or self._quick == quick)

        self._waiting[quick] += 1
        try:
            self._changed.wait_for(admitted)
        finally:
            self._waiting[quick] -= 1
            self._changed.notify_all()
        if self._quick != quick:
            self._quick = quick
            self._turn += 1
        if quick and not self._holders:
            self._as_found = _set_precision("bf16")
        self._holders += 1

    def _leave(self) -> None:
        self._holders -= 1
        if not self._holders:
            if self._quick:
                _set_precision(self._as_found)
            self._changed.notify_all()

    @contextmanager
    def take(self, quick: bool) -> Iterator[None]:
        with self._changed:
            self._enter(quick)
        try:
            yield
        finally:
            with self._changed:
                self._leave()


def _set_precision(precision: str) -> str:
    """Gives the one before."""
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, products.fp32_precision = products.fp32_precision, precision
    return before


_TURNS = _Turns()


def quick_products() -> AbstractContextManager[None]:
    """In bfloat16, where the CPU has it. Blocks of this and of `exact_products` must not nest."""
    return _TURNS.take(quick=True)


def exact_products() -> AbstractContextManager[None]:
    """In the precision that the process had."""
    return _TURNS.take(quick=False)
