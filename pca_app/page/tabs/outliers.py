"""The Samples tab's view of odd rows."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from pca_app.figures import variables
from pca_app.figures.outliers import outlier_map
from pca_app.page import controls, text
from pca_app.page.pieces import chart
from pca_app.page.run import Run
from pca_core import interpret
from pca_core.interpret import Outliers
from pca_core.messages import Add, Remove, listed, row_name

_LISTED = 50


def tally(found: Outliers, rows: str = "row") -> None:
    text.show(found.summary(rows), "strong")
    if found.approximate:
        text.quiet("With fewer than five rows for each column, the limits are approximate.")


def draw(run: Run) -> None:
    findings = run.findings
    result, prepared = findings.analysis.result, findings.analysis.with_rows().prepared
    k, width = min(findings.k, result.rank), run.room.column(0.55)
    found = run.cached(("outliers", k), lambda: interpret.outliers(result, k))
    left, right = st.columns([0.55, 0.45], gap="medium")
    with left:
        chart(run.cached(("outlier map", k, width), lambda: outlier_map(found, width)), "outliers")
    with right:
        left_out(run, most=1)
        tally(found)
        excess = found.table["Over limit"].to_numpy()

        def name(row: int) -> str:
            label, number = prepared.labels[row], prepared.row_numbers[row]
            return row_name(label) + f" (row {number})" * isinstance(label, str)

        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            worst, key = found.worst(_LISTED).tolist(), f"odd--{hash(run.key(k))}"
            words = {row: f"{name(row)}: {excess[row]:.1f} × the limit" for row in worst}
            row = st.selectbox("The oddest rows", worst, format_func=words.__getitem__, key=key)
            leave_out = run.change(dropped_rows=Add((int(prepared.row_numbers[row]),)))
            controls.button("Leave out and refit", "leave-out", leave_out)
        t2, q = found.table[["T²", "Q"]].iloc[row]
        part = "Part of T²" if t2 / found.t2_limit >= q / found.q_limit else "Part of Q"
        parts = interpret.row_breakdown(result, k, result.rows()[row]).nlargest(8, part)
        chart(variables.bars("The columns behind it", parts[part], part), "breakdown")
        value, mean = parts[["Value", "Mean"]].iloc[0]
        text.quiet(f"{name(row)} has {value:.4g} in “{parts.index[0]}”; the mean is {mean:.4g}.")


def rows_in_words(run: Run, numbers: Sequence[int]) -> str:
    prepared = run.analysis.with_rows().prepared
    rows = np.flatnonzero(np.isin(prepared.table.numbering(), numbers))
    return listed(map(row_name, prepared.columns.row_labels(prepared.table, rows)), 3)


def left_out(run: Run, most: int | None = None) -> None:
    """The way to put back the rows that were left out, or only the last few."""
    if dropped := run.state.shown.settings.preparation.dropped_rows[-(most or 0) :]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text.quiet(f"Left out{' last' if most else ''}: {rows_in_words(run, dropped)}")
            controls.button("Undo", "put-back", run.change(dropped_rows=Remove(dropped)))
