"""Work that a page goes ahead without. It runs on a thread for as long as somebody awaits it."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any

from pca_app.cache import Cache
from pca_core.messages import progress_to

# A waiting page asks three times a second, and a hidden tab once. This allows for a slow line too.
_FORGOTTEN_SECONDS = 2.0


class _AbandonedError(Exception):
    pass


@dataclass(eq=False)
class _Job:
    outcome: Future[Any] = field(default_factory=Future)
    asked: dict[str, float] = field(default_factory=dict)
    """When each visitor last asked for it."""

    @property
    def is_awaited(self) -> bool:
        return (
            max(self.asked.values(), default=-float("inf")) > time.monotonic() - _FORGOTTEN_SECONDS
        )


class Jobs:
    def __init__(self, cache: Cache) -> None:
        self._cache, self._lock = cache, threading.Lock()
        self._jobs: dict[Hashable, _Job] = {}

    def start(
        self, key: Hashable, compute: Callable[[], Any], visitor: str, patience: float = 0
    ) -> Any:
        """The cached value, if it is there within `patience` seconds. Else None, and the work goes on."""
        if (value := self._cache.peek(key)) is not None:
            return value
        with self._lock:
            # A failure is kept for those who await it, and no longer.
            self._jobs = {
                k: j for k, j in self._jobs.items() if j.is_awaited or not j.outcome.done()
            }
            is_new = key not in self._jobs
            job = self._jobs.setdefault(key, _Job())
            job.asked[visitor] = time.monotonic()
        if is_new:
            threading.Thread(target=self._run, args=(key, compute, job), daemon=True).start()
        return job.outcome.result() if wait([job.outcome], patience * is_new).done else None

    def still_running(self, keys: Iterable[Hashable], visitor: str) -> bool:
        """Whether all are. Asking keeps them going."""
        with self._lock:
            jobs = [self._jobs.get(key) for key in keys]
            for job in filter(None, jobs):
                job.asked[visitor] = time.monotonic()
        return all(job and not job.outcome.done() for job in jobs)

    def abandon(self, visitor: str) -> None:
        with self._lock:
            for job in self._jobs.values():
                job.asked.pop(visitor, None)

    def _run(self, key: Hashable, compute: Callable[[], Any], job: _Job) -> None:
        def stop_if_abandoned(*_: object) -> None:
            with self._lock:
                if not job.is_awaited:
                    raise _AbandonedError

        try:
            with progress_to(stop_if_abandoned):
                value = self._cache.get(key, compute)
        except _AbandonedError:
            value = None
        except Exception as error:
            job.outcome.set_exception(error)
            return
        with self._lock:
            del self._jobs[key]
        job.outcome.set_result(value)
