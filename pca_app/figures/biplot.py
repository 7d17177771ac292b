"""The arrows that make a score plot a biplot."""

from dataclasses import dataclass, field

import numpy as np

from pca_app.figures import marks
from pca_app.figures.cloud import Cloud
from pca_app.figures.names import short_names
from pca_app.figures.style import GREY, Trace
from pca_core import Floats

# Up to so many columns, all have arrows. More would bury the points.
_FEW_COLUMNS, _STRONGEST = 20, 10
# Of the way to the outermost points, which leaves the names some room.
_REACH = 0.85


@dataclass(frozen=True, eq=False)
class Arrows:
    """By default, none."""

    tips: Floats = field(default_factory=lambda: np.empty((0, 2)))
    names: tuple[str, ...] = ()
    traces: tuple[Trace, ...] = ()
    note: str = ""

    @classmethod
    def among(cls, cloud: Cloud, name_length: int) -> Arrows:
        loadings = cloud.findings.basis.loadings([number - 1 for number in cloud.numbers])
        order = np.argsort(-np.linalg.norm(loadings, axis=1), kind="stable")
        order = order if len(order) <= _FEW_COLUMNS else order[:_STRONGEST]
        room = np.abs(cloud.points).max(axis=0) / np.abs(loadings).max(axis=0).clip(1e-300)
        stretch = float(f"{_REACH * room[room > 0].min():.2g}") if room.any() else 1.0
        tips, whole = loadings[order] * stretch, cloud.findings.analysis.features
        short = short_names(whole, name_length)
        words = (f"{whole[j]}: {loadings[j, 0]:.4g}, {loadings[j, 1]:.4g}" for j in order)
        hover = {"marker": {"opacity": 0}, "hovertemplate": "%{hovertext}<extra></extra>"}
        some = f", the {len(tips)} longest of {len(whole):,}" * (len(tips) < len(whole))
        return cls(
            tips,
            tuple(short[j] for j in order),
            (marks.arrows(tips, GREY), marks.points(tips, words, **hover)),
            f"Arrows: loadings × {stretch:g}{some}. ",
        )
