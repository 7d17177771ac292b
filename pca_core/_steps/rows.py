"""The rows that the user has left out."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pca_core._steps.step import Cells, Given, Option, Step, tally
from pca_core.limits import needs_memory
from pca_core.messages import Note, PCAError, counted, listed, were


@dataclass(frozen=True, eq=False)
class RowsLeftOut(Step):
    id = "rows"
    options = (
        Option(
            "dropped_rows",
            (),
            help="Leaves out the row of this number, counted from 1.",
            private=True,
        ),
    )
    selects = True

    count: int
    labels: tuple[str, ...] = tally(())

    @classmethod
    def fitted(cls, survey: Any, given: Given) -> None:
        if given.choices["dropped_rows"]:  # a part of a stream does not know its rows' numbers
            raise needs_memory("Leaving out single rows")

    @classmethod
    def fit(cls, cells: Cells, given: Given) -> tuple[Self | None, Cells]:
        if not (numbers := given.choices["dropped_rows"]):
            return None, cells
        if unknown := np.setdiff1d(numbers, cells.numbering).tolist():
            raise PCAError(
                f"There is no row {unknown[0]:,} to leave out: the last is {cells.numbering[-1]:,}."
            )
        chosen = np.isin(cells.numbering[cells.rows], numbers)
        labels = given.columns.row_labels(cells.table, cells.rows[chosen])
        return cls(len(labels), tuple(map(str, labels))), cells.keep_rows(~chosen)

    def rows_left_out(self) -> int:
        return self.count

    def method(self) -> str:
        return f"{were(self.count, 'observation')} excluded by the analyst." if self.count else ""

    def notes(self) -> list[Note]:
        quoted = f": {listed(self.labels)}."
        text = f"Left out by you, {counted(self.count, 'row')}{quoted}"
        return [Note(text, "Put back", {"dropped_rows": ()}, quoted)]

    def shared(self, names: tuple[str, ...]) -> Self:
        return replace(self, labels=())
