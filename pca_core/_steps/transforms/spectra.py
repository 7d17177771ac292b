"""Spectra, whose baseline and overall size say more about the measuring than about the sample."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from pca_core._reading.axis import axis_of, numbered
from pca_core._reading.table import Verdict
from pca_core._roles.columns import Columns
from pca_core._solver.threads import slices
from pca_core._steps.step import Cells, Given, Option
from pca_core._steps.transforms.menu import (
    TRANSFORM,
    Transform,
    inner_constants,
    row_by_row,
    unsuited,
)
from pca_core._types import Floats
from pca_core.messages import counted, listed

_ORDERS = {"first-derivative": 1, "second-derivative": 2}
# Five points on each side: a default that smooths noise and keeps narrow peaks. `window` sets it.
_USUAL_WINDOW = 11
# A step along the axis this many times its neighbours marks a band that was cut out. Rounded
# headers make steps of 1 and 2 alternate, so there the larger figure applies.
_CUT, _CUT_IF_ROUNDED = 1.8, 3.5

WINDOW = Option(
    "window",
    None,
    "Window of the derivative",
    f"How many neighbouring columns smooth each point: an odd number, {_USUAL_WINDOW} unless set.",
)


def _off_the_axis(columns: Columns, places: Floats | None) -> dict[int, Verdict | None]:
    beside = [] if places is None else columns.measured[np.isnan(places)].tolist()
    return inner_constants(columns) | dict.fromkeys(
        beside, ("annotation", "no part of the spectrum")
    )


@dataclass(frozen=True, eq=False)
class NormalVariate(Transform):
    """Barnes, Dhanoa and Lister (1989)."""

    id = "snv"

    @classmethod
    def recast(cls, columns: Columns) -> dict[int, Verdict | None]:
        return _off_the_axis(columns, axis_of(columns.features))

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> int:
        """How many rows are flat."""
        rows = cells.values[cells.values[:, 0] == cells.values[:, -1]]
        return int((rows == rows[:, :1]).all(axis=1).sum())

    @classmethod
    def fitted(cls, survey: int, given: Given) -> Self:
        if len(given.names) < 3:
            raise unsuited(given, "a row needs at least three columns to have a shape.")
        if survey:
            raise unsuited(
                given, f"all values are the same in {counted(survey, 'row')}. Leave those out."
            )
        return cls()

    def apply(self, cells: Cells) -> Cells:
        def work(rows: Floats, out: Floats) -> None:
            np.subtract(rows, rows.mean(axis=1, keepdims=True), out=out)
            out /= np.sqrt(np.einsum("ij,ij->i", out, out) / (rows.shape[1] - 1))[:, None]

        return row_by_row(cells, work)

    def adjective(self) -> str:
        return "turned into standard normal variates"

    def method(self) -> str:
        return (
            "Each observation was centred and divided by its own standard deviation (standard "
            "normal variate)."
        )


@dataclass(frozen=True, eq=False)
class Derivative(Transform):
    """Savitzky and Golay (1964), as SciPy's `savgol_filter` gives it.

    It is done here as a product of matrices, because `scipy.signal` is slower to import and to run.
    """

    id = "derivative"
    options = (TRANSFORM, WINDOW)

    order: int
    window: int
    places: Floats
    """Each column's place on the axis."""

    @classmethod
    def is_chosen(cls, choices: Mapping[str, Any]) -> bool:
        return choices["transform"] in _ORDERS

    @classmethod
    def recast(cls, columns: Columns) -> dict[int, Verdict | None]:
        return _off_the_axis(columns, numbered(columns.features))

    @classmethod
    def fitted(cls, survey: Any, given: Given) -> Self:
        window = _USUAL_WINDOW if given.choices["window"] is None else given.choices["window"]
        if window < 3 or window % 2 == 0:
            raise unsuited(given, f"the window is {window}, but must be an odd number from 3.")
        places = numbered(given.names)
        if places is None or np.isnan(places).any():
            strays = given.names if places is None else np.compress(np.isnan(places), given.names)
            raise unsuited(
                given,
                "its columns must be points along an axis, named by wavelength or number, and "
                f"{listed(strays, 3)} is not.",
            )
        step = cls(_ORDERS[given.choices["transform"]], window, places)
        if (shortest := min(map(len, step._bands()))) < window:
            raise unsuited(
                given,
                f"a window of {window} does not fit into {counted(shortest, 'neighbouring column')}. "
                "Choose a smaller window.",
            )
        return step

    def _bands(self) -> list[np.ndarray]:
        """The columns of each unbroken stretch, in the file's direction if it has one."""
        falling = (np.diff(self.places) < 0).all()
        order = np.argsort(-self.places if falling else self.places, kind="stable")
        steps = np.abs(np.diff(self.places[order]))
        beside = np.minimum(np.append(steps[1:], np.inf), np.append(np.inf, steps[:-1]))
        cut = _CUT if np.mean(steps > _CUT * beside) < 0.1 else _CUT_IF_ROUNDED
        cuts = np.flatnonzero((steps > cut * beside) & (beside > 0)) + 1
        return [order[a:b] for a, b in pairwise([0, *cuts.tolist(), len(order)])]

    def _weights(self, outputs: slice, length: int) -> tuple[slice, Floats]:
        """The points that give these derivatives, and how. At the ends, the last parabola goes on."""
        half, at = self.window // 2, np.arange(outputs.start, outputs.stop)
        parabola = np.linalg.pinv(np.vander(np.arange(-half, half + 1), 3, increasing=True))
        centres = at.clip(half, length - 1 - half)
        slopes = parabola[1] + 2 * (at - centres)[:, None] * parabola[2]
        weights = np.zeros((len(at), centres[-1] - centres[0] + self.window))
        within = (centres - centres[0])[:, None] + np.arange(self.window)
        np.put_along_axis(weights, within, slopes if self.order == 1 else 2 * parabola[2], axis=1)
        return slice(centres[0] - half, centres[-1] + half + 1), weights.T

    def apply(self, cells: Cells) -> Cells:
        pieces = []
        for band in self._bands():
            for outputs in slices(len(band), 128):
                inputs, weights = self._weights(outputs, len(band))
                pieces.append((_as_slice(band[inputs]), weights, _as_slice(band[outputs])))

        def work(rows: Floats, out: Floats) -> None:
            for inputs, weights, outputs in pieces:
                out[:, outputs] = (weights.T @ rows[:, inputs].T).T

        return row_by_row(cells, work)

    def adjective(self) -> str:
        return f"turned into {('first', 'second')[self.order - 1]} derivatives"

    def method(self) -> str:
        bands = len(self._bands())
        return (
            f"Spectra were replaced by their {('first', 'second')[self.order - 1]} derivative "
            f"(Savitzky–Golay, polynomial order 2, window of {self.window} points"
            f"{f', in each of {bands} unbroken bands' * (bands > 1)})."
        )

    def choices_made(self) -> dict[str, Any]:
        return {"window": self.window}


def _as_slice(columns: np.ndarray) -> slice | np.ndarray:
    """A slice, where that is the same, spares a copy."""
    return slice(columns[0], columns[-1] + 1) if (np.diff(columns) == 1).all() else columns
