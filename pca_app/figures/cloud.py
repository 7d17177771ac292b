"""What a score plot shows: the rows' places and groups, and which of them are drawn and named."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from pca_app.figures import marks
from pca_app.figures.groups import Groups
from pca_app.figures.style import COLOURS, GREY, RED, SYMBOLS, SYMBOLS_IN_SPACE, Trace
from pca_app.findings import Findings
from pca_core import Floats, Ints, interpret

# Up to so many rows, all are named. Of more, only a few names would be read.
FEW_ROWS, _MOST_ODD = 50, 8


@dataclass(frozen=True, eq=False)
class Extra:
    """Rows that had no part in the fit."""

    name: str
    points: Floats
    labels: pd.Index[Any]
    total: int
    look: Trace


@dataclass(frozen=True, eq=False)
class Cloud:
    findings: Findings
    new_rows: pd.DataFrame | None = None

    @cached_property
    def numbers(self) -> list[int]:
        view = self.findings.view
        return [view.x, view.y, *([view.z] if view.z else [])]

    @property
    def flat(self) -> bool:
        return len(self.numbers) == 2

    @property
    def symbols(self) -> list[str]:
        return SYMBOLS if self.flat else SYMBOLS_IN_SPACE

    def _scored(self, rows: Any) -> Floats:
        return self.findings.basis.scores(rows, [number - 1 for number in self.numbers])

    @cached_property
    def points(self) -> Floats:
        return self._scored(self.findings.result.rows())

    def _annotation(self, name: str | None) -> pl.Series | None:
        return self.findings.analysis.with_rows().prepared.annotation(name) if name else None

    @cached_property
    def colour(self) -> Groups | pl.Series | None:
        found = self._annotation(self.findings.view.colour)
        grouped = found is not None and found.dtype == pl.String
        return Groups.of(found, COLOURS, GREY) if found is not None and grouped else found

    @cached_property
    def shape(self) -> Groups | None:
        found = self._annotation(self.findings.view.shape)
        return None if found is None else Groups.of(found, self.symbols, "circle-open")

    @cached_property
    def row_numbers(self) -> Ints:
        return self.findings.analysis.with_rows().prepared.row_numbers

    @cached_property
    def marked(self) -> Ints:
        return np.flatnonzero(np.isin(self.row_numbers, self.findings.view.marked))

    @cached_property
    def named(self) -> Ints:
        """The rows to label, the most wanted first."""
        count, spread = len(self.points), self.points.std(axis=0)
        squares = np.square(self.points / np.where(spread > 0, spread, 1)).sum(axis=1)
        if count <= FEW_ROWS:
            unasked = np.argsort(-squares, kind="stable")
        else:  # of so many Gaussian points in a plane, one is expected this far out
            odd = np.flatnonzero(squares > 2 * np.log(count))
            unasked = odd[np.argsort(-squares[odd], kind="stable")[:_MOST_ODD]]
        wanted = [self.marked] * (len(self.marked) <= FEW_ROWS)
        wanted += [unasked] * self.findings.view.point_labels
        return np.array(list(dict.fromkeys(chain(*wanted))), np.intp)

    def labels(self, rows: Ints) -> list[object]:
        # Without its name, which Polars would take for a pattern if it were like ^g$.
        return list(self.findings.result.sample_names.rename("").gather(rows))

    @cached_property
    def drawn(self) -> Ints:
        codes = self.colour.codes if isinstance(self.colour, Groups) else None
        return np.union1d(interpret.thin(self.points, marks.MOST_POINTS, codes), self.named)

    @cached_property
    def outlines(self) -> list[tuple[Floats, Floats]]:
        """Each group's ellipse or hull, and its centre."""
        if not (
            isinstance(colour := self.colour, Groups) and self.flat and self.findings.view.ellipses
        ):
            return []
        groups = (self.points[colour.codes == code] for code in range(colour.distinct))
        return [(interpret.group_outline(own), own.mean(axis=0)[None]) for own in groups]

    @cached_property
    def extras(self) -> list[Extra]:
        analysis, found = self.findings.analysis, []
        # The rows carry their labels, which a report may have to go without.
        key = "supplementary rows", analysis.label_name
        aside = self.findings.remember(key, lambda: interpret.supplementary_rows(analysis))
        for rows, name, look in (
            (aside and aside.rows, "Supplementary rows", {"symbol": "square-open", "color": GREY}),
            (self.new_rows, "New rows", {"symbol": "diamond-open", "color": RED}),
        ):
            if rows is not None:
                some = interpret.thin(points := self._scored(rows), marks.MOST_POINTS)
                found.append(Extra(name, points[some], rows.index[some], len(points), look))
        return found

    def rows_within(self, outline: Floats) -> Ints:
        """The numbers of the rows inside a polygon on the plot, whether they are drawn or not."""
        (x, y), inside = self.points[:, :2].T, np.zeros(len(self.points), bool)
        for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
            if y0 != y1:  # a ray from a point inside crosses an odd number of sides
                inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return self.row_numbers[inside]
