"""Runs NumPy work on threads of our own."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from pca_core.messages import report_life, report_progress

_lock, _setting = threading.RLock(), threading.Lock()
_open_pools = 0
_before: dict[Any, int] = {}
"""Each library's threads before the first of the open pools limited them."""
_kept: ContextVar[ThreadPoolExecutor | None] = ContextVar("kept", default=None)
_alone = ContextVar("alone", default=False)


def blas_libraries() -> list[Any]:
    """Looking for them takes milliseconds, so it is done again only once SciPy has brought its own."""
    return _loaded_libraries("scipy.linalg.lapack" in sys.modules)


@cache
def _loaded_libraries(with_scipy: bool) -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _unlimited() -> dict[Any, int]:
    with _lock:
        return _before if _open_pools else {each: each.num_threads for each in blas_libraries()}


def thread_count() -> int:
    """As many as the BLAS may use. Apple's Accelerate does not tell, so its settings are read."""
    if _alone.get():
        return 1
    if blas_libraries():
        return max(_unlimited().values())
    given = os.environ.get("VECLIB_MAXIMUM_THREADS") or os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given)) if given.isdecimal() else os.cpu_count() or 1


def _limit(to_one: bool) -> None:
    with _setting:  # threadpoolctl lets a second thread go on while the first is still at it
        for library, count in _before.items():
            library.set_num_threads(1 if to_one else count)


@contextmanager
def _pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """Each thread has a single-threaded BLAS, so that what NumPy does on one core runs in parallel too.

    The limit is a thread's own under MKL and OpenMP, and the process's under OpenBLAS's pthreads.
    So it is set and lifted on the pool's threads, and lifted only by the last pool to close.
    """
    global _open_pools, _before
    with _lock:
        _before, _open_pools = _unlimited(), _open_pools + 1
    with ThreadPoolExecutor(threads, initializer=_limit, initargs=(True,)) as pool:
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
            with _lock:
                _open_pools -= 1
                if _open_pools == 0:
                    (lifter := threading.Thread(target=_limit, args=(False,))).start()
                    lifter.join()


@contextmanager
def many_passes() -> Iterator[None]:
    """Calls of `in_threads` share one pool, and the BLAS's own threads, which spin once woken, sleep."""
    with _pool(thread_count()) as pool:
        pool.submit(int).result()
        token = _kept.set(pool)
        try:
            yield
        finally:
            _kept.reset(token)


@contextmanager
def one_core() -> Iterator[None]:
    """Within the block, a fit leaves the other cores to other threads.

    Returns
    -------
    context manager

    Examples
    --------
    >>> import pca_core
    >>> with pca_core.one_core():
    ...     pca_core.fit([[0, 0], [2, 0]]).rank
    1
    """
    token = _alone.set(True)
    try:
        with many_passes():
            yield
    finally:
        _alone.reset(token)


def in_threads[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` on each item, in order."""
    report_life()
    if len(items) == 1:
        return [work(items[0])]
    if pool := _kept.get():
        return list(pool.map(work, items))
    with _pool(thread_count()) as pool:
        return list(pool.map(work, items))


def overlapped[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], what: str
) -> Iterator[Result]:
    """`work` on each item, in order and with progress, for work that has threads of its own.

    Two at a time fill the gaps in each other's use of the cores, at little cost in memory.
    """
    if len(items) == 1:
        yield work(items[0])
        return
    with _pool(1 if _alone.get() else 2) as pool:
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
