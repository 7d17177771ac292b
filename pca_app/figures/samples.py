"""Plots with a point for each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import polars as pl

from pca_app.figures import series
from pca_app.figures.style import (
    BLUE,
    COLOURS,
    GREY,
    RED,
    SYMBOLS,
    axis,
    axis_title,
    figure,
    legend_below,
    plain,
)
from pca_app.findings import Findings
from pca_core import Floats, Ints, interpret
from pca_core.interpret import Outliers

MOST_POINTS = 3_000
_MOST_GROUPS, _ARROWS = 12, 6
_EYE = {"x": 1.6, "y": 1.6, "z": 0.9}  # far enough back for the axis titles to fit
Trace = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Plot:
    figure: go.Figure
    caption: str


def _points(points: Floats, labels: Any, **more: Any) -> Trace:
    coordinates = dict(
        zip("xyz", points.T.astype(np.float32) if _fits_float32(points) else points.T, strict=False)
    )
    return {
        "type": "scatter3d" if points.shape[1] == 3 else "scatter",
        "mode": "markers",
        "hovertext": [plain(label, 60) for label in labels],
        "hoverinfo": "text",
        **coordinates,
        **more,
    }


def _fits_float32(points: Floats) -> bool:
    return bool(1e-20 < np.abs(points).max(initial=0) < 1e20)


def _thinning(drawn: int, total: int) -> str:
    if drawn == total:
        return ""
    return (
        f"{drawn:,} of {total:,} rows are drawn, the most extreme among them; all were analysed. "
    )


def _groups(annotation: pl.Series) -> tuple[list[str], Ints]:
    """The largest groups by name, with the rest as one; and each row's group."""
    cells = annotation.fill_null("(blank)").rename("group")
    largest = cells.value_counts().sort("count", "group", descending=[True, False])["group"]
    names = largest.head(_MOST_GROUPS).sort().to_list()
    codes = cells.replace_strict(names, range(len(names)), default=len(names)).to_numpy()
    return names + [f"{len(largest) - len(names):,} others"] * (len(largest) > len(names)), codes


def score_plot(findings: Findings, new_rows: pd.DataFrame | None = None) -> Plot:
    if findings.view.by_time and new_rows is None:
        return Plot(series.over_time(findings), "")
    result, view, prepared = findings.result, findings.view, findings.analysis.with_rows().prepared
    numbers = [view.x, view.y, *([view.z] if view.z else [])]
    basis, at = findings.basis, [number - 1 for number in numbers]
    points = basis.scores(result.rows(), at)
    annotation = prepared.annotation(view.colour) if view.colour else None
    grouped = annotation is not None and annotation.dtype == pl.String
    names, codes = _groups(annotation) if annotation is not None and grouped else ([], None)
    drawn = interpret.thin(points, MOST_POINTS, codes)
    labels = result.sample_names.rename("").gather(drawn).to_numpy()
    marker: Trace = {
        "size": (7 if len(drawn) < 600 else 4) * (0.6 if view.z else 1),
        "opacity": 0.8,
        "color": BLUE,
    }
    caption, traces = _thinning(len(drawn), len(points)), []

    if codes is None:
        if annotation is not None:
            bar = {"title": {"text": plain(view.colour, 20), "side": "right"}, "thickness": 12}
            marker |= {
                "color": annotation.gather(drawn).to_numpy(),
                "colorscale": "Viridis",
                "colorbar": bar,
            }
        traces.append(
            _points(points[drawn], labels, marker=marker, name="Fitted rows", showlegend=False)
        )
    else:
        for code, name in enumerate(names):
            colour = GREY if code == _MOST_GROUPS else COLOURS[code % len(COLOURS)]
            style = marker | {"color": colour, "symbol": SYMBOLS[code % len(SYMBOLS)]}
            among = codes[drawn] == code
            group = {"name": plain(name, 24), "legendgroup": str(code)}
            traces.append(_points(points[drawn[among]], labels[among], marker=style, **group))
            if view.ellipses and not view.z and code < _MOST_GROUPS:
                traces.append(_outline(points[codes == code], colour) | group)
            if not view.z and code < _MOST_GROUPS:
                traces.append(_centre(points[codes == code], name, style) | group)
        caption += "" if view.z else "A ringed mark is its group's centre. "
        if view.ellipses and not view.z:
            caption += "Each ellipse should hold 95% of new rows from its group; groups under five get a hull. "
    # The rows carry their labels, which a report may have to go without.
    key = ("supplementary rows", findings.analysis.label_name)
    aside = findings.remember(key, lambda: [interpret.supplementary_rows(findings.analysis)])[0]
    for rows, name, look in (
        (aside and aside.rows, "Supplementary rows", {"symbol": "circle-open", "color": GREY}),
        (new_rows, "New rows", {"symbol": "diamond-open", "color": RED}),
    ):
        if rows is not None:
            new = basis.scores(rows, at)
            some = interpret.thin(new, MOST_POINTS)
            style = look | {"size": marker["size"] + 2, "line": {"width": 1.5}}
            traces.append(_points(new[some], rows.index[some], marker=style, name=name))
            caption += _thinning(len(some), len(new)).replace("rows", name.lower())

    titles = [axis(axis_title(basis, number), showgrid=True) for number in numbers]
    layout = legend_below(plain(view.colour, 24) if grouped else "")
    if view.z:
        scene = {
            f"{name}axis": {"title": t["title"]["text"]}
            for name, t in zip("xyz", titles, strict=True)
        }
        layout["scene"] = scene | {"aspectmode": "cube", "camera": {"eye": _EYE}}
    else:
        # Equal scales keep distances honest, unless one component would shrink to a line.
        spreads = points.std(axis=0)
        equal = {"scaleanchor": "x"} if spreads.min() > spreads.max() / 4 else {}
        layout |= {"xaxis": titles[0], "yaxis": titles[1] | equal}
        if view.biplot:
            layout["annotations"], stretch = _biplot(findings, numbers, points[drawn])
            caption += f"Arrows are the strongest columns' loadings, stretched {stretch:.3g} times."
    return Plot(figure("Scores", traces, 480, **layout), caption.strip())


def _centre(points: Floats, name: str, style: Trace) -> Trace:
    ring = {"size": 14, "opacity": 1, "line": {"color": "#1B2733", "width": 2}}
    return _points(
        points.mean(axis=0)[None], [f"Centre of {name}"], marker=style | ring, showlegend=False
    )


def _outline(points: Floats, colour: str) -> Trace:
    x, y = interpret.group_outline(points).T
    line = {"color": colour, "width": 1.2}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "line": line,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _biplot(findings: Findings, numbers: list[int], points: Floats) -> tuple[list[Trace], float]:
    loadings = findings.basis.loadings([number - 1 for number in numbers])
    lengths = np.linalg.norm(loadings, axis=1)
    strongest = np.argsort(-lengths, kind="stable")[:_ARROWS]
    reach = np.abs(points).max(axis=0) / np.maximum(np.abs(loadings).max(axis=0), 1e-300)
    stretch = float(0.7 * reach[reach > 0].min()) if reach.any() else 1.0
    names = [findings.analysis.features[j] for j in strongest]
    return arrows(
        loadings[strongest] * stretch, names, float(np.ptp(points, axis=0).max())
    ), stretch


def arrows(tips: Floats, names: list[str], span: float, supplementary: int = 0) -> list[Trace]:
    """Labelled arrows from the origin, on a plot about `span` high. Labels step aside for each other.

    The last `supplementary` ones are set apart by colour.
    """
    notes: list[Trace] = []
    placed: list[tuple[float, float]] = []
    for index in np.argsort(np.abs(tips[:, 1])):
        (x, y), name = tips[index], names[index]
        height, step = y, 0.05 * span * (1 if y >= 0 else -1)
        while any(
            abs(height - b) < 0.99 * abs(step) and abs(x - a) < 0.45 * span for a, b in placed
        ):
            height += step / 4
        placed.append((x, height))
        apart = index >= len(tips) - supplementary
        tail = {"ax": 0, "ay": 0, "axref": "x", "ayref": "y"}
        notes.append(
            {
                "x": x,
                "y": y,
                "text": "",
                "arrowhead": 2,
                "arrowwidth": 1.3,
                "arrowcolor": RED if apart else GREY,
                **tail,
            }
        )
        side = "bottom" if y >= 0 else "top"
        notes.append(
            {
                "x": x,
                "y": height,
                "text": plain(name, 22),
                "showarrow": False,
                "yanchor": side,
                "font": {"size": 12} | ({"color": RED, "style": "italic"} if apart else {}),
            }
        )
    return notes


def outlier_map(found: Outliers) -> Plot:
    table = found.table
    points, flagged = table[["T²", "Q"]].to_numpy(), table["Flagged"].to_numpy()
    drawn = interpret.thin(points, MOST_POINTS)
    size = 7 if len(drawn) < 600 else 4
    traces = [
        _points(
            points[rows],
            table.index[rows],
            name=name,
            marker={"size": size, "opacity": 0.8, **style},
        )
        for name, rows, style in (
            ("Within the limits", drawn[~flagged[drawn]], {"color": BLUE}),
            ("Flagged", drawn[flagged[drawn]], {"color": RED, "symbol": "x"}),
        )
    ]
    style = {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1.5}}
    limits = [
        style | {f"{a}0": limit, f"{a}1": limit, f"{b}ref": "paper", f"{b}0": 0, f"{b}1": 1}
        for a, b, limit in (("x", "y", found.t2_limit), ("y", "x", found.q_limit))
        if np.isfinite(limit)
    ]
    chart = figure(
        "Outliers, with 95% limits",
        traces,
        420,
        xaxis=axis("T²: how far out within the kept components", rangemode="tozero"),
        yaxis=axis("Q: how far off them", rangemode="tozero"),
        shapes=limits,
        **legend_below(),
    )
    return Plot(chart, _thinning(len(drawn), len(points)).strip())
