"""Lines among the rows that are not data: skipped if they are understood, and else refused."""

import re

import numpy as np
import polars as pl

from pca_core._reading.layout import Layout
from pca_core._reading.table import Table
from pca_core._types import Mask
from pca_core.messages import Note, counted

_COLUMN, _TEXT, _WORD = pl.col("column"), pl.col("text"), ~pl.col("mark")


class BadRowError(Exception):
    """Has the row's position, and the fault as a sentence that lacks its subject."""


def screen(table: Table, layout: Layout, overflow: Mask) -> Table:
    """`overflow` marks the rows that had more cells than there are columns."""
    # Only a row that lacks its first number can be without any.
    suspects = np.flatnonzero(np.isnan(table.values[:, min(layout.numeric, default=0)]))
    numberless = np.zeros(table.n_rows, dtype=bool)
    numberless[suspects] = np.isnan(table.values[suspects]).all(axis=1)
    blank = numberless & ~_rows_with(table, pl.lit(True))
    skipped = _comments_and_headers(table, layout, numberless)

    _refuse_swallowed_rows(table, layout)
    _refuse_misfits(table, layout, overflow, ~numberless & ~skipped)
    _refuse_second_table(table, layout, numberless & ~skipped, blank)
    notes = []
    if skipped.any():
        notes.append(
            Note(f"Skipped {counted(int(skipped.sum()), 'comment or repeated header line')}.")
        )
    return table.keep_rows(~(blank | skipped)).with_notes(*notes)


def _rows_with(table: Table, condition: pl.Expr, least: int = 1) -> Mask:
    if table.words.is_empty():
        return np.zeros(table.n_rows, dtype=bool)
    rows = table.words.filter(condition)["row"].to_numpy()
    return np.bincount(rows, minlength=table.n_rows) >= least


def _refuse(rows: Mask, fault: str) -> None:
    if rows.any():
        raise BadRowError(int(rows.argmax()), fault)


def _comments_and_headers(table: Table, layout: Layout, numberless: Mask) -> Mask:
    comments = _rows_with(table, (_COLUMN == 0) & _WORD & _TEXT.str.contains("^(#|//)"))
    probe = max(layout.numeric, default=0)
    headers = _rows_with(table, _COLUMN.eq(probe) & _TEXT.eq(table.names[probe]))
    return (comments & (numberless | (0 in layout.numeric))) | (headers & numberless)


def _refuse_swallowed_rows(table: Table, layout: Layout) -> None:
    """An unclosed quote makes one cell of many rows: it has two rows' separators, and numbers."""
    if not layout.dialect.spaced and len(layout.numeric) > 1:
        numbers = rf"\n.*(?:[{re.escape(layout.dialect.separator)}]-?[0-9.]+){{2}}\r?(?:\n|$)"
        many = (
            _TEXT.str.count_matches(layout.dialect.separator, literal=True) >= 2 * layout.fields - 2
        )
        fault = "opens a quote that swallows the rows after it. Remove or close that quote"
        _refuse(_rows_with(table, _TEXT.str.contains(numbers) & many), fault)


def _refuse_misfits(table: Table, layout: Layout, misfits: Mask, data: Mask) -> None:
    if layout.dialect.spaced:  # a gap leaves no trace, so the cells after it would shift
        last = layout.fields - 1
        misfits = misfits | (np.isnan(table.values[:, last]) & ~_rows_with(table, _COLUMN.eq(last)))
    fault = (
        f"has {{cells}}, but the table has {counted(layout.fields, 'column')}. Correct that line, "
        "put quotes round a cell that holds the separator, or choose another separator"
    )
    _refuse(misfits & data, fault)


def _refuse_second_table(table: Table, layout: Layout, numberless: Mask, blank: Mask) -> None:
    if layout.reading.transpose or len(layout.numeric) < 2 or not blank.any():
        return
    named = numberless & _rows_with(
        table, _WORD & _COLUMN.is_in(layout.numeric), len(layout.numeric)
    )
    # The two rows after a blank one, since a title may stand above the second header.
    after_gap = np.convolve(blank, [0, 1, 1])[: len(blank)] > 0
    _refuse(
        named & after_gap,
        "is the header of a second table. Save each table in a file or sheet of its own",
    )
