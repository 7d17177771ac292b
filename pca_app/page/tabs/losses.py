"""The Samples tab's view of what the dropped components held."""

from pca_app.figures import lesson, variables
from pca_app.page import text
from pca_app.page.pieces import chart
from pca_app.page.run import Run
from pca_core import interpret
from pca_core.messages import counted, percent


def draw(run: Run) -> None:
    findings = run.findings
    result, k = findings.analysis.result, findings.k
    lost = percent(1 - result.cumulative_ratio[k - 1])
    text.show(
        f"Rebuilding the table from {counted(k, 'component')} loses {lost} of its variance.",
        "strong",
    )
    if found := interpret.pictures(run.analysis, k) if result.data is not None else None:
        chart(lesson.pictures(*found, k, run.room.width), "pictures")
    errors = interpret.reconstruction_error(result, k)["Share lost"]
    chart(
        variables.bars("Lost by column", errors, "Share of the column's variance", ".3~%"), "lost"
    )
