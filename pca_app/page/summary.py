"""The first screen: the headline, the slider and the two charts."""

from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from pca_app.figures import slider, spectrum
from pca_app.page import controls, text
from pca_app.page.actions import Change
from pca_app.page.pieces import chart
from pca_app.page.questions import question_row, top_questions
from pca_app.page.run import Run


def spectrum_of(run: Run) -> tuple[dict[str, Any], Figure, Figure]:
    """The slider's steps and its charts. They do not depend on k, so no move draws them anew."""
    findings = run.findings
    return run.cached(
        ("spectrum", findings.suggestion is None),
        lambda: (slider.steps(findings), spectrum.scree(findings), spectrum.cumulative(findings)),
    )


def draw(run: Run) -> None:
    findings, table = run.findings, run.state.shown.table
    steps, scree, cumulative = spectrum_of(run)
    with st.container(horizontal=True, key="heading"):
        heard = (controls.last_said("k") or {}).get("serial", 0)
        facts = " · ".join([*findings.facts, run.verdict.words])
        text.heading(findings.name, slider.headline(findings, heard), facts)
        _menus(run)
    with st.container(gap="xsmall"):
        asking = st.container(gap="xsmall", key="offers")
        data = steps | {"table": table}
        controls.script("k", slider.SCRIPT, data, _moved, html=slider.MARKUP, css=slider.STYLE)
        left, right = st.columns(2, gap="medium")
        with left:
            chart(scree, "scree")
        with right:
            chart(cumulative, "cumulative")
    with asking:
        for index, question in enumerate(top_questions(run)):
            question_row(run, question, f"offer-{index}")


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
        from pca_app.page import share

        with sharing, st.container(width=400):
            share.draw(run)
    if downloading.open and not waiting:
        from pca_app.page import download

        with downloading, st.container(width=360):
            download.draw(run)
