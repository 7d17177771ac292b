"""Visitors take turns at heavy work. Small jobs have turns of their own, and never wait for a large one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pca_core.limits import MB
from pca_core.messages import report_progress

# A million numbers are read and fitted in a fraction of a second.
_LARGE_BYTES = 8 * MB
# Reading and fitting need several times a table's size for a moment, so large jobs go one by one.
_small, _large = threading.Semaphore(3), threading.Semaphore(1)
_held: ContextVar[list[threading.Semaphore] | None] = ContextVar("held", default=None)


@contextmanager
def turn(size: int = 0) -> Iterator[None]:
    """For work on `size` bytes, or as many as it tells `need`. It must wait for no other work."""
    token = _held.set(held := [])
    try:
        held.append(_taken(_large if size > _LARGE_BYTES else _small))
        yield
    finally:
        _held.reset(token)
        for place in held:
            place.release()


def need(size: int) -> None:
    """The work in hand is about to hold `size` bytes."""
    if size > _LARGE_BYTES and (held := _held.get()) == [_small]:
        held.pop().release()
        held.append(_taken(_large))


def _taken(place: threading.Semaphore) -> threading.Semaphore:
    while not place.acquire(timeout=0.1):
        report_progress("Waiting for other work to finish", 0)  # which ends work that is abandoned
    return place
