"""Runs NumPy work on threads of our own."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from pca_core.messages import report_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# The BLAS thread limit belongs to the process: overlapping users would restore it out of order.
_limit_lock = threading.Lock()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def thread_count() -> int:
    """As many threads as the BLAS may use, so that OMP_NUM_THREADS is respected."""
    return max((int(library["num_threads"]) for library in _blas().info()), default=1)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, in order.

    Each thread gets a single-threaded BLAS, so that the steps NumPy does not spread over cores
    (centring, scaling) run in parallel too.
    """
    if len(items) == 1:
        return [work(items[0])]
    with ThreadPoolExecutor(thread_count()) as pool, single_threaded_blas():
        return list(pool.map(work, items))


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    thread_count()  # remembers the real count before it is limited
    with _limit_lock, _blas().limit(limits=1):
        yield


def overlapped(
    work: Callable[[Item], Result], items: Sequence[Item], what: str
) -> Iterator[Result]:
    """`work` on each item, in order and with progress, for work that has threads of its own.

    Two at a time fill the gaps in each other's use of the cores, at little cost in memory.
    """
    with ThreadPoolExecutor(2) as pool:
        running = deque(pool.submit(work, item) for item in items[:2])
        for done in range(len(items)):
            report_progress(what, done / len(items))
            result = running.popleft().result()
            running.extend(pool.submit(work, item) for item in items[done + 2 : done + 3])
            yield result


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def shares(length: int, cells: int) -> list[slice]:
    """`length` cut into one slice a thread, or left whole when the job is too small to split."""
    parts = thread_count() if cells > 500_000 else 1
    return slices(length, max(1, -(-length // parts)))
