"""Points and arrows, and the words for how many of them are drawn."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pca_app.figures.names import plain
from pca_app.figures.style import Trace
from pca_core import Floats

# A browser draws and hovers over so many vector marks without delay.
MOST_POINTS = 3_000


def point_size(count: int) -> int:
    return 9 if count <= 50 else 7 if count < 600 else 4


def coordinates(places: Floats) -> Trace:
    fits_float32 = 1e-20 < np.nanmax(np.abs(places), initial=0) < 1e20  # which halves what is sent
    return dict(zip("xyz", places.T.astype(np.float32) if fits_float32 else places.T, strict=False))


def points(places: Floats, names: Iterable[object], **more: Any) -> Trace:
    """In two dimensions or three. Hovering gives the whole name and the values."""
    axes = "xyz"[: places.shape[1]]
    values = ", ".join(f"%{{{axis}:.4~g}}" for axis in axes)
    return {
        "type": "scatter3d" if len(axes) == 3 else "scatter",
        "mode": "markers",
        "hovertext": [plain(name) for name in names],
        "hovertemplate": f"%{{hovertext}}<br>{values}<extra></extra>",
        "showlegend": False,
        **coordinates(places),
        **more,
    }


def arrows(tips: Floats, colour: str) -> Trace:
    """From the origin."""
    x, y = np.stack([0 * tips, tips, np.nan * tips], axis=1).reshape(-1, 2).T
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 8, 0] * len(tips)}
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x,
        "y": y,
        "line": {"color": colour, "width": 1.2},
        "marker": head | {"color": colour, "opacity": 1, "line": {"width": 0}},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def thinning(drawn: int, total: int, what: str = "rows") -> str:
    return f"{drawn:,} of {total:,} {what} drawn, with the most extreme. " * (drawn < total)
