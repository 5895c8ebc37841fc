"""Settings of the whole process: its environment, the garbage collector and malloc."""

import ctypes
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def is_off(setting: str) -> bool:
    """Whether the value of an environment variable switches something off."""
    return setting.strip().lower() in {"off", "0", "false", "no", "none"}


def keep_freed_memory() -> None:
    """glibc would give a step's tensors back to the kernel, and faulting them in again doubles the step."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        mallopt = libc.mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 512 << 20)


def free_last_run() -> None:
    """A trainer and its step refer to each other, so its tensors go only when the collector looks."""
    gc.collect(0)


class _Pauses:
    """The collector is one for all threads, so the last pause to end restores it."""

    lock = threading.RLock()
    count = 0
    was_on = False


@contextmanager
def paused_gc() -> Iterator[None]:
    """Millions of new tuples and sets, none in a cycle, make the collector double the run time."""
    with _Pauses.lock:
        if not _Pauses.count:
            _Pauses.was_on = gc.isenabled()
            gc.disable()
        _Pauses.count += 1
    try:
        yield
    finally:
        with _Pauses.lock:
            _Pauses.count -= 1
            if not _Pauses.count and _Pauses.was_on:
                gc.enable()
