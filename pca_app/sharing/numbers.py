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
    rows, width = values.shape
    decimals = np.full(width, _RAW, dtype=np.uint8)
    planes = np.empty((8, width, rows), dtype=np.uint8)
    for group in _groups(rows, width):
        columns = np.array(values[:, group].T, dtype="<f8", order="C")
        cells = columns.view("<u8")
        for places in range(_MOST_DECIMALS + 1):
            hopeful = np.flatnonzero(decimals[group] == _RAW)
            hopeful = hopeful[_exact(columns[hopeful, :16], places)]
            chosen = hopeful[_exact(columns[hopeful], places)]
            decimals[group][chosen] = places
            whole = np.rint(columns[chosen] * 10.0**places)
            # 0 is a gap, odd numbers are 0, 1, 2…, and even ones are -1, -2…
            cells[chosen] = np.fmax(np.abs(2 * whole + 0.5) + 0.5, 0)
        planes[:, group] = np.moveaxis(cells[..., None].view(np.uint8), 2, 0)
    return b"".join([decimals.data, planes.reshape(-1).data])


def _groups(rows: int, width: int) -> list[slice]:
    """A few columns at a time, so that the work stays in the cache."""
    step = max(1, 100_000 // max(rows, 1))
    return [slice(start, start + step) for start in range(0, width, step)]


def _exact(columns: Floats, places: int) -> Mask:
    small = np.where(np.abs(columns) < 1e14 / 10**places, columns, 0)
    same = np.rint(small * 10.0**places) / 10.0**places == columns
    return np.asarray((same | np.isnan(columns)).all(axis=1))


def encoded_size(rows: int, columns: int) -> int:
    return columns + 8 * rows * columns


def decode(data: bytes | memoryview, rows: int, columns: int) -> Floats:
    raw = np.frombuffer(data, np.uint8)
    decimals = raw[:columns]
    planes = raw[columns:].reshape(8, columns, rows)
    values = np.empty((columns, rows), dtype="<f8")
    for group in _groups(rows, columns):
        cells = np.stack(list(planes[:, group]), axis=2).view("<u8")[..., 0]
        coded = decimals[group, None] != _RAW
        whole = np.where(cells & 1, 1.0, -1.0) * (cells >> 1)
        typed = np.where(cells == 0, np.nan, whole / 10.0 ** (decimals[group, None] * coded))
        values[group] = np.where(coded, typed, cells.view("<f8"))
    return values.T
