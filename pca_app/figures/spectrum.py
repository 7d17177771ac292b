"""The scree and cumulative-variance charts, with no k chosen: `slider.js` moves points between traces.

Their size does not depend on the table's.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from pca_app.figures.slider import MOST_MARKS, marks, spectrum_id
from pca_app.figures.style import BLUE, GREY, PALE, RED, figure
from pca_app.findings import Findings
from pca_core import Decomposition

HEIGHT = 330
_MARGIN = {"l": 64, "r": 12, "t": 54, "b": 52, "autoexpand": False}
# Above the plot, because a flat spectrum leaves no corner free.
_LEGEND = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
_BLUE_SHADE, _GREY_SHADE = "rgba(22,131,196,0.4)", "rgba(138,151,165,0.2)"
_EMPTY: dict[str, Any] = {"x": [], "y": []}


def _axis(title: str, **more: Any) -> dict[str, Any]:
    """With fixed margins Plotly lays a chart out once, not twice: these redraw at every move of k."""
    return {
        "title": {"text": title, "standoff": 8},
        "automargin": False,
        "fixedrange": True,
        **more,
    }


def _layout(chart: str, across: str, result: Decomposition) -> dict[str, Any]:
    count = result.n_components
    if count <= MOST_MARKS:
        step = 1 if count <= 16 else 5 if count <= 40 else 10
        ticks = sorted({1, *range(step, count + 1, step)})
        axis = _axis(across, tickvals=ticks, tickangle=0, range=[0.4, count + 0.6])
    else:
        ticks = [m * 10**e for e in range(6) for m in ((1, 2, 5) if count < 700 else (1, 3))]
        span = [-0.05, np.log10(count) + 0.05]
        axis = _axis(f"{across} (log scale)", type="log", tickvals=ticks, range=span)
    meta = {"chart": chart, "spectrum": spectrum_id(result)}
    return {
        "xaxis": axis,
        "margin": _MARGIN,
        "meta": meta,
        "hovermode": "x",  # a low bar is then as easy to click as a high one
        "showlegend": True,
        "legend": _LEGEND,
    }


def scree(findings: Findings) -> go.Figure:
    result = findings.analysis.result
    x = marks(result.n_components)

    def part(name: str, colour: str, shade: str) -> dict[str, Any]:
        trace = {"name": name, "hovertemplate": "PC%{x}: %{y:.3~%}<extra></extra>"}
        if result.n_components <= MOST_MARKS:
            return trace | {"type": "bar", "marker": {"color": colour}}
        area = {"fill": "tozeroy", "fillcolor": shade, "line": {"color": colour, "width": 2}}
        return trace | area | {"type": "scatter", "mode": "lines+markers"}

    every = {"x": x, "y": result.explained_variance_ratio[x - 1]}
    traces = [part("Kept", BLUE, _BLUE_SHADE) | _EMPTY, part("Not kept", PALE, _GREY_SHADE) | every]
    if findings.suggestion:
        line = findings.suggestion.line / result.total_variance
        traces.append(
            {
                "type": "scatter",
                "name": "Noise",
                "x": x,
                "y": line[x - 1],
                "mode": "lines" if len(x) > 1 else "markers",
                "line": {"color": RED, "dash": "9px,9px", "width": 2},
                "hovertemplate": "Noise reaches %{y:.3~%}<extra></extra>",
            }
        )
    return figure(
        "Scree plot",
        traces,
        height=HEIGHT,
        **_layout("scree", "Component", result),
        yaxis=_axis("Share of variance", tickformat=".3~%", rangemode="tozero"),
        barmode="overlay",
    )


def cumulative(findings: Findings) -> go.Figure:
    result = findings.analysis.result
    x = marks(result.n_components)
    empty = _EMPTY | {"type": "scatter", "showlegend": False}
    mark = empty | {"cliponaxis": False, "hoverinfo": "skip"}
    curve = empty | {
        "mode": "lines+markers" if result.n_components <= 30 else "lines",
        "hovertemplate": "k = %{x}: %{text}<extra></extra>",
    }
    every = {"x": x, "y": result.cumulative_ratio[x - 1]}
    target = {
        "mode": "lines",
        "showlegend": True,
        "line": {"color": RED, "dash": "3px,3px", "width": 1.5},
    }
    traces = [
        mark | target,
        curve | every | {"line": {"color": GREY, "width": 1.5}},
        curve | {"line": {"color": BLUE, "width": 3}},
        mark
        | {
            "mode": "markers+text",
            "marker": {"color": BLUE, "size": 13},
            "textfont": {"weight": "bold"},
        },
    ]
    return figure(
        "Cumulative variance",
        traces,
        height=HEIGHT,
        **_layout("cumulative", "Components kept", result),
        yaxis=_axis("Variance kept", tickformat=".0%", range=[0, 1.08]),
    )
