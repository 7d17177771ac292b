"""The rows of a very wide text file, parsed as one long column.

Polars pays for each column of each chunk, which with thousands of columns is most of its time.
"""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from pca_core._types import Floats

# From about here it is the quicker way.
WIDE = 500
# Text is cut out cell by cell, which pays only while there is little of it.
_MOST_TEXT = 0.2
_BREAK = ord("\n")


def wide_cells(
    text: bytes, separator: str, width: int, decimal: str, as_text: Sequence[int]
) -> tuple[Floats, pl.DataFrame] | None:
    """The plain numbers and the text of all other cells; None unless every line has `width` cells."""
    if len(as_text) > _MOST_TEXT * width:
        return None
    text = text if text.endswith(b"\n") else text + b"\n"
    data, ends = np.frombuffer(text, np.uint8), [line.end() for line in re.finditer(b"\n", text)]
    between = data == ord(separator)
    if any(np.count_nonzero(line) != width - 1 for line in np.split(between, ends[:-1])):
        return None
    column = between.view(np.uint8)  # each separator becomes a line break, in place
    column *= ord(separator) ^ _BREAK
    column ^= data
    numbers = pl.read_csv(
        column.tobytes(),
        has_header=False,
        separator=separator,
        quote_char=None,
        schema={"cell": pl.Float64},
        decimal_comma=decimal == ",",
        ignore_errors=True,
        raise_if_empty=False,
    )["cell"]
    if len(numbers) != len(ends) * width:
        return None
    values = numbers.to_numpy(writable=True).reshape(-1, width)
    places, words = np.empty(0, np.intp), []
    if numbers.has_nulls() or as_text:
        unread = numbers.is_null().to_numpy(writable=True).reshape(values.shape)
        unread[:, list(as_text)], values[:, list(as_text)] = True, np.nan
        places, stops = (
            np.flatnonzero(unread),
            np.append(-1, np.flatnonzero(column == _BREAK)),
        )
        places = places[stops[places + 1] > stops[places] + 1]
        if len(places) > _MOST_TEXT * values.size:
            return None
        words = [
            text[a + 1 : b]
            for a, b in zip(stops[places].tolist(), stops[places + 1].tolist(), strict=True)
        ]
    cells = pl.Series(words, dtype=pl.Binary).cast(pl.String).str.strip_suffix("\r")
    if b'"' in text:
        if (cells.str.count_matches('"') % 2 == 1).any():  # a quoted cell holds a separator
            return None
        cells = cells.str.replace(r'^"(.*)"$', "$1").str.replace_all('""', '"', literal=True)
    return values, pl.DataFrame(
        {"row": places // width, "column": places % width, "text": cells}
    ).sort("column", maintain_order=True)
