"""Numbers such as -999 become gaps."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pca_core._reading.table import Table
from pca_core._roles.codes import find_codes
from pca_core._roles.profile import Profile
from pca_core._steps.step import Cells, Given, Option, Step, tally
from pca_core._types import Floats
from pca_core.messages import Note, PCAError, counted, listed, were

KEEP_CODES = Option(
    "keep_codes",
    False,
    "Codes such as -999 are data",
    "Otherwise, far outside a column's other values, they mean “missing”.",
)


CODE = Option(
    "code",
    (),
    help="This number means “missing”, in one column or in all.",
    item="[COLUMN=]NUMBER",
    private=True,
)


@dataclass(frozen=True, eq=False)
class Codes(Step):
    id = "codes"
    options = (KEEP_CODES, CODE)
    selects = True

    codes: dict[str, tuple[float, ...]]
    """By the name of their column."""
    searching: bool = True
    """Whether new rows are searched for codes of their own."""
    cells: int = tally()
    chosen: tuple[str, ...] = tally(())
    """Those that the user named."""

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> int:
        """How many cells hold a code that the user named."""
        chosen = _chosen(given)
        return sum(
            int(np.isin(cells.values[:, j], chosen[name]).sum())
            for j, name in enumerate(cells.names)
            if name in chosen
        )

    @classmethod
    def fitted(cls, survey: int, given: Given) -> Self:
        found, measured = given.columns.evidence.codes, given.columns.measured
        codes, chosen = _by_name(given.names, found.values[:, measured]), _chosen(given)
        codes |= {name: tuple({*codes.get(name, ()), *more}) for name, more in chosen.items()}
        count = int(found.count[measured].sum()) + survey
        return cls(codes, not given.choices["keep_codes"], count, given.choices["code"])

    def apply(self, cells: Cells) -> Cells:
        return _blanked(cells, self.codes)

    def apply_to_new(self, cells: Cells) -> Cells:
        """New rows may have a code where the fitted ones had none."""
        own = find_codes(Profile.of(Table(cells.names, cells.values)), keep=not self.searching)
        return _blanked(self.apply(cells), _by_name(cells.names, own.values))

    def method(self) -> str:
        if not self.codes:
            return ""
        return f"{were(self.cells, 'cell')} read as missing for holding a code ({self._listed()})."

    def notes(self) -> list[Note]:
        why = "by your choice" if self.chosen else "far outside the other values"
        text = (
            f"Read as missing: {counted(self.cells, 'cell')} of {self._listed()}, {why}, "
            f"in {listed(self.codes)}."
        )
        undo = ("Undo", {"code": ()}) if self.chosen else ("Keep as data", {"keep_codes": True})
        return [Note(text, *undo)] if self.codes else []

    def _listed(self) -> str:
        return listed(
            f"{code:.10g}" for code in sorted({c for codes in self.codes.values() for c in codes})
        )

    def choices_for_extract(self) -> dict[str, Any]:
        return {"keep_codes": True}  # a second search would find the next most extreme values

    def shared(self, names: tuple[str, ...]) -> Self:
        return replace(
            self, codes={name: self.codes[name] for name in names if name in self.codes}, chosen=()
        )


def _chosen(given: Given) -> dict[str, tuple[float, ...]]:
    chosen: dict[str, tuple[float, ...]] = {}
    for text in given.choices["code"]:
        name, _, number = text.rpartition("=")
        if name and name not in given.columns.names:
            raise PCAError(f"There is no column “{name}” for the code {number}.")
        try:
            chosen |= {
                n: (*chosen.get(n, ()), float(number)) for n in given.names if name in ("", n)
            }
        except ValueError:
            raise PCAError(f"The code “{text}” is neither a number nor COLUMN=NUMBER.") from None
    return chosen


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
