"""Counts, such as reads of genes, whose totals differ from sample to sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pca_core._reading.table import Verdict
from pca_core._roles.columns import Columns
from pca_core._steps.step import Cells, Given
from pca_core._steps.transforms.menu import (
    Transform,
    parts_alone,
    refuse_negative,
    row_by_row,
    unsuited,
)
from pca_core._types import Floats
from pca_core.messages import counted


@dataclass(frozen=True)
class _Survey:
    least: Floats
    empty_rows: int

    def __add__(self, other: _Survey) -> _Survey:
        return _Survey(np.fmin(self.least, other.least), self.empty_rows + other.empty_rows)


@dataclass(frozen=True, eq=False)
class CountsPerMillion(Transform):
    id = "log-cpm"

    @classmethod
    def recast(cls, columns: Columns) -> dict[int, Verdict | None]:
        return parts_alone(columns)

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> _Survey:
        totals = np.nansum(cells.values, axis=1) if not cells.complete else cells.values.sum(axis=1)
        return _Survey(np.fmin.reduce(cells.values, initial=np.inf), int((totals == 0).sum()))

    @classmethod
    def fitted(cls, survey: _Survey, given: Given) -> Self:
        refuse_negative(survey.least, given)
        if len(given.names) < 2:
            raise unsuited(given, "with one column, every count is its row's total.")
        if survey.empty_rows:
            raise unsuited(
                given,
                f"the counts of {counted(survey.empty_rows, 'row')} are all zero. If the rows are "
                "genes or species, say first that the samples are in columns; else leave those rows out.",
            )
        return cls()

    def apply(self, cells: Cells) -> Cells:
        def work(rows: Floats, out: Floats) -> None:
            totals = rows.sum(axis=1) if cells.complete else np.nansum(rows, axis=1)
            np.multiply(rows, 1e6 / totals[:, None], out=out)
            out += 1
            np.log2(out, out=out)

        return row_by_row(cells, work)

    def adjective(self) -> str:
        return "turned into log counts per million"

    def method(self) -> str:
        return (
            "Counts were divided by their observation's total over all variables, and replaced by "
            "log2(counts per million + 1)."
        )
