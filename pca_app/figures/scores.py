"""The score plot."""

from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import polars as pl

from pca_app.figures import marks, series
from pca_app.figures.groups import Groups
from pca_app.figures.names import plain, short_names
from pca_app.figures.plane import HEIGHT, Plane, lean_of, name_length
from pca_app.figures.style import (
    BLUE,
    COLOURS,
    GREY,
    RED,
    SHADES,
    SYMBOLS,
    WIDTH,
    Trace,
    axis_title,
    figure,
    wrapped,
)
from pca_app.findings import Findings
from pca_core import Floats, Ints, interpret

# Up to so many rows, all are named. Of more, a few would be read.
FEW_ROWS, _MOST_ODD = 50, 8
# Likewise for the arrows of a biplot.
_FEW_COLUMNS, _STRONGEST = 20, 10
_MOST_BEYOND = 0.15
_NO_ROOM = "Some names had no room."
_EYE = {"x": 1.5, "y": 1.5, "z": 0.8}  # far enough back for the axis titles to fit


def score_plot(
    findings: Findings, width: int = WIDTH, new_rows: pd.DataFrame | None = None
) -> go.Figure:
    if findings.view.by_time and new_rows is None:
        return series.over_time(findings)
    return _Scores(findings, new_rows).figure(width)


@dataclass(frozen=True, eq=False)
class _Extra:
    """Rows that had no part in the fit."""

    name: str
    points: Floats
    labels: "pd.Index[Any]"
    total: int
    look: Trace


@dataclass(frozen=True, eq=False)
class _Scores:
    findings: Findings
    new_rows: pd.DataFrame | None

    @cached_property
    def numbers(self) -> list[int]:
        view = self.findings.view
        return [view.x, view.y, *([view.z] if view.z else [])]

    @property
    def flat(self) -> bool:
        return len(self.numbers) == 2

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
        return None if found is None else Groups.of(found, SYMBOLS, "circle-open")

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
        # Of so many Gaussian points in a plane, one is expected this far out.
        odd = np.flatnonzero(squares > 2 * np.log(count)) if count > FEW_ROWS else np.arange(count)
        odd = odd[np.argsort(-squares[odd], kind="stable")][
            : None if count <= FEW_ROWS else _MOST_ODD
        ]
        marked = self.marked if len(self.marked) <= FEW_ROWS else self.marked[:0]
        return np.asarray(
            pd.unique(np.append(marked, odd if self.findings.view.point_labels else odd[:0]))
        )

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
    def extras(self) -> list[_Extra]:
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
                found.append(_Extra(name, points[some], rows.index[some], len(points), look))
        return found

    def _rows(self, rows: Ints, look: Trace, **more: Any) -> Trace:
        if self.shape:
            look = look | {"symbol": np.take(self.shape.looks, self.shape.codes[rows]).tolist()}
        labels = self.findings.result.sample_names.rename("").gather(rows)
        numbers = self.row_numbers[rows].tolist()
        return marks.points(self.points[rows], labels, marker=look, customdata=numbers, **more)

    def _key(self, name: str, look: Trace, group: str) -> Trace:
        """An entry of the legend, which hides and shows the traces of its group."""
        nowhere = np.full((1, len(self.numbers)), np.nan)
        return marks.points(nowhere, [], marker=look, name=plain(name), legendgroup=group) | {
            "showlegend": True
        }

    def _traces(self) -> tuple[list[Trace], list[str]]:
        """With the lines of their legend."""
        view, colour, drawn = self.findings.view, self.colour, self.drawn
        size = marks.point_size(len(drawn)) * (1 if self.flat else 0.6)
        look: Trace = {"size": size, "opacity": 0.85, "color": BLUE, "line": {"width": 0}}
        traces, legend = [], []
        if isinstance(colour, Groups):
            for code, (name, symbol) in enumerate(zip(colour.names, cycle(SYMBOLS))):
                own = look | {"color": colour.looks[code]}
                own |= {"symbol": "circle" if self.shape else symbol}
                group = {"name": plain(name), "legendgroup": f"colour {code}"}
                traces.append(self._key(name, own, group["legendgroup"]))
                traces.append(self._rows(drawn[colour.codes[drawn] == code], own, **group))
                if code < len(self.outlines):
                    traces += [t | group for t in _outlined(*self.outlines[code], own)]
            legend += colour.names
        else:
            if colour is not None:
                bar = {"title": {"text": plain(view.colour, 30), "side": "right"}, "thickness": 10}
                bar |= {"x": 1, "y": 0, "yanchor": "bottom", "len": 0.5 if self.shape else 1}
                shades = {"color": colour.gather(drawn).to_numpy(), "colorscale": SHADES}
                look |= shades | {"colorbar": bar}
            traces.append(self._rows(drawn, look, name="Fitted rows"))
        if self.shape:
            for name, symbol in zip(self.shape.names, self.shape.looks, strict=True):
                traces.append(self._key(name, {"color": GREY, "symbol": symbol}, f"shape {name}"))
            legend += self.shape.names
        for extra in self.extras:
            own = extra.look | {"size": size + 1, "line": {"width": 1.5}}
            shown = {"marker": own, "name": extra.name, "showlegend": True}
            traces.append(marks.points(extra.points, extra.labels, **shown))
            legend.append(extra.name)
        if len(ringed := np.intersect1d(self.marked, drawn)):
            ring = {"symbol": "circle-open", "size": size + 8, "color": RED, "line": {"width": 1.5}}
            traces.append(marks.points(self.points[ringed], [], marker=ring, name="Picked"))
            traces[-1] |= {"hoverinfo": "skip", "hovertemplate": None}
        return traces, legend

    def _legend_title(self) -> list[str]:
        view = self.findings.view
        uses = {"Colour": isinstance(self.colour, Groups) and view.colour, "Shape": view.shape}
        return [
            f"{use}: " * bool(view.shape) + short_names([name], 18)[0]
            for use, name in uses.items()
            if name
        ]

    def _arrows(self) -> tuple[Floats, Ints, float]:
        """The tips and columns of a biplot's arrows, and by how much the loadings are stretched."""
        loadings = self.findings.basis.loadings([number - 1 for number in self.numbers])
        order = np.argsort(-np.linalg.norm(loadings, axis=1), kind="stable")
        order = order if len(order) <= _FEW_COLUMNS else order[:_STRONGEST]
        reach = np.abs(self.points).max(axis=0) / np.abs(loadings).max(axis=0).clip(1e-300)
        stretch = float(f"{0.85 * reach[reach > 0].min():.2g}") if reach.any() else 1.0
        return loadings[order] * stretch, order, stretch

    def figure(self, width: int) -> go.Figure:
        view, (traces, legend), title = self.findings.view, self._traces(), self._legend_title()
        note = marks.thinning(len(self.drawn), len(self.points)) + "".join(
            marks.thinning(len(e.points), e.total, e.name.lower()) for e in self.extras
        )
        names = [axis_title(self.findings.basis, number) for number in self.numbers]
        legend_title = {"title": {"text": "<br>".join(map(plain, title)), "side": "top"}}
        if not self.flat:
            scene: Trace = {
                f"{a}axis": {"title": name} for a, name in zip("xyz", names, strict=True)
            }
            scene |= {
                "aspectmode": "data" if view.equal_scales else "cube",
                "camera": {"eye": _EYE},
            }
            layout = {
                "showlegend": bool(legend),
                "legend": legend_title | {"itemsizing": "constant"},
            }
            return figure("Scores", traces, note, height=HEIGHT, scene=scene, **layout)

        if self.outlines:
            hulls = [len(line) <= 5 for line, _ in self.outlines]
            kinds = ["95% prediction ellipses"] * (not all(hulls)) + ["hulls"] * any(hulls)
            note += f"Stars: group centres, in {' or '.join(kinds)}. "
        tips, columns, stretch = (
            self._arrows() if view.biplot else (np.empty((0, 2)), self.named[:0], 1)
        )
        if view.biplot:
            every = self.findings.result.n_features
            note += f"Arrows: loadings × {stretch:g}"
            note += f", the {len(tips)} longest of {every:,}. " if len(tips) < every else ". "
            traces.append(marks.arrows(tips, GREY))
            whole = self.findings.analysis.features
            hover = (
                f"{whole[j]}: {x:.4g}, {y:.4g}"
                for j, (x, y) in zip(columns, tips / stretch, strict=True)
            )
            template = "%{hovertext}<extra></extra>"
            traces.append(marks.points(tips, hover, marker={"opacity": 0}, hovertemplate=template))
        places, texts = self._labels(tips, columns, name_length(width))
        # The ellipse of a few rows is huge, and is cut off before it crushes the points.
        beyond = _MOST_BEYOND * np.ptp(places, axis=0).max()
        reach = places.min(axis=0) - beyond, places.max(axis=0) + beyond
        everything = np.vstack([places, *(line.clip(*reach) for line, _ in self.outlines)])
        has_bar = isinstance(self.colour, pl.Series)
        plane = Plane.around(
            everything,
            width,
            view.equal_scales,
            title + legend,
            lean_of(tips),
            has_bar,
            note + _NO_ROOM,
        )
        italics = {at: {"style": "italic"} for at in range(len(tips))}
        labels = plane.labels(
            places, texts, len(tips), [line for line, _ in self.outlines], italics
        )
        if len(labels) < len(texts):
            note += _NO_ROOM
        flat: Trace = plane.titled(*names) | {
            "annotations": labels,
            "dragmode": "zoom",
            # A plot of the same scores keeps the zoom; see browser.js.
            "meta": {"zoom": str(hash((*names, *self.points[0], len(self.points), width)))},
        }
        flat["legend"] = flat["legend"] | legend_title
        return figure("Scores", traces, "<br>".join(wrapped(note, width)), **flat)

    def _labels(self, tips: Floats, columns: Ints, length: int) -> tuple[Floats, dict[int, str]]:
        """The place of every mark, starting with the arrows' tips, and the texts for some of them."""
        short = short_names(self.findings.analysis.features, length) if len(columns) else []
        texts = {at: short[j] for at, j in enumerate(columns)}
        at = (len(tips) + np.searchsorted(self.drawn, self.named)).tolist()
        labels = self.findings.result.sample_names.rename("").gather(self.named).to_list()
        places = [tips, self.points[self.drawn]]
        for extra in self.extras:
            if self.findings.view.point_labels and len(labels) + extra.total <= FEW_ROWS:
                start = sum(map(len, places))
                at += range(start, start + extra.total)
                labels += list(extra.labels)
            places.append(extra.points)
        places += [centre for _, centre in self.outlines]
        return np.vstack(places), texts | dict(zip(at, short_names(labels, length), strict=True))


def _outlined(outline: Floats, centre: Floats, look: Trace) -> list[Trace]:
    x, y = outline.T
    line = {"type": "scatter", "mode": "lines", "x": x, "y": y, "hoverinfo": "skip"}
    star = {
        "symbol": "star",
        "size": 14,
        "color": look["color"],
        "line": {"color": "white", "width": 1},
    }
    return [
        line | {"line": {"color": look["color"], "width": 1.2}, "showlegend": False},
        marks.points(centre, ["Centre of the group"], marker=star, zorder=1),
    ]


def rows_within(findings: Findings, outline: Floats) -> Ints:
    """The numbers of the rows inside a polygon on the plot, whether they are drawn or not."""
    scores = _Scores(findings, None)
    (x, y), inside = scores.points[:, :2].T, np.zeros(len(scores.points), bool)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y0 != y1:  # a ray from a point inside crosses an odd number of sides
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return scores.row_numbers[inside]
