"""Tables that come with types: Parquet files, NumPy files and data frames."""

import io
import json
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pca_core._reading.capping import capped
from pca_core._reading.choices import Reading
from pca_core._reading.numbers import NO_CELLS, fill_in, flatten, guess_decimal
from pca_core._reading.table import Table, name_columns
from pca_core._solver.decomposition import is_frame
from pca_core._solver.threads import slices
from pca_core.limits import MB, Limits
from pca_core.messages import PCAError, listed

_PART_CELLS = 4_000_000


# Polars would give up a whole file over one column with a zone such as +05:30.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


def read_parquet(data: bytes, reading: Reading, limits: Limits) -> Table:
    """Numbers take what the shape says. Only text can swell, and is worth a process of its own."""
    scan = pl.scan_parquet(io.BytesIO(data))
    limits.check_shape(*_shape(scan))
    if all(kind.is_numeric() or _is_unusable(kind) for kind in scan.collect_schema().values()):
        return _read_parquet(data, reading, limits)
    return capped(_read_parquet, data, reading, limits=limits)


def _read_parquet(data: bytes, reading: Reading, limits: Limits) -> Table:
    table = from_frame(_collected(pl.scan_parquet(io.BytesIO(data)), limits), reading)
    limits.check_words(len(table.words))
    return _declared_by_pandas(table, io.BytesIO(data))


def _is_unusable(kind: pl.DataType) -> bool:
    return kind.is_nested() or isinstance(kind, pl.Binary | pl.Object | pl.Duration | pl.Extension)


def _collected(scan: pl.LazyFrame, limits: Limits) -> pl.DataFrame:
    """Columns of lists and the like, which can be of any size and are of no use, are not read."""
    unread = (name for name, kind in scan.collect_schema().items() if _is_unusable(kind))
    frame = scan.with_columns(pl.lit(None, pl.Binary).alias(name) for name in unread).collect()
    # So far a repeated text is held once. Reading its cells will copy it for each.
    sizes = {
        column.name: column.rename("").cast(pl.String).str.len_bytes().cast(pl.Int64).sum()
        for column in frame
        if column.dtype in (pl.String, pl.Categorical, pl.Enum)
    }
    if (size := int(sum(sizes.values()))) > limits.unpacked_mb * MB:
        raise PCAError(
            f"The text in the file comes to {size / MB:,.0f} MB; the limit is {limits.unpacked_mb:,} "
            f"MB. Save it without the column {listed([max(sizes, key=sizes.__getitem__)])}."
        )
    return frame


def _declared_by_pandas(table: Table, parquet: Path | io.BytesIO) -> Table:
    """pandas notes in the file which columns were its index, and which were categorical."""
    about = json.loads(pl.read_parquet_metadata(parquet).get("pandas", "{}"))
    columns = dict(
        zip((c["field_name"] for c in about.get("columns", ())), table.names, strict=False)
    )
    categories = [
        c["field_name"] for c in about.get("columns", ()) if c["pandas_type"] == "categorical"
    ]
    index = [name for name in about.get("index_columns", ()) if isinstance(name, str)]
    if len(columns) != len(table.names):  # another program has changed the file since
        return table
    return _declaring(
        table, [columns[name] for name in index], [columns[name] for name in categories]
    )


def _declaring(table: Table, index: Sequence[str], categories: Sequence[str]) -> Table:
    table = table.declaring(categories, "annotation", "declared as categories")
    return table.declaring(index, "annotation" if len(index) > 1 else "row label", "the index")


@dataclass(frozen=True)
class ParquetPart:
    path: Path
    rows: slice
    reading: Reading

    def start_of_file(self) -> bytes:
        self._frame().write_parquet(out := io.BytesIO())
        return out.getvalue()

    def table(self) -> Table:
        return _declared_by_pandas(from_frame(self._frame(), self.reading), self.path)

    def _frame(self) -> pl.DataFrame:
        return _collected(pl.scan_parquet(self.path, glob=False)[self.rows], Limits())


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
    return fill_in(name_columns([""] * values.shape[1]), values, NO_CELLS, ".", reading)


def frame_cells(data: Any, reading: Reading) -> Table:
    """Those of a pandas or Polars frame."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return from_frame(data.lazy().collect(), reading)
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
    table = from_columns(header, [*map(_from_pandas, index), *columns], reading)
    kinds = zip(table.names[len(index) :], data.dtypes, strict=True)
    categories = [name for name, dtype in kinds if dtype.kind == "O" and dtype.name == "category"]
    return _declaring(table, table.names[: len(index)], categories)


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(np.float64, na_value=np.nan))
    return pl.Series(
        column.astype("string").to_numpy(object, na_value=None).tolist(), dtype=pl.String
    )


def from_frame(frame: pl.DataFrame, reading: Reading) -> Table:
    # pandas stores an index with no name under one of its own.
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in frame.columns]
    return from_columns(names, frame.get_columns(), reading)


def from_columns(names: list[str], columns: list[pl.Series], reading: Reading) -> Table:
    header, columns = name_columns(names), [column.rename("") for column in columns]
    values = np.full((max(map(len, columns), default=0), len(columns)), np.nan, order="F")
    texts = {}
    for j, column in enumerate(columns):
        kind = column.dtype
        if kind.is_numeric():
            values[:, j] = column.cast(pl.Float64).to_numpy()
        elif _is_unusable(kind):
            header = header.declaring(
                [header.names[j]], "left out", "of a type that is neither number nor text"
            )
        elif isinstance(kind, pl.Datetime):
            # In universal time, because not every zone can be printed.
            texts[j] = column.to_physical().cast(pl.Datetime(kind.time_unit)).cast(pl.String)
        else:
            texts[j] = column.cast(pl.String)
    sample = [[cell.strip() for cell in text.head(100) if cell] for text in texts.values()]
    decimal, doubts = (reading.decimal, []) if reading.decimal else guess_decimal(sample, "")
    header = replace(
        header.with_doubts(*doubts), guesses=Reading(decimal=decimal) if texts else None
    )
    cells = flatten(pl.DataFrame({str(j): text for j, text in texts.items()}), list(texts))
    return fill_in(header, values, cells, decimal, reading)
