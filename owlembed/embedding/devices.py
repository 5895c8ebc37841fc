"""Chooses a device, fits work to its memory, and replays a step on a GPU without Python."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier, Lock
from typing import TypeVar

import torch

from owlembed.support.errors import UsageError

_CPU_CELLS, _MOST_GPU_CELLS, _BYTES_PER_CELL = 1 << 24, 1 << 28, 64
_WORTHWHILE_ROWS, _MOST_CPU_CELLS = 256, 1 << 27
_WARM_UP, _MOST_THREADS = 2, 8
_DEVICE_FAULTS = (RuntimeError, AssertionError, ImportError, torch.cuda.DeferredCudaCallError)
_THREAD_SETTINGS = Lock()
Item = TypeVar("Item")
Result = TypeVar("Result")


def _probe(name: str) -> torch.device:
    """The device, once it has computed something."""
    probe = torch.zeros(1, device=name)
    (probe + 1).cpu()
    return probe.device


def choose_device(name: str = "auto") -> torch.device:
    """`auto` takes CUDA where there is a GPU that works, and else the CPU. A named device must work."""
    if name == "auto":
        if torch.cuda.is_available():
            with suppress(*_DEVICE_FAULTS):  # such as an old driver, a card too old for torch, or a full one
                return _probe("cuda")
        return torch.device("cpu")
    try:
        return _probe(name)
    except torch.OutOfMemoryError:
        raise
    except _DEVICE_FAULTS:
        raise UsageError(f"the device {name!r} is not available; use --device cpu or auto") from None


def quick_type(device: torch.device) -> torch.dtype:
    """For matrix products that need not be exact. A CPU that has bfloat16 is four times as fast in it."""
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def _start_workers(pool: ThreadPoolExecutor, threads: int) -> None:
    """Start the pool's workers, each with its share of torch's `threads`.

    A thread that sets its number also sets the default for threads to come, so that is put back at once.
    """
    workers = min(threads, _MOST_THREADS)
    started = Barrier(workers + 1)

    def take_share() -> None:
        torch.get_num_threads()  # a thread's first use of torch would undo the setting
        torch.set_num_threads(threads // workers)
        started.wait()

    with _THREAD_SETTINGS:
        try:
            for _ in range(workers):
                pool.submit(take_share)
            started.wait()
        finally:
            started.abort()
            torch.set_num_threads(threads)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, on as many threads as torch may use. The first item runs alone, and fills the caches for all."""
    with _THREAD_SETTINGS:
        threads = torch.get_num_threads()
    waiting = list(items)
    if threads == 1 or len(waiting) <= 2:
        yield from map(work, waiting)
        return
    first, *others = waiting
    yield work(first)
    pool = ThreadPoolExecutor(min(threads, _MOST_THREADS))
    try:
        _start_workers(pool, threads)
        yield from pool.map(work, others)
    finally:
        pool.shutdown(cancel_futures=True)


def chunks(rows: int, columns: int, device: torch.device) -> list[slice]:
    """Slices of `rows`, each of whose (rows, columns) scores fit in the memory that is free."""
    # A product with few rows spends its time reading the other matrix.
    cells = min(max(_CPU_CELLS, _WORTHWHILE_ROWS * columns), _MOST_CPU_CELLS)
    if device.type == "cuda" and rows * columns > _CPU_CELLS // 16:
        cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        cells = min(_MOST_GPU_CELLS, (torch.cuda.mem_get_info(device)[0] + cached) // _BYTES_PER_CELL)
    size = max(1, cells // max(columns, 1))
    return [slice(start, start + size) for start in range(0, rows, size)]


class Repeated:
    """Calls `step` again and again. On CUDA it is recorded once as a graph, so its shapes must not change."""

    def __init__(self, step: Callable[[], None], generator: torch.Generator) -> None:
        self.step, self.generator = step, generator
        self._calls = 0
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, times: int) -> None:
        device = self.generator.device
        for _ in range(times):
            if device.type != "cuda" or self._calls < _WARM_UP:
                self.step()
            else:
                with torch.cuda.device(device):
                    self._graph = self._graph or self._record()
                    self._graph.replay()
            self._calls += 1

    def _record(self) -> torch.cuda.CUDAGraph:
        graph = torch.cuda.CUDAGraph()
        graph.register_generator_state(self.generator)
        with torch.cuda.graph(graph, stream=torch.cuda.Stream()):
            self.step()
        return graph
