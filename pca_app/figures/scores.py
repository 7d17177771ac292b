"""The score plot."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import polars as pl

from pca_app.figures import marks, series
from pca_app.figures.biplot import Arrows
from pca_app.figures.cloud import FEW_ROWS, Cloud
from pca_app.figures.groups import Groups
from pca_app.figures.names import plain, short_names
from pca_app.figures.plane import HEIGHT, PHONE, Plane, lean_of, name_length
from pca_app.figures.style import (
    BLUE,
    GREY,
    RED,
    SHADES,
    WIDTH,
    Trace,
    axis_title,
    figure,
    wrapped,
)
from pca_app.findings import Findings
from pca_core import Floats, Ints

# The ellipse of a few rows is huge. It is cut off this share of the plot beyond the points.
_MOST_BEYOND = 0.15
_NO_ROOM = "Some names had no room."
_EYE = {"x": 1.4, "y": 1.4, "z": 0.75}  # far enough back for the axis titles to fit


def score_plot(
    findings: Findings, width: int = WIDTH, new_rows: pd.DataFrame | None = None
) -> go.Figure:
    if findings.view.by_time and new_rows is None:
        return series.over_time(findings)
    cloud = Cloud(findings, new_rows)
    return _in_a_plane(cloud, width) if cloud.flat else _in_space(cloud, width)


def _in_space(cloud: Cloud, width: int) -> go.Figure:
    traces, legend = _traces(cloud)
    titles = zip("xyz", _axis_titles(cloud), strict=True)
    scene: Trace = {f"{axis}axis": {"title": title} for axis, title in titles}
    # The longest side is always 1, so that the box and its titles stay in view.
    spans = np.ptp(cloud.points[cloud.drawn], axis=0)
    sides = spans / (spans.max() or 1) if cloud.findings.view.equal_scales else np.ones(3)
    scene |= {
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", sides.clip(0.01), strict=True)),
    }
    eye = {axis: far * max(1, 520 / width) for axis, far in _EYE.items()}
    return figure(
        "Scores",
        traces,
        _note(cloud),
        height=HEIGHT,
        scene=scene | {"camera": {"eye": eye}},
        showlegend=bool(legend),
        legend=_legend_title(cloud)[1]
        | {"itemsizing": "constant", "orientation": "hv"[width >= PHONE]},
    )


def _in_a_plane(cloud: Cloud, width: int) -> go.Figure:
    view, length = cloud.findings.view, name_length(width)
    arrows = Arrows.among(cloud, length) if view.biplot else Arrows()
    (traces, legend), (title_lines, title) = _traces(cloud), _legend_title(cloud)
    places, texts = _places_and_texts(cloud, arrows, length)
    outlines, note = [line for line, _ in cloud.outlines], _note(cloud) + arrows.note
    beyond = _MOST_BEYOND * np.ptp(places, axis=0).max()
    reach = places.min(axis=0) - beyond, places.max(axis=0) + beyond
    plane = Plane.around(
        np.vstack([places, *(line.clip(*reach) for line in outlines)]),
        width,
        view.equal_scales,
        legend=title_lines + legend,
        lean=lean_of(arrows.tips),
        bar=isinstance(cloud.colour, pl.Series),
        note=note + _NO_ROOM,
    )
    italics = {at: {"style": "italic"} for at in range(len(arrows.tips))}
    labels = plane.labels(places, texts, len(arrows.tips), outlines, italics)
    layout = plane.titled(*_axis_titles(cloud))
    return figure(
        "Scores",
        [*traces, *arrows.traces],
        "<br>".join(wrapped(note + _NO_ROOM * (len(labels) < len(texts)), width)),
        **layout | {"legend": layout["legend"] | title},
        annotations=labels,
        dragmode="zoom",
        meta={"zoom": f"{plane.low}{plane.high}"},  # by which browser.js knows the same plot again
    )


def _axis_titles(cloud: Cloud) -> list[str]:
    return [axis_title(cloud.findings.basis, number) for number in cloud.numbers]


def _note(cloud: Cloud) -> str:
    note = marks.thinning(len(cloud.drawn), len(cloud.points))
    note += "".join(marks.thinning(len(e.points), e.total, e.name.lower()) for e in cloud.extras)
    if hulls := [len(line) <= 5 for line, _ in cloud.outlines]:  # four corners at most, closed
        kinds = ["95% prediction ellipses"] * (not all(hulls)) + ["hulls"] * any(hulls)
        note += f"Stars: group centres, in {' or '.join(kinds)}. "
    return note


def _legend_title(cloud: Cloud) -> tuple[list[str], Trace]:
    """Its lines, and its part of the layout."""
    view = cloud.findings.view
    uses = {"Colour": isinstance(cloud.colour, Groups) and view.colour, "Shape": view.shape}
    lines = [
        f"{use}: " * bool(view.shape) + short_names([name], 18)[0]
        for use, name in uses.items()
        if name
    ]
    return lines, {"title": {"text": "<br>".join(map(plain, lines)), "side": "top"}}


def _places_and_texts(cloud: Cloud, arrows: Arrows, length: int) -> tuple[Floats, dict[int, str]]:
    """Of every mark, starting with the arrows' tips, and of those that are to be labelled."""
    at = (len(arrows.tips) + np.searchsorted(cloud.drawn, cloud.named)).tolist()
    labels, places = cloud.labels(cloud.named), [arrows.tips, cloud.points[cloud.drawn]]
    for extra in cloud.extras:
        if cloud.findings.view.point_labels and len(labels) + extra.total <= FEW_ROWS:
            start = sum(map(len, places))
            at += range(start, start + extra.total)
            labels += list(extra.labels)
        places.append(extra.points)
    places += [centre for _, centre in cloud.outlines]
    texts = dict(zip(at, short_names(labels, length), strict=True))
    return np.vstack(places), dict(enumerate(arrows.names)) | texts


def _traces(cloud: Cloud) -> tuple[list[Trace], list[str]]:
    """With the lines of their legend."""
    colour, shape, drawn = cloud.colour, cloud.shape, cloud.drawn
    size = marks.point_size(len(drawn)) * (1 if cloud.flat else 0.6)
    look: Trace = {"size": size, "opacity": 0.85, "color": BLUE, "line": {"width": 0}}
    traces, legend = list[Trace](), list[str]()

    def add_rows(rows: Ints, look: Trace, **more: Any) -> None:
        look = look | (
            {"symbol": np.take(shape.looks, shape.codes[rows]).tolist()} if shape else {}
        )
        more |= {"marker": look, "customdata": cloud.row_numbers[rows].tolist()}
        traces.append(marks.points(cloud.points[rows], cloud.labels(rows), **more))

    def add_to_legend(name: str, look: Trace, group: str) -> None:
        nowhere = np.full((1, len(cloud.numbers)), np.nan)
        entry = {"name": plain(name), "legendgroup": group, "showlegend": True}
        traces.append(marks.points(nowhere, [], marker=look, **entry))
        legend.append(name)

    if isinstance(colour, Groups):
        for code, (name, symbol) in enumerate(zip(colour.names, cycle(cloud.symbols))):
            own = look | {"color": colour.looks[code], "symbol": "circle" if shape else symbol}
            group = {"name": plain(name), "legendgroup": f"colour {code}"}
            add_to_legend(name, own, group["legendgroup"])
            add_rows(drawn[colour.codes[drawn] == code], own, **group)
            for outline in cloud.outlines[code : code + 1]:
                traces += [trace | group for trace in _outlined(*outline, own["color"])]
    else:
        add_rows(
            drawn, look | ({} if colour is None else _shaded(cloud, colour)), name="Fitted rows"
        )
    for name, symbol in zip(shape.names, shape.looks, strict=True) if shape else ():
        add_to_legend(name, {"color": GREY, "symbol": symbol}, f"shape {name}")
    for extra in cloud.extras:
        own = extra.look | {"size": size + 1, "line": {"width": 1.5}}
        traces.append(
            marks.points(extra.points, extra.labels, marker=own, name=extra.name, showlegend=True)
        )
        legend.append(extra.name)
    if len(ringed := np.intersect1d(cloud.marked, drawn)):
        ring = {"symbol": "circle-open", "size": size + 8, "color": RED, "line": {"width": 1.5}}
        inert = {"hoverinfo": "skip", "hovertemplate": None}
        traces.append(marks.points(cloud.points[ringed], [], marker=ring, name="Picked", **inert))
    return traces, legend


def _shaded(cloud: Cloud, numbers: pl.Series) -> Trace:
    title = {"text": plain(cloud.findings.view.colour, 30), "side": "right"}
    place = {"x": 1, "y": 0, "yanchor": "bottom", "len": 0.5 if cloud.shape else 1}
    bar = place | {"title": title, "thickness": 10}
    return {"color": numbers.gather(cloud.drawn).to_numpy(), "colorscale": SHADES, "colorbar": bar}


def _outlined(outline: Floats, centre: Floats, colour: str) -> list[Trace]:
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    star = {"symbol": "star", "size": 14, "color": colour, "line": {"color": "white", "width": 1}}
    return [
        line | marks.coordinates(outline) | {"line": {"color": colour, "width": 1.2}},
        marks.points(centre, ["Centre of the group"], marker=star, zorder=1),
    ]
