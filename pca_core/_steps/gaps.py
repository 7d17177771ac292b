"""Which rows with gaps are left out. The gaps of the others are filled later."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca_core._steps.step import Cells, Given, Option, Step, tally
from pca_core._types import Ints
from pca_core.messages import Note, counted, were

# Losing so few rows costs less than a model of their gaps could get wrong.
MOST_DROPPED = 0.1

MISSING = Option(
    "missing",
    "auto",
    "Rows with missing values",
    f"Automatic drops them if that loses at most {MOST_DROPPED:.0%} of the rows, and else fills the gaps.",
    {"auto": "Automatic", "drop": "Drop those rows", "impute": "Fill the gaps"},
)


@dataclass(frozen=True, eq=False)
class Gaps(Step):
    id = "gaps"
    options = (MISSING,)
    selects = True

    dropping: bool
    """Whether a row goes for any gap, or only for having nothing else."""
    rows: int = tally()
    partial: int = tally()
    """How many rows have both gaps and measurements."""
    empty: int = tally()

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> Ints:
        gaps = cells.gaps()
        return np.array([len(gaps), gaps.any(axis=1).sum(), gaps.all(axis=1).sum()])

    @classmethod
    def fitted(cls, survey: Ints, given: Given) -> Self:
        rows, incomplete, empty = survey.tolist()
        policy, partial = given.choices["missing"], incomplete - empty
        few = partial <= MOST_DROPPED * (rows - empty)
        return cls(few if policy == "auto" else policy == "drop", rows, partial, empty)

    def apply(self, cells: Cells) -> Cells:
        return cells.without_gappy_rows() if self.dropping else cells.without_empty_rows()

    def rows_left_out(self) -> int:
        return self.empty + self.partial * self.dropping

    def method(self) -> str:
        count = self.rows_left_out()
        return f"{were(count, 'observation')} excluded for missing values." if count else ""

    def notes(self) -> list[Note]:
        notes = []
        if self.empty:
            notes.append(Note(f"Left out {counted(self.empty, 'row')} with no measurement at all."))
        if self.dropping and self.partial:
            share = self.partial / self.rows
            text = f"Left out {counted(self.partial, 'row')} with gaps ({share:.1%} of the rows)."
            notes.append(Note(text, "Fill the gaps instead", {"missing": "impute"}))
        return notes

    def choices_made(self) -> dict[str, Any]:
        return {"missing": "drop" if self.dropping else "impute"} if self.partial else {}
