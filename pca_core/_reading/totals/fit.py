"""Whether a row's values are the sums or means of a block of rows, more closely than by chance."""

from dataclasses import dataclass

import numpy as np

from pca_core._types import Floats, Ints, Mask

# The chance, at most, that data fits so well: with a summary's label, and with none.
_LABELLED, _UNLABELLED = 0.02, 1e-5
# A column in which one row in ten would fit, as on a rating scale, proves nothing by itself.
COMMON = 0.1


@dataclass(frozen=True, eq=False)
class Precision:
    """How finely each column is written and how widely it varies, judged on about 100 rows."""

    grain: Floats
    """The last digit that each column shows."""
    spread: Floats
    """Twice its interquartile range, which holds most of its values."""

    @classmethod
    def of(cls, values: Floats) -> Precision:
        some = values[:: 1 + len(values) // 100]
        ranked = np.sort(np.where(np.isnan(some), np.nan_to_num(some[:1]), some), axis=0)
        quarter = len(ranked) // 4
        spread = (
            2 * (ranked[-1 - quarter] - ranked[quarter]) if len(ranked) else np.zeros(some.shape[1])
        )
        return cls(np.min(np.minimum(last_digit(some), 1), axis=0, initial=1), spread)

    def __add__(self, other: Precision) -> Precision:
        return Precision(np.minimum(self.grain, other.grain), np.maximum(self.spread, other.spread))

    def tolerance(self, digit: Floats) -> Floats:
        """How far rounding can move a mean or a quantile that is written down to `digit`.

        That is a shade over half the digit, and half of the column's own unless it is whole numbers.
        """
        return np.asarray(0.51 * digit + 0.5 * self.grain * (self.grain < 1))

    def chance(self, miss: Floats, digit: Floats, room: Floats) -> Floats:
        """The chance that a value drawn evenly from a range of `room` would miss by so little."""
        window = np.maximum(2 * miss, np.minimum(digit, np.maximum(self.grain, miss)))
        room = np.maximum(room, 1e-300)
        return np.asarray(np.minimum(window, room) / room)


def tallied(values: Floats) -> Floats:
    """Side by side: the values, 0s and 1s for whether each is there, and for whether it is not 0."""
    return np.hstack([np.nan_to_num(values), ~np.isnan(values), np.abs(values) > 0])


def sums_up(
    rows: Floats,
    blocks: Floats,
    labelled: Mask,
    precision: Precision,
    tries: Ints | int,
    at_an_end: Mask | bool = False,
) -> Mask:
    """For each tallied row, whether it fits any of its blocks, which are sums of tallied rows.

    `tries` is how many blocks have been tried in all, which makes a chance fit so much likelier.
    """
    (values, present, _), (sums, counts, nonzero) = np.split(rows, 3, -1), np.split(blocks, 3, -1)
    # A sum of one value and some zeros proves nothing: a duplicate row would fit it.
    telling = (present > 0) & (nonzero >= 2)
    counts, digit, grain = np.maximum(counts, 1), last_digit(values), precision.grain
    # Rounding n rows gives their sum a standard deviation of 0.29 √n last digits, and three of
    # those are allowed. The cap of 0.2% keeps small sums of counts, which are exact, from using it.
    rounding = np.minimum(0.87 * grain * np.sqrt(counts), 0.002 * np.abs(sums))
    sum_miss, mean_miss = np.abs(values - sums), np.abs(values - sums / counts)
    as_sum = telling & (sum_miss <= 0.51 * digit + rounding + 1e-9 * np.abs(sums))
    as_mean = telling & (mean_miss <= precision.tolerance(digit))
    # A sample may well lie at the mean, so a row with no label must be first or last, and fit in
    # every column.
    as_mean &= (labelled | (at_an_end & (as_mean == telling).all(axis=-1)))[..., None]
    chance = np.where(
        as_sum,
        precision.chance(sum_miss, digit, np.abs(sums) / 2),
        precision.chance(mean_miss, digit, np.minimum(precision.spread, np.abs(sums / counts))),
    )
    evidence = (as_sum | as_mean) & (labelled[:, None] | (chance < COMMON))
    # Rates, years and codes do not add up, so up to half of the columns may miss.
    enough = 2 * (as_sum | as_mean).sum(axis=-1) >= telling.sum(axis=-1)
    enough &= evidence.sum(axis=-1) >= np.where(labelled, 1, 2)
    bound = np.where(labelled, _LABELLED / max(int(labelled.sum()), 1), _UNLABELLED)
    return np.asarray(
        (enough & (np.where(evidence, chance, 1).prod(axis=-1) * tries < bound)).any(axis=0)
    )


def last_digit(values: Floats) -> Floats:
    """The size of each value's last digit. Trailing zeros count as rounding, up to a hundredth of it."""
    sizes = np.minimum(np.abs(np.nan_to_num(values)), 1e100)
    digit = np.full(values.shape, 1e-7)
    for place in 10.0 ** np.arange(-6, 7):
        round_there = np.abs(sizes / place - np.rint(sizes / place)) < 1e-6
        digit[round_there & ((place <= 1) | (place <= 0.01 * sizes))] = place
    return digit
