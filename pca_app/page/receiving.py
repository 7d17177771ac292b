"""How the server takes in an upload: in memory, and once."""

from tempfile import SpooledTemporaryFile

from starlette import formparsers


class _Spool(SpooledTemporaryFile[bytes]):
    """Starlette's own goes to a temporary file past 1 MB, and hands its bytes on as a copy."""

    def __init__(self, max_size: int) -> None:
        super().__init__(max_size=0)  # no limit

    def read(self, size: int = -1) -> bytes:
        whole = size < 0 and self.tell() == 0
        return self._file.getvalue() if whole else super().read(size)  # type: ignore[attr-defined]


def keep_uploads_in_memory() -> None:
    vars(formparsers)["SpooledTemporaryFile"] = _Spool
