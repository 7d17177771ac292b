"""Each column's role, from its name and from what it holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from pca_core._preparing.codes import Codes
from pca_core._preparing.names import Name
from pca_core._preparing.profile import Profile
from pca_core._table import Table
from pca_core._types import Floats, Mask
from pca_core.settings import Role

HEAD_ROWS = 1_000
"""Whether values repeat is judged on this many rows, so that a stream can judge alike."""

# Among thousands of counts, a gene called ID2 or one with values near 2,000 is still a count.
# Only the columns at the edges of such a table can be anything else.
_COUNT_MATRIX, _EDGE = 200, 12

_DATE = (
    r"(?i)^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d{2}|\d{4}-(\d{2}|q\d)$|"
    r"(\d{1,2}[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]+\d)"
)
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
        suspect = profile.whole.copy()
        if suspect.sum() > _COUNT_MATRIX:
            suspect[_EDGE:-_EDGE] = False
        suspect[0] = True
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
        if distinct:
            return "row label", "names"
        if levels == 1 and self.profile.rows == len(cells):
            return "left out", "constant"
        return "annotation", "text"

    def _numbers(self, j: int) -> Verdict | None:
        profile, rows = self.profile, self.profile.rows
        unnamed = j in self.head.unnamed
        if (
            unnamed
            and j == 0
            and len(self.head.unnamed) < len(self.head.names)
            and self._distinct(j)
        ):
            return "row label", "row names"
        if not profile.whole[j]:
            return None
        name = Name.of("" if unnamed else self.head.names[j])
        low, high = self.codes.low[j], self.codes.high[j]
        if name.suggests("identifier"):
            return ("row label" if self._distinct(j) else "annotation"), "identifier"
        if self._counts_rows(j, name, unnamed):
            return "row label", "row counter"
        if high > 9_999 and self._are_dates(j, name):
            return ("row label" if self._distinct(j) else "left out"), "dates or times"
        amount = name.suggests("amount")
        two_digits = high >= 10 and high <= 99 and name.suggests("just_year")
        if two_digits or (low >= 1000 and high <= 2200 and name.suggests("year")):
            return "annotation", "calendar year"
        if low >= 1950 and high <= 2035 and rows >= 8 and not amount and self._few_like(j):
            return "annotation", "calendar year"
        if low >= 0 and high <= 366 and name.suggests("calendar"):
            return "annotation", "calendar date"
        if not unnamed and name.suggests("counter") and name.words != "no" and self._distinct(j):
            return "row label", "identifier"
        if amount:
            return None
        if name.suggests("group") and 2 * len(np.unique(self._cells(j))) <= max(
            self.head.n_rows, 4
        ):
            return "annotation", "class code"
        if unnamed and j == 0 and low >= 10_000 and self._distinct(j) and self._dwarfs_the_rest(j):
            return "row label", "identifier"
        return ("annotation", "class code") if self._looks_like_classes(j, unnamed) else None

    def _cells(self, j: int) -> Floats:
        column = self.head.values[:, j]
        return column[~np.isnan(column)]

    def _distinct(self, j: int) -> bool:
        cells = self._cells(j)
        return len(np.unique(cells)) >= 0.9 * len(cells)

    def _counts_rows(self, j: int, name: Name, unnamed: bool) -> bool:
        profile, steps = self.profile, self.profile.rows - 1
        low, high = self.codes.low[j], self.codes.high[j]
        if profile.unit_steps[j] == steps and steps >= 3:
            if name.suggests("amount") and name.words != "n":
                return False
            return bool(low in (0, 1) or steps >= 30 or name.suggests("counter"))
        if name.suggests("amount") or steps < 20:
            return False
        shuffled = (
            low in (0, 1)
            and high - low == steps
            and len(np.unique(self._cells(j))) == self.head.n_rows
        )
        # Rows may have been deleted, or the count may start again for each group.
        return bool(shuffled or profile.unit_steps[j] >= (0.6 if unnamed else 0.8) * steps)

    def _are_dates(self, j: int, name: Name) -> bool:
        low, high, cells = self.codes.low[j], self.codes.high[j], self._cells(j)
        if low >= 18_000_101 and high <= 21_001_231:
            month, day = cells // 100 % 100, cells % 100
            return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
        if not name.suggests("date"):
            return False
        return bool(low > 1e8 or "date" in name.words.split())

    def _few_like(self, j: int) -> bool:
        """Whether few columns lie in the same range, as a block of measurements would."""
        alike = (self.codes.low > 0.7 * self.codes.low[j]) & (
            self.codes.high < 1.3 * self.codes.high[j]
        )
        return int(alike.sum()) <= 2

    def _dwarfs_the_rest(self, j: int) -> bool:
        return bool(self.codes.low[j] > 10 * np.delete(self.codes.high, j).max(initial=-np.inf))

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
        return bool(high - low <= 3 and (in_blocks or self.head.names[j].lower() == "y"))
