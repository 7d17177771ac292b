"""Parts of a whole: Aitchison's (1986) centred log-ratios.

They take two steps, with gaps filled in between: a row's mean needs all of its parts.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pca_core._reading.table import Verdict
from pca_core._roles.columns import Columns
from pca_core._steps.step import Cells, Given, Step, tally
from pca_core._steps.transforms.logarithm import Floors
from pca_core._steps.transforms.menu import (
    Transform,
    parts_alone,
    refuse_negative,
    row_by_row,
    unsuited,
)
from pca_core._types import Floats
from pca_core.messages import counted


@dataclass(frozen=True, eq=False)
class LogParts(Transform):
    id = "clr"

    for_zero: Floats
    """What stands in for a zero in each column."""
    counts: bool = tally(False)
    with_zeros: int = tally()

    @classmethod
    def recast(cls, columns: Columns) -> dict[int, Verdict | None]:
        return parts_alone(columns)

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> Floors:
        return Floors.of(cells.values)

    @classmethod
    def fitted(cls, survey: Floors, given: Given) -> Self:
        refuse_negative(survey.least, given)
        if len(given.names) < 2:
            raise unsuited(given, "a ratio needs two columns.")
        counts, zeros = bool(survey.whole.all()), survey.least == 0
        for_zero = (
            np.full(len(zeros), 0.5)
            if counts
            else np.nan_to_num(survey.least_positive, posinf=1) / 2
        )
        return cls(for_zero, counts, int(zeros.sum()))

    def apply(self, cells: Cells) -> Cells:
        def work(rows: Floats, out: Floats) -> None:
            np.log(np.where(rows == 0, self.for_zero, rows), out=out)

        return row_by_row(cells, work)

    def adjective(self) -> str:
        return "turned into centred log-ratios"

    def method(self) -> str:
        stand_in = "half a count" if self.counts else "half the variable's smallest positive value"
        zeros = (
            f" Zeros, in {counted(self.with_zeros, 'variable')}, were first replaced by {stand_in}."
        )
        return (
            "Values were replaced by centred log-ratios: natural logarithms, less their "
            f"observation's mean.{zeros * bool(self.with_zeros)}"
        )


@dataclass(frozen=True, eq=False)
class LogRatios(Step):
    id = "clr-centre"

    @classmethod
    def is_chosen(cls, choices: Mapping[str, Any]) -> bool:
        return LogParts.is_chosen(choices)

    @classmethod
    def fitted(cls, survey: Any, given: Given) -> Self:
        return cls()

    def apply(self, cells: Cells) -> Cells:
        return row_by_row(
            cells, lambda rows, out: np.subtract(rows, rows.mean(1)[:, None], out=out)
        )
