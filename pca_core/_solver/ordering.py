"""An order of rows and columns that depends on the values alone.

Seeded draws pick cells by position. In this order they pick the same cells however a table is sorted.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core._types import Ints


def canonical_order(values: NDArray[Any]) -> tuple[Ints, Ints]:
    """By hashes of whole-number sums, which no order of adding can change."""
    cells = _mixed(
        np.nan_to_num(values + 0.0, nan=np.pi * 1e300).astype(np.float64).view(np.uint64)
    )
    columns = _mixed(cells.sum(axis=0, dtype=np.uint64))
    rows = _mixed(_mixed(cells ^ columns).sum(axis=1, dtype=np.uint64))
    # Columns with the same values, as rankings have, differ in the rows that hold them.
    if len(np.unique(columns)) < len(columns):
        columns = _mixed(cells ^ rows[:, None]).sum(axis=0, dtype=np.uint64)
        rows = _mixed(cells ^ columns).sum(axis=1, dtype=np.uint64)
    return np.argsort(rows), np.argsort(columns)


def _mixed(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A round of SplitMix64's finaliser."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    return bits
