"""From a Table to the complete matrix that is analysed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from pca_core._decomposition import Decomposition
from pca_core._fit import fit_matrix
from pca_core._names import Name
from pca_core._preparing.columns import Columns, choose_columns
from pca_core._preparing.filling import choose_rank, fill, highest_rank
from pca_core._preparing.logarithm import Logarithm, offer_log
from pca_core._preparing.orientation import offer_transpose
from pca_core._preparing.profile import Profile
from pca_core._table import Table, select_rows
from pca_core._types import Floats, Ints, Mask
from pca_core.messages import Note, PCAError, counted, listed
from pca_core.settings import Preparation

MOST_DROPPED = 0.1


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table = field(repr=False)
    columns: Columns = field(repr=False)
    rows: Ints = field(repr=False)
    """The positions in `table` of the analysed rows."""
    matrix: Floats = field(repr=False)
    """Complete, after any logarithm, and not yet centred or scaled."""
    filled: Mask | None = field(repr=False)
    fill_rank: int | None
    logarithm: Logarithm | None = field(repr=False)
    scale: bool
    notes: tuple[Note, ...]

    @property
    def features(self) -> tuple[str, ...]:
        return self.columns.features

    @cached_property
    def filled_cells(self) -> int:
        return 0 if self.filled is None else int(np.count_nonzero(self.filled))

    @cached_property
    def row_numbers(self) -> Ints:
        return self.table.numbering()[self.rows]

    @cached_property
    def labels(self) -> pl.Series:
        """Each analysed row's label, or else its number."""
        numbers = pl.Series("Row", self.row_numbers)
        if not (found := self.columns.with_role("row label")):
            return numbers
        return self.table.text(found[0]).gather(self.rows).fill_null(numbers.cast(pl.String))

    @property
    def annotation_names(self) -> list[str]:
        return [self.table.names[j] for j in self.columns.with_role("annotation")]

    def annotation(self, name: str) -> pl.Series:
        """An annotation of the analysed rows: numbers if it has many distinct ones, else groups."""
        column = self.table.names.index(name)
        numbers = pl.Series(name, self.table.values[self.rows, column], nan_to_null=True)
        words = self.table.words.filter(pl.col("column") == column, ~pl.col("mark"))
        coded = len(words) > 1 or any(map(Name.of(name).suggests, ("group", "identifier")))
        if not coded and numbers.n_unique() > 12:
            return numbers
        return self.table.text(column).gather(self.rows)

    def extract(self, extras: Sequence[str]) -> Table:
        """The analysed cells, before logarithms and filling, then the named other columns.

        Nothing else of the file is in it: no other row or column, and no stray text.
        """
        table, width = self.table, len(self.features)
        chosen = [table.names.index(name) for name in extras]
        moved = pl.col("column").replace_strict(chosen, range(width, width + len(chosen)))
        words = table.words.filter(pl.col("column").is_in(chosen))
        words = words.with_columns(moved.cast(pl.Int64)) if chosen else words
        values = np.hstack([self.columns.matrix(table), table.values[:, chosen]])
        keep = np.zeros(table.n_rows, dtype=bool)
        keep[self.rows] = True
        whole = Table((*self.features, *extras), values, words, row_numbers=self.row_numbers)
        return whole.keep_rows(keep)

    def fit(self) -> Decomposition:
        result = fit_matrix(self.matrix, self.scale, self.features)
        return replace(result, filled=self.filled, sample_names=self.labels)


def prepare(table: Table, choices: Preparation | None = None) -> Prepared:
    """Chooses columns and rows, takes logarithms if asked, and fills the gaps that remain."""
    choices = choices or Preparation()
    profile = Profile.of(table)
    columns, notes = choose_columns(table, profile, choices)
    values = columns.matrix(table)

    keep = np.ones(table.n_rows, dtype=bool)
    if choices.dropped_rows:
        keep = ~np.isin(table.numbering(), choices.dropped_rows)
        text = f"Left out by you: {counted(int((~keep).sum()), 'row')}."
        notes.append(Note(text, "Put back", {"dropped_rows": ()}))
    complete = (profile.numbers[columns.measured] == table.n_rows).all() and np.isnan(
        columns.codes
    ).all()
    if not complete:
        tally = Gaps.of(gaps := np.isnan(values), keep)
        dropping = tally.dropping(choices)
        keep &= ~(gaps.any(axis=1) if dropping else gaps.all(axis=1))
        notes += tally.notes(dropping)
    if not keep.all():
        if keep.sum() < 2:
            raise PCAError(
                f"PCA needs at least two rows, but {counted(int(keep.sum()), 'row')} would be left. "
                "Fill the gaps instead of dropping rows, or leave out the columns that have them."
            )
        values = select_rows(values, keep)
        flat = ~(np.fmin.reduce(values, axis=0) < np.fmax.reduce(values, axis=0))
        columns, more = without_constants(columns, flat)
        values, notes = (values[:, ~flat] if flat.any() else values), notes + more

    logarithm = Logarithm.for_(values) if choices.log else None
    if logarithm:
        values = logarithm.apply(values)
        notes.append(logarithm.note(columns.features))
        logarithm = logarithm if logarithm.applies else None
    filled, rank = None, None
    if not complete and (gaps := np.isnan(values)).any():
        filled, rank = gaps, choices.fill_rank
        rank = (
            choose_rank(values, choices.scale)
            if rank is None
            else min(rank, highest_rank(values.shape))
        )
        values = fill(values, rank, choices.scale)
        notes.append(_fill_note(gaps, rank, choices))
    offers = offer_transpose(table, columns.features, values, bool(columns.with_role("row label")))
    offers += [] if choices.log else offer_log(values if filled is None else np.abs(values))
    all_notes = (*table.notes, *notes, *offers)
    return Prepared(
        table,
        columns,
        np.flatnonzero(keep),
        values,
        filled,
        rank,
        logarithm,
        choices.scale,
        all_notes,
    )


@dataclass(frozen=True)
class Gaps:
    """How many rows there are, how many have a gap, and how many have nothing else."""

    rows: int
    incomplete: int
    empty: int

    @classmethod
    def of(cls, gaps: Mask, among: Mask | bool = True) -> "Gaps":
        rows = np.broadcast_to(among, len(gaps))
        return cls(
            *(int((rows & test).sum()) for test in (True, gaps.any(axis=1), gaps.all(axis=1)))
        )

    def __add__(self, other: "Gaps") -> "Gaps":
        return Gaps(
            self.rows + other.rows, self.incomplete + other.incomplete, self.empty + other.empty
        )

    def dropping(self, choices: Preparation) -> bool:
        if choices.missing != "auto":
            return choices.missing == "drop"
        return self.incomplete - self.empty <= MOST_DROPPED * (self.rows - self.empty)

    def notes(self, dropping: bool) -> list[Note]:
        notes = []
        if self.empty:
            notes.append(Note(f"Left out {counted(self.empty, 'row')} with no measurement at all."))
        if dropping and (partial := self.incomplete - self.empty):
            text = f"Left out {counted(partial, 'row')} with gaps ({partial / self.rows:.1%} of the rows)."
            notes.append(Note(text, "Fill the gaps instead", {"missing": "impute"}))
        return notes


def without_constants(columns: Columns, flat: Mask) -> tuple[Columns, list[Note]]:
    """Leaves out the measurements that stopped varying when rows were left out."""
    if not flat.any() or flat.all():  # if nothing varies, the fit says so
        return columns, []
    lost = columns.measured[flat].tolist()
    reason = "constant in the analysed rows"
    note = Note(f"Left out: {listed(columns.names[j] for j in lost)} ({reason}).")
    return replace(columns, others=columns.others | dict.fromkeys(lost, ("left out", reason))), [
        note
    ]


def _fill_note(gaps: Mask, rank: int, choices: Preparation) -> Note:
    how = f"regularised iterative PCA of rank {rank}" if rank else "column means (rank 0)"
    why = ", chosen by cross-validation" if choices.fill_rank is None else ""
    rows = int(gaps.any(axis=1).sum())
    text = f"Filled {counted(int(gaps.sum()), 'cell')} in {counted(rows, 'row')} by {how}{why}."
    if len(gaps) - rows < 2:
        return Note(text)
    return Note(text, "Drop those rows instead", {"missing": "drop"})
