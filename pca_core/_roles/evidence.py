"""What is known of a column when its role is decided."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from pca_core._reading.names import Name
from pca_core._reading.table import Table
from pca_core._roles.codes import Codes
from pca_core._roles.profile import Profile
from pca_core._types import Floats, Mask

HEAD_ROWS = 1_000
"""Whether values repeat is judged on this many rows, so that a stream can judge alike."""

# Among thousands of counts, a gene called ID2 or one with values near 2,000 is still a count.
# Only the columns at the edges of such a table can be anything else.
_COUNT_MATRIX, _EDGE = 200, 12


@dataclass(frozen=True)
class Evidence:
    head: Table
    profile: Profile
    codes: Codes

    @cached_property
    def present(self) -> np.ndarray:
        """How many numbers each column has, codes for "missing" aside."""
        return np.asarray(self.profile.numbers - self.codes.count)

    @cached_property
    def worth_a_look(self) -> Mask:
        """The columns of numbers that could be something other than a measurement."""
        chosen = self.profile.whole & (self.profile.whole.sum() <= _COUNT_MATRIX)
        chosen[:_EDGE] = chosen[-_EDGE:] = True
        return np.asarray(chosen)

    @cached_property
    def small_whole(self) -> Mask:
        """Columns that could be class codes or survey answers."""
        low, high = self.codes.low, self.codes.high
        return np.asarray(self.profile.whole & (low >= -1) & (high <= 12) & (low < high))

    @cached_property
    def permutations(self) -> Mask:
        """Columns that run from 0 or 1 to the number of rows, as a counter or a ranking does."""
        low, high = self.codes.low, self.codes.high
        return np.asarray(
            self.profile.whole & np.isin(low, (0, 1)) & (high - low == self.profile.rows - 1)
        )

    def column(self, position: int) -> "Column":
        return Column(self, position)


@dataclass(frozen=True)
class Column:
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
    def levels(self) -> int:
        return len(np.unique(self.cells))

    @property
    def distinct(self) -> bool:
        """A few repeats are slips, or repeated measurements."""
        return self.levels >= 0.9 * len(self.cells)

    @property
    def counts_up(self) -> bool:
        profile = self.table.profile
        return bool(self.whole and profile.unit_steps[self.position] == profile.rows - 1 >= 3)

    @property
    def in_blocks(self) -> bool:
        """Whether all rows with one value stand together."""
        profile = self.table.profile
        changes = profile.rises[self.position] + profile.falls[self.position]
        return bool(self.whole and changes <= min(self.high - self.low, profile.rows / 3))

    @property
    def at_an_edge(self) -> bool:
        return self.position in (0, len(self.table.head.names) - 1)

    @property
    def stands_out_as_codes(self) -> bool:
        """A few small whole numbers, in a table of continuous columns."""
        table, codes = self.table, int(self.table.small_whole.sum())
        return bool(
            table.small_whole[self.position]
            and self.low <= 1
            and codes <= 2
            and (table.present > 0).sum() >= 3 * codes
            and table.profile.rows >= 5 * (self.high - self.low + 1)
        )
