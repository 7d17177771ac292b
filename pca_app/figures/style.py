"""One look for every figure, readable on light and dark pages, and another for paper."""

import textwrap
from typing import Any

import plotly.graph_objects as go

from pca_core import Basis

type Trace = dict[str, Any]

# Okabe and Ito's colour-blind-safe colours, then five more. Grey is kept for what is no group.
BLUE, ORANGE, RED, GREY = "#1683C4", "#E69F00", "#D55E00", "#8A97A5"
PALE = "rgba(138,151,165,0.4)"
COLOURS = [BLUE, ORANGE, "#009E73", "#CC79A7", "#56B4E9", RED, "#B5A900"]
COLOURS += ["#7B5CD6", "#9C6B4E", "#7CC24A", "#D6246E", "#2CC7B8"]
SYMBOLS = ["circle", "square", "diamond", "cross", "x"]
# In 3D the last two are drawn as letters, thin or not at all.
SYMBOLS_IN_SPACE = [*SYMBOLS[:3], "square-open", "diamond-open"]
# Translucent, so that the page's own text colour stays readable on it, light or dark.
DIVERGING = [
    [0, "rgba(213,94,0,0.7)"],
    [0.5, "rgba(138,151,165,0.08)"],
    [1, "rgba(22,131,196,0.7)"],
]
# Viridis without its darkest end, which a dark page would swallow.
SHADES = ["#5B4FB0", "#2A8A9E", "#4CC26C", "#E6C700"]
# For figures that no browser has told of its width, as in the report.
WIDTH = 500

_INK, _RULE = "#1B2733", "#E6EAEE"
_RULED = {"gridcolor": _RULE, "zerolinecolor": "#C3CBD3", "linecolor": _INK}
PAPER = {
    "layout": {
        "font": {"family": "Arial, Helvetica, sans-serif", "color": _INK, "size": 12},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "xaxis": _RULED | {"showgrid": False},
        "yaxis": _RULED,
    }
}
"""The Plotly template of saved charts and of the report."""

_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"format": "png", "scale": 4},
}


def config_for(chart: go.Figure) -> dict[str, Any]:
    # A chart that cannot zoom has no use for the tool bar, which is slow to draw.
    return _CONFIG | {"displayModeBar": False} if chart.layout.xaxis.fixedrange else _CONFIG


def axis_title(basis: Basis, number: int) -> str:
    return f"{basis.names([number - 1])[0]}, {basis.ratios[number - 1]:.1%}"


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 8}, "automargin": True, **more}


def figure(title: str, traces: list[Trace], note: str = "", **layout: Any) -> go.Figure:
    """`note` stands under the title, so that it is saved with the chart."""
    base = {
        "title": {
            "text": title,
            "subtitle": {"text": note, "font": {"size": 11}},
            "x": 0,
            "xref": "container",
            "y": 1 - 20 / layout["height"],
            "yanchor": "bottom",
            "pad": {"l": 4},
            "font": {"size": 15},
        },
        "margin": {"l": 8, "r": 12, "t": 52 if note else 36, "b": 8},
        "showlegend": False,
        # An empty template leaves the colours of text and grid to the page's theme.
        "template": {},
    }
    return go.Figure(traces, base | layout)


def wrapped(note: str, width: int) -> list[str]:
    return textwrap.wrap(note, int(width / 5.4))  # pixels to a letter of the note's font


def legend_below() -> dict[str, Any]:
    place = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
    return {"showlegend": True, "legend": place}
