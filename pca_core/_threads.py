"""Runs NumPy work on threads of our own."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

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
    threads = thread_count()
    with _limit_lock, _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def shares(length: int, cells: int) -> list[slice]:
    """`length` cut into one slice a thread, or left whole when the job is too small to split."""
    parts = thread_count() if cells > 500_000 else 1
    return slices(length, max(1, -(-length // parts)))
