"""Only the columns that vary most."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca_core._solver.moments import Moments
from pca_core._steps.step import Cells, Given, Option, Step
from pca_core.messages import Note, PCAError, counted

TOP = Option(
    "top",
    None,
    "Most variable only",
    "How many columns to keep: those of highest variance after the transform, before any scaling.",
    folded=True,
)


@dataclass(frozen=True, eq=False)
class Top(Step):
    id = "top"
    options = (TOP,)

    kept: int
    lost: tuple[str, ...]

    @classmethod
    def is_chosen(cls, choices: Mapping[str, Any]) -> bool:
        return choices["top"] is not None

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> Moments:
        return Moments.of_each_column(cells.values)

    @classmethod
    def fitted(cls, survey: Moments, given: Given) -> Self | None:
        if (kept := given.choices["top"]) == 0:
            raise PCAError(
                "At least one column must be kept, but the number of most variable is 0."
            )
        if kept >= len(given.names):
            return None
        # Variances that differ by rounding alone are tied, and go by name: the order of the rows
        # and columns then has no say.
        squares = np.nan_to_num(survey.products)
        border = np.partition(squares, -kept)[-kept]
        keep, tied = squares > border * (1 + 1e-9), np.abs(squares - border) <= 1e-9 * border
        by_name = sorted(np.flatnonzero(tied & ~keep).tolist(), key=given.names.__getitem__)
        keep[by_name[: kept - keep.sum()]] = True
        return cls(kept, tuple(given.names[j] for j in np.flatnonzero(~keep).tolist()))

    def apply(self, cells: Cells) -> Cells:
        return cells.without_columns(self.lost)

    def columns_left_out(self) -> dict[str, str]:
        return dict.fromkeys(self.lost, f"not among the {self.kept:,} most variable")

    def method(self) -> str:
        every = self.kept + len(self.lost)
        return f"Of {counted(every, 'variable')}, the analysis kept the {self.kept:,} of highest variance."

    def notes(self) -> list[Note]:
        return [Note(self.method(), "Keep all", {"top": None})]
