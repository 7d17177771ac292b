"""The Samples tab's view of odd rows."""

import numpy as np
import streamlit as st

from pca_app.figures import samples, variables
from pca_app.page import controls, text
from pca_app.page.pieces import chart
from pca_app.page.run import Run
from pca_core import interpret
from pca_core.interpret import Outliers
from pca_core.messages import Add, Remove, counted

_LISTED = 50


def tally(found: Outliers, rows: str = "row") -> None:
    flagged = int(found.table["Flagged"].sum())
    text.show(
        f"{flagged:,} of {counted(len(found.table), rows)} flagged; chance alone would flag about "
        f"{found.by_chance:,.0f}.",
        "strong",
    )
    if found.approximate:
        text.quiet("With fewer than five rows for each column, the limits are approximate.")


def draw(run: Run) -> None:
    findings = run.findings
    result, prepared = findings.analysis.result, findings.analysis.with_rows().prepared
    k = min(findings.k, result.rank)
    found = run.cached(("outliers", k), lambda: interpret.outliers(result, k))
    left, right = st.columns([5, 4], gap="large")
    with left:
        tally(found)
        plot = run.cached(("outlier map", k), lambda: samples.outlier_map(found))
        chart(plot.figure, "outliers")
        text.quiet(plot.caption)
    with right:
        dropped = run.state.shown.settings.preparation.dropped_rows
        if dropped:
            label = f"Undo: put back row {dropped[-1]:,}"
            controls.button(label, "put-back", run.change(dropped_rows=Remove(dropped[-1:])))
        excess = found.table["Over limit"].to_numpy()
        worst = run.cached(
            ("worst", k), lambda: np.argsort(-excess, kind="stable")[:_LISTED].tolist()
        )

        def describe(row: int) -> str:
            label = prepared.labels[row]
            name = label if isinstance(label, str) else f"Row {label}"
            twin = f" (row {prepared.row_numbers[row]})" if isinstance(label, str) else ""
            return f"{name}{twin}: {excess[row]:.1f} × the limit"

        with st.container(horizontal=True, vertical_alignment="bottom"):
            row = st.selectbox(
                "The oddest rows", worst, format_func=describe, key=f"odd--{hash(run.key(k))}"
            )
            leave_out = run.change(dropped_rows=Add((int(prepared.row_numbers[row]),)))
            controls.button("Leave out and refit", "leave-out", leave_out)
        t2, q = found.table[["T²", "Q"]].iloc[row]
        part = "Part of T²" if t2 / found.t2_limit >= q / found.q_limit else "Part of Q"
        parts = interpret.row_breakdown(result, k, result.rows()[row]).nlargest(8, part)
        chart(variables.bars("The columns behind it", parts[part], part), "breakdown")
        value, mean = parts[["Value", "Mean"]].iloc[0]
        text.quiet(f"Its “{parts.index[0]}” is {value:.4g}; the mean is {mean:.4g}.")
