"""Numbers such as -999 become gaps."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pca_core._reading.table import Table
from pca_core._roles.codes import find_codes
from pca_core._roles.profile import Profile
from pca_core._steps.step import Cells, Given, Option, Step, tally
from pca_core._types import Floats
from pca_core.messages import Note, counted, listed, were

KEEP_CODES = Option(
    "keep_codes",
    False,
    "Codes such as -999 are data",
    "Otherwise, far outside a column's other values, they mean “missing”.",
)


@dataclass(frozen=True, eq=False)
class Codes(Step):
    id = "codes"
    options = (KEEP_CODES,)
    selects = True

    codes: dict[str, tuple[float, ...]]
    """By the name of their column."""
    cells: int = tally()

    @classmethod
    def fitted(cls, survey: Any, given: Given) -> Self | None:
        if given.choices["keep_codes"]:
            return None
        found, measured = given.columns.codes, given.columns.measured
        return cls(
            _by_name(given.names, found.values[:, measured]), int(found.count[measured].sum())
        )

    def apply(self, cells: Cells) -> Cells:
        return _blanked(cells, self.codes)

    def apply_to_new(self, cells: Cells) -> Cells:
        """New rows may have a code where the fitted ones had none."""
        own = find_codes(Profile.of(Table(cells.names, cells.values)), keep=False)
        return _blanked(self.apply(cells), _by_name(cells.names, own.values))

    def method(self) -> str:
        if not self.codes:
            return ""
        return f"{were(self.cells, 'cell')} read as missing for holding a code ({self._listed()})."

    def notes(self) -> list[Note]:
        text = (
            f"Read as missing: {counted(self.cells, 'cell')} of {self._listed()}, far outside the "
            f"other values, in {listed(self.codes)}."
        )
        return [Note(text, "Keep as data", {"keep_codes": True})] if self.codes else []

    def _listed(self) -> str:
        return listed(
            f"{code:.10g}" for code in sorted({c for codes in self.codes.values() for c in codes})
        )

    def choices_for_extract(self) -> dict[str, Any]:
        return {"keep_codes": True}  # a second search would find the next most extreme values

    def shared(self, names: tuple[str, ...]) -> Self:
        return replace(self, codes={name: self.codes[name] for name in names if name in self.codes})


def _by_name(names: tuple[str, ...], codes: Floats) -> dict[str, tuple[float, ...]]:
    known = ~np.isnan(codes)
    return {
        names[j]: tuple(codes[known[:, j], j].tolist()) for j in np.flatnonzero(known.any(axis=0))
    }


def _blanked(cells: Cells, codes: dict[str, tuple[float, ...]]) -> Cells:
    if not codes:
        return cells
    values = cells.values.copy(order="K")
    for column, name in zip(values.T, cells.names, strict=True):
        for code in codes.get(name, ()):
            column[column == code] = np.nan
    return replace(cells, values=values, complete=False)
