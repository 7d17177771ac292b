"""The host's settings, from PCA_EXPLORER_* environment variables."""

import os
from dataclasses import dataclass
from pathlib import Path

from pca_core import Limits, PCAError
from pca_core.limits import MB

LOCAL_UPLOAD_MB = 500
# The reading process takes about 70 MB before it has read anything.
_LEAST_READING_MB = 200


@dataclass(frozen=True)
class Config:
    limits: Limits
    cache_bytes: int
    """For uploads, tables and results together."""
    reload_bytes: int
    base_url: str
    store_url: str
    store_bytes: int
    share_days: int

    @property
    def store_is_local(self) -> bool:
        return self.store_url.partition("://")[0] in (self.store_url, "file", "local", "memory")


def load_config(upload_mb: int = LOCAL_UPLOAD_MB) -> Config:
    """The upload limit says how large the host is, so the other limits default to multiples of it."""
    return Config(
        Limits(
            cells=_number("MAX_CELLS", 200_000 * upload_mb),
            columns=_number("MAX_COLUMNS", Limits.columns),
            unpacked_mb=_number("MAX_UNPACKED_MB", 2 * upload_mb),
            reading_mb=_number("READING_MB", max(6 * upload_mb, _LEAST_READING_MB)),
        ),
        cache_bytes=_number("CACHE_MB", 6 * upload_mb) * MB,
        reload_bytes=_number("RELOAD_MB", 2 * upload_mb) * MB,
        base_url=os.environ.get("PCA_EXPLORER_BASE_URL", ""),
        store_url=os.environ.get("PCA_EXPLORER_STORE")
        or str(Path.home() / ".pca-explorer" / "shares"),
        store_bytes=_number("STORE_MB", 1000) * MB,
        share_days=_number("SHARE_DAYS", 30),
    )


def _number(name: str, default: int) -> int:
    text = os.environ.get(f"PCA_EXPLORER_{name}", str(default))
    if not text.isdecimal():
        raise PCAError(f"PCA_EXPLORER_{name} is “{text}”, but must be a whole number.")
    return int(text)
