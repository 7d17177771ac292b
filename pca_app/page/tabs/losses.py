"""The Samples tab's view of what the dropped components held."""

import numpy as np

from pca_app.figures import variables
from pca_app.page import text
from pca_app.page.pieces import chart
from pca_app.page.run import Run
from pca_core import interpret
from pca_core.messages import counted, percent


def draw(run: Run) -> None:
    findings = run.findings
    result, prepared, k = findings.analysis.result, findings.analysis.prepared, findings.k
    lost = percent(1 - result.cumulative_ratio[k - 1])
    text.show(
        f"Rebuilding the table from {counted(k, 'component')} loses {lost} of its variance.",
        "strong",
    )
    if run.state.shown.source == "digits" and prepared and not prepared.logarithm:
        before = prepared.table.values[prepared.rows[:10], :64]
        pixels = prepared.columns.measured < 64
        rebuilt = result.inverse_transform(result.transform(result.rows()[:10], k))
        after = np.zeros_like(before)
        after[:, prepared.columns.measured[pixels]] = rebuilt[:, pixels]
        chart(variables.pictures(before, after, k), "pictures")
    errors = interpret.reconstruction_error(result, k)
    chart(
        variables.bars(
            "Lost by column", errors["Share lost"], "Share of the column's variance", ".0%"
        ),
        "lost",
    )
