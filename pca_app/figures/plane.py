"""A scatter plot whose every pixel is known beforehand, so that labels can be placed on it.

Margins and ranges are fixed. Drawn wider than it was laid out for, it only gains room.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pca_app.figures import labels
from pca_app.figures.names import plain, width_of
from pca_app.figures.style import GREY, Trace, wrapped
from pca_core import Floats

HEIGHT = 450
# Only on a phone is a chart narrower. There names are shorter, and a drag scrolls instead of zooming.
PHONE = 420
_LEFT, _RIGHT, _TOP, _BOTTOM, _BAR = 58, 10, 46, 44, 84
_NOTE_LINE = 14
_LEGEND_FONT, _LEGEND_LINE, _LEGEND_SYMBOL = 12, 21, 46
# A legend at the side must leave the plot this wide.
_LEAST_WIDTH = 330
# Between the outermost marks and the frame.
_PADDING = 20
_ANCHORS = {-1: ("right", "top"), 0: ("center", "middle"), 1: ("left", "bottom")}


def lean_of(tips: Floats) -> float:
    """The side to which more arrows point needs more room for their names."""
    return 0.5 + 0.45 * float(np.tanh(3 * tips[:, 0].sum() / (np.abs(tips).sum() or 1)))


def name_length(width: int) -> int:
    return 13 if width < PHONE else 22


@dataclass(frozen=True, eq=False)
class Plane:
    size: Floats
    """Of the plot within its margins."""
    low: Floats
    high: Floats
    layout: dict[str, Any]

    @classmethod
    def around(
        cls,
        points: Floats,
        width: int,
        equal: bool,
        legend: Sequence[str] = (),
        lean: float = 0.5,
        bar: bool = False,
        note: str = "",
    ) -> Plane:
        """With room for a legend's lines, a colour bar and a note. Of spare width, `lean` goes right."""
        top = _TOP + _NOTE_LINE * max(0, len(wrapped(note, width)) - 1)
        margin = {
            "l": _LEFT,
            "r": _BAR if bar else _RIGHT,
            "t": top,
            "b": _BOTTOM,
            "autoexpand": False,
        }
        entry = round(max((width_of(line, _LEGEND_FONT) for line in legend), default=0))
        entry += _LEGEND_SYMBOL
        place: dict[str, Any] = {"x": 1, "xanchor": "left", "y": 1}
        height = min(HEIGHT, width + 30)
        if legend and width - _LEFT - entry >= _LEAST_WIDTH:
            margin["r"] = max(margin["r"], entry + _RIGHT)
            height = max(height, top + _BOTTOM + _LEGEND_LINE * len(legend))
        elif legend:
            columns = max(1, (width - _LEFT - _RIGHT) // entry)
            below = _LEGEND_LINE * -(-len(legend) // columns) + 34  # and its title
            margin["b"], height = _BOTTOM + below, height + below
            place = {"orientation": "h", "x": 0, "yref": "container", "yanchor": "top"}
            place |= {"y": below / height, "maxheight": below + _LEGEND_LINE}
            place |= {"entrywidth": 1 / columns, "entrywidthmode": "fraction"}
        size = np.array([width - _LEFT - margin["r"], height - top - margin["b"]], float)

        low, high = points.min(axis=0), points.max(axis=0)
        spans = np.where(high > low, high - low, (high - low).max() or 1)
        per_pixel = spans / (size - 2 * _PADDING)
        per_pixel = np.full(2, per_pixel.max()) if equal else per_pixel
        spare = per_pixel * (size - 2 * _PADDING) - (high - low)
        low = low - per_pixel * _PADDING - spare * [1 - lean, 0.5]
        high = low + per_pixel * size
        x, y = (
            {
                "range": [low[i], high[i]],
                "automargin": False,
                "showgrid": True,
                "fixedrange": width < PHONE,
            }
            for i in (0, 1)
        )
        look = {"itemsizing": "constant", "traceorder": "normal", "font": {"size": _LEGEND_FONT}}
        layout = {
            "height": height,
            "margin": margin,
            "xaxis": x,
            "yaxis": y | ({"scaleanchor": "x"} if equal else {}),
            "showlegend": bool(legend),
            "legend": place | look,
        }
        return cls(size, low, high, layout)

    def titled(self, across: str, up: str, **more: Any) -> dict[str, Any]:
        """The layout, with titles and anything more for both axes."""
        return self.layout | {
            name: self.layout[name] | {"title": {"text": title, "standoff": 6}} | more
            for name, title in (("xaxis", across), ("yaxis", up))
        }

    def pixels(self, points: Floats) -> Floats:
        return (points - self.low) / (self.high - self.low) * self.size

    def labels(
        self,
        marks: Floats,
        texts: dict[int, str],
        arrows: int = 0,
        lines: Sequence[Floats] = (),
        fonts: dict[int, Trace] | None = None,
    ) -> list[Trace]:
        """Annotations for the marks at these positions, as far as there is room.

        The first marks are the tips of so many `arrows` from 0. Each of `lines` is a run of points.
        """
        places, runs = self.pixels(marks), [self.pixels(line) for line in lines]
        scene = labels.Scene(
            self.size,
            places,
            np.hstack([self.pixels(0 * marks[:arrows]), places[:arrows]]),
            np.vstack([np.empty((0, 4)), *(np.hstack([run[:-1], run[1:]]) for run in runs)]),
        )
        notes = []
        for label in labels.place(scene, texts):
            (x, y), (right, up) = marks[label.mark], label.offset
            note = {
                "x": x,
                "y": y,
                "text": plain(label.text),
                "font": {"size": labels.FONT_SIZE} | (fonts or {}).get(label.mark, {}),
                "xanchor": _ANCHORS[int(label.side[0])][0],
                "yanchor": _ANCHORS[int(label.side[1])][1],
                "borderpad": 0,
                "borderwidth": 0,
            }
            leader = {"ax": right, "ay": -up, "arrowhead": 0, "arrowwidth": 0.7, "arrowcolor": GREY}
            beside = {"showarrow": False, "xshift": right, "yshift": up}
            notes.append(note | (beside if label.leader is None else leader | {"standoff": 2}))
        return notes
