"""Results shared between reruns and visitors, bounded in bytes.

Keys start with a digest of the data's whole content, so only someone who holds the same data can
reach an entry. (Streamlit's own caches hash a sample of an array, and count entries.)
"""

import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import is_dataclass
from functools import partial
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
from cachetools import TTLCache

from pca_core.messages import progress_to

Value = TypeVar("Value")
_HOUR = 3600
_ABSENT = object()


def size_of(value: Any, seen: set[int] | None = None) -> int:
    """Roughly the bytes that `value` keeps alive."""
    seen = set() if seen is None else seen
    while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        value = value.base
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes
    if hasattr(value, "estimated_size"):  # Polars
        return int(value.estimated_size()) + 16 * len(value)
    if hasattr(value, "to_plotly_json"):
        return 100_000 + size_of(value.to_plotly_json())
    if isinstance(value, partial):  # it may hold the start of a file
        value = value.args
    if is_dataclass(value) or isinstance(value, dict):
        value = list((value if isinstance(value, dict) else vars(value)).values())
    if isinstance(value, list | tuple):
        if len(value) > 100 and isinstance(value[0], str | int | float):
            return 100 * len(value)
        return sum(size_of(item, seen) for item in value)
    return sys.getsizeof(value)  # pandas objects report their contents


class Cache:
    def __init__(self, most_bytes: int) -> None:
        # An entry larger than the whole budget displaces all others, or it could never be shown.
        self._entries: TTLCache[Hashable, Any] = TTLCache(
            most_bytes, _HOUR, getsizeof=lambda value: min(1000 + size_of(value), most_bytes)
        )
        self._lock = threading.RLock()
        self._computing: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._jobs: dict[Hashable, Future[Any]] = {}
        self._progress: dict[Hashable, float] = {}
        self._workers = ThreadPoolExecutor(2, thread_name_prefix="pca-background")

    def peek(self, key: Hashable, default: object = None) -> Any:
        with self._lock:
            return self._entries.get(key, default)

    def put(self, key: Hashable, value: object) -> None:
        with self._lock:
            self._entries[key] = value

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """A caller that finds the same work under way waits for it."""
        with self._lock:
            computing = self._computing.setdefault(key, threading.Lock())
        with computing:
            value: Value = self.peek(key, _ABSENT)
            if value is _ABSENT:
                self.put(key, value := compute())
        return value

    def expire(self) -> None:
        with self._lock:
            self._entries.expire()

    def start(
        self, key: Hashable, compute: Callable[[], Value], patience: float = 0
    ) -> Value | None:
        """The value if it is ready within `patience` seconds. Else None, and the work goes on."""
        with self._lock:
            value: Value | None = self._entries.get(key)
            if value is not None:
                return value
            if (job := self._jobs.get(key)) is None:
                job = self._jobs[key] = self._workers.submit(self._run, key, compute)
            elif not job.done():
                return None
        if not wait([job], patience).done:
            return None
        with self._lock:
            self._jobs.pop(key, None)
        return cast("Value", job.result())

    def progress(self, key: Hashable) -> float | None:
        """The share done of work that is still going on."""
        with self._lock:
            job = self._jobs.get(key)
            return self._progress.get(key, 0) if job and not job.done() else None

    def _run(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        try:
            with progress_to(lambda _, share: self._progress.update({key: share})):
                value = self.get(key, compute)
        finally:
            self._progress.pop(key, None)
        with self._lock:  # a failed job stays, for the next `start` to raise its error
            self._jobs.pop(key, None)
        return value
