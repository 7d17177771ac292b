"""The headline and the slider, which stand above every tab, and the two charts that move with them."""

from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from pca_app.figures import slider, spectrum
from pca_app.page import controls, text
from pca_app.page.actions import Change
from pca_app.page.pieces import chart
from pca_app.page.run import Run
lazy from pca_app.page import download, share


def spectrum_of(run: Run) -> tuple[dict[str, Any], Figure, Figure]:
    """The slider's steps and its charts. They do not depend on k, so no move draws them anew."""
    findings = run.findings
    return run.cached(
        ("spectrum", findings.suggestion is None),
        lambda: (slider.steps(findings), spectrum.scree(findings), spectrum.cumulative(findings)),
    )


def draw(run: Run) -> None:
    findings, table = run.findings, run.state.shown.table
    with st.container(horizontal=True, key="heading"):
        heard = (controls.last_said("k") or {}).get("serial", 0)
        facts = " · ".join([*findings.facts, run.verdict.words])
        text.heading(findings.name, slider.headline(findings, heard), facts)
        _menus(run)
    data = spectrum_of(run)[0] | {"table": table}
    controls.script("k", slider.SCRIPT, data, _moved, html=slider.MARKUP, css=slider.STYLE)


def charts(run: Run) -> None:
    _, scree, cumulative = spectrum_of(run)
    left, right = st.columns(2, gap="medium")
    with left:
        chart(scree, "scree")
    with right:
        chart(cumulative, "cumulative")


def _moved(said: Any) -> Change:
    target = said.get("target")
    k = None if target else max(1, int(said["k"]))
    return Change(said["table"], {"k": k, "target": min(abs(target), 1.0) if target else None})


def _menus(run: Run) -> None:
    waiting = not run.analysis.is_complete
    with st.container(horizontal=True, width="content", gap="xsmall"):
        sharing = st.popover(
            "Share",
            type="primary",
            icon=":material/link:",
            key="share",
            on_change="rerun",
            disabled=waiting,
        )
        downloading = st.popover(
            "Download",
            icon=":material/download:",
            key="download",
            on_change="rerun",
            disabled=waiting,
        )
    if sharing.open and not waiting:
        with sharing, st.container(width=400):
            share.draw(run)
    if downloading.open and not waiting:
        with downloading, st.container(width=360):
            download.draw(run)
