"""How the server takes in an upload: in memory, once, and only while there is room."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakSet

from starlette import formparsers
from starlette.datastructures import Headers, UploadFile

from pca_core.limits import MB

# The type of an upload whose bytes were let go. An HTTP error would reach the visitor as a bare number.
TURNED_AWAY = "application/x-turned-away"
# Bytes a second in a crowd. Few lines are faster, and it leaves the interpreter mostly to others.
_CROWDED_PACE = 100 * MB
_arrivals: WeakSet[_Arrival] = WeakSet()


class _Arrival(UploadFile):
    def __init__(
        self, may_grow: Callable[[int], bool], is_crowded: Callable[[], bool], **about: Any
    ) -> None:
        super().__init__(**about)
        self._may_grow, self._is_crowded = may_grow, is_crowded
        _arrivals.add(self)

    async def write(self, data: bytes) -> None:
        if self.content_type != TURNED_AWAY and self._may_grow(self.file.tell() + len(data)):
            await super().write(data)
        else:
            self.headers = Headers({"content-type": TURNED_AWAY})
            self.file.truncate(self.file.seek(0))
        if self._is_crowded():
            await asyncio.sleep(len(data) / _CROWDED_PACE)

    async def read(self, size: int = -1) -> bytes:
        """The whole is handed on without a copy."""
        whole = size < 0 and self.file.tell() == 0
        return self.file._file.getvalue() if whole else await super().read(size)  # type: ignore[attr-defined]


def receive_uploads(may_grow: Callable[[int], bool], is_crowded: Callable[[], bool]) -> None:
    """`may_grow` is asked before an upload reaches a size."""
    formparsers.MultiPartParser.spool_max_size = 0  # else one of over 1 MB goes to a temporary file
    vars(formparsers)["UploadFile"] = partial(_Arrival, may_grow, is_crowded)


def arriving_bytes() -> int:
    """Of all uploads that are on their way. Only the server's own thread may ask."""
    return sum(one.file.tell() for one in _arrivals if not one.file.closed)
