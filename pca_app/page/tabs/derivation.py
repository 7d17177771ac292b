"""The Derivation tab: where explained variance comes from, in the user's own numbers."""

from typing import Any

import pandas as pd
import streamlit as st

from pca_app.figures import lesson
from pca_app.figures.tables import number, without_rounding
from pca_app.page import text
from pca_app.page.pieces import chart, copyable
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
    _turning(run)
    _splitting(run)
    count = min(max(findings.k, _FEWEST), _MOST)
    found = run.cached(
        ("derivation", count, findings.view.flipped),
        lambda: interpret.derive(findings.result, count),
    )
    _start(run, found)
    _decomposition(run, found)
    for step, quantity in enumerate(found.values, 3):
        _quantity(run, found, step, quantity)


def _turning(run: Run) -> None:
    if (found := run.cached("turning", lambda: interpret.turning(run.analysis.result))) is None:
        return
    narrow = run.room.narrow
    chart(run.cached(("turning", narrow), lambda: lesson.turning_axis(found, narrow)), "turning")
    text.show(
        "Each row drops onto the axis at a right angle. The spread of the blue points is the variance "
        "that the axis keeps, and the orange lines are what it loses. The two always add up to the "
        "same total, so the axis that keeps most also loses least. PCA turns it through all columns at once."
    )


def _splitting(run: Run) -> None:
    result, k = run.analysis.result, run.findings.k
    parts = interpret.split(result, k)
    rows, columns = parts[0].shape
    sampled = [f"{rows} of the rows, in the order of PC1"] * (rows < result.n_samples)
    sampled += [f"{columns} of the columns"] * (columns < result.n_features)
    note = f"Centred; {'; '.join(sampled) or 'a cell for each number'}."
    st.space("small")
    chart(lesson.three_tables(parts, k, result.cumulative_ratio[k - 1], note), "split")
    text.show(
        "Move k. With enough components the pattern is all in the middle, and only noise remains."
    )


def _step(title: str, words: str, share: float = 0.42) -> Any:
    st.space("small")
    text.show(title, "strong")
    text.show(words)
    return st.columns([share, 1 - share], gap="medium")


def _table(run: Run, frame: pd.DataFrame) -> None:
    tables.show(run, pd.DataFrame(without_rounding(frame.to_numpy()), frame.index, frame.columns))


def _start(run: Run, found: Derivation) -> None:
    words = "Paste the blocks into Python in order. Each prints the numbers beside it."
    if not found.whole:
        rows, columns = found.table.shape
        words += (
            f" This table is large, so they use {rows:,} of its rows and {columns:,} of its "
            "columns, and their numbers differ from those of the whole."
        )
    left, right = _step("In NumPy", words, 0.7)
    with left:
        copyable(found.start(run.state.digits), "python")
    with right:
        if not found.is_inline:
            name, numbers = (
                interpret.DATA_FILE,
                lambda: found.table.to_csv(header=False, index=False),
            )
            st.download_button(name, numbers, name, on_click="ignore", icon=":material/download:")
            text.quiet("Save it in the folder where Python runs.")
        tables.digits_switch(run)


def _decomposition(run: Run, found: Derivation) -> None:
    dividing = _DIVIDING[run.analysis.result.scaling]
    words = (
        f"Subtract each column's mean{dividing}. This is the centred matrix Xc, which starts so:"
    )
    left, right = _step("1  Centre the table", words)
    with left:
        copyable(found.centring, "python")
    with right:
        _table(run, found.corner(found.centred))
    left, right = _step(
        "2  Split it: Xc = U S Vᵀ",
        "The singular value decomposition writes Xc as a sum of simple pieces. Each is a pattern "
        "over the rows (a column of U), times a size (the singular value s), times an axis (a row of Vᵀ).",
    )
    with left:
        copyable(found.splitting, "python")
    with right:
        _table(run, found.corner(found.u, columns=False).rename_axis("U"))
        _table(run, pd.DataFrame([found.s[: len(found.vt)]], ["s"], found.vt.index))
        _table(run, found.corner(found.vt, rows=False).rename_axis("Vᵀ"))


def _quantity(run: Run, found: Derivation, step: int, quantity: str) -> None:
    st.space("small")
    left, right = st.columns(2, gap="medium")
    with left:
        text.show(f"{step}  {quantity}", "strong")
        text.show(_WHY[quantity])
        if quantity == "Explained variance":
            s, n = found.s[0], len(found.centred)
            a, b = (number(x, run.state.digits) for x in (s, s**2 / (n - 1)))
            text.show(f"For PC1: {a}² / ({n:,} − 1) = {b}.", "strong")
    with right:
        _table(run, found.values[quantity])
        gap = found.disagreement(quantity)
        verdict = "✓ The routes agree" if gap < 1e-9 else "✗ The routes differ"
        text.quiet(
            f"{verdict} {f'to {gap:.0e}' if gap else 'exactly'}; each is computed on its own."
        )
    fold = st.expander(f"{quantity}: formulas and NumPy", key=f"routes-{step}", on_change="rerun")
    if not fold.open:  # the browser would typeset them all the same
        return
    with fold:
        for route in found.routes[quantity]:
            formula, code = st.columns([2, 3], vertical_alignment="center")
            formula.markdown(f"{route.name}\n\n$\\displaystyle {route.formula}$")
            with code:
                copyable(route.block, "python")
