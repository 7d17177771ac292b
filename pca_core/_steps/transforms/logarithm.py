"""The log transform."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pca_core._roles.profile import are_whole
from pca_core._steps.step import Cells, Given, tally
from pca_core._steps.transforms.menu import Transform, row_by_row
from pca_core._types import Floats, Mask
from pca_core.messages import Add, Answer, Doubt, counted, listed


@dataclass(frozen=True)
class Floors:
    least: Floats
    least_positive: Floats
    whole: Mask

    @classmethod
    def of(cls, values: Floats) -> Floors:
        least = np.fmin.reduce(values, initial=np.inf)
        positive, zeros = least.copy(), values[:, least == 0]
        positive[least == 0] = np.where(zeros > 0, zeros, np.inf).min(axis=0, initial=np.inf)
        whole = are_whole(values[:32])
        whole[whole] = are_whole(values if whole.all() else values[:, whole])
        return cls(least, positive, whole)

    def __add__(self, other: Floors) -> Floors:
        positive = np.fmin(self.least_positive, other.least_positive)
        return Floors(np.fmin(self.least, other.least), positive, self.whole & other.whole)


@dataclass(frozen=True, eq=False)
class Logarithm(Transform):
    id = "log"

    shift: Floats
    """What is added to each column first; NaN for a column that is left as it is."""
    negative: tuple[str, ...] = tally(())

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> Floors:
        return Floors.of(cells.values)

    @classmethod
    def fitted(cls, survey: Floors, given: Given) -> Self:
        shift, zeros = np.where(survey.least < 0, np.nan, 0.0), survey.least == 0
        if zeros.any() and survey.whole[zeros].all():
            # The same for all counts, so that their columns stay comparable.
            shift[survey.whole] += 1
        else:
            shift[zeros] = np.nan_to_num(survey.least_positive[zeros], posinf=2) / 2
        return cls(shift, tuple(given.names[j] for j in np.flatnonzero(np.isnan(shift))))

    def apply(self, cells: Cells) -> Cells:
        """Base-2 logarithms. A value that has none becomes a gap."""
        unchanged = np.isnan(self.shift)

        def work(rows: Floats, out: Floats) -> None:
            np.log2(np.add(rows, self.shift, out=out), out=out)
            out[:, unchanged] = rows[:, unchanged]

        return row_by_row(cells, work)

    def adjective(self) -> str:
        return "" if np.isnan(self.shift).all() else "log-transformed"

    def method(self) -> str:
        if not self.adjective():
            return "No logarithms were taken: every column has negative values."
        text = "Values were replaced by their base-2 logarithms."
        if shifted := int((self.shift > 0).sum()):
            ones = (self.shift[self.shift > 0] == 1).all()
            added = "1" if ones else "half the column's smallest positive value"
            text += f" Zero has no logarithm, so {added} was first added in {counted(shifted, 'column')}."
        if self.negative:
            text += f" Columns with negative values were left as they are: {listed(self.negative)}."
        return text

    def doubts(self) -> list[Doubt]:
        roles = Add(tuple((name, "left out") for name in self.negative))
        ask = f"Should what has negative values, and so no logarithm, stay in ({listed(self.negative, 2)})?"
        answer = Answer("Leave out", {"roles": roles}, "Without it")
        return (
            [Doubt("unlogged", ask, (answer,), "Keep")]
            if self.negative and self.adjective()
            else []
        )
