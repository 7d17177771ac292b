"""The Download menu. A file is made only when it is asked for."""

from functools import partial

import streamlit as st

from pca_app.exports import exports
from pca_app.figures.style import PAPER
from pca_app.findings import Findings
from pca_app.page import text
from pca_app.page.pieces import choose_extras
from pca_app.page.run import Run
from pca_core.interpret import Check
from pca_core.messages import counted


def _make(
    extras: tuple[str, ...] | None, name: str, findings: Findings, check: Check | None
) -> bytes:
    return exports(findings, lambda: check, extras)[name].make()


def draw(run: Run) -> None:
    findings, extras = run.findings, None
    if run.state.shown.source.public is None:
        extras = choose_extras(
            run, "The report also shows (these may name people)", "report-extras"
        )
    with st.container(horizontal=True, gap="xsmall"):
        for name, export in exports(findings, run.finished_check, extras).items():
            st.download_button(
                export.label,
                run.download(partial(_make, extras, name), export.shows_check),
                name,
                on_click="ignore",
                type="primary" if name == "report.html" else "secondary",
                width=160,
            )
    text.quiet(
        f"Axes, loadings and scores are for the {counted(findings.k, 'kept component')}. The report "
        "and the saved analysis list the decisions, which name the file's other columns."
    )
    text.scripted(
        '<p class="pca-strong">Charts on show</p><div id="pca-charts"></div>',
        "save_charts.js",
        paper=PAPER,
    )
