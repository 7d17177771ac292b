"""Results shared between reruns and visitors, bounded in bytes.

Keys start with what identifies the data's whole content, so only someone who holds the same data can
reach an entry. (Streamlit's own caches hash a sample of an array, and count entries.)
"""

import math
import sys
import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from functools import partial
from operator import itemgetter
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from cachetools import TTLCache

_HOUR = 3600
# As shares of the budget: an entry that is small, and what all such may take. At 300 MB that keeps
# twenty visitors' tables of a few megabytes, whatever large ones come and go.
_SMALL, _SMALL_TOGETHER = 0.03, 0.4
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
    if hasattr(value, "iloc"):  # pandas, which takes milliseconds to measure itself
        return 1000 + 8 * int(value.size) + 100 * len(value)
    return sys.getsizeof(value)


def _shelf(most_bytes: float) -> TTLCache[Hashable, tuple[Any, int]]:
    """Of values, each with its size."""
    return TTLCache(most_bytes, _HOUR, getsizeof=itemgetter(1))


class Cache:
    """Large entries make way for each other first, so that one large table does not displace all."""

    def __init__(self, most_bytes: int, held_elsewhere: Callable[[], int] = lambda: 0) -> None:
        """The bytes that are `held_elsewhere` count against the same budget."""
        self._most, self._held_elsewhere = most_bytes, held_elsewhere
        self._small, self._large = _shelf(most_bytes * _SMALL_TOGETHER), _shelf(math.inf)
        self._lock = threading.RLock()
        self._computing: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()

    def peek(self, key: Hashable, default: object = None) -> Any:
        with self._lock:
            return (self._small.get(key) or self._large.get(key) or (default,))[0]

    def put(self, key: Hashable, value: object) -> None:
        size = 1000 + size_of(value)
        with self._lock:
            self.forget(key)
            (self._small if size < self._most * _SMALL else self._large)[key] = value, size
            self.trim()

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._small.pop(key, None)
            self._large.pop(key, None)

    def forget_above(self, most: int) -> None:
        """The entries of over `most` bytes."""
        with self._lock:
            for key, (_, size) in [*self._small.items(), *self._large.items()]:
                if size > most:
                    self.forget(key)

    def get[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """A caller that finds the same work under way waits for it."""
        with self._lock:
            computing = self._computing.setdefault(key, threading.Lock())
        with computing:
            value: Value = self.peek(key, _ABSENT)
            if value is _ABSENT:
                self.put(key, value := compute())
        return value

    def trim(self, spare: int = 0, is_wanted: Callable[[Any], bool] = lambda key: True) -> None:
        """Leaves `spare` bytes of the budget free. A wanted last entry stays, or it could never be shown."""
        with self._lock:
            room = self._most - self._small.currsize - self._held_elsewhere() - spare
            while self._large and self._large.currsize > room:
                if len(self._large) == 1 and any(map(is_wanted, self._large)):
                    break
                self._large.popitem()
