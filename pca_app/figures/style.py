"""One look for every figure, readable on light and dark pages."""

import html
from typing import Any

import plotly.graph_objects as go

from pca_core import Basis
from pca_core.messages import shortened

# Okabe and Ito's colour-blind-safe colours. Groups also differ in marker shape.
BLUE, ORANGE, RED, GREY = "#1683C4", "#E69F00", "#D55E00", "#8A97A5"
PALE = "rgba(138,151,165,0.4)"
COLOURS = [BLUE, ORANGE, "#009E73", "#CC79A7", "#56B4E9", RED, "#B5A900", GREY]
SYMBOLS = ["circle", "square", "diamond", "cross", "x"]
# Translucent, so that the page's own text colour stays readable on it, light or dark.
DIVERGING = [
    [0, "rgba(213,94,0,0.7)"],
    [0.5, "rgba(138,151,165,0.08)"],
    [1, "rgba(22,131,196,0.7)"],
]

_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"format": "png", "scale": 3},
}


def config_for(chart: go.Figure) -> dict[str, Any]:
    # A chart that cannot zoom has no use for the tool bar, which is slow to draw.
    return _CONFIG | {"displayModeBar": False} if chart.layout.xaxis.fixedrange else _CONFIG


def plain(text: object, length: int = 40) -> str:
    """User text that Plotly will show as it is, not as links, styles or templates."""
    return html.escape(shortened(str(text), length), quote=False).replace("%{", "%&#123;")


def axis_title(basis: Basis, number: int) -> str:
    return f"{basis.names([number - 1])[0]}, {basis.ratios[number - 1]:.1%}"


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 8}, "automargin": True, **more}


def figure(title: str, traces: list[dict[str, Any]], height: int, **layout: Any) -> go.Figure:
    base = {
        "title": {
            "text": title,
            "x": 0,
            "xref": "container",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 8, "l": 2},
            "font": {"size": 15},
        },
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 40, "b": 8},
        "showlegend": False,
        # An empty template leaves the colours of text and grid to the page's theme.
        "template": {},
    }
    return go.Figure(traces, base | layout)


def legend_below(title: str = "") -> dict[str, Any]:
    place = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
    return {
        "showlegend": True,
        "legend": place | {"title": {"text": title, "side": "left"}, "itemsizing": "constant"},
    }
