"""The pictures of explained variance."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pca_app.figures import marks
from pca_app.figures.names import plain, short_names
from pca_app.figures.style import BLUE, DIVERGING, GREY, ORANGE, RED, Trace, axis, figure
from pca_app.figures.tables import number, without_rounding
from pca_core import Floats
from pca_core.interpret import Turning
from pca_core.messages import percent

_KEPT, _LOST = "rgba(22,131,196,0.3)", "rgba(230,159,0,0.25)"
_INVISIBLE = "rgba(0,0,0,0)"
_STILL = {"fixedrange": True}


def _moving(found: Turning, at: int, reach: float) -> list[Trace]:
    """The axis, the way of each point to it, its projection there, and the bars of the two variances."""
    angle, kept = found.degrees[at], found.kept[at]
    direction, cloud = (
        np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))]),
        found.points.to_numpy(),
    )
    feet = np.outer(cloud @ direction, direction)
    parts = (
        np.stack([cloud, feet, np.nan * feet], axis=1).reshape(-1, 2),
        np.outer([-reach, reach], direction),
        feet,
        np.array([[angle, kept], [angle, found.total]]),
        np.array([[angle, 0], [angle, kept]]),
    )
    return [{"type": "scatter"} | marks.coordinates(part) for part in parts]


def _sum(found: Turning, at: int) -> str:
    kept, total = float(found.kept[at]), found.total
    decimals = 2 - int(np.floor(np.log10(total) + 1e-9))
    whole, part = round(total, decimals), round(kept, decimals)  # so that the printed ones add up
    a, b, c = (
        f"{x:,.{max(decimals, 0)}f}" if 1e-3 < total < 1e7 else number(x, 3)
        for x in (part, whole - part, whole)
    )
    return f"Kept {a} + lost {b} = {c}" + (": this is PC1" if at == found.kept.argmax() else "")


def turning_axis(found: Turning, narrow: bool) -> go.Figure:
    """Plotly's slider steps through frames, so the axis turns without the server."""
    cloud, best = found.points.to_numpy(), int(found.kept.argmax())
    reach = 1.05 * float(np.linalg.norm(cloud, axis=1).max())
    start = best + (6 if best < 6 else -6)  # well off, so that there is something to find
    right = {"xaxis": "x2", "yaxis": "y2", "mode": "lines", "hoverinfo": "skip"}
    left = {"mode": "lines", "hoverinfo": "skip"}
    looks: list[Trace] = [
        left | {"line": {"color": ORANGE, "width": 1}},
        left | {"line": {"color": BLUE, "width": 2}},
        left | {"mode": "markers", "marker": {"color": BLUE, "size": 6}},
        right | {"line": {"color": ORANGE, "width": 7}},
        right | {"line": {"color": BLUE, "width": 7}},
    ]
    # Half a turn on, the axis is where it began.
    degrees = np.r_[found.degrees[-1] - 180, found.degrees, found.degrees[0] + 180]
    area, kept = right | {"type": "scatter", "x": degrees}, np.pad(found.kept, 1, "wrap")
    still = [
        area | {"y": kept, "fill": "tozeroy", "fillcolor": _KEPT, "line": {"color": BLUE}},
        area
        | {"y": np.full_like(kept, found.total), "fill": "tonexty", "fillcolor": _LOST}
        | {"line": {"color": GREY, "width": 1}},
    ]
    moving = [look | trace for look, trace in zip(looks, _moving(found, start, reach), strict=True)]
    dots = marks.points(cloud, found.points.index, marker={"color": GREY, "size": 6})
    at_once = {"mode": "immediate", "frame": {"duration": 0, "redraw": False}}
    at_once["transition"] = {"duration": 0}
    steps = [
        {"method": "animate", "label": _sum(found, at), "args": [[str(at)], at_once]}
        for at in range(len(found.degrees))
    ]
    slider = {
        "steps": steps,
        "active": start,
        "currentvalue": {"font": {"size": 15, "color": BLUE, "weight": "bold"}, "offset": 6},
        "font": {"color": _INVISIBLE, "size": 1},
        "ticklen": 0,
        "minorticklen": 0,
        "tickwidth": 0,
        "bgcolor": BLUE,
        "activebgcolor": BLUE,
        "borderwidth": 0,
        "transition": {"duration": 0},
        "pad": {"t": 44},
    }
    worst = int(found.kept.argmin())
    word = {"xref": "x2", "yref": "y2", "showarrow": False}
    words = [
        word | {"x": found.degrees[best], "y": found.total, "yanchor": "bottom", "text": "PC1"},
        word
        | {"x": found.degrees[best], "y": found.kept[best] / 2, "text": " Kept "}
        | {"xanchor": "left" if found.degrees[best] < 90 else "right"},
        word
        | {"x": found.degrees[worst].clip(20, 160), "text": "Lost"}
        | {"y": (found.kept[worst] + found.total) / 2},
    ]
    peak = {"type": "line", "xref": "x2", "yref": "y2", "y0": 0, "y1": found.total}
    peak |= {"x0": found.degrees[best], "x1": found.degrees[best]}
    across, up = map(plain, short_names(found.points.columns, 30))
    square = _STILL | {"range": [-reach, reach], "constrain": "domain", "showgrid": False}
    x, x2, y, y2 = (
        ([0, 1], [0, 1], [0.44, 1], [0, 0.28]) if narrow else ([0, 0.44], [0.54, 1], [0, 1], [0, 1])
    )
    chart = figure(
        "Turn the axis",
        [*still, *moving, dots],
        f"PC1 of these two columns keeps the most: {percent(found.kept[best] / found.total)}.",
        height=640 if narrow else 440,
        margin={"l": 54, "r": 12, "t": 52, "b": 104},
        xaxis=axis(across, domain=x, zeroline=True, **square),
        yaxis=axis(up, domain=y, scaleanchor="x", **square),
        xaxis2=axis("Angle of the axis", domain=x2, anchor="y2", **_STILL)
        | {"range": [0, 180], "dtick": 45, "ticksuffix": "°"},
        yaxis2=axis("Variance", domain=y2, anchor="x2", range=[0, 1.1 * found.total], **_STILL),
        sliders=[slider],
        annotations=words,
        shapes=[peak | {"line": {"color": GREY, "dash": "dot", "width": 1.5}}],
    )
    turned = list(range(len(still), len(still) + len(moving)))
    chart.frames = [
        {"name": str(at), "data": _moving(found, at, reach), "traces": turned}
        for at in range(len(found.degrees))
    ]
    return chart


def three_tables(parts: tuple[pd.DataFrame, ...], k: int, kept: float, note: str) -> go.Figure:
    """The table, its rank-k part and the remainder, on one colour scale."""
    table, values = parts[0], without_rounding(np.array(parts))
    # A few wild cells would leave all others pale.
    reach = float(np.quantile(np.abs(table), 0.98)) or float(np.abs(values).max()) or 1
    titles = [
        "The table<br>100%",
        f"= rank-{k} part<br>{percent(kept)}",
        f"+ remainder<br>{percent(max(1 - kept, 0))}",
    ]
    # The ticks are not drawn, but give the hover its names.
    rows, columns = (
        {"tickvals": np.arange(len(names)), "ticktext": [plain(name) for name in names]}
        | {"showticklabels": False, "ticks": "", "zeroline": False, "showgrid": False}
        | _STILL
        for names in (table.index, table.columns)
    )
    traces, layout = [], {}
    for i, (title, part) in enumerate(zip(titles, values, strict=True)):
        name = f"{i + 1}".removeprefix("1")
        traces.append(
            {
                "type": "heatmap",
                "z": part,
                "xaxis": f"x{name}",
                "coloraxis": "coloraxis",
                "hovertemplate": "%{y}, %{x}: %{z:.4~g}<extra></extra>",
            }
        )
        place = {"domain": [i * 0.345, i * 0.345 + 0.31], "side": "top", "anchor": "y"}
        layout[f"xaxis{name}"] = axis(title, **place, **columns)
    scale = [[0, RED], DIVERGING[1], [1, BLUE]]
    return figure(
        "The table is what k keeps, plus what it loses",
        traces,
        note,
        height=170 + min(230, 30 * len(table)),
        margin={"l": 4, "r": 4, "t": 104, "b": 8},
        yaxis=rows | {"autorange": "reversed"},
        coloraxis={
            "colorscale": scale,
            "cmin": -reach,
            "cmax": reach,
            "colorbar": {"thickness": 10},
        },
        **layout,
    )


def pictures(before: Floats, after: Floats, k: int, width: int) -> go.Figure:
    """Square pictures, above their reconstructions."""
    count, side = min(len(before), width // 64), before.shape[1]
    gap = max(1, side // 10)

    def strip(some: Floats) -> Floats:
        return np.hstack(
            list(np.pad(some[:count], ((0, 0), (0, gap), (0, gap)), constant_values=np.nan))
        )

    trace = {
        "type": "heatmap",
        "z": np.vstack([strip(before), strip(after)]),
        "colorscale": [[0, "#F3F6F9"], [1, "#1B2733"]],
        "zmin": np.nanmin(before),
        "zmax": np.nanmax(before),
        "showscale": False,
        "hoverinfo": "skip",
    }
    rows: Trace = {"tickvals": [side / 2, 1.5 * side + gap], "ticktext": ["Original", f"k = {k}"]}
    rows |= {"autorange": "reversed", "scaleanchor": "x", "showgrid": False, "zeroline": False}
    return figure(
        "The first rows as pictures",
        [trace],
        height=44 + 2 * min(100, (width - 70) // count),
        margin={"l": 60, "r": 4, "t": 36, "b": 8},
        xaxis={"visible": False, "constrain": "domain", "constraintoward": "left", **_STILL},
        yaxis=rows | _STILL,
    )
