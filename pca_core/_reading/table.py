"""A table as it was read, before any column is chosen."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import polars as pl

from pca_core._reading.choices import Reading
from pca_core._types import Floats, Ints, Mask
from pca_core.messages import Note, PCAError, listed

WORDS = pl.Schema({"row": pl.Int64, "column": pl.Int64, "text": pl.String, "mark": pl.Boolean})


@dataclass(frozen=True, eq=False)
class Table:
    names: tuple[str, ...]
    values: Floats = field(repr=False)
    """Every column's numbers, with NaN wherever a cell is not a finite number."""
    words: pl.DataFrame = field(default_factory=WORDS.to_frame, repr=False)
    """The cells whose text matters: row, column, text, and whether it marks a missing value."""
    unnamed: frozenset[int] = frozenset()
    notes: tuple[Note, ...] = ()
    guesses: Reading | None = None
    """The reading choices that were used, guessed or given."""
    sheets: tuple[str, ...] = ()
    row_numbers: Ints | None = field(default=None, repr=False)
    """The rows' numbers in the table that these were taken from, if not 1, 2, 3…"""

    @property
    def n_rows(self) -> int:
        return len(self.values)

    def numbering(self) -> Ints:
        return np.arange(1, self.n_rows + 1) if self.row_numbers is None else self.row_numbers

    def text(self, column: int) -> pl.Series:
        """A column as it was written, with nulls for blank cells."""
        numbers = pl.Series(self.names[column], self.values[:, column], nan_to_null=True)
        cells = numbers.cast(pl.String).str.strip_suffix(".0")
        words = self.words.filter(pl.col("column") == column)
        return cells.scatter(words["row"], words["text"]) if len(words) else cells

    def head(self, rows: int) -> "Table":
        if rows >= self.n_rows:
            return self
        return replace(
            self, values=self.values[:rows], words=self.words.filter(pl.col("row") < rows)
        )

    def keep_rows(self, keep: Mask) -> "Table":
        if keep.all():
            return self
        rows = self.words["row"].to_numpy()
        words = self.words.with_columns(row=(np.cumsum(keep) - 1)[rows]).filter(keep[rows])
        return replace(self, values=select_rows(self.values, keep), words=words)

    def with_notes(self, *notes: Note) -> "Table":
        return replace(self, notes=(*self.notes, *notes))

    def in_order_of(self, names: tuple[str, ...]) -> "Table":
        """The same columns, arranged as in another file of the same data."""
        if names == self.names:
            return self
        if differing := set(names) ^ set(self.names):
            raise PCAError(
                f"The files do not have the same columns: only some have {listed(sorted(differing))}."
            )
        position = {name: index for index, name in enumerate(self.names)}
        order = np.array([position[name] for name in names])
        words = self.words.with_columns(column=np.argsort(order)[self.words["column"].to_numpy()])
        return replace(self, names=names, values=self.values[:, order], words=words)


def select_rows(values: Floats, keep: Mask) -> Floats:
    """`values[keep]`, in the layout it has: reading across a column-major array is slow."""
    by_column = values.strides[0] < values.strides[1]
    return np.compress(keep, values.T, axis=1).T if by_column else values[keep]


def stack(tables: Iterable[Table], most_rows: int) -> Table:
    """The rows of several tables, with columns matched by name. Each is let go once it is copied."""
    rest = iter(tables)
    first = next(rest)
    if (second := next(rest, None)) is None:
        return first
    values = np.empty((most_rows, len(first.names)), order="F")
    notes: dict[str, Note] = {}
    words, rows = [], 0
    for table in chain([first, second], rest):
        matched = table.in_order_of(first.names)
        values[rows : rows + table.n_rows] = matched.values
        words.append(matched.words.with_columns(pl.col("row") + rows))
        notes |= {note.text: note for note in table.notes}
        rows += table.n_rows
    return replace(first, values=values[:rows], words=pl.concat(words), notes=tuple(notes.values()))


def name_columns(header: Sequence[str]) -> Table:
    """An empty table whose columns have distinct names: V1, V2… where the header has none."""
    written = [" ".join(name.split()) for name in header]
    names = [name or f"V{position}" for position, name in enumerate(written, 1)]
    taken, seen, renamed = set(names), Counter[str](), []
    if len(taken) < len(names):
        for position, name in enumerate(names):
            seen[name] += 1
            if seen[name] > 1:
                while f"{name} ({seen[name]})" in taken:
                    seen[name] += 1
                names[position] = f"{name} ({seen[name]})"
                renamed.append(names[position])
    notes = (Note(f"Repeated column names were numbered: {listed(renamed)}."),) if renamed else ()
    unnamed = frozenset(position for position, name in enumerate(written) if not name)
    return Table(tuple(names), np.empty((0, len(names))), unnamed=unnamed, notes=notes)
