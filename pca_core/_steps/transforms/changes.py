"""Series in time, whose trends would else be the first component.

This runs before any row is left out, so that no change spans one. A link holds the changes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pca_core._reading.dates import dates_of
from pca_core._steps.step import Cells, Given, tally
from pca_core._steps.transforms.menu import Transform, refuse_negative, row_by_row
from pca_core._types import Ints
from pca_core.limits import needs_memory
from pca_core.messages import PCAError, listed

# A few dates twice are slips, or the hour that autumn repeats. More are several series in one table.
_MOST_REPEATED = 0.05


@dataclass(frozen=True, eq=False)
class Changes(Transform):
    id = "changes"
    selects = True

    of_logarithms: bool
    dated: bool = tally(False)

    @classmethod
    def is_chosen(cls, choices: Mapping[str, Any]) -> bool:
        return choices["transform"] in ("changes", "returns")

    @classmethod
    def fitted(cls, survey: Any, given: Given) -> None:
        raise needs_memory("Taking changes from row to row")

    @classmethod
    def fit(cls, cells: Cells, given: Given) -> tuple[Self, Cells]:
        if of_logarithms := given.choices["transform"] == "returns":
            refuse_negative(np.fmin.reduce(cells.values), given, zero_too=True)
        order, dated = _in_time(cells)
        step = cls(of_logarithms, dated)
        return step, step._differences(cells, order)

    def apply(self, cells: Cells) -> Cells:
        return self._differences(cells, _in_time(cells)[0])

    def _differences(self, cells: Cells, order: Ints) -> Cells:
        """Each row keeps its place, and gets its change from the one before it in time."""
        if self.of_logarithms:
            cells = row_by_row(cells, np.log)
        before = np.arange(len(cells.rows))
        before[order[1:]] = order[:-1]
        later = np.delete(np.arange(len(before)), order[:1])
        # Column by column, as the values lie in memory.
        columns = cells.values.T
        if np.array_equal(before[later], later - 1):
            values = np.diff(columns).T
        else:
            values = (columns.take(later, axis=1) - columns.take(before[later], axis=1)).T
        return replace(cells, values=values, rows=cells.rows[later])

    def adjective(self) -> str:
        return "turned into log returns" if self.of_logarithms else "turned into changes"

    def method(self) -> str:
        what = "natural logarithms (log returns)" if self.of_logarithms else "values"
        order = "ordered by date" if self.dated else "taken in the table's order"
        return (
            f"Observations were {order}, and replaced by the changes in their {what} from the one "
            "before, which the first lacks."
        )

    def rows_left_out(self) -> int:
        return 1

    def choices_made(self) -> dict[str, Any]:
        return {"transform": "returns" if self.of_logarithms else "changes"}

    def choices_for_extract(self) -> dict[str, Any]:
        return {"transform": "none"}


def _in_time(cells: Cells) -> tuple[Ints, bool]:
    """The rows, oldest first, and whether dates say so. An empty one, as on a holiday, is skipped."""
    rows = np.flatnonzero(~cells.gaps().all(axis=1))
    if (dates := dates_of(cells.table)) is None:
        return rows, False
    times = dates.seconds[cells.rows[rows]]
    if np.isnan(times).any():
        numbers = cells.numbering[cells.rows[rows[np.isnan(times)]]]
        raise PCAError(
            f"Changes need each row's date, but “{dates.column}” has none that can be read in row "
            f"{listed(numbers, 3)}. Correct it in the file."
        )
    order = np.argsort(times, kind="stable")
    if (np.diff(times[order]) == 0).sum() > _MOST_REPEATED * len(times):
        raise PCAError(
            f"Changes need one row for each time, but the dates in “{dates.column}” repeat. Give "
            "each series a column of its own."
        )
    return rows[order], True
