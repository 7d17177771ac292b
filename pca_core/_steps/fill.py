"""The gaps that remain are filled."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pca_core._solver.ordering import canonical_order
from pca_core._solver.scaling import POWERS
from pca_core._steps import imputation
from pca_core._steps.gaps import MISSING, MOST_DROPPED
from pca_core._steps.step import Cells, Given, Option, Step, tally
from pca_core._types import Floats, Ints
from pca_core.limits import NotStreamableError
from pca_core.messages import Note, counted

FILL_RANK = Option(
    "fill_rank",
    None,
    "Rank of the fill",
    "How many components predict a gap; 0 fills in column means. Cross-validation chooses it.",
)


@dataclass(frozen=True, eq=False)
class Fill(Step):
    id = "fill"
    options = (MISSING, FILL_RANK)

    mean: Floats
    unit: Floats
    patterns: Floats
    """See `imputation.Model`."""
    cross_validated: bool = tally(False)
    cells: int = tally()
    gappy_rows: int = tally()
    rows: int = tally()

    @property
    def rank(self) -> int:
        return len(self.patterns.T)

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> Ints:
        return np.array([cells.gaps().any(axis=1).sum(), len(cells.values)])

    @classmethod
    def fitted(cls, survey: Ints, given: Given) -> None:
        if survey[0]:
            raise NotStreamableError(
                f"{survey[0] / survey[1]:.0%} of the rows have gaps. Filling them, which is the "
                f"default above {MOST_DROPPED:.0%}, needs the whole table in memory and cannot be "
                "streamed. Use `--missing drop`, or exclude the columns that have the gaps."
            )

    @classmethod
    def fit(cls, cells: Cells, given: Given) -> tuple[Self | None, Cells]:
        if not (gaps := cells.gaps()).any():
            return None, cells
        wanted, power = given.choices["fill_rank"], POWERS[given.choices["scale"]]
        rows, columns = canonical_order(cells.values)
        values = cells.values[np.ix_(rows, columns)]
        rank = imputation.choose_rank(values, power) if wanted is None else wanted
        values, model = imputation.fill(values, rank, power)
        rows, columns = np.argsort(rows), np.argsort(columns)
        values, model = (
            values[np.ix_(rows, columns)],
            imputation.Model(*(part[columns] for part in model)),
        )
        counts = int(gaps.sum()), int(gaps.any(axis=1).sum()), len(gaps)
        step = cls(*model, wanted is None, *counts)
        return step, replace(cells, values=values, complete=True, filled=gaps)

    def apply(self, cells: Cells) -> Cells:
        cells = cells.without_empty_rows()
        values = imputation.Model(self.mean, self.unit, self.patterns).fill(cells.values)
        return replace(cells, values=values, complete=True, filled=np.isnan(cells.values))

    def fact(self) -> str:
        return f"{counted(self.cells, 'cell')} filled"

    def method(self) -> str:
        share = self.cells / max(self.rows * len(self.mean), 1)
        return (
            f"Missing values ({share:.1%} of cells) were imputed by {self._how('variable means')}."
        )

    def notes(self) -> list[Note]:
        how = (
            self._how("column means (rank 0)")
            + ", chosen by cross-validation" * self.cross_validated
        )
        text = (
            f"Filled {counted(self.cells, 'cell')} in {counted(self.gappy_rows, 'row')} by {how}."
        )
        if self.rows - self.gappy_rows < 2:
            return [Note(text)]
        return [Note(text, "Drop those rows instead", {"missing": "drop"})]

    def _how(self, at_rank_0: str) -> str:
        return f"regularised iterative PCA of rank {self.rank}" if self.rank else at_rank_0

    def choices_made(self) -> dict[str, Any]:
        return {"fill_rank": self.rank}
