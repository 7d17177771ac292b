"""The values at each end of a column, where codes for "missing" would stand."""

from dataclasses import dataclass

import numpy as np

from pca_core._types import Floats, Ints, Mask

_NINES = [
    99.9,
    99.99,
    999.25,
    999.9,
    999.99,
    9999.9,
    9999.99,
    99999.9,
    *(10**n - 1 for n in range(2, 10)),
]
# What loggers and NetCDF write, and the ends of 16-bit integers and of float32.
_FILL_VALUES = [32_767, 32_768, 65_535, 1e20, 1e30, 1e35, 9.96921e36, 3.402823e38]
# Surveys count down from the nines (98, 997), or repeat a 7 or an 8.
_OTHERS = [
    9,
    6999,
    7999,
    *(10**n - d for n in range(2, 10) for d in (2, 3, 4)),
    *(int(d * n) for n in range(2, 10) for d in "78"),
]
_NEGATIVE_ONLY = [-1, -7, -8, -9, *range(-1000, -100, 100)]  # -100 is a real loss, in percent
DEPTH = 3
"""How many different codes one end can have: surveys use three, such as 97, 98 and 99."""


def well_known(values: Floats) -> Mask:
    """Codes so common that a single one, far enough out, is believed."""
    table, sizes = np.sort([*_NINES, *_FILL_VALUES]), np.abs(values)
    # To seven digits, because many were once float32.
    nearest = table[np.searchsorted(table * (1 + 2e-7), sizes).clip(max=len(table) - 1)]
    return np.asarray(np.abs(sizes - nearest) <= 2e-7 * nearest)


def could_be_codes(values: Floats) -> Mask:
    return well_known(values) | np.isin(np.abs(values), _OTHERS) | np.isin(values, _NEGATIVE_ONLY)


@dataclass(frozen=True)
class Extreme:
    """The outermost distinct values at one end of each column, from the outside in, a row for each.

    They stop after the first that could not be a code, and the remaining rows are infinite.
    """

    sign: int
    """1 for the low end. -1 for the high end, whose values are stored negated."""
    values: Floats
    counts: Ints
    """How often each occurs, if it could be a code."""

    @classmethod
    def of(cls, cells: Floats, sign: int, outermost: Floats | None = None) -> Extreme:
        """Each column's `outermost` value, if it is known, saves a pass over the cells."""
        if outermost is None:
            outermost = (np.fmin if sign > 0 else np.fmax).reduce(cells, initial=sign * np.inf)
        values = np.full((DEPTH + 1, cells.shape[1]), np.inf)
        counts = np.zeros(values.shape, dtype=np.intp)
        values[0] = sign * outermost
        for level in range(DEPTH):
            coded = could_be_codes(sign * values[level])
            signed, edge = sign * cells[:, coded], values[level, coded]
            counts[level, coded] = (signed == edge).sum(axis=0)
            values[level + 1, coded] = np.min(signed, axis=0, initial=np.inf, where=signed > edge)
        return cls(sign, values, counts)

    def __add__(self, other: Extreme) -> Extreme:
        both = np.vstack([self.values, other.values])
        values = Extreme.of(self.sign * both, self.sign).values
        counts = ((values[:, None] == both) * np.vstack([self.counts, other.counts])).sum(axis=1)
        counts[DEPTH] = 0
        return Extreme(self.sign, values, counts)
