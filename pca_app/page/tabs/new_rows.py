"""The Samples tab's view of a second file on the fitted axes."""

from dataclasses import replace

import pandas as pd
import polars as pl
import streamlit as st

import pca_core
from pca_app.exports.tables import csv_bytes
from pca_app.figures import samples
from pca_app.page import controls, text
from pca_app.page.actions import ChooseNewRows
from pca_app.page.pieces import chart
from pca_app.page.run import Run
from pca_app.page.tabs.outliers import tally
from pca_core import Note, Reading, interpret


def draw(run: Run) -> None:
    findings = run.findings
    result = findings.result
    result.rows()
    label = (
        "Another table with the same column names. It is placed on these axes without changing "
        "them, and is never shared."
    )
    controls.uploader(label, "second", ChooseNewRows)
    if (file := run.state.new_rows) is None:
        return
    text.quiet(file.name)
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
        table = pca_core.read(file.data, reading, run.host.config.limits)
        found = interpret.project(findings.analysis, table)
        doubts = (Note(f"{doubt.ask} It was read as it stands.") for doubt in table.doubts)
        return replace(found, notes=(*doubts, *found.notes))

    projection = run.cached(("projection", file.digest), project)
    rows = projection.rows
    found = interpret.outliers(result, min(findings.k, result.rank), rows)
    tally(found, "new row")
    for note in projection.notes:
        text.quiet(note.text)
    left, right = st.columns(2, gap="large")
    for column, plot, key in (
        (left, samples.score_plot(findings, rows), "new-scores"),
        (right, samples.outlier_map(found), "new-outliers"),
    ):
        with column:
            chart(plot.figure, key)
            text.quiet(plot.caption)

    def scores() -> bytes:
        kept = slice(findings.kept)
        table = pd.DataFrame(
            findings.basis.scores(rows, kept), rows.index, findings.basis.names(kept)
        ).assign(**{n: found.table[n].to_numpy() for n in found.table.columns})
        return csv_bytes(pl.from_pandas(table.rename_axis("Row").reset_index()))

    st.download_button("New rows' scores (CSV)", scores, "new-scores.csv", on_click="ignore")
