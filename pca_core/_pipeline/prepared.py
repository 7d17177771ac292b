"""A table in memory, after the steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from pca_core._reading.dates import Dates, dates_of
from pca_core._reading.names import Name
from pca_core._reading.table import Table
from pca_core._roles.columns import Columns
from pca_core._solver.decomposition import Decomposition
from pca_core._solver.fit import fit_leading, fit_matrix
from pca_core._steps.step import Cells, Step
from pca_core._types import Floats, Ints
from pca_core.messages import Note
from pca_core.settings import Preparation

# The multiplications of cross-products and their eigenvectors that two cores do in about a second.
_A_SECOND = 6e10
# Enough components for a first scree plot, while the rest of the spectrum is found.
_FIRST_DRAWN = 8
# Numbers with more levels than the months of a year are a quantity, not codes for groups.
_MOST_GROUPS = 12
# Each annotation takes a pass over the rows, and a table may have hundreds.
_MOST_GROUPINGS = 50


@dataclass(frozen=True, eq=False)
class Extract:
    """What was selected of a larger table, and the steps that selected it.

    Attributes
    ----------
    table : Table
        The analysed rows and columns, and any others that were asked for.
    steps : tuple of Step
        Those that took cells away. An analysis of the extract reports them, and does not repeat them.

    Examples
    --------
    >>> from pca_core import Preparation, datasets, prepare
    >>> prepared = prepare(datasets.example("iris"), Preparation(dropped_rows=[1, 2]))
    >>> prepared.extract(["species"]).table.values.shape
    (148, 5)
    """

    table: Table
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table in memory, after the steps.

    Attributes
    ----------
    matrix : ndarray of shape (n_samples, n_features)
        Complete and transformed, but not yet centred or scaled.
    features : tuple of str
        The names of its columns.
    table : Table
        As it was read.
    choices : Preparation
    columns : Columns
        The role of each of the table's columns.
    cells : Cells
        `matrix`, with where its rows come from and which cells were filled.
    steps : tuple of Step
        All that was done to the measurements, in order.
    selected : Cells
        What the selecting steps left.
    notes : tuple of Note
        Each automatic decision.

    Examples
    --------
    >>> from pca_core import datasets, prepare
    >>> prepared = prepare(datasets.example("iris"))
    >>> prepared.matrix[0].tolist(), prepared.annotation("species")[0]
    ([5.1, 3.5, 1.4, 0.2], 'setosa')
    """

    table: Table = field(repr=False)
    choices: Preparation
    columns: Columns = field(repr=False)
    cells: Cells = field(repr=False)
    steps: tuple[Step, ...] = field(repr=False)
    selected: Cells = field(repr=False)
    notes: tuple[Note, ...]

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.selected.names

    @property
    def features(self) -> tuple[str, ...]:
        return self.cells.names

    @property
    def matrix(self) -> Floats:
        """Complete and transformed, but not yet centred or scaled."""
        return self.cells.values

    @property
    def rows(self) -> Ints:
        """The positions in `table` of the analysed rows."""
        return self.cells.rows

    @cached_property
    def row_numbers(self) -> Ints:
        return self.cells.numbering[self.rows]

    @cached_property
    def labels(self) -> pl.Series:
        """Each analysed row's label, or else its number."""
        return self.columns.row_labels(self.table, self.rows)

    @cached_property
    def dates(self) -> Dates | None:
        """Of the analysed rows, if a label or an annotation tells them."""
        columns = [*self.columns.with_role("row label"), *self.columns.with_role("annotation")]
        found = dates_of(self.table.keep_columns(columns)) if columns else None
        return found and Dates(found.column, found.seconds[self.rows])

    def annotation(self, name: str) -> pl.Series:
        """An annotation of the analysed rows: numbers if they seldom repeat, else groups."""
        column = self.table.names.index(name)
        numbers = pl.Series(self.table.values[self.rows, column], nan_to_null=True)
        words = self.table.words.filter(pl.col("column") == column, ~pl.col("mark"))
        coded = len(words) > 1 or any(map(Name.of(name).suggests, ("group", "identifier")))
        most = min(_MOST_GROUPS, max(4, len(numbers) / 2))
        # The first rows usually settle it, which spares counting a long column's values.
        counts = (some.drop_nulls().n_unique() for some in (numbers.head(1000), numbers))
        if not coded and any(count > most for count in counts):
            return numbers
        return self.table.text(column).gather(self.rows)

    @cached_property
    def groupings(self) -> list[str]:
        """Those of the first annotations that sort the rows into groups."""
        names = self.columns.named("annotation")[:_MOST_GROUPINGS]
        return [name for name in names if not self.annotation(name).dtype.is_numeric()]

    def extract(self, extras: Sequence[str]) -> Extract:
        """The cells that the selecting steps left, then the named other columns.

        Nothing else of the file is in it: no other row or column, and no stray text.
        """
        table, cells, width = self.table, self.selected, len(self.inputs)
        chosen = [table.names.index(name) for name in extras]
        moved = pl.col("column").replace_strict(chosen, range(width, width + len(chosen)))
        words = table.words.filter(pl.col("column").is_in(chosen))
        words = words.with_columns(moved.cast(pl.Int64)) if chosen else words
        others = Table((), table.values[:, chosen], words).keep_rows(
            np.isin(np.arange(table.n_rows), cells.rows)
        )
        values = np.hstack([cells.values, others.values])
        numbers = cells.numbering[cells.rows]
        steps = (step.shared(self.inputs) for step in self.steps if step.selects)
        return Extract(
            Table((*cells.names, *extras), values, others.words, row_numbers=numbers),
            tuple(filter(None, steps)),
        )

    def fit(self, leading_first: bool = False) -> Decomposition:
        table = self.matrix, self.choices["scale"], self.features
        short, long = sorted(self.matrix.shape)
        if leading_first and short**2 * (long + 8 * short) > _A_SECOND:
            result = fit_leading(*table, _FIRST_DRAWN, clear_only=True)
        else:
            result = fit_matrix(*table)
        return replace(result, filled=self.cells.filled, sample_names=self.labels)


def cells_of(table: Table, names: tuple[str, ...], values: Floats, complete: bool = False) -> Cells:
    """Some columns of a table, before any step."""
    return Cells(names, values, table, np.arange(table.n_rows), complete)
