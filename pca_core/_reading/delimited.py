"""The rows in one part of a delimited text file."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import polars as pl

from pca_core._reading.dialect import Dialect, lines_of
from pca_core._reading.footer import cut_footer
from pca_core._reading.layout import Layout
from pca_core._reading.numbers import fill_in, flatten
from pca_core._table import Table
from pca_core._types import Floats, Mask
from pca_core.messages import Note, PCAError, counted, shortened


def parse_part(text: bytes, layout: Layout, first: bool, last: bool) -> Table:
    text, notes = cut_footer(text.removesuffix(b"\x1a"), layout) if last else (text, [])
    text, separator = layout.dialect.regular(text)
    width = len(layout.header.names)
    values, cells, overflow = _cells(text, separator, layout, layout.as_text)
    if layout.decimal == "," and b"." in text:
        # Polars would take the thousands mark of 1.234 for a decimal point.
        seen = cells["text"].str.count_matches(".", literal=True).sum()
        if text.count(b".") > seen:
            values, cells, overflow = _cells(text, separator, layout, range(width))
    table = fill_in(layout.header, values, cells, layout.decimal, layout.reading)

    # Only a row that lacks its first number can be anything but data.
    probe = layout.numeric[0] if layout.numeric else 0
    suspects = np.flatnonzero(np.isnan(values[:, probe]) | overflow)
    numberless = np.zeros(len(values), dtype=bool)
    numberless[suspects] = np.isnan(values[suspects]).all(axis=1)
    blank = numberless & ~_rows_with(table, pl.lit(True))
    skipped = _comments_and_headers(table, layout, numberless)
    misfits = overflow
    if layout.dialect.spaced:  # a gap leaves no trace, so the cells after it would shift
        final = layout.fields - 1
        misfits = misfits | np.isnan(values[:, final]) & ~_rows_with(
            table, pl.col("column") == final
        )
    if (misfits := misfits & ~numberless & ~skipped).any():
        raise _misfit(text, separator, int(misfits.argmax()), layout, first)
    if skipped.any():
        notes.append(
            Note(f"Skipped {counted(int(skipped.sum()), 'comment or repeated header line')}.")
        )
    return table.keep_rows(~blank & ~skipped).with_notes(*notes)


def _cells(
    text: bytes, separator: str, layout: Layout, as_text: Sequence[int]
) -> tuple[Floats, pl.DataFrame, Mask]:
    """The plain numbers, the text of all other cells, and which rows have too many cells.

    Columns are parsed straight to numbers. Only those in which that fails somewhere are read
    again as text, so that a stray mark costs little.
    """
    width = len(layout.header.names)

    def read(strings: set[int], only: list[int] | None = None) -> pl.DataFrame:
        schema = {str(j): pl.String if j in strings else pl.Float64 for j in range(width + 1)}
        return pl.read_csv(
            text,
            has_header=False,
            separator=separator,
            schema=schema,
            columns=only,
            decimal_comma=layout.decimal == ",",
            ignore_errors=True,
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            raise_if_empty=False,
        )

    strings = sorted(as_text)
    frame = read({*strings, width})
    overflow = (frame.drop_in_place(str(width)).str.strip_chars() != "").fill_null(False).to_numpy()
    cells = flatten(frame[:, strings], strings)
    if strings:
        frame = frame.with_columns(pl.lit(None, pl.Float64).alias(str(j)) for j in strings)
    failed = sorted({j for j, column in enumerate(frame) if column.has_nulls()} - {*strings})
    values = frame.to_numpy(writable=True).reshape(frame.height, width)
    if failed:
        del frame
        again = flatten(read(set(failed), failed), failed).drop_nulls()
        unread = np.isnan(values[again["row"].to_numpy(), again["column"].to_numpy()])
        cells = pl.concat([cells, again.filter(unread)])
    return values, cells, overflow


def _rows_with(table: Table, condition: pl.Expr) -> Mask:
    found = np.zeros(table.n_rows, dtype=bool)
    found[table.words.filter(condition)["row"].to_numpy()] = True
    return found


def _comments_and_headers(table: Table, layout: Layout, numberless: Mask) -> Mask:
    if table.words.is_empty() or not layout.numeric:
        return np.zeros(table.n_rows, dtype=bool)
    column, text = pl.col("column"), pl.col("text")
    comments = _rows_with(table, (column == 0) & ~pl.col("mark") & text.str.contains("^(#|//)"))
    probe = layout.numeric[-1]
    headers = _rows_with(table, (column == probe) & (text == table.names[probe]))
    return comments & (numberless | (layout.numeric[0] == 0)) | headers & numberless


def _misfit(text: bytes, separator: str, row: int, layout: Layout, first: bool) -> PCAError:
    line, cells = next(islice(Dialect(separator).records(lines_of(text)), row, None))
    place = f"Line {layout.lines_above + line:,}" if first else "A line"
    return PCAError(
        f"{place} has {counted(len(cells), 'cell')}, but the table has "
        f"{counted(layout.fields, 'column')}: “{shortened(separator.join(cells), 80)}”. Correct "
        "that line, put quotes round a cell that holds the separator, or choose another separator."
    )
