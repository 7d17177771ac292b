"""The slider for k, on the page and in the report. Its script only picks among what is made here."""

import hashlib
import math
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np

from pca_app.findings import Findings
from pca_core import Decomposition, Ints
from pca_core.messages import percent, percentage

SCRIPT, STYLE, MARKUP = (
    (files("pca_app") / "figures" / f"slider.{kind}").read_text(encoding="utf-8")
    for kind in ("js", "css", "html")
)
# Up to here each component has a bar. More would be too thin to read or to click.
MOST_MARKS = 64


def marks(count: int) -> Ints:
    """The components to draw: all, or for a logarithmic axis, ever fewer of the later ones."""
    if count <= MOST_MARKS:
        return np.arange(1, count + 1)
    return np.unique(np.geomspace(1, count, MOST_MARKS).round()).astype(np.intp)


def spectrum_id(result: Decomposition) -> str:
    """Headline, slider and charts arrive one by one. By this the script sees that they belong together."""
    return hashlib.sha256(result.explained_variance_ratio.tobytes()).hexdigest()[:16]


def headline(findings: Findings, heard: int = 0) -> str:
    """The headline's HTML. It tells the script the k in force, and how many moves that includes."""
    target = findings.view.target
    return (
        f'<h1 id="pca-headline" data-spectrum="{spectrum_id(findings.analysis.result)}" '
        f'data-k="{findings.k}" data-target="{percentage(target) if target else ""}" '
        f'data-heard="{int(heard)}">{escape(findings.headline)}</h1>'
    )


def steps(findings: Findings) -> dict[str, Any]:
    """Every number and sentence, for every k."""
    result, suggestion = findings.analysis.result, findings.suggestion
    count, kept = result.n_components, result.cumulative_ratio.tolist()
    labels, sides = zip(*(_label(k, count, share) for k, share in enumerate(kept, 1)), strict=True)
    return {
        "spectrum": spectrum_id(result),
        "marks": marks(count).tolist(),
        "ratios": result.explained_variance_ratio.tolist(),
        "kept": kept,
        "reaches": result.reaches().tolist(),
        "shares": [percentage(share, decimals=1) for share in kept],
        "percents": [percent(share) for share in kept],
        "headlines": [findings.headline_for(k) for k in range(1, count + 1)],
        "labels": labels,
        "sides": sides,
        "targetName": "Target {}%",
        "advice": findings.advice,
        "suggested": suggestion.k if suggestion else 0,
    }


def _label(k: int, count: int, share: float) -> tuple[str, str]:
    """The words at k's point, and the side on which they are clear of the curve and the edges."""
    words = f"k = {k:,}: {percent(share)}"
    if (math.log(k, count) if count > MOST_MARKS else k / count) > 0.7:
        return words, "top left"
    return (words, "bottom right") if share > 0.08 else ("\u00a0" * 12 + words, "middle right")
