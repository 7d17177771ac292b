"""What the transforms share: their one option, and the way to work on rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pca_core._arrays import BLOCK_CELLS
from pca_core._reading.table import Verdict
from pca_core._roles.columns import Columns
from pca_core._solver.threads import in_threads, shares, slices
from pca_core._steps.step import Cells, Given, Option, Step
from pca_core._types import Floats
from pca_core.messages import Note, PCAError, listed


class _Entry(NamedTuple):
    words: str
    scale: str
    """The scaling that it starts with."""
    along_rows: bool = False
    """Whether a cell's result depends on the rest of its row."""


_MENU = {
    "none": _Entry("None", "standard"),
    "log": _Entry("Skewed values: logarithms", "standard"),
    "log-cpm": _Entry("Counts: log of counts per million", "none", True),
    "clr": _Entry("Parts of a whole: centred log-ratios", "none", True),
    "snv": _Entry("Spectra: standard normal variate", "none", True),
    "first-derivative": _Entry("Spectra: first derivative", "none", True),
    "second-derivative": _Entry("Spectra: second derivative", "none", True),
    "changes": _Entry("Time series: changes", "standard"),
    "returns": _Entry("Prices: log returns", "standard"),
}

TRANSFORM = Option(
    "transform",
    "none",
    "Transform",
    "Takes out what would else be the first component: skew, sequencing depth, a baseline or a "
    "trend. Each starts with the scaling that suits it.",
    {value: entry.words for value, entry in _MENU.items()},
    flags={"--log": "log"},
    implies={value: {"scale": entry.scale} for value, entry in _MENU.items()},
    always_shown=True,
)


def along_rows(choices: Mapping[str, Any]) -> bool:
    return _MENU[choices["transform"]].along_rows


def recipe(transform: str, **more: Any) -> dict[str, Any]:
    """The changes for an answer. They include the scaling, so that it overrides an earlier --scale."""
    return {"transform": transform, **TRANSFORM.implies[transform], **more}


@dataclass(frozen=True, eq=False)
class Transform(Step):
    options: ClassVar[tuple[Option, ...]] = (TRANSFORM,)

    @classmethod
    def is_chosen(cls, choices: Mapping[str, Any]) -> bool:
        return bool(choices["transform"] == cls.id)

    def notes(self) -> list[Note]:
        return [Note(self.method(), "Undo", {"transform": "none"})]


def inner_constants(columns: Columns) -> dict[int, Verdict | None]:
    """A constant among the measurements counts towards its row. One at an edge is a total or a year."""
    measured, low = columns.measured, columns.evidence.codes.low
    return {
        j: None
        for j, (_, reason) in columns.others.items()
        if reason == "constant" and measured[0] < j < measured[-1] and abs(low[j]) > 0
    }


def total_among(values: Floats) -> int | None:
    """The column that is the sum of the others, but for rounding, if one is."""
    values = np.nan_to_num(values[:200])
    sums, largest = values.sum(axis=1), int(values.sum(axis=0).argmax())
    fits = np.abs(2 * values[:, largest] - sums) <= 0.01 * sums
    return largest if values.shape[1] > 2 and fits.mean() >= 0.9 else None


def parts_alone(columns: Columns) -> dict[int, Verdict | None]:
    """The roles for counts or parts: with every one of them, and without their total."""
    roles = inner_constants(columns)
    if (total := total_among(columns.matrix(columns.evidence.head.head(200)))) is not None:
        roles[int(columns.measured[total])] = "annotation", "the sum of the others"
    return roles


def unsuited(given: Given, cause: str) -> PCAError:
    words = _MENU[given.choices["transform"]].words
    return PCAError(f"The transform “{words}” does not suit this table: {cause}")


def refuse_negative(least: Floats, given: Given, zero_too: bool = False) -> None:
    if (bad := np.flatnonzero(least <= 0 if zero_too else least < 0)).size:
        what = "zeros or negative values" if zero_too else "negative values"
        names = listed((given.names[j] for j in bad), 3)
        remedy = "Leave out those columns, say that such a value means missing, or choose another."
        raise unsuited(given, f"there are {what} in {names}. {remedy}")


def row_by_row(cells: Cells, work: Callable[[Floats, Floats], object]) -> Cells:
    """`work(rows, out)` on blocks that fit the cache, on all cores. What is infinite becomes a gap."""
    values = cells.values
    result = np.empty_like(values)

    def run(share: slice) -> None:
        rows, out = values[share], result[share]
        with np.errstate(all="ignore"):
            for part in slices(len(rows), max(64, BLOCK_CELLS // values.shape[1])):
                work(rows[part], block := out[part])
                if np.isinf(block).any():
                    block[np.isinf(block)] = np.nan

    if len(values):
        in_threads(run, shares(len(values), values.size))
    return replace(cells, values=result)
