"""The Samples tab's view of what the dropped components held."""

import numpy as np

from pca_app.figures import variables
from pca_app.page import text
from pca_app.page.pieces import chart
from pca_app.page.run import Run
from pca_app.sources import Example
from pca_core import TableAnalysis, interpret
from pca_core.messages import counted, percent


def draw(run: Run) -> None:
    findings = run.findings
    result, k = findings.analysis.result, findings.k
    lost = percent(1 - result.cumulative_ratio[k - 1])
    text.show(
        f"Rebuilding the table from {counted(k, 'component')} loses {lost} of its variance.",
        "strong",
    )
    if run.state.shown.source == Example("digits"):
        _pictures(run.analysis.with_rows(), k)
    errors = interpret.reconstruction_error(result, k)
    chart(
        variables.bars(
            "Lost by column", errors["Share lost"], "Share of the column's variance", ".0%"
        ),
        "lost",
    )


def _pictures(analysis: TableAnalysis, k: int) -> None:
    prepared, result = analysis.prepared, analysis.result
    columns = np.array([prepared.table.names.index(name) for name in prepared.features])
    before, rows, pixels = (
        prepared.table.values[prepared.rows[:10]],
        prepared.matrix[:10],
        columns < 64,
    )
    if np.array_equal(before[:, columns], rows):  # else the values are no longer shades of grey
        after = np.zeros_like(before[:, :64])
        after[:, columns[pixels]] = result.inverse_transform(result.transform(rows, k))[:, pixels]
        chart(variables.pictures(before[:, :64], after, k), "pictures")
