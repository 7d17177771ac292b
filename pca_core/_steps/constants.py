"""The columns that stopped varying when rows were left out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pca_core._steps.step import Cells, Given, Step
from pca_core._steps.transforms.menu import along_rows
from pca_core._types import Floats
from pca_core.messages import Note, listed

_REASON = "constant in the analysed rows"


@dataclass(frozen=True)
class _Ranges:
    low: Floats
    high: Floats
    """Not the whole range, where a part of it shows that the column varies."""
    rows_lost: bool

    def __add__(self, other: _Ranges) -> _Ranges:
        ends = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return _Ranges(*ends, self.rows_lost or other.rows_lost)


@dataclass(frozen=True, eq=False)
class Constants(Step):
    id = "constants"
    selects = True

    names: tuple[str, ...]

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> _Ranges:
        low, high = _ends(cells.values[:8])
        flat = ~(low < high)
        low[flat], high[flat] = _ends(cells.values[:, flat])
        return _Ranges(low, high, len(cells.rows) < cells.table.n_rows)

    @classmethod
    def fitted(cls, survey: _Ranges, given: Given) -> Self | None:
        flat = ~(survey.low < survey.high)
        if along_rows(given.choices):  # a constant other than 0 still counts towards its row
            flat &= ~(np.abs(survey.low) > 0)
        # If no column varies, all stay, and the fit refuses them with its own message.
        if not survey.rows_lost or not flat.any() or flat.all():
            return None
        return cls(tuple(given.names[j] for j in np.flatnonzero(flat)))

    def apply(self, cells: Cells) -> Cells:
        return cells.without_columns(self.names)

    def columns_left_out(self) -> dict[str, str]:
        return dict.fromkeys(self.names, _REASON)

    def notes(self) -> list[Note]:
        return [Note(f"Left out: {listed(self.names)} ({_REASON}).")]

    def shared(self, names: tuple[str, ...]) -> None:
        return None


def _ends(values: Floats) -> tuple[Floats, Floats]:
    return np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
