"""The rows in one part of a delimited text file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from pca_core._reading.dialect import Dialect, lines_of
from pca_core._reading.footer import cut_footer
from pca_core._reading.layout import Layout
from pca_core._reading.numbers import fill_in, flatten
from pca_core._reading.screening import BadRowError, screen
from pca_core._reading.table import Table
from pca_core._reading.wide_text import WIDE, wide_cells
from pca_core._types import Floats, Mask
from pca_core.messages import PCAError, counted, shortened


def parse_part(text: bytes, layout: Layout, first: bool, last: bool) -> Table:
    """Only the `first` part knows its line numbers, and only the `last` can have a footer."""
    text, notes, cut = cut_footer(text.rstrip(b"\0\x1a"), layout) if last else (text, [], 0)
    text, separator = layout.dialect.regular(text)
    width = len(layout.header.names)
    values, cells, overflow = _cells(text, separator, layout, layout.as_text)
    if layout.decimal == "," and b"." in text:
        # Polars would take the thousands mark of 1.234 for a decimal point.
        seen = cells["text"].str.count_matches(".", literal=True).sum()
        if text.count(b".") > seen:
            values, cells, overflow = _cells(text, separator, layout, range(width))
    table = fill_in(layout.header, values, cells, layout.decimal, layout.reading)

    try:
        return replace(screen(table, layout, overflow).with_notes(*notes), set_aside=cut)
    except BadRowError as error:
        row, fault = error.args
        # A record is numbered by the line it ends on, so it starts after the one before.
        records = [(0, []), *islice(Dialect(separator).records(lines_of(text)), row + 1)]
        (before, _), (_, found) = records[-2:]
        place = f"Line {layout.lines_above + before + 1:,}" if first else "A line"
        quoted = shortened(" ".join(layout.dialect.separator.join(found).split()), 60)
        raise PCAError(
            f"{place} {fault.format(cells=counted(len(found), 'cell'))}. It reads: {quoted}"
        ) from None


def _cells(
    text: bytes, separator: str, layout: Layout, as_text: Sequence[int]
) -> tuple[Floats, pl.DataFrame, Mask]:
    """The plain numbers, the text of all other cells, and which rows have too many cells.

    Columns are parsed straight to numbers. Only those in which that fails somewhere are read
    again as text, so that a stray mark costs little.
    """
    width = len(layout.header.names)
    if width >= WIDE and (found := wide_cells(text, separator, width, layout.decimal, as_text)):
        return *found, np.zeros(len(found[0]), bool)

    def read(
        strings: set[int], only: list[int] | None = None, strict: bool = False
    ) -> pl.DataFrame:
        schema = {str(j): pl.String if j in strings else pl.Float64 for j in range(width + 1)}
        return pl.read_csv(
            text,
            has_header=False,
            separator=separator,
            schema=schema,
            columns=only,
            decimal_comma=layout.decimal == ",",
            ignore_errors=not strict,
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            raise_if_empty=False,
        )

    strings = sorted(as_text)
    # If the first lines have blank cells, a strict reading is tried. Its success shows that every
    # null is a blank, so that no column need be read again.
    strict = 2 * separator.encode() in text[:10_000]
    try:
        frame = read({*strings, width}, strict=strict)
    except pl.exceptions.ComputeError:
        frame = read({*strings, width}, strict=(strict := False))
    failed = [
        j for j, c in enumerate(frame) if not strict and c.has_nulls() and c.dtype == pl.Float64
    ]
    overflow = (frame.drop_in_place(str(width)).str.strip_chars() != "").fill_null(False).to_numpy()
    cells = flatten(frame[:, strings], strings)
    if strings:
        frame = frame.with_columns(pl.lit(None, pl.Float64).alias(str(j)) for j in strings)
    values = frame.to_numpy(writable=True).reshape(frame.height, width)
    if failed:
        del frame
        again = flatten(read(set(failed), failed), failed).drop_nulls()
        unread = np.isnan(values[again["row"].to_numpy(), again["column"].to_numpy()])
        cells = pl.concat([cells, again.filter(unread)])
    return values, cells, overflow
