"""The scree and cumulative-variance charts. Their size does not depend on the table's."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from pca_app.figures.style import BLUE, GREY, PALE, RED, figure
from pca_app.findings import Findings, percent
from pca_core import Ints

HEIGHT = 330
_MARGIN = {"l": 64, "r": 12, "t": 54, "b": 52, "autoexpand": False}
_MOST_BARS = 64
_HOVER = "PC%{x}: %{y:.3~%}<extra></extra>"


def _numbers(count: int, k: int) -> Ints:
    """The components to draw: all, or for a logarithmic axis, ever fewer of the later ones."""
    if count <= _MOST_BARS:
        return np.arange(1, count + 1)
    return np.union1d(np.geomspace(1, count, 150).round(), [k]).astype(np.intp)


def _axis(title: str, **more: Any) -> dict[str, Any]:
    """With fixed margins Plotly lays a chart out once, not twice: these redraw at every move of k."""
    return {"title": {"text": title}, "automargin": False, "fixedrange": True, **more}


def _x_axis(title: str, count: int) -> dict[str, Any]:
    if count <= _MOST_BARS:
        step = 1 if count <= 16 else 5 if count <= 40 else 10
        ticks = sorted({1, *range(step, count + 1, step)})
        return _axis(title, tickvals=ticks, tickangle=0, range=[0.4, count + 0.6])
    ticks = [m * 10**e for e in range(6) for m in ((1, 2, 5) if count < 700 else (1, 3))]
    span = [-0.05, np.log10(count) + 0.05]
    return _axis(f"{title} (log scale)", type="log", tickvals=ticks, range=span)


def scree(findings: Findings) -> go.Figure:
    result, k = findings.analysis.result, findings.k
    x = _numbers(result.n_components, k)
    y = result.explained_variance_ratio[x - 1]
    traces: list[dict[str, Any]] = []
    for name, colour, part in (("Kept", BLUE, x <= k), ("Not kept", PALE, x > k)):
        trace = {
            "name": name,
            "x": x[part],
            "y": y[part],
            "marker": {"color": colour},
            "hovertemplate": _HOVER,
        }
        if result.n_components <= _MOST_BARS:
            traces.append(trace | {"type": "bar"})
        else:
            traces.append(trace | {"type": "scatter", "mode": "lines+markers", "fill": "tozeroy"})
    if findings.suggestion:
        line = findings.suggestion.line / result.explained_variance.sum()
        at = x[x <= len(line)]
        traces.append(
            {
                "type": "scatter",
                "name": "Noise",
                "x": at,
                "y": line[at - 1],
                "mode": "lines" if len(at) > 1 else "markers",
                "line": {"color": RED, "dash": "dash", "width": 2},
                "hovertemplate": "Noise reaches %{y:.3~%}<extra></extra>",
            }
        )
    return figure(
        "Scree plot",
        traces,
        HEIGHT,
        xaxis=_x_axis("Component", result.n_components),
        margin=_MARGIN,
        yaxis=_axis("Share of variance", tickformat=".3~%", rangemode="tozero"),
        barmode="overlay",
        showlegend=True,
        # Above the plot, because a flat spectrum leaves no corner free.
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    )


def cumulative(findings: Findings) -> go.Figure:
    result, k, target = findings.analysis.result, findings.k, findings.view.target
    count = result.n_components
    x = _numbers(count, k)
    y, kept = result.cumulative_ratio[x - 1], result.cumulative_ratio[k - 1]
    curve: dict[str, Any] = {
        "type": "scatter",
        "mode": "lines+markers" if count <= 30 else "lines",
        "hovertemplate": "%{x} components: %{y:.1%}<extra></extra>",
    }
    indent = "\u00a0" * 12 * bool(kept <= 0.08)  # clear of the curve, with no room below it
    late = (np.log(k) / np.log(count) if count > _MOST_BARS else k / count) > 0.7
    traces: list[dict[str, Any]] = [
        curve | {"x": x[x >= k], "y": y[x >= k], "line": {"color": GREY, "width": 1.5}},
        curve | {"x": x[x <= k], "y": y[x <= k], "line": {"color": BLUE, "width": 3}},
        {
            "type": "scatter",
            "mode": "markers+text",
            "x": [k],
            "y": [kept],
            "text": [f"{indent}<b>k = {k:,}: {percent(kept)}</b>"],
            "textposition": "top left"
            if late
            else "bottom right"
            if kept > 0.08
            else "middle right",
            "marker": {"color": BLUE, "size": 13},
            "cliponaxis": False,
            "hoverinfo": "skip",
        },
    ]
    shapes = []
    if target is not None:
        label = {
            "text": f"Target {100 * target:.4g}%",
            "textposition": "end" if not late else "start",
            "yanchor": "top",
        }
        line = {"color": RED, "dash": "dot", "width": 1.5}
        span = {"xref": "paper", "x0": 0, "x1": 1, "y0": target, "y1": target}
        shapes.append({"type": "line", "line": line, "label": label, **span})
    return figure(
        "Cumulative variance",
        traces,
        HEIGHT,
        xaxis=_x_axis("Components kept", count),
        margin=_MARGIN,
        yaxis=_axis("Variance kept", tickformat=".0%", range=[0, 1.08]),
        shapes=shapes,
    )
