"""Under the first tab's charts: their numbers, and the same from scikit-learn."""

import pandas as pd
import streamlit as st

from pca_app.page import controls, text
from pca_app.page.actions import RequestCheck
from pca_app.page.run import Run
from pca_app.page.tabs import tables
from pca_core import interpret
from pca_core.interpret import Check


def draw(run: Run) -> None:
    findings = run.findings
    result = findings.analysis.result
    left, right = st.columns([5, 6], gap="medium")
    with left:
        text.show("Every component", "strong")
        tables.show_kept(run, "variances", lambda: interpret.variance_table(result))
        tables.digits_switch(run)
    with right:
        result.rows()
        if run.verdict.check:
            _comparison(run, run.verdict.check)
        elif run.verdict.wanted:
            text.show("Checking against scikit-learn…", "strong")
        elif not run.can_check:
            text.show("Not checked against scikit-learn", "strong")
            text.quiet(
                "It would need too much of this server's memory. Download has a script that runs it."
            )
        else:
            text.show("Not checked against scikit-learn", "strong")
            text.quiet("Its exact solver takes some seconds on a table this large.")
            controls.button("Run the check", "check", RequestCheck(run.key()), type="primary")
    if (
        tools := st.expander("Why does my other tool differ?", key="tools", on_change="rerun")
    ).open:
        with tools:
            shown = interpret.other_tools(findings.result)
            text.quiet("The first component, as each program prints it for the same prepared data.")
            tables.show(run, shown.drop(columns="Why"))
            for program, why in shown["Why"].items():
                text.show(f"{program}: {why}")


def _zeroed(table: pd.DataFrame) -> pd.DataFrame:
    """Beside an exact 0, what is within the tolerance is only rounding. The difference still shows it."""
    table, (ours, theirs) = table.rename_axis(None).copy(), table.columns[:2]
    table.loc[(table[ours] == 0) & (table["Verdict"] == "matches"), theirs] = 0.0
    return table


def _comparison(run: Run, check: Check) -> None:
    text.show(check.summary, "strong")
    options = [*check.tables, "Default solver"]
    marks = {name: "✗ " if name in check.failed else "✓ " for name in check.tables}
    name = st.selectbox(
        "Compare",
        options,
        1,
        lambda n: marks.get(n, "") + n,
        label_visibility="collapsed",
        key="compared",
    )
    tables.show_kept(
        run, ("compared", name), lambda: _zeroed(check.tables.get(name, check.default))
    )
    if name in check.entries:
        text.quiet(
            "Each row above shows the entry that differs most, after signs are aligned. The first entries:"
        )
        tables.show(run, check.entries[name].iloc[:50, :10])
    text.show(check.default_verdict)
    text.quiet(
        'The reference is PCA(svd_solver="full") on the same prepared data, in float64. The '
        "tolerance is one part in a billion plus the reference's own rounding, which grows with the "
        "first singular value and with the columns' offsets."
    )
