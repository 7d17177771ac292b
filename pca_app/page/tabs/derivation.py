"""The Derivation tab: where explained variance comes from, in the user's own numbers."""

import pandas as pd
import streamlit as st

from pca_app.page import text
from pca_app.page.run import Run
from pca_app.page.tabs import tables
from pca_core import interpret
from pca_core.interpret import Derivation

_FEWEST, _MOST = 5, 10
_DIVIDING = {
    "standard": ", and divide by its standard deviation",
    "pareto": ", and divide by the root of its standard deviation",
    "none": "",
}
_WHY = {
    "Explained variance": (
        "A component's scores are the rows' positions along its axis. They average zero, and their "
        "squares add up to s². A variance is a sum of squared distances from the mean, divided by "
        "n − 1 because the mean used up one of the n values. So the variance of the scores is "
        "s²/(n − 1)."
    ),
    "Ratio": (
        "The components' variances add up to the variance of all the columns together, so each has "
        "a share of it. The sums run over all components, not only the k that are kept."
    ),
    "Cumulative ratio": (
        "The pieces are at right angles, so their shares add. The first k together are the part of "
        "the table that k components rebuild."
    ),
}


def draw(run: Run) -> None:
    findings = run.findings
    count = min(max(findings.k, _FEWEST), _MOST)
    found = run.cached(
        ("derivation", count, findings.view.flipped),
        lambda: interpret.derive(findings.result, count),
    )
    if not found.whole:
        rows, columns = found.centred.shape
        text.quiet(
            f"This table is large, so the steps use {rows:,} of its rows and {columns:,} of its "
            "columns. Their numbers differ from those of the whole table above."
        )
    _decomposition(found, findings.result.scaling)
    for step, quantity in enumerate(found.values, 3):
        left, right = st.columns([2, 3], gap="large")
        with left:
            text.show(f"{step}  {quantity}", "strong")
            text.show(_WHY[quantity])
            if quantity == "Explained variance":
                s, n = found.s[0], len(found.centred)
                text.show(f"For PC1: {s:.5g}² / ({n:,} − 1) = {s**2 / (n - 1):.5g}.", "strong")
        with right:
            tables.show(found.values[quantity], digits=10, rows=_FEWEST)
            gap = found.disagreement(quantity)
            verdict = "✓ The routes agree" if gap < 1e-9 else "✗ The routes differ"
            text.quiet(
                f"{verdict} {f'to {gap:.0e}' if gap else 'exactly'}; each is computed on its own."
            )
        with st.expander(f"{quantity}: formulas and NumPy"):
            for route in found.routes[quantity]:
                formula, code = st.columns([2, 3], vertical_alignment="center")
                formula.markdown(f"{route.name}\n\n$\\displaystyle {route.formula}$")
                code.code(route.code, wrap_lines=True)


def _decomposition(found: Derivation, scaling: str) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        text.show("1  Centre the table", "strong")
        text.show(
            f"Subtract each column's mean{_DIVIDING[scaling]}. This is the centred matrix, Xc."
        )
        st.code(found.setup, wrap_lines=True)
    with right:
        tables.show(found.centred.iloc[:200, :30], digits=4, rows=_FEWEST)
    text.show("2  Split it: Xc = U S Vᵀ", "strong")
    text.show(
        "The singular value decomposition writes Xc as a sum of simple pieces. Each is a pattern "
        "over the rows (a column of U), times a size (the singular value s), times an axis (a row of Vᵀ)."
    )
    sizes = pd.DataFrame({"s": found.s[: len(found.vt)]}, found.vt.index)
    parts = {"U": found.u.iloc[:200], "S": sizes, "Vᵀ": found.vt.iloc[:, :30]}
    for column, (name, part) in zip(st.columns([3, 1.5, 3]), parts.items(), strict=True):
        with column:
            text.quiet(name)
            tables.show(part, digits=4, rows=_FEWEST)
