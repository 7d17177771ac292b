"""Each column's role, from its name and from what it holds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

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

_DATE = (
    r"(?i)^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d{2}|\d{4}-(\d{2}|q\d)$|"
    r"(\d{1,2}[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]+\d)"
)
WITH_UNITS = "numbers with a unit in each cell; remove the units to analyse them"
Role: TypeAlias = Literal["measurement", "row label", "annotation", "left out"]
Verdict = tuple[Role, str]


@dataclass(frozen=True)
class Judge:
    head: Table
    profile: Profile
    codes: Codes

    def verdicts(self) -> dict[int, Verdict]:
        """The role and reason of every column that is not a measurement."""
        profile, rows = self.profile, self.profile.rows
        present = profile.numbers - self.codes.count
        # One stray cell never costs a column; many words make it text.
        text = (profile.words > np.maximum(1, profile.numbers // 4)) | (profile.words > 0) & (
            present < 2
        )
        for j in np.flatnonzero(text & (profile.numbers > profile.words)).tolist():
            text[j] = (
                self.head.words.filter(pl.col("column") == j, ~pl.col("mark"))["text"].n_unique()
                > 2
            )
        plain = ~text & (2 * present >= rows) & (self.codes.low < self.codes.high)
        suspect = profile.whole & (profile.whole.sum() <= _COUNT_MATRIX)
        suspect[:_EDGE] = suspect[-_EDGE:] = True
        found: dict[int, Verdict] = {}
        for j in np.flatnonzero(~plain | suspect).tolist():
            verdict: Verdict | None
            if text[j]:
                verdict = self._text(j)
            elif present[j] == 0:
                verdict = "left out", "empty"
            elif 2 * present[j] < rows:
                verdict = "left out", "mostly empty"
            elif not plain[j]:
                verdict = "left out", "constant"
            else:
                verdict = self._numbers(j)
            if verdict:
                found[j] = verdict
        labels = [j for j, (role, _) in found.items() if role == "row label"]
        best = min(labels, key=lambda j: found[j][1] != "names", default=None)
        return found | {j: ("left out", found[j][1]) for j in labels if j != best}

    def _text(self, j: int) -> Verdict:
        if np.count_nonzero(self.profile.words) > 200 and j > 200:
            return "left out", "text"
        cells = self.head.text(j).drop_nulls()
        levels = cells.n_unique()
        distinct = levels > 0.7 * len(cells) and levels > 1
        if 2 * cells.str.contains(_DATE).sum() > len(cells):
            return ("row label" if distinct else "left out"), "dates or times"
        with_unit = cells.str.contains(
            r"^-?[0-9][0-9.,]* ?(°.?|[mkcµn]?[gmlLs](/\w+)?|ppm|lbs?|Hz|K)$"
        )
        if 2 * with_unit.sum() > len(cells) and levels > 4:
            return "left out", WITH_UNITS
        if distinct:
            return "row label", "names"
        if levels == 1 and self.profile.rows == len(cells):
            return "left out", "constant"
        return "annotation", "text"

    def _numbers(self, j: int) -> Verdict | None:
        unnamed = j in self.head.unnamed
        name = Name.of("" if unnamed else self.head.names[j])
        whole, amount = self.profile.whole[j], name.suggests("amount")
        under_a_corner = unnamed and j == 0 and len(self.head.unnamed) < len(self.head.names)
        if under_a_corner and (whole or self._distinct(j)):
            return "row label", "row names"
        # A bare "ID" over fractions is an inner diameter.
        if name.suggests("identifier") and not amount and (whole or " " in name.words):
            return ("row label" if self._distinct(j) else "annotation"), "identifier"
        if self._are_dates(j, name):
            return ("row label" if self._distinct(j) else "left out"), "dates or times"
        return self._whole_numbers(j, name) if whole and not amount else None

    def _whole_numbers(self, j: int, name: Name) -> Verdict | None:
        low, high, unnamed = self.codes.low[j], self.codes.high[j], j in self.head.unnamed
        if self._counts_rows(j, name, unnamed):
            return "row label", "row counter"
        if self._are_years(j, name):
            return "annotation", "calendar year"
        if low >= 0 and high <= 366 and name.suggests("calendar"):
            return "annotation", "calendar date"
        serial = (
            self._is_leading_code(j) if unnamed else name.suggests("counter") and name.words != "no"
        )
        if serial and self._distinct(j):
            return "row label", "identifier"
        if self._named_as_classes(j, name) or self._looks_like_classes(j, unnamed):
            return "annotation", "class code"
        return None

    def _cells(self, j: int) -> Floats:
        column = self.head.values[:, j]
        return column[~np.isnan(column)]

    def _distinct(self, j: int) -> bool:
        cells = self._cells(j)
        return len(np.unique(cells)) >= 0.9 * len(cells)

    def _counts_rows(self, j: int, name: Name, unnamed: bool) -> bool:
        profile, steps = self.profile, self.profile.rows - 1
        low, high = self.codes.low[j], self.codes.high[j]
        if profile.unit_steps[j] == steps >= 3:
            # A lone x of 1, 2, 3… beside y is the data.
            from_the_start = low in (0, 1) and len(self.head.names) > 2
            return bool(from_the_start or steps >= 30 or name.suggests("counter"))
        every_once = high - low == steps and len(np.unique(self._cells(j))) == self.head.n_rows
        # Rows may have been shuffled or deleted, or the count may start again for each group.
        mostly = profile.unit_steps[j] >= (0.6 if unnamed else 0.8) * steps
        return bool(steps >= 20 and (mostly or (every_once and low in (0, 1))))

    def _are_dates(self, j: int, name: Name) -> bool:
        low, high = self.codes.low[j], self.codes.high[j]
        if self.profile.whole[j] and low >= 18_000_101 and high <= 21_001_231:
            month, day = self._cells(j) // 100 % 100, self._cells(j) % 100
            return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
        if not name.suggests("date") or name.suggests("amount"):
            return False
        since_1970 = any(3e8 * unit < low and high < 4e9 * unit for unit in (1, 1e3, 1e6, 1e9))
        return since_1970 or (low > 9_999 and "dat" in name.words)  # day numbers, or yymmdd

    def _are_years(self, j: int, name: Name) -> bool:
        lows, highs = self.codes.low, self.codes.high
        if name.suggests("year"):
            two_digits = 10 <= highs[j] <= 99 and name.suggests("just_year")
            return bool(two_digits or (lows[j] >= 1500 and highs[j] <= 2100))
        if lows[j] < 1950 or highs[j] > 2035 or self.profile.rows < 8:
            return False
        # With no name to go by: unless other columns lie near, as a block of measurements would.
        return int(((lows > 0.7 * lows[j]) & (highs < 1.3 * highs[j])).sum()) <= 2

    def _is_leading_code(self, j: int) -> bool:
        """Whether this is a first column of long numbers that dwarf all others."""
        return bool(j == 0 and self.codes.low[0] > 10 * self.codes.high[1:].max(initial=999))

    def _named_as_classes(self, j: int, name: Name) -> bool:
        if not name.suggests("group") or 2 * len(np.unique(self._cells(j))) > max(
            self.head.n_rows, 4
        ):
            return False
        # Among answers on one scale, "Product" or "Ease of order" is one more question.
        same_scale = self._small_whole & (self.codes.high == self.codes.high[j])
        return bool(name.suggests("surely_group") or self.codes.high[j] < 4 or same_scale.sum() < 3)

    @cached_property
    def _small_whole(self) -> Mask:
        """Columns that could be class codes or survey answers."""
        low, high = self.codes.low, self.codes.high
        return self.profile.whole & (low >= -1) & (high <= 12) & (low < high)

    @cached_property
    def _small_wholes(self) -> int:
        return int(self._small_whole.sum())

    def _looks_like_classes(self, j: int, unnamed: bool) -> bool:
        """A few codes among continuous columns: in sorted blocks, or unnamed at the table's edge."""
        profile, low, high = self.profile, self.codes.low[j], self.codes.high[j]
        if not self._small_whole[j] or low > 1 or self._small_wholes > 2:
            return False
        if (~profile.whole).sum() < 2 * self._small_wholes or profile.rows < 5 * (high - low + 1):
            return False
        in_blocks = profile.rises[j] + profile.falls[j] <= high - low
        if unnamed:
            return bool(in_blocks or (j in (0, len(self.head.names) - 1) and high - low <= 3))
        few = high <= 2 or (low == 1 and high <= 4)  # a sorted 0 to 3 is likelier a count
        return bool(few and (in_blocks or self.head.names[j].lower() == "y"))
