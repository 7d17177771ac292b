"""Tables that come with types: Parquet files, NumPy files and data frames."""

import io
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pca_core._reading.choices import Reading
from pca_core._reading.numbers import fill_in, flatten, guess_decimal
from pca_core._reading.table import Table, name_columns
from pca_core._solver.decomposition import is_frame
from pca_core._solver.threads import slices
from pca_core.limits import Limits
from pca_core.messages import PCAError

_PART_CELLS = 4_000_000


def read_parquet(data: bytes, reading: Reading, limits: Limits) -> Table:
    scan = pl.scan_parquet(io.BytesIO(data))
    limits.check_shape(*_shape(scan))
    return from_frame(scan.collect(), reading)


@dataclass(frozen=True)
class ParquetPart:
    path: Path
    rows: slice
    reading: Reading

    def table(self) -> Table:
        return from_frame(pl.scan_parquet(self.path, glob=False)[self.rows].collect(), self.reading)


def parquet_parts(path: Path, reading: Reading) -> list[ParquetPart]:
    rows, columns = _shape(pl.scan_parquet(path, glob=False))
    height = max(1200, _PART_CELLS // columns)
    return [ParquetPart(path, part, reading) for part in slices(max(rows, 1), height)]


def _shape(scan: pl.LazyFrame) -> tuple[int, int]:
    return scan.select(pl.len()).collect().item(), len(scan.collect_schema())


def read_npy(data: bytes, reading: Reading, limits: Limits) -> Table:
    file, npy = io.BytesIO(data), np.lib.format
    header = (
        npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    )
    shape, _, dtype = header(file)
    if dtype.hasobject:
        raise PCAError(
            "The .npy file holds pickled objects, which are unsafe to open. Save it as floats."
        )
    if len(shape) not in (1, 2) or (dtype.kind not in "biuf" and not dtype.names):
        raise PCAError(
            f"The .npy file holds {dtype} of shape {shape}, not a table of real numbers."
        )
    limits.check_shape(shape[0], math.prod(shape[1:]) * len(dtype.names or "1"))
    limits.check_unpacked(math.prod(shape) * dtype.itemsize)
    array = np.load(io.BytesIO(data), allow_pickle=False)
    if dtype.names:
        return from_frame(pl.DataFrame(array), reading)
    values = (array if array.ndim == 2 else array[:, None]).astype(np.float64, copy=False)
    no_cells = flatten(pl.DataFrame(), [])
    return fill_in(name_columns([""] * values.shape[1]), values, no_cells, ".", reading)


def as_table(data: Any) -> Table:
    """A Table as it is, or a pandas or Polars frame as the same cells in a file would be read."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return from_frame(data.lazy().collect(), Reading())
    if not is_frame(data):
        raise PCAError(
            f"A {type(data).__name__} is not a table. Give a pandas or Polars frame, or what "
            "pca_core.read returns for a file; pca_core.fit takes arrays."
        )
    # An index with no name that only numbers the rows is no column of the data.
    index = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
    index = [level for level in index if level.name is not None or level.dtype.kind not in "iu"]
    names = [*(level.name for level in index), *data.columns]
    if all(dtype.kind in "iuf" for dtype in set(data.dtypes)):  # at once, since it may be wide
        columns = pl.DataFrame(
            data.to_numpy(np.float64, na_value=np.nan), orient="row"
        ).get_columns()
    else:
        columns = [_from_pandas(column) for _, column in data.items()]
    header = [
        " ".join(map(str, n)) if isinstance(n, tuple) else "" if n is None else str(n)
        for n in names
    ]
    return _from_columns(header, [*map(_from_pandas, index), *columns], Reading())


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(np.float64, na_value=np.nan))
    return pl.Series(
        column.astype("string").to_numpy(object, na_value=None).tolist(), dtype=pl.String
    )


def from_frame(frame: pl.DataFrame, reading: Reading) -> Table:
    # pandas stores an index with no name under one of its own.
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in frame.columns]
    return _from_columns(names, frame.get_columns(), reading)


def _from_columns(names: list[str], columns: list[pl.Series], reading: Reading) -> Table:
    header = name_columns(names)
    opaque = (pl.Binary, pl.Object, pl.Duration)
    strings = [
        j
        for j, column in enumerate(columns)
        if not (column.dtype.is_numeric() or column.dtype.is_nested() or column.dtype in opaque)
    ]
    values = np.full((max(map(len, columns), default=0), len(columns)), np.nan, order="F")
    for j, column in enumerate(columns):
        if column.dtype.is_numeric():
            values[:, j] = column.cast(pl.Float64).to_numpy()
    text = pl.DataFrame({str(j): columns[j].cast(pl.String) for j in strings})
    sample = [cell.strip() for column in text.head(100) for cell in column if cell]
    decimal, doubt = (reading.decimal, None) if reading.decimal else guess_decimal(sample, "")
    header = replace(header, notes=header.notes + ((doubt,) if doubt else ()))
    return fill_in(header, values, flatten(text, strings), decimal, reading)
