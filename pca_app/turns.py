"""Visitors take turns at heavy work. Small jobs have turns of their own, and never wait for a large one."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from pca_app import allocator
from pca_core import one_core
from pca_core.limits import MB
from pca_core.messages import report_progress

# A million numbers are read and fitted in a fraction of a second.
_LARGE_BYTES = 8 * MB
# Reading and fitting need several times a table's size for a moment, so large jobs go one by one.
_small, _large = threading.Semaphore(3), threading.Semaphore(1)
_LEAST_URGENT = 19


@dataclass
class _Turn:
    held: ExitStack
    is_large: bool = False
    on_one_core: bool = False


_current: ContextVar[_Turn | None] = ContextVar("turn", default=None)


@contextmanager
def turn() -> Iterator[None]:
    """Work counts as small until it tells `need` otherwise. It must wait for no other work."""
    with ExitStack() as held:
        held.enter_context(_place_in(_small))
        token = _current.set(_Turn(held))
        try:
            yield
        finally:
            _current.reset(token)


def need(size: int, crowded: bool = False) -> bool:
    """The work in hand is about to hold `size` bytes. Returns whether that has made it large.

    On a `crowded` server all work keeps to one core: the BLAS's threads spin while they wait.
    """
    if (current := _current.get()) is None:
        return False
    if grows := size > _LARGE_BYTES and not current.is_large:
        current.held.close()
        current.is_large, current.on_one_core = True, False
        current.held.enter_context(_place_in(_large))
        current.held.callback(allocator.release)
        if crowded and sys.platform == "linux":
            # There this concerns one thread and those that it starts. Each run and job has its own.
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _LEAST_URGENT)
    if crowded and not current.on_one_core:
        current.on_one_core = True
        current.held.enter_context(one_core())
    return grows


@contextmanager
def _place_in(places: threading.Semaphore) -> Iterator[None]:
    while not places.acquire(timeout=0.1):
        report_progress("Waiting for other work to finish", 0)  # which ends work that is abandoned
    try:
        yield
    finally:
        places.release()
