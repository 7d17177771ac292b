"""The rows of a very wide text file, parsed as one long column.

Polars pays for each column of each chunk, which with thousands of columns is most of its time.
"""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
import polars as pl

from pca_core._reading.numbers import NO_CELLS
from pca_core._types import Floats

# From about here it is the quicker way.
WIDE = 500
# Text is cut out cell by cell, which pays only while there is little of it.
_MOST_TEXT = 0.2


def wide_cells(
    text: bytes, separator: str, width: int, decimal: str, as_text: Sequence[int]
) -> tuple[Floats, pl.DataFrame] | None:
    """The plain numbers and the text of all other cells; None if a line has over `width` cells."""
    if len(as_text) > _MOST_TEXT * width:
        return None
    lines, mark = _lines(text), separator.encode()
    lacking = [width - np.count_nonzero(np.asarray(line) == ord(mark)) for line in lines]
    if min(lacking) < 1:
        return None
    # Each cell gets a separator after it, and a blank or short line gets blank cells.
    text = b"".join(chain.from_iterable(zip(lines, (mark * n for n in lacking), strict=True)))
    # Polars is told that lines end at the separator, so that each cell is a line to it.
    numbers = pl.read_csv(
        text,
        has_header=False,
        separator="\n",
        eol_char=separator,
        quote_char=None,
        schema={"cell": pl.Float64},
        decimal_comma=decimal == ",",
        ignore_errors=True,
        raise_if_empty=False,
    )["cell"]
    if len(numbers) != len(lines) * width:
        return None
    values = numbers.fill_null(np.nan).to_numpy(writable=True).reshape(-1, width)
    if not (numbers.has_nulls() or as_text):
        return values, NO_CELLS
    unread = numbers.is_null().to_numpy(writable=True).reshape(values.shape)
    unread[:, list(as_text)], values[:, list(as_text)] = True, np.nan
    places = np.flatnonzero(unread)
    marks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(mark))
    starts, stops = np.where(places, marks[places - 1] + 1, 0), marks[places]
    filled = starts < stops
    if len(places := places[filled]) > _MOST_TEXT * values.size:
        return None
    spans = zip(starts[filled].tolist(), stops[filled].tolist(), strict=True)
    words = pl.Series([text[a:b] for a, b in spans], dtype=pl.Binary)
    cells = words.cast(pl.String).str.strip_suffix("\r")
    if b'"' in text:
        if (cells.str.count_matches('"') % 2 == 1).any():  # a quoted cell holds a separator
            return None
        cells = cells.str.replace(r'^"(.*)"$', "$1").str.replace_all('""', '"', literal=True)
    return values, pl.DataFrame(
        {"row": places // width, "column": places % width, "text": cells}
    ).sort("column", maintain_order=True)


def _lines(text: bytes) -> list[memoryview]:
    """On long lines `find` is ten times as quick as `split` or a pattern."""
    ends = [-1]
    while (end := text.find(b"\n", ends[-1] + 1, -1)) >= 0:
        ends.append(end)
    ends.append(len(text) - text.endswith(b"\n"))
    return [memoryview(text)[a + 1 : b] for a, b in pairwise(ends)]
