"""What each column holds, in figures that merge between blocks of rows."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pca_core._reading.table import Table
from pca_core._roles.extremes import Extreme
from pca_core._solver.threads import in_threads, shares
from pca_core._types import Floats, Ints, Mask

# Each thread repeats a millisecond of fixed work, which a part of a stream is too small to repay.
_THREADED_CELLS = 2_000_000


@dataclass(frozen=True)
class Profile:
    rows: int
    numbers: Ints
    """How many cells of each column hold a number. The next two are such counts as well."""
    words: Ints
    """Cells that are neither numbers nor known marks for a missing value."""
    marks: Ints
    examples: dict[int, str]
    """The first word or mark in each column that has one."""
    low: Extreme
    high: Extreme
    whole: Mask
    rises: Ints
    """How many steps from row to row go up; like the next two, for whole numbers only."""
    falls: Ints
    unit_steps: Ints
    first: Floats
    last: Floats
    """The first and last rows, which give the step between two blocks."""

    @classmethod
    def of(cls, table: Table) -> Profile:
        values, width = table.values, len(table.names)
        words = table.words
        words = words.filter(np.isnan(values[words["row"].to_numpy(), words["column"].to_numpy()]))
        columns, marked = words["column"].to_numpy(), words["mark"].to_numpy()
        examples = words.group_by("column").agg(pl.col("text").first())

        parts = shares(width, values.size) if values.size > _THREADED_CELLS else [slice(None)]
        figures = in_threads(_figures_by_column, [values[:, part] for part in parts])
        numbers, whole, steps, lows, low_counts, highs, high_counts = map(
            np.hstack, zip(*figures, strict=True)
        )
        ends = values[[0, -1]] if len(values) else np.full((2, width), np.nan)
        return cls(
            len(values),
            numbers,
            np.bincount(columns[~marked], minlength=width),
            np.bincount(columns[marked], minlength=width),
            dict(examples.iter_rows()),
            Extreme(1, lows, low_counts),
            Extreme(-1, highs, high_counts),
            whole,
            steps[0],
            steps[1],
            steps[2],
            ends[0],
            ends[1],
        )

    def __add__(self, other: Profile) -> Profile:
        """`other` holds the rows that follow."""
        if not self.rows or not other.rows:
            return self if self.rows else other
        rises, falls, unit_steps = _steps((other.first - self.last)[None])
        return Profile(
            self.rows + other.rows,
            self.numbers + other.numbers,
            self.words + other.words,
            self.marks + other.marks,
            other.examples | self.examples,
            self.low + other.low,
            self.high + other.high,
            self.whole & other.whole,
            self.rises + other.rises + rises,
            self.falls + other.falls + falls,
            self.unit_steps + other.unit_steps + unit_steps,
            self.first,
            other.last,
        )


def _figures_by_column(values: Floats) -> tuple[Ints, Mask, Ints, Floats, Ints, Floats, Ints]:
    numbers = np.full(values.shape[1], len(values))
    least = values.min(axis=0, initial=np.inf)  # which is NaN where a column has a gap
    gappy = np.flatnonzero(np.isnan(least))
    for j in gappy:
        numbers[j] -= np.count_nonzero(np.isnan(values[:, j]))
    # A few rows rule out most continuous columns. The rest are checked a million cells at a
    # time, which bounds the copies.
    whole = are_whole(values[:32])
    steps = np.zeros((3, len(numbers)), dtype=np.intp)
    candidates = np.flatnonzero(whole & (numbers > 0))
    for group in np.array_split(candidates, 1 + len(candidates) * len(values) // 1_000_000):
        block = values[:, group]
        whole[group] = are_whole(block)
        steps[:, group] = _steps(np.diff(block, axis=0))
    low, high = Extreme.of(values, 1, None if len(gappy) else least), Extreme.of(values, -1)
    return numbers, whole, steps, low.values, low.counts, high.values, high.counts


def are_whole(values: Floats) -> Mask:
    """For each column, whether it has no fraction. Gaps do not count."""
    return np.asarray(~(np.abs(values - np.rint(values)) > 0).any(axis=0))


def _steps(differences: Floats) -> Ints:
    return np.array(
        [test.sum(axis=0) for test in (differences > 0, differences < 0, differences == 1)]
    )
