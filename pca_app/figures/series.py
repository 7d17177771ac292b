"""Plots along an axis: loadings over wavelengths, and scores over time."""

import numpy as np
import plotly.graph_objects as go

from pca_app.figures.names import plain
from pca_app.figures.plane import HEIGHT
from pca_app.figures.style import COLOURS, axis, axis_title, figure, legend_below
from pca_app.findings import Findings
from pca_core import Floats, Ints

_MOST_CURVES, _MOST_POINTS = 4, 2_000
_DASHES = ["solid", "dash", "dot", "dashdot"]


def _outline(values: Floats) -> Ints:
    """Points that draw the same line at a screen's resolution: the ends of each short stretch."""
    if len(values) <= _MOST_POINTS:
        return np.arange(len(values))
    size = -(-2 * len(values) // _MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    starts = size * np.arange(len(stretches))
    return np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))


def _lines(
    findings: Findings, x: Floats, curves: Floats, numbers: list[int]
) -> list[dict[str, object]]:
    order, traces = np.argsort(x, kind="stable")[: np.count_nonzero(~np.isnan(x))], []
    for index, (number, values) in enumerate(zip(numbers, curves[order].T, strict=True)):
        drawn = _outline(values)
        line = {"color": COLOURS[index], "width": 2 if len(drawn) < 300 else 1.2}
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": axis_title(findings.basis, number),
                "x": x[order[drawn]],
                "y": values[drawn],
                "line": line | {"dash": _DASHES[index] if len(drawn) < 300 else "solid"},
                "hovertemplate": "%{y:.3g}",
            }
        )
    return traces


def curves(findings: Findings, title: str, values: Floats) -> go.Figure:
    """`values` has a column for each component, and a row for each place in `findings.analysis.curve`."""
    assert findings.analysis.curve is not None
    shown = min(values.shape[1], _MOST_CURVES)
    return figure(
        title,
        _lines(findings, findings.analysis.curve, values[:, :shown], list(range(1, shown + 1))),
        f"The first {shown} of {findings.k} components." * (shown < findings.k),
        height=HEIGHT,
        xaxis=axis("Column"),
        yaxis=axis("", zeroline=True, exponentformat="power"),
        hovermode="x unified",
        **legend_below(),
    )


def over_time(findings: Findings) -> go.Figure:
    dates, number = findings.analysis.with_rows().prepared.dates, findings.view.y
    assert dates is not None
    scores = findings.basis.scores(findings.result.rows(), [number - 1])
    return figure(
        "Scores over time",
        _lines(findings, 1000 * dates.seconds, scores, [number]),
        height=HEIGHT,
        xaxis=axis(plain(dates.column), type="date"),
        yaxis=axis(axis_title(findings.basis, number), showgrid=True),
        hovermode="x unified",
    )
