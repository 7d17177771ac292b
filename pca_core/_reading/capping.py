"""Reading under a cap on memory: a few hundred bytes of a workbook or Parquet can stand for gigabytes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from pca_core._child import in_child
from pca_core.limits import MB, Limits
from pca_core.messages import PCAError

# Python with its libraries, and a modest file. A child that needs more is announced first.
_MODEST = 150 * MB


def capped[Result](reader: Callable[..., Result], *arguments: Any, limits: Limits) -> Result:
    """`reader(*arguments, limits)`, within `limits.reading_mb` if that is set."""
    if limits.reading_mb is None:
        return reader(*arguments, limits)
    call, most = partial(reader, *arguments, replace(limits, on_size=None)), limits.reading_mb * MB
    if limits.on_size:
        with suppress(MemoryError):
            return in_child(call, "Reading the file", min(most, _MODEST))
    limits.announce(most)
    try:
        return in_child(call, "Reading the file", most)
    except MemoryError:
        raise PCAError(
            f"Reading this file takes more than the {limits.reading_mb:,} MB of memory that are "
            "allowed. A stray cell far from the table, or long text that is repeated, can do that "
            "to a small file. Copy the table alone into a new one, or save it as CSV."
        ) from None
