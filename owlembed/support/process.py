"""Tuning of the garbage collector and of malloc."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """glibc would give a step's tensors back to the kernel, and faulting them in again doubles the step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 512 << 20)


def free_last_run() -> None:
    """A trainer and its step refer to each other, so its tensors go only when the collector looks."""
    gc.collect(0)


@contextmanager
def paused_gc() -> Iterator[None]:
    """Millions of new tuples and sets, none in a cycle, make the collector double the run time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
