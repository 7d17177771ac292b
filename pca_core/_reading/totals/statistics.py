"""A block of statistics at the end or the top of a table: mean, SD, median and the like."""

import numpy as np

from pca_core._reading.totals.fit import COMMON, Precision, last_digit
from pca_core._types import Floats, Ints, Mask

# pandas' `describe` has eight rows, and a total and a standard error may join them.
MOST_ROWS = 10
# The chance, at most, that as many rows of data would all fit a statistic of the others: with
# no telling labels, and with them.
_UNLABELLED, _LABELLED = 1e-4, 0.05


def statistics_rows(values: Floats, labelled: Mask, precision: Precision) -> Ints:
    """The longest run of rows at each end in which every row is a statistic of the remaining rows."""
    found = []
    for step in (1, -1):
        # At least four rows must remain for their statistics to mean anything.
        cells, most = values[::step], min(MOST_ROWS, len(values) - 4)
        if most < 1 or not (labelled[::step][-most:].any() or _has_a_mean(cells, most)):
            continue
        fitting = (
            m
            for m in range(most, 0, -1)
            if _all_fit(cells[-m:], cells[:-m], precision, bool(labelled[::step][-m:].all()))
        )
        found += np.arange(len(values))[::step][len(values) - next(fitting, 0) :].tolist()
    return np.unique(found).astype(np.intp)


def _count_mean_sd(values: Floats, ddof: int) -> tuple[Ints, Floats, Floats]:
    """`nanmean` and `nanstd` warn of an empty column, which cannot be silenced for one thread alone."""
    count = (~np.isnan(values)).sum(axis=0)
    mean = np.nansum(values, axis=0) / count
    return count, mean, np.sqrt(np.nansum(np.square(values - mean), axis=0) / (count - ddof))


def _has_a_mean(values: Floats, most: int) -> bool:
    """Whether one of the last rows is near the mean of a sample of the others, in most columns.

    Nearly every block of statistics has a mean, so this quick test spares most tables the quantiles.
    """
    some = values[: -most : 1 + len(values) // 2000]
    with np.errstate(all="ignore"):
        _, mean, sd = _count_mean_sd(some, ddof=0)
        distance = np.abs(values[-most:] - mean) / sd
    # Leaving out the last rows moves the mean of a short table by up to about this much.
    near = 0.1 + 3 * np.sqrt(most) / len(some)
    return bool(
        (
            (distance < near).sum(axis=1) >= np.maximum(2, 0.8 * np.isfinite(distance).sum(axis=1))
        ).any()
    )


def _all_fit(rows: Floats, data: Floats, precision: Precision, labelled: bool) -> bool:
    """Whether each of `rows` is a different statistic of `data`, more closely than by chance."""
    with np.errstate(all="ignore"):
        count, mean, sd = _count_mean_sd(data, ddof=1)
        data = np.where(count > 0, data, 0)  # an empty column tells as little as a constant one
        low, first, median, third, high = np.nanquantile(data, [0, 0.25, 0.5, 0.75, 1], axis=0)
        spreads = [
            sd,
            sd**2,
            sd * np.sqrt(1 - 1 / count),
            sd / np.sqrt(count),
            high - low,
            sd / mean,
            100 * sd / mean,
        ]
        known = np.array([mean, mean * count, count, low, first, median, third, high, *spreads])[
            :, None
        ]
        miss, digit, telling = (
            np.abs(rows - known),
            last_digit(rows),
            ~np.isnan(rows) & (low < high),
        )
        fits = telling & (miss <= precision.tolerance(digit))
        chance = precision.chance(miss, digit, np.fmin(precision.spread, np.abs(known)))
    # By statistic and row. A fifth of the columns may miss, as identifiers and codes would.
    whole = fits.sum(axis=-1) >= np.maximum(2, 0.8 * telling.sum(axis=-1))
    likelihood = np.where(
        whole, np.where(fits & (chance < 2 * COMMON), chance, 1).prod(axis=-1), np.inf
    )
    # Each row must be a statistic of its own. The smallest sample may well hold every minimum, so
    # with no labels it is the mean that must be beyond doubt, and in every column.
    each_its_own = whole.any(axis=0).all() and whole.any(axis=1).sum() >= len(rows)
    if labelled:
        return bool(each_its_own and likelihood.min(axis=0).prod() * len(known) < _LABELLED)
    a_mean = (fits[0] == telling).all(axis=-1) & (likelihood[0] < _UNLABELLED)
    return bool(each_its_own and a_mean.any())
