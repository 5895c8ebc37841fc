"""Chooses a device, fits work to its memory, and replays a step on a GPU without Python."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

from owlembed.support.errors import UsageError

_CPU_CELLS, _MOST_GPU_CELLS, _BYTES_PER_CELL = 1 << 24, 1 << 28, 64
_WORTHWHILE_ROWS, _MOST_CPU_CELLS = 256, 1 << 27
_WARM_UP, _MOST_THREADS = 2, 8
Item = TypeVar("Item")
Result = TypeVar("Result")


def choose_device(name: str = "auto") -> torch.device:
    """`auto` takes CUDA where there is one. A device that is named must exist."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        probe = torch.zeros(1, device=name)
        probe.cpu()
    except torch.OutOfMemoryError:
        raise
    except (RuntimeError, AssertionError, ImportError):
        raise UsageError(f"the device {name!r} is not available; use --device cpu or auto") from None
    return probe.device


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, on as many threads as torch may use. The first item runs alone, and fills the caches for all."""
    threads, waiting = torch.get_num_threads(), list(items)
    alone = 1 if threads > 1 and len(waiting) > 2 else len(waiting)
    yield from map(work, waiting[:alone])
    if not waiting[alone:]:
        return
    pool = ThreadPoolExecutor(
        min(threads, _MOST_THREADS),
        initializer=torch.set_num_threads,
        initargs=(max(1, threads // _MOST_THREADS),),
    )
    try:
        yield from pool.map(work, waiting[alone:])
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


@contextmanager
def quick_products() -> Iterator[None]:
    """A CPU that has bfloat16 multiplies matrices in it. That is exact enough to train, but not to rank."""
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, products.fp32_precision = products.fp32_precision, "bf16"
    try:
        yield
    finally:
        products.fp32_precision = before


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
