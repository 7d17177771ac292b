"""A table as it was read, before any column is chosen."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from pca_core._reading.choices import Reading
from pca_core._types import Floats, Ints, Mask
from pca_core.messages import Add, Doubt, Note, PCAError, listed

type Role = Literal["measurement", "row label", "annotation", "left out"]
type Verdict = tuple[Role, str]
"""A role, and the reason for it."""

WORDS = pl.Schema({"row": pl.Int64, "column": pl.Int64, "text": pl.String, "mark": pl.Boolean})


class Joined(NamedTuple):
    """What was taken from a second table, of information on the samples."""

    names: tuple[str, ...]
    """The columns that it gave."""
    words: tuple[str, ...]
    """The text of the notes on the join."""


@dataclass(frozen=True, eq=False)
class Table:
    """A file's cells as `read` gives them, before any column is chosen or any row prepared.

    Attributes
    ----------
    names : tuple of str
        The columns' names, all different.
    values : ndarray of shape (n_rows, n_columns)
        Every column's numbers, with NaN wherever a cell is not a finite number.
    words : polars.DataFrame
        The cells whose text matters: `row`, `column`, `text`, and `mark` for whether it marks a
        missing value.
    unnamed : frozenset of int
        The positions of the columns that the file did not name.
    notes : tuple of Note
        The decisions made in reading. `all_notes` adds those on text that became numbers.
    guesses : Reading or None
        The reading choices that were used, guessed or given.
    sheets : tuple of str
        The names of all the sheets, if the file is a workbook.
    row_numbers : ndarray of shape (n_rows,) or None
        The rows' numbers in the table that these were taken from, if not 1, 2, 3…
    reading : Reading
        The reading choices that were given.
    doubts : tuple of Doubt
        What could be read two ways. An analysis turns these into questions.
    declared : mapping of str to (role, reason)
        The roles that were settled in reading, such as a Parquet index's, by column name.
    rewritten : mapping of (str, str) to str
        For a kind of text that became numbers and a column's name, an example.
    set_aside : int
        How many totals and cut-off rows were left out.
    samples_in_columns : bool
        Whether the file is a known export that has its samples in columns.
    joined : Joined or None
        What was added from a table of sample information.
    bands : tuple of tuple of str
        Lines above the header that describe the columns.
    reread : callable or None
        Reads the file under another `Reading`, to learn what that would change. Of a large file it
        reads only the start.

    Examples
    --------
    >>> from pca_core import read
    >>> table = read(b"site,length,mass\\nnorth,1.5,20\\nsouth,2.5,?\\neast,4,35\\n")
    >>> table.names
    ('site', 'length', 'mass')
    >>> table.values[:, 2].tolist()
    [20.0, nan, 35.0]
    >>> table.text(0).to_list()
    ['north', 'south', 'east']
    """

    names: tuple[str, ...]
    values: Floats = field(repr=False)
    words: pl.DataFrame = field(default_factory=WORDS.to_frame, repr=False)
    unnamed: frozenset[int] = frozenset()
    notes: tuple[Note, ...] = ()
    guesses: Reading | None = None
    sheets: tuple[str, ...] = ()
    row_numbers: Ints | None = field(default=None, repr=False)
    reading: Reading = field(default_factory=Reading)
    doubts: tuple[Doubt, ...] = ()
    declared: Mapping[str, Verdict] = field(default_factory=dict)
    rewritten: Mapping[tuple[str, str], str] = field(default_factory=dict, repr=False)
    set_aside: int = 0
    samples_in_columns: bool = False
    joined: Joined | None = None
    bands: tuple[tuple[str, ...], ...] = field(default=(), repr=False)
    reread: Callable[[Reading], Table] | None = field(default=None, repr=False)

    @property
    def n_rows(self) -> int:
        return len(self.values)

    def numbering(self) -> Ints:
        return np.arange(1, self.n_rows + 1) if self.row_numbers is None else self.row_numbers

    def text(self, column: int) -> pl.Series:
        """A column as it was written, with nulls for blank cells.

        It has no name, because Polars takes one such as ^g$ for a pattern.
        """
        numbers = pl.Series(self.values[:, column], nan_to_null=True)
        cells = numbers.cast(pl.String).str.strip_suffix(".0")
        words = self.words.filter(pl.col("column") == column)
        return cells.scatter(words["row"], words["text"]) if len(words) else cells

    def marks(self, pattern: str) -> pl.DataFrame:
        """The marks for a missing value that match. Filtering twice runs the pattern on marks only."""
        return self.words.filter("mark").filter(pl.col("text").str.contains(pattern))

    def word_counts(self) -> Ints:
        """For each column, how many of its cells are text other than a mark for a missing value."""
        columns = self.words.filter(~pl.col("mark"))["column"].to_numpy()
        return np.bincount(columns, minlength=len(self.names))

    def head(self, rows: int) -> Table:
        if rows >= self.n_rows:
            return self
        return replace(
            self, values=self.values[:rows], words=self.words.filter(pl.col("row") < rows)
        )

    def keep_rows(self, keep: Mask) -> Table:
        if keep.all():
            return self
        rows = self.words["row"].to_numpy()
        words = self.words.with_columns(row=(np.cumsum(keep) - 1)[rows]).filter(keep[rows])
        return replace(self, values=select_rows(self.values, keep), words=words)

    def with_notes(self, *notes: Note) -> Table:
        return replace(self, notes=(*self.notes, *notes))

    def with_doubts(self, *doubts: Doubt) -> Table:
        return replace(self, doubts=(*self.doubts, *doubts))

    def declaring(self, names: Iterable[str], role: Role, reason: str) -> Table:
        return replace(self, declared={**self.declared, **dict.fromkeys(names, (role, reason))})

    def turned(self, note: Note) -> Table:
        """Marked as having its samples in columns."""
        return replace(self.with_notes(note), samples_in_columns=True)

    def with_numbers(self, cells: pl.DataFrame, numbers: Floats) -> Table:
        """These words become these numbers. Writes into `values`, so only for a table being read."""
        cells, numbers = cells.filter(~np.isnan(numbers)), numbers[~np.isnan(numbers)]
        self.values[cells["row"].to_numpy(), cells["column"].to_numpy()] = numbers
        return replace(
            self, words=self.words.join(cells, ["row", "column"], "anti", maintain_order="left")
        )

    def rewriting(self, cells: pl.DataFrame, numbers: Floats, kind: str) -> Table:
        """As `with_numbers`, and keeps an example from each column for `all_notes`."""
        examples = cells.unique("column", keep="first", maintain_order=True).select(
            "column", "text"
        )
        found = {(kind, self.names[j]): text for j, text in examples.iter_rows()}
        return replace(self.with_numbers(cells, numbers), rewritten={**found, **self.rewritten})

    def keep_columns(self, columns: Sequence[int]) -> Table:
        """Only these columns, in this order."""
        place = np.full(len(self.names), -1)
        place[list(columns)] = range(len(columns))
        words = self.words.with_columns(column=place[self.words["column"].to_numpy()])
        return replace(
            self,
            names=tuple(self.names[j] for j in columns),
            values=self.values[:, columns],
            words=words.filter(pl.col("column") >= 0),
            unnamed=frozenset(place[list(self.unnamed)].tolist()) - {-1},
        )

    def telling_also_of(self, other: Table) -> Table:
        """With the notes, doubts and roles from other rows of the same data.

        Each part of a long file can add notes of its own, so their number is bounded.
        """
        notes = {note.text: note for note in (*self.notes, *other.notes)}
        doubts = {doubt.id: doubt for doubt in (*other.doubts, *self.doubts)}
        return replace(
            self,
            notes=tuple(notes.values())[:50],
            doubts=tuple(doubts.values()),
            declared={**other.declared, **self.declared},
            rewritten={**other.rewritten, **self.rewritten},
            set_aside=self.set_aside + other.set_aside,
        )

    def all_notes(self) -> list[Note]:
        notes = list(self.notes)
        for kind, how in _REWRITTEN.items():
            if found := {name: text for (k, name), text in self.rewritten.items() if k == kind}:
                examples = listed(dict.fromkeys(found.values()), 3)
                text = f"Read cells such as {examples} {how}, in {listed(found)}."
                notes.append(Note(text, "Read as text", {"literal": Add((kind,))}))
        return notes

    def in_order_of(self, names: tuple[str, ...]) -> Table:
        """The same columns, arranged as in another file of the same data."""
        if names == self.names:
            return self
        if differing := set(names) ^ set(self.names):
            raise PCAError(
                f"The files do not have the same columns: only some have {listed(sorted(differing))}."
            )
        position = {name: index for index, name in enumerate(self.names)}
        return self.keep_columns([position[name] for name in names])


_REWRITTEN = {
    "limits": "as half their limit if below it, and as the limit if above",
    "suffixes": "as numbers",
}


def select_rows(values: Floats, keep: Mask) -> Floats:
    """`values[keep]`, in the layout it has: reading across a column-major array is slow."""
    return np.compress(keep, values.T, axis=1).T if _by_column(values) else values[keep]


def _by_column(values: Floats) -> bool:
    return bool(values.strides[0] < values.strides[1])


def stack(tables: Iterable[Table], most_rows: int) -> Table:
    """The rows of several tables, with columns matched by name. Each is let go once it is copied."""
    rest = iter(tables)
    first = next(rest)
    if (second := next(rest, None)) is None:
        return first
    values = np.empty((most_rows, len(first.names)), order="F" if _by_column(first.values) else "C")
    words, rows, found = [], 0, replace(first, set_aside=0)
    for table in chain([first, second], rest):
        matched = table.in_order_of(first.names)
        values[rows : rows + table.n_rows] = matched.values
        words.append(matched.words.with_columns(pl.col("row") + rows))
        doubts = tuple(_moved_down(doubt, rows) for doubt in table.doubts)
        found = found.telling_also_of(replace(table, doubts=doubts))
        rows += table.n_rows
    return replace(found, values=values[:rows], words=pl.concat(words))


def _moved_down(doubt: Doubt, rows: int) -> Doubt:
    """The doubt about a table that has had `rows` rows put above it."""
    answers = list(doubt.answers)
    for i, answer in enumerate(answers):
        if dropped := answer.changes.get("dropped_rows"):
            moved = Add(tuple(number + rows for number in dropped.items))
            answers[i] = replace(answer, changes={**answer.changes, "dropped_rows": moved})
    return replace(doubt, answers=tuple(answers))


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
