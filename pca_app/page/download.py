"""The Download menu. A file is made only when it is asked for."""

import streamlit as st

from pca_app.exports import exports
from pca_app.page import text
from pca_app.page.run import Run
from pca_core.messages import counted


def draw(run: Run) -> None:
    findings = run.findings
    with st.container(horizontal=True, gap="xsmall"):
        for name, export in exports(findings, run.finished_check).items():
            st.download_button(
                export.label,
                export.make,
                name,
                on_click="ignore",
                type="primary" if name == "report.html" else "secondary",
                width=170,
            )
    text.quiet(f"Axes, loadings and scores are for the {counted(findings.k, 'kept component')}.")
    text.scripted(
        '<p class="pca-strong">Charts on show</p><div id="pca-charts"></div>', "save_charts.js"
    )
