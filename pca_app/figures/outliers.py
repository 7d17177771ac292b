"""The map of T² and Q."""

import numpy as np
import plotly.graph_objects as go

from pca_app.figures import marks
from pca_app.figures.names import short_names
from pca_app.figures.plane import Plane, name_length
from pca_app.figures.style import BLUE, GREY, RED, WIDTH, figure
from pca_core import interpret
from pca_core.interpret import Outliers

_MOST_NAMED = 12


def outlier_map(found: Outliers, width: int = WIDTH) -> go.Figure:
    table = found.table
    points, flagged = table[["T²", "Q"]].to_numpy(), table["Flagged"].to_numpy()
    named = found.worst(_MOST_NAMED)
    named = named[flagged[named]]
    drawn = np.union1d(interpret.thin(points, marks.MOST_POINTS), named)
    look = {"size": marks.point_size(len(drawn)), "opacity": 0.85}
    traces = [
        marks.points(points[rows], table.index[rows], name=name, marker=look | style)
        for name, rows, style in (
            ("Within the limits", drawn[~flagged[drawn]], {"color": BLUE}),
            ("Flagged", drawn[flagged[drawn]], {"color": RED, "symbol": "x"}),
        )
    ]
    dashes = {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1.5}}
    limits = np.array([found.t2_limit, found.q_limit])
    lines = [
        dashes | {f"{a}0": limit, f"{a}1": limit, f"{b}ref": "paper", f"{b}0": 0, f"{b}1": 1}
        for a, b, limit in zip("xy", "yx", limits, strict=True)
        if np.isfinite(limit)
    ]
    corner = np.nan_to_num(limits, posinf=0)
    plane = Plane.around(np.vstack([points[drawn], np.zeros(2), corner]), width, equal=False)
    (x, y), (right, top) = corner, plane.high
    dashed = [np.array([[x, 0], [x, top]]), np.array([[0, y], [right, y]])]
    at, names = (
        np.searchsorted(drawn, named).tolist(),
        short_names(table.index[named], name_length(width)),
    )
    return figure(
        "Outliers",
        traces,
        marks.thinning(len(drawn), len(points)) + "Dashes are 95% limits.",
        **plane.titled("T²: how far out within the kept components", "Q: how far off them"),
        shapes=lines,
        annotations=plane.labels(points[drawn], dict(zip(at, names, strict=True)), lines=dashed),
    )
