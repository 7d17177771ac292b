"""Plots with a mark for each column."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pca_app.figures import series
from pca_app.figures.samples import arrows
from pca_app.figures.style import BLUE, DIVERGING, GREY, axis, axis_title, figure, plain
from pca_app.findings import Findings
from pca_core import Floats, interpret

MOST_COLUMNS, MOST_COMPONENTS = 20, 10


def _named_rows(names: "pd.Index[Any]") -> dict[str, Any]:
    """Rows by position, so that names that look like numbers or dates stay names."""
    text = [plain(name, 24) for name in names]
    return {
        "tickvals": list(range(len(text))),
        "ticktext": text,
        "autorange": "reversed",
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }


def heatmap(
    title: str, table: pd.DataFrame, number_format: str = ".2f", reach: float = 0
) -> go.Figure:
    """The first components of `table`, and of its rows those that weigh most in any of them."""
    table = table.iloc[:, :MOST_COMPONENTS]
    sizes = np.abs(table.to_numpy())
    weight = (sizes / np.maximum(sizes.max(axis=0), 1e-300)).max(axis=1)
    if len(table) > MOST_COLUMNS:
        title += f": top {MOST_COLUMNS} of {len(table):,}"
        top = np.argsort(-weight, kind="stable")[:MOST_COLUMNS]
        table = table.iloc[top[np.argsort(sizes[top].argmax(axis=1), kind="stable")]]
    reach = reach or float(sizes.max())
    trace = {
        "type": "heatmap",
        "z": table.to_numpy(),
        "x": list(table.columns),
        "colorscale": DIVERGING,
        "zmin": -reach,
        "zmax": reach,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    # Text of our own follows the theme; a heatmap's would pick its colour as if cells were opaque.
    rows, columns = np.indices(table.shape).reshape(2, -1)
    labels = {
        "type": "scatter",
        "mode": "text",
        "x": list(table.columns[columns]),
        "y": rows,
        "text": [format(value, number_format) for value in table.to_numpy().ravel()],
        "textfont": {"size": 12 if table.shape[1] <= 6 else 9},
        "hoverinfo": "skip",
    }
    rows_axis = _named_rows(table.index) | {"autorange": False, "range": [len(table) - 0.5, -0.5]}
    columns_axis = {"fixedrange": True, "automargin": True, "range": [-0.5, table.shape[1] - 0.5]}
    return figure(
        title,
        [trace, labels],
        84 + 26 * len(table),
        margin={"l": 8, "r": 12, "t": 40, "b": 44},
        yaxis=rows_axis,
        xaxis=columns_axis,
    )


def by_column(
    findings: Findings, title: str, table: pd.DataFrame, number_format: str = ".2f"
) -> go.Figure:
    """Curves if the columns lie along an axis, and else a heatmap."""
    if findings.analysis.curve is not None:
        return series.curves(findings, title, table.to_numpy())
    return heatmap(title, table, number_format)


def correlation_circle(findings: Findings) -> go.Figure:
    basis, x, y = findings.basis, findings.view.x, findings.view.y
    table = interpret.correlations(basis, max(x, y)).iloc[:, [x - 1, y - 1]]
    found = findings.associations(max(x, y, findings.leading.stop))
    beside = {
        name: one.correlations[[x - 1, y - 1]]
        for name, one in found.items()
        if one.correlations is not None
    }
    tips = table.to_numpy()
    order = np.argsort(-np.linalg.norm(tips, axis=1), kind="stable")
    shown = interpret.thin(tips, 800)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": tips[shown, 0],
        "y": tips[shown, 1],
        "marker": {
            "color": BLUE,
            **({"size": 7} if len(shown) < 100 else {"size": 3, "opacity": 0.4}),
        },
        "hovertext": [plain(name, 60) for name in table.index[shown]],
        "hoverinfo": "text",
    }
    named = order[: 8 if len(order) < 100 else 5]
    ring = {
        "type": "circle",
        "x0": -1,
        "y0": -1,
        "x1": 1,
        "y1": 1,
        "line": {"color": GREY, "width": 1},
    }
    span = {"range": [-1.25, 1.25], "constrain": "domain", "dtick": 0.5}
    return figure(
        "Correlation circle"
        + (f": {len(shown):,} of {len(tips):,}" if len(shown) < len(tips) else ""),
        [dots],
        440,
        xaxis=axis(axis_title(basis, x), **span),
        yaxis=axis(axis_title(basis, y), scaleanchor="x", **span),
        shapes=[ring],
        annotations=arrows(
            np.vstack([tips[named], *beside.values()]),
            [*table.index[named], *beside],
            2.2,
            len(beside),
        ),
    )


def bars(
    title: str, values: "pd.Series[float]", unit: str, tick_format: str = "", most: int = 15
) -> go.Figure:
    """The largest of `values`."""
    top = values.nlargest(most)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": top.to_numpy(),
        "marker": {"color": BLUE},
        "hovertemplate": "%{x}<extra></extra>",
    }
    title += f": top {most} of {len(values):,}" if len(values) > most else ""
    x_axis = axis(unit, tickformat=tick_format, fixedrange=True)
    return figure(title, [trace], 100 + 24 * len(top), xaxis=x_axis, yaxis=_named_rows(top.index))


def pictures(before: Floats, after: Floats, k: int) -> go.Figure:
    """Rows of 64 pixels as pictures, above their reconstructions."""

    def strip(rows: Floats) -> Floats:
        framed = np.pad(rows.reshape(-1, 8, 8), ((0, 0), (0, 1), (0, 1)), constant_values=np.nan)
        return np.hstack(list(framed))

    trace = {
        "type": "heatmap",
        "z": np.vstack([strip(before), strip(after)]),
        "colorscale": [[0, "#F3F6F9"], [1, "#1B2733"]],
        "zmin": 0,
        "zmax": 16,
        "showscale": False,
        "hoverinfo": "skip",
    }
    rows = _named_rows(pd.Index(["Original", f"k = {k}"])) | {
        "tickvals": [3.5, 12.5],
        "scaleanchor": "x",
    }
    return figure("Digits, before and after", [trace], 230, xaxis={"visible": False}, yaxis=rows)
