"""The Samples tab's view of a second file on the fitted axes."""

from dataclasses import replace

import streamlit as st

import pca_core
from pca_app.exports.tables import new_rows_csv
from pca_app.figures.outliers import outlier_map
from pca_app.figures.scores import score_plot
from pca_app.page import controls, text
from pca_app.page.actions import ChooseNewRows
from pca_app.page.pieces import chart
from pca_app.page.run import Run
from pca_app.page.tabs.outliers import tally
from pca_app.turns import turn
from pca_core import Note, Reading, interpret


def draw(run: Run) -> None:
    findings = run.findings
    result = findings.result
    result.rows()
    if (file := run.state.new_rows) is None:
        label = (
            "Another table with the same column names. It is placed on these axes without "
            "changing them, and is never shared."
        )
        controls.uploader(label, "second", ChooseNewRows)
        return
    with (heading := st.container(horizontal=True, vertical_alignment="center", gap="xsmall")):
        text.show(file.name, "strong")
        controls.button("Remove", "no-new-rows", ChooseNewRows(None))
    first = run.state.shown.settings.reading
    # The second file has a layout of its own, but its cells mean the same.
    reading = Reading(
        transpose=first.transpose,
        missing_marks=first.missing_marks,
        decimal=first.decimal,
        spread=first.spread,
        block=first.block,
        dash_is_zero=first.dash_is_zero,
        literal=first.literal,
    )

    def project() -> interpret.Projection:
        with turn():
            table = pca_core.read(file.data, reading, run.host.limits)
            found = interpret.project(findings.analysis, table)
        doubts = (Note(f"{doubt.ask} It was read as it stands.") for doubt in table.doubts)
        return replace(found, notes=(*doubts, *found.notes))

    projection = run.cached(("projection", file.token), project)
    rows = projection.rows
    found = interpret.outliers(result, min(findings.k, result.rank), rows)
    heading.download_button(
        "Their scores (CSV)",
        run.download(lambda later, _: new_rows_csv(later, rows, found)),
        "new-scores.csv",
        on_click="ignore",
    )
    tally(found, "new row")
    for note in projection.notes:
        text.quiet(note.text)
    (left, right), width = st.columns(2, gap="medium"), run.room.column(0.5)
    with left:
        chart(score_plot(findings, width, rows), "new-scores")
    with right:
        chart(outlier_map(found, width), "new-outliers")
