"""A fit over files that need not fit in memory, by the same rules as one that does."""

import gzip
import operator
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pca_core._analysis import Analysis, swamping_notes
from pca_core._fit import fit_rows
from pca_core._moments import Moments
from pca_core._preparing import MOST_DROPPED, Gaps, without_constants
from pca_core._preparing.columns import Columns, choose_columns
from pca_core._preparing.profile import Profile
from pca_core._reading import format_of, readable, undamaged
from pca_core._reading.frames import ParquetPart, parquet_parts
from pca_core._reading.text import Opener, TextPart, file_opener, text_parts
from pca_core._rows import dask_total
from pca_core._table import Table, select_rows
from pca_core._threads import overlapped, single_threaded_blas
from pca_core._types import Floats, Mask
from pca_core.limits import Limits, NotStreamableError, refuse_too_wide_to_stream
from pca_core.messages import Note, PCAError
from pca_core.settings import Reading, Settings

Part = TextPart | ParquetPart
Sum = TypeVar("Sum")
Total = Callable[[Callable[[Part], Any]], Any]


def stream(paths: Sequence[Path], settings: Settings, on_cluster: bool = False) -> Analysis:
    """One pass over the files; another for each of: late surprises, very small eigenvalues."""
    choices = settings.preparation
    wanted = {
        "Transposing": settings.reading.transpose,
        "Taking logarithms": choices.log,
        "Leaving out single rows": bool(choices.dropped_rows),
    }
    for step in filter(wanted.get, wanted):
        raise NotStreamableError(
            f"{step} needs the whole table in memory, so it cannot be streamed."
        )
    with tempfile.TemporaryDirectory(prefix="pca-explorer-") as folder:
        spool = _refuse_to_spool if on_cluster else partial(_spool, Path(folder))
        parts = [part for path in paths for part in _parts(path.resolve(), settings.reading, spool)]
        total = partial(dask_total, items=parts) if on_cluster else partial(_local_total, parts)
        return _fit(parts[0].table(), total, settings)


def _fit(head: Table, total: Total, settings: Settings) -> Analysis:
    choices = settings.preparation
    # The roles depend on every row. Those of the first part are nearly always the same, so the
    # pass that settles them sums the moments as well.
    try:
        guess = choose_columns(head, Profile.of(head), choices)[0]
    except PCAError:
        guess = None
    survey: _Survey = total(_surveyor(head.names, guess))
    columns, notes = choose_columns(head, survey.profile, choices)
    if guess is None or not _same_matrix(guess, columns):
        survey = total(_surveyor(head.names, columns))

    gaps, moments = survey.gaps, survey.moments
    if gaps.incomplete > gaps.empty and not gaps.dropping(choices):
        raise NotStreamableError(
            f"{gaps.incomplete / gaps.rows:.0%} of the rows have gaps. Filling them, which is the "
            f"default above {MOST_DROPPED:.0%}, needs the whole table in memory and cannot be "
            "streamed. Use `--missing drop`, or exclude the columns that have the gaps."
        )
    flat = (np.diag(moments.products) == 0) & (gaps.incomplete > 0)
    kept, more = without_constants(columns, flat)
    varying = np.isin(columns.measured, kept.measured)
    rows = _StreamedRows(total, columns, varying)
    result = fit_rows(rows, moments.select(varying), choices.scale, kept.features)
    streamed = Note("The rows were streamed, and none was kept in memory.")
    every = (
        *survey.notes,
        *notes,
        *gaps.notes(dropping=True),
        *more,
        streamed,
        *swamping_notes(result),
    )
    return Analysis(result, survey.profile.rows, kept.left_out, every)


def _same_matrix(a: Columns, b: Columns) -> bool:
    return np.array_equal(a.measured, b.measured) and np.array_equal(
        a.codes, b.codes, equal_nan=True
    )


@dataclass(frozen=True)
class _Survey:
    profile: Profile
    gaps: Gaps
    moments: Moments
    notes: tuple[Note, ...]

    def __add__(self, other: "_Survey") -> "_Survey":
        return _Survey(
            self.profile + other.profile,
            self.gaps + other.gaps,
            self.moments + other.moments,
            (*self.notes, *(note for note in other.notes if note not in self.notes))[:50],
        )


def _surveyor(names: tuple[str, ...], columns: Columns | None) -> Callable[[Part], _Survey]:
    refuse_too_wide_to_stream(len(columns.measured) if columns else 0)
    return partial(_survey, names, columns)


def _survey(names: tuple[str, ...], columns: Columns | None, part: Part) -> _Survey:
    table = part.table().in_order_of(names)
    rows, gaps = _complete_rows(columns.matrix(table) if columns else np.empty((0, 1)))
    return _Survey(Profile.of(table), Gaps.of(gaps), Moments.of(rows), table.notes)


def _complete_rows(values: Floats) -> tuple[Floats, Mask]:
    gaps = np.isnan(values)
    return (select_rows(values, np.asarray(~gaps.any(axis=1))) if gaps.any() else values), gaps


@dataclass(frozen=True)
class _StreamedRows:
    over_parts: Total
    columns: Columns
    varying: Mask

    def total(self, measure: Callable[[NDArray[Any]], Sum]) -> Sum:
        result: Sum = self.over_parts(partial(_measure_part, measure, self.columns, self.varying))
        return result


def _measure_part(
    measure: Callable[[Floats], Sum], columns: Columns, varying: Mask, part: Part
) -> Sum:
    rows, _ = _complete_rows(columns.matrix(part.table().in_order_of(columns.names)))
    return measure(rows[:, varying])


def _local_total(parts: Sequence[Part], measure: Callable[[Part], Sum]) -> Sum:
    with single_threaded_blas():
        return reduce(operator.add, overlapped(measure, parts, "Streaming the rows"))


def _parts(path: Path, reading: Reading, spool: Callable[[IO[bytes]], Opener]) -> Sequence[Part]:
    source = file_opener(path)
    with readable(path), source() as file:
        kind = format_of(file.read(8))
    with undamaged(kind):
        if kind == "Parquet":
            return parquet_parts(path, reading)
        if kind == "gzip":
            with gzip.open(path) as packed:
                source = spool(packed)  # type: ignore[arg-type]
        elif kind != "text":
            raise NotStreamableError(
                f"Only text and Parquet files can be streamed, and {path} is neither."
            )
        return text_parts(source, reading, Limits(), spool)


def _spool(folder: Path, file: IO[bytes]) -> Opener:
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        shutil.copyfileobj(file, copy)
    return file_opener(Path(copy.name))


def _refuse_to_spool(_: IO[bytes]) -> Opener:
    raise NotStreamableError(
        "Workers cannot share out a file that is gzipped, in UTF-16, or has lines that end in a "
        "carriage return alone. Save it as plain UTF-8 text or Parquet."
    )
