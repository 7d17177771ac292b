"""The Download menu. A file is made only when it is asked for."""

import streamlit as st

from pca_app.exports import exports
from pca_app.findings import Findings
from pca_app.page import text
from pca_app.page.host import host
from pca_app.page.session import Session, run_check
from pca_core.interpret import Check
from pca_core.messages import counted


def draw(state: Session, findings: Findings) -> None:
    cache, key, checking = host().cache, state.key("check"), state.checking(findings.analysis)

    def check() -> Check | None:
        return cache.get(key, lambda: run_check(findings.analysis)) if checking else None

    with st.container(horizontal=True, gap="xsmall"):
        for name, export in exports(findings, check).items():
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
