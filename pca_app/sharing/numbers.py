"""A matrix as bytes that compress well and lose nothing.

Most data was typed with a few decimals. Such a column is stored as whole numbers, whose high bytes
are zero, and like bytes of all cells are laid side by side.
"""

import numpy as np

from pca_core import Floats, Mask

_RAW = 255
_MOST_DECIMALS = 9


def encode(values: Floats) -> bytes:
    """Each column's decimals (or 255), then eight planes of bytes, column by column."""
    columns = np.ascontiguousarray(values.T, dtype="<f8")
    decimals = np.full(len(columns), _RAW, dtype=np.uint8)
    cells = columns.view("<u8").copy()
    for places in range(_MOST_DECIMALS + 1):
        hopeful = np.flatnonzero((decimals == _RAW) & _exact(columns[:, :16], places))
        chosen = hopeful[_exact(columns[hopeful], places)]
        decimals[chosen] = places
        whole = np.rint(columns[chosen] * 10.0**places)
        # 0 is a gap, odd numbers are 0, 1, 2…, and even ones are -1, -2…
        cells[chosen] = np.nan_to_num(np.where(whole < 0, -2 * whole, 2 * whole + 1), nan=0)
    return decimals.tobytes() + cells.reshape(-1).view(np.uint8).reshape(-1, 8).T.tobytes()


def _exact(columns: Floats, places: int) -> Mask:
    small = np.where(np.abs(columns) < 1e14 / 10**places, columns, 0)
    same = np.rint(small * 10.0**places) / 10.0**places == columns
    return np.asarray((same | np.isnan(columns)).all(axis=1))


def encoded_size(rows: int, columns: int) -> int:
    return columns + 8 * rows * columns


def decode(data: bytes | memoryview, rows: int, columns: int) -> Floats:
    raw = np.frombuffer(data, np.uint8)
    decimals = raw[:columns]
    cells = raw[columns:].reshape(8, -1).T.copy().view("<u8").reshape(columns, rows)
    values = cells.view("<f8")
    for places in np.unique(decimals[decimals != _RAW]).tolist():
        coded = cells[decimals == places]
        whole = np.where(coded & 1, 1.0, -1.0) * (coded >> 1)
        values[decimals == places] = np.where(coded == 0, np.nan, whole / 10.0**places)
    return values.T
