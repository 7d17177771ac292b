"""What is known of a column when its role is decided."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from pca_core._reading.names import Name
from pca_core._reading.table import Table
from pca_core._roles.codes import Codes
from pca_core._roles.profile import Profile
from pca_core._types import Floats, Ints, Mask

HEAD_ROWS = 1_000
"""Whether values repeat is judged on this many rows, so that a stream can judge alike."""

# Among thousands of counts, a gene called ID2 or one with values near 2,000 is still a count.
# Only the columns at the edges of such a table can be anything else.
_COUNT_MATRIX, _EDGE = 200, 12


@dataclass(frozen=True)
class Evidence:
    """A table's first rows, with figures on all of its rows."""

    head: Table
    profile: Profile
    codes: Codes

    @cached_property
    def present(self) -> Ints:
        """How many numbers each column has, codes for "missing" aside."""
        return np.asarray(self.profile.numbers - self.codes.count)

    @cached_property
    def is_count_matrix(self) -> bool:
        return bool(self.profile.whole.sum() > _COUNT_MATRIX)

    @cached_property
    def worth_a_look(self) -> Mask:
        """The columns of numbers that could be something other than a measurement."""
        chosen = self.profile.whole & (not self.is_count_matrix)
        chosen[:_EDGE] = chosen[-_EDGE:] = True
        return np.asarray(chosen)

    @cached_property
    def small_whole(self) -> Mask:
        """Columns that could be class codes or survey answers: from a class -1 to a month 12."""
        low, high = self.codes.low, self.codes.high
        return np.asarray(self.profile.whole & (low >= -1) & (high <= 12) & (low < high))

    @cached_property
    def permutations(self) -> Mask:
        """Columns that run from 0 or 1 to the number of rows, as a counter or a ranking does."""
        low, high = self.codes.low, self.codes.high
        return np.asarray(
            self.profile.whole & np.isin(low, (0, 1)) & (high - low == self.profile.rows - 1)
        )

    @cached_property
    def n_continuous(self) -> int:
        """How many columns hold fractions."""
        return int((~self.profile.whole).sum())

    def column(self, position: int) -> Column:
        return Column(self, position)


@dataclass(frozen=True)
class Column:
    """The evidence on one column."""

    table: Evidence
    position: int

    @property
    def title(self) -> str:
        return self.table.head.names[self.position]

    @property
    def unnamed(self) -> bool:
        return self.position in self.table.head.unnamed

    @cached_property
    def name(self) -> Name:
        return Name.of("" if self.unnamed else self.title)

    @property
    def named_as_identifier(self) -> bool:
        """Brackets hold a unit, as in "ID (mm)", and identifiers have none."""
        return self.name.suggests("identifier") and "(" not in self.title

    @property
    def whole(self) -> bool:
        return bool(self.table.profile.whole[self.position])

    @property
    def low(self) -> float:
        return float(self.table.codes.low[self.position])

    @property
    def high(self) -> float:
        return float(self.table.codes.high[self.position])

    @cached_property
    def cells(self) -> Floats:
        """Its first numbers."""
        values = self.table.head.values[:, self.position]
        return values[~np.isnan(values)]

    @cached_property
    def text(self) -> pl.Series:
        return self.table.head.text(self.position).drop_nulls()

    @cached_property
    def repeats(self) -> Ints:
        """How often each distinct value occurs in `cells`."""
        return np.unique(self.cells, return_counts=True)[1]

    @property
    def levels(self) -> int:
        return len(self.repeats)

    def recurs_evenly(self, times: int, slack: int = 0) -> bool:
        """Whether each value occurs at least `times`, and all equally often to within `slack`."""
        return bool(self.repeats.min() >= max(times, int(self.repeats.max()) - slack))

    @property
    def same_length(self) -> bool:
        """Whether its least and greatest values have equally many digits."""
        return len(f"{self.low:.0f}") == len(f"{self.high:.0f}")

    @property
    def distinct(self) -> bool:
        """Whether its values seldom repeat. A tenth may, as slips or as samples measured twice."""
        return self.levels >= 0.9 * len(self.cells)

    @property
    def counts_up(self) -> bool:
        """Whether each row is one more than the last. Three rows can do that by chance."""
        profile = self.table.profile
        return bool(self.whole and profile.unit_steps[self.position] == profile.rows - 1 >= 3)

    @property
    def in_blocks(self) -> bool:
        """Whether equal values stand together, in runs of three rows or more on average."""
        profile = self.table.profile
        changes = profile.rises[self.position] + profile.falls[self.position]
        return bool(self.whole and changes <= min(self.high - self.low, profile.rows / 3))

    @property
    def at_an_edge(self) -> bool:
        return self.position in (0, len(self.table.head.names) - 1)

    @property
    def stands_out_as_codes(self) -> bool:
        """Whether it holds a few small whole numbers in a table of other kinds of column.

        Codes start at 1 or below, and a group has several rows: here five on average. Where more
        than two columns, or more than a third of them, are like this, they are a survey's items.
        """
        table, codes = self.table, int(self.table.small_whole.sum())
        return bool(
            table.small_whole[self.position]
            and self.low <= 1
            and codes <= 2
            and (table.present > 0).sum() >= 3 * codes
            and table.profile.rows >= 5 * (self.high - self.low + 1)
        )
