"""The correlation circle."""

import numpy as np
import plotly.graph_objects as go

from pca_app.figures import marks
from pca_app.figures.labels import FONT_SIZE
from pca_app.figures.names import short_names, width_of
from pca_app.figures.plane import Plane, lean_of, name_length
from pca_app.figures.style import BLUE, GREY, RED, WIDTH, axis_title, figure
from pca_app.findings import Findings
from pca_core import Floats, Ints, interpret

# Up to so many columns, each has an arrow and a name, and up to twice as many if they are as short
# as a questionnaire's. More would be a tangle, so only the best shown have.
_FEW_COLUMNS, _SHORT_NAME, _STRONGEST, _MOST_DOTS = 20, 8, 12, 800
_LARGEST_RADIUS = 160  # in pixels
_RING = np.column_stack([wave(np.linspace(0, 2 * np.pi, 49)) for wave in (np.cos, np.sin)])


def supplementary_arrows(findings: Findings) -> dict[str, Floats]:
    x, y = findings.plane
    found = findings.associations(max(x, y, findings.leading.stop))
    return {
        name: one.correlations[[x - 1, y - 1]]
        for name, one in found.items()
        if one.correlations is not None
    }


def correlation_circle(findings: Findings, width: int = WIDTH) -> go.Figure:
    basis, (x, y) = findings.basis, findings.plane
    own, beside = basis.column_correlations([x - 1, y - 1]), supplementary_arrows(findings)
    named = _most_telling(own, whole := findings.analysis.features)
    dotted = np.setdiff1d(interpret.thin(own, _MOST_DOTS), named)
    apart = np.array(list(beside.values())).reshape(-1, 2)
    tips = np.vstack([apart, own[named]])
    short = short_names(whole, name_length(width))
    dots = {"color": BLUE, "size": 4 if len(dotted) < 200 else 3, "opacity": 0.45}
    traces = [
        marks.points(own[dotted], (whole[j] for j in dotted), marker=dots),
        marks.arrows(own[named], BLUE),
        marks.arrows(apart, RED),
        marks.points(tips, [*beside, *(whole[j] for j in named)], marker={"opacity": 0}),
    ]
    texts = dict(enumerate([*short_names(beside, name_length(width)), *(short[j] for j in named)]))
    plane = _plane(tips, list(texts.values()), width)
    fonts = {at: {"color": RED, "style": "italic"} for at in range(len(beside))}
    labels = plane.labels(np.vstack([tips, own[dotted]]), texts, len(tips), [_RING], fonts)
    note = marks.thinning(len(dotted) + len(named), len(own), "columns")
    if len(labels) < len(own) + len(beside):
        note += f"{len(labels):,} of {len(own) + len(beside):,} named. "
    ring = {"x0": -1, "y0": -1, "x1": 1, "y1": 1, "line": {"color": GREY, "width": 1}}
    return figure(
        "Correlation circle",
        traces,
        note + "Red: supplementary." * bool(beside),
        **plane.titled(
            axis_title(basis, x),
            axis_title(basis, y),
            tickvals=[-1, -0.5, 0, 0.5, 1],
            showgrid=False,
        ),
        shapes=[ring | {"type": "circle", "layer": "below"}],
        annotations=labels,
    )


def _plane(tips: Floats, names: list[str], width: int) -> Plane:
    """The ring shrinks, by up to a third, to leave the names room beyond their arrows."""
    widths = np.array([width_of(name, FONT_SIZE) for name in names]) * np.sign(tips[:, 0])
    sideways = np.abs(tips[:, 0]) > np.abs(tips[:, 1]) / 2
    for radius in range(_LARGEST_RADIUS, 2 * _LARGEST_RADIUS // 3, -5):
        ends = np.append((tips[:, 0] + widths / radius)[sideways], [-1, 1])
        plane = Plane.around(np.array([[ends.min(), -1], [ends.max(), 1]]), width, equal=True)
        if np.ptp(plane.pixels(_RING)[:, 0]) >= 2 * radius:
            return plane
    return Plane.around(_RING, width, equal=True, lean=lean_of(tips))


def _most_telling(tips: Floats, names: list[str]) -> Ints:
    """The longest first. Of many, the longest in each of several directions, or they would be one."""
    order = np.argsort(-np.linalg.norm(tips, axis=1), kind="stable")
    if len(tips) <= _FEW_COLUMNS * (2 if np.mean([*map(len, names)]) <= _SHORT_NAME else 1):
        return order
    sectors = (np.arctan2(*tips[order].T) * _STRONGEST / np.pi).round()
    return order[np.sort(np.unique(sectors, return_index=True)[1])[:_STRONGEST]]
