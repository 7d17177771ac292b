"""Heatmaps and bars, with a row for each column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pca_app.figures import series
from pca_app.figures.names import plain, short_names, width_of
from pca_app.figures.style import BLUE, DIVERGING, WIDTH, axis, figure
from pca_app.figures.tables import without_rounding
from pca_app.findings import Findings
from pca_core import Floats, Ints, interpret

MOST_COMPONENTS = 10
# Up to so many rows, a heatmap has them all. Of more, it has about a screenful.
_FEW_ROWS, _STRONGEST = 50, 24


def _named_rows(names: Sequence[str]) -> dict[str, Any]:
    """Rows by position, so that names that look like numbers or dates stay names."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [plain(name) for name in names],
        "tickfont": {"size": 12 if len(names) <= 20 else 11},
        "range": [len(names) - 0.5, -0.5],
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }


def _strongest_rows(values: Floats, always: Ints) -> Ints:
    """Those that weigh most in any component, each under the component that it weighs most in."""
    sizes = np.abs(values)
    weight = (sizes / sizes.max(axis=0).clip(1e-300)).max(axis=1)
    weight[always] = np.inf
    top = np.argsort(-weight, kind="stable")[: max(_STRONGEST, len(always))]
    return top[np.lexsort((-sizes[top].max(axis=1), sizes[top].argmax(axis=1)))]


def _format_up_to(largest: float) -> str:
    """The same decimals in every cell, as far as that is short."""
    if not 1e-3 < largest < 1e6:
        return "z.2g"
    power = int(np.floor(np.log10(0.999 * largest)))
    return f"z,.{max(0, 2 - power) if power >= 0 else 1 - power}f"


def heatmap(
    title: str,
    table: pd.DataFrame,
    width: int = WIDTH,
    reach: float = 0,
    always: Ints | None = None,
    note: str = "",
) -> go.Figure:
    """Its cells are bars, because Plotly saves a heatmap as a picture, also inside an SVG."""
    values, rows = without_rounding(table.to_numpy()), np.arange(len(table))
    if len(table) > _FEW_ROWS:
        rows = _strongest_rows(values, rows[:0] if always is None else always)
        note += f"The {len(rows)} strongest of {len(table):,} columns."
    short = short_names(table.index, 24 if width - 45 * values.shape[1] >= 180 else 15)
    names, values, reach = (
        [short[j] for j in rows],
        values[rows],
        reach or np.abs(values).max() or 1,
    )
    up, across = np.indices(values.shape).reshape(2, -1)
    cells = {
        "type": "bar",
        "orientation": "h",
        "y": up,
        "base": across - 0.48,
        "x": np.full(values.size, 0.96),
        "width": 0.92,
        "marker": {
            "color": values.ravel(),
            "colorscale": DIVERGING,
            "cmin": -reach,
            "cmax": reach,
            "line": {"width": 0},
        },
        "hovertext": [
            f"{plain(table.index[int(rows[i])])}<br>{table.columns[j]}: {values[i, j]:.4g}"
            for i, j in zip(up.tolist(), across.tolist(), strict=True)
        ],
        "hoverinfo": "text",
    }
    # Text of our own follows the theme; a bar's would pick its colour as if cells were opaque.
    texts = [format(value, _format_up_to(reach)) for value in values.ravel()]
    room = (width - 24 - max(width_of(name, 12) for name in names)) / values.shape[1] - 2
    size = min(12, int(room / max(width_of(text, 1) for text in texts)))
    numbers = {"type": "scatter", "mode": "text", "x": across, "y": up, "text": texts}
    # Below 8 pixels they cannot be read, and are left to the hover.
    legible = [numbers | {"textfont": {"size": size}, "hoverinfo": "skip"}] if size >= 8 else []
    top = 72 if note else 52
    columns_axis = _named_rows(list(table.columns)) | {"side": "top", "automargin": False}
    columns_axis |= {"range": [-0.5, values.shape[1] - 0.5], "tickangle": 0}
    return figure(
        title,
        [cells, *legible],
        note,
        height=top + 8 + len(rows) * int(np.clip(376 // len(rows), 15, 28)),
        margin={"l": 8, "r": 8, "t": top, "b": 8},
        barmode="overlay",
        yaxis=_named_rows(names),
        xaxis=columns_axis | {"tickfont": {"size": int(np.clip(room / 2.6, 6, 12))}},
    )


def described_loadings(findings: Findings) -> pd.DataFrame:
    """Of the kept components that are put into words."""
    return interpret.loadings(findings.basis, min(findings.kept, findings.leading.stop))


def by_column(
    findings: Findings,
    title: str,
    table: pd.DataFrame,
    width: int = WIDTH,
) -> go.Figure:
    """Curves if the columns lie along an axis, and else a heatmap with all that the sentences name."""
    if findings.analysis.curve is not None:
        return series.curves(findings, title, table.to_numpy())
    table = table.iloc[:, :MOST_COMPONENTS]
    note = f"The first {table.shape[1]} of {findings.kept} components. "
    return heatmap(
        title,
        table,
        width,
        always=interpret.described(described_loadings(findings)),
        note=note if table.shape[1] < findings.kept else "",
    )


def bars(
    title: str, values: pd.Series[float], unit: str, tick_format: str = "", most: int = 15
) -> go.Figure:
    """The largest of `values`."""
    top = np.argsort(-values.to_numpy(), kind="stable")[:most]
    names = short_names(values.index, 24)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": without_rounding(np.asarray(values, np.float64)[top]),
        "marker": {"color": BLUE},
        "hovertext": [plain(name) for name in values.index[top]],
        "hovertemplate": f"%{{hovertext}}: %{{x:{'.1%' if tick_format else '.4~g'}}}<extra></extra>",
    }
    return figure(
        title,
        [trace],
        f"The {most} largest of {len(values):,}." * (len(values) > most),
        height=100 + 22 * len(top),
        xaxis=axis(
            unit, tickformat=tick_format, fixedrange=True, showgrid=True, rangemode="tozero"
        ),
        yaxis=_named_rows([names[j] for j in top]),
    )
