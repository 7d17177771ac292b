"""Tables with samples in columns."""

from dataclasses import replace

import numpy as np
import polars as pl

from pca_core._reading.header import continued
from pca_core._reading.names import Name
from pca_core._reading.table import WORDS, Table, name_columns
from pca_core.messages import Answer, Doubt, Note, PCAError, listed


def samples_in_columns(reason: str) -> Doubt:
    answer = Answer("Transpose", {"transpose": True}, "Transposed,")
    return Doubt(
        "transpose", f"Are the samples in the columns? {reason}", (answer,), "They are in rows"
    )


def transposed(table: Table) -> Table:
    """Rows become columns, named by the first column of text. The header becomes the row labels."""
    numbers = (~np.isnan(table.values)).sum(axis=0)
    text = table.word_counts() > numbers
    filled = text | (numbers > 0)
    if not filled.any():
        raise PCAError("There is nothing to transpose: the table has no rows.")
    has_header = len(table.unnamed) < len(table.names)
    first = int(filled.argmax())
    text[first] |= _are_codes(table, first, has_header)
    # A table that names its variables may describe them in numbers too, in its first columns.
    if text.any() and not table.samples_in_columns:
        text[:12] |= [Name.of(name).suggests("descriptor") for name in table.names[:12]]
    samples = filled & ~text
    naming = np.flatnonzero(text).tolist()
    names = table.text(naming[0]).fill_null("").to_list() if naming else [""] * table.n_rows

    words = table.words.filter(samples[table.words["column"].to_numpy()])
    words = words.with_columns(
        row=(np.cumsum(samples) - 1)[words["column"].to_numpy()], column=pl.col("row") + has_header
    )
    values = np.full((int(samples.sum()), table.n_rows + has_header), np.nan)
    values[:, has_header:] = table.values.T[samples]
    if has_header:
        labels = [name for name, kept in zip(table.names, samples, strict=True) if kept]
        rows = {"row": range(len(labels)), "column": 0, "text": labels, "mark": False}
        words = pl.concat([pl.DataFrame(rows, WORDS), words])
        names = ["Sample", *names]
    for index, (name, *cells) in enumerate(table.bands, 1):
        described = [c for c, kept in zip(continued(cells), samples[1:], strict=True) if kept]
        rows = {
            "row": range(len(described)),
            "column": len(names),
            "text": described,
            "mark": False,
        }
        words = pl.concat([words, pl.DataFrame(rows, WORDS).filter(pl.col("text") != "")])
        names.append(name or f"Group {index}")
    values = (
        np.pad(values, [(0, 0), (0, len(table.bands))], constant_values=np.nan)
        if table.bands
        else values
    )
    result = name_columns(names)
    notes = [
        Note(
            "Transposed: each column of the file is a sample.",
            "Undo",
            {"transpose": False if table.samples_in_columns else None},
        )
    ]
    if others := [table.names[j] for j in naming[1:]]:
        notes.append(
            Note(f"Left out {listed(others)}: they describe the variables, and are no samples.")
        )
    # A line of words near the top, such as group names, describes the samples. So does every line
    # above it, also one of numbers.
    first_sample = table.words.filter(
        pl.col("column") == int(samples.argmax()), pl.col("row") < 10, ~pl.col("mark")
    )
    in_words = [row for row in first_sample["row"] if np.isnan(table.values[row, samples]).all()]
    above = result.names[has_header : has_header + max(in_words, default=0)]
    groups = (*above, *result.names[len(result.names) - len(table.bands) :])
    return replace(
        table,
        declared=dict.fromkeys(groups, ("annotation", "a line that describes the samples")),
        guesses=replace(table.guesses or table.reading, transpose=True),
        names=result.names,
        unnamed=result.unnamed,
        values=values,
        words=words,
        notes=(*table.notes, *notes, *result.notes),
    )


def _are_codes(table: Table, column: int, has_header: bool) -> bool:
    """Whether a leading column of numbers names the rows, as gene numbers or wavelengths do."""
    values = table.values[:, column]
    values = values[~np.isnan(values)]
    steps, name = np.diff(values), Name.of(table.names[column])
    # A sample's values are seldom in order by chance once there are more than a handful.
    ordered = len(values) > 8 and bool((steps > 0).all() or (steps < 0).all())
    named = table.samples_in_columns or any(map(name.suggests, ("identifier", "heading", "axis")))
    return ordered or (has_header and (named or column in table.unnamed))
