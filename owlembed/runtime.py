"""Process-level plumbing: progress reports, whole-or-nothing writes, and garbage collection."""

import ctypes
import gc
import os
import platform
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class Progress:
    """Receives notes and progress from long calls. This base class ignores them."""

    def note(self, message: str) -> None:
        """Something that the user should know."""

    def step(self, task: str, done: int = 0, total: int | None = None) -> None:
        """`task` is under way, and `done` of `total` parts are finished."""


SILENT = Progress()


class Prefixed(Progress):
    """Passes everything on, with some words in front of each task."""

    def __init__(self, outer: Progress, prefix: str) -> None:
        self.outer, self.prefix = outer, prefix

    def note(self, message: str) -> None:
        self.outer.note(message)

    def step(self, task: str, done: int = 0, total: int | None = None) -> None:
        self.outer.step(self.prefix + task, done, total)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`, and rename it to `path` if the block succeeds."""
    if path.is_char_device() or path.is_fifo():  # such as /dev/stdout, which must not be renamed over
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield draft
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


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
