"""The analysis of files on disk: in memory, or streamed when they are large."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from pca_core._pipeline.analysis import Analysis
from pca_core._pipeline.annotating import sample_sheet
from pca_core._pipeline.memory import analyse
from pca_core._pipeline.streaming import stream
from pca_core._reading import read, readable
from pca_core._reading.parts import readings_for
from pca_core._reading.table import Table, stack
from pca_core.limits import MB, Limits, NotStreamableError, TooLargeError, needs_memory
from pca_core.settings import Settings

STREAM_ABOVE = 200 * MB


def analyse_files(
    files: Sequence[str | PathLike[str]] | str | PathLike[str],
    settings: Settings | None = None,
    limits: Limits | None = None,
    *,
    annotations: Any = None,
    keep_rows: bool = False,
    on_cluster: bool = False,
) -> Analysis:
    """Reads, prepares and fits the rows of some files as one table, streaming them if they are large.

    Parameters
    ----------
    files : path or sequence of paths
        With the same columns, which are matched by name.
    settings : Settings, optional
        How they are read and prepared.
    limits : Limits, optional
        How much is held in memory.
    annotations : DataFrame, path or bytes, optional
        Sample information, as for `analyse`. It needs the rows in memory.
    keep_rows : bool, default=False
        Load the files however large, as long as they are within the limits.
    on_cluster : bool, default=False
        Stream on Dask's current scheduler.

    Returns
    -------
    Analysis
        A `TableAnalysis`, or a `RowlessAnalysis` if it was streamed.

    Examples
    --------
    >>> from importlib.resources import files
    >>> import pca_core
    >>> pca_core.analyse_files(str(files("pca_core") / "data/iris.csv")).n_rows
    150
    """
    files = [files] if isinstance(files, str | PathLike) else files
    paths, settings, limits = (
        [Path(file) for file in files],
        settings or Settings(),
        limits or Limits(),
    )
    sheet = None if annotations is None else sample_sheet(annotations, limits)
    refusal = needs_memory("Joining sample information") if sheet else None
    if on_cluster:
        if refusal:
            raise refusal
        return stream(paths, settings, on_cluster=True)
    if not (keep_rows or refusal) and sum(map(_size, paths)) > STREAM_ABOVE:
        try:
            return stream(paths, settings)
        except NotStreamableError as error:
            refusal = error.with_traceback(None)
    try:
        return analyse(_read_all(paths, settings, limits), settings.preparation, sheet)
    except TooLargeError as error:
        too_large = error.cause
    try:
        if refusal:
            raise refusal
        return stream(paths, settings)
    except NotStreamableError as error:
        raise NotStreamableError(f"{too_large} {error}") from None


def _size(path: Path) -> int:
    with readable(path):
        return path.stat().st_size


def _read_all(paths: Sequence[Path], settings: Settings, limits: Limits) -> Table:
    tables = []
    for path, reading in zip(paths, readings_for(paths, settings.reading), strict=True):
        tables.append(read(path, reading, limits))
        limits.check_shape(sum(table.n_rows for table in tables), len(tables[0].names))
    return replace(stack(tables, sum(table.n_rows for table in tables)), reading=settings.reading)
