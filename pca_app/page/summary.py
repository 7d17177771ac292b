"""The first screen: the headline, the slider and the two charts."""

import streamlit as st

from pca_app.figures import spectrum
from pca_app.findings import Findings
from pca_app.page import address, text
from pca_app.page.host import host
from pca_app.page.session import Session, session
from pca_app.page.waiting import ensure_watched
from pca_app.page.widgets import change_k, chart, note_row, synced


@st.fragment(key="summary")
def draw() -> None:
    state = session()
    findings = state.findings()
    with st.container(horizontal=True, key="heading"):
        heading = st.empty()
        badge = _known_badge(state, findings)
        with heading:
            _heading(findings, badge)
        _menus(state, findings)
    with st.container(gap="xsmall"):
        for index, note in enumerate(note for note in findings.analysis.notes if note.prominent):
            note_row(note, f"offer-{index}")
        _controls(findings)
        left, right = st.columns(2, gap="medium")
        with left:
            chart(spectrum.scree(findings), "scree")
        with right:
            chart(spectrum.cumulative(findings), "cumulative")
    # Only now, with the charts on their way, does the check start.
    if badge is None:
        state.check(findings.analysis, patience=0.1)
        with heading:
            _heading(findings, _known_badge(state, findings))
    address.update(state, findings)
    ensure_watched()


def _known_badge(state: Session, findings: Findings) -> str | None:
    if check := host().cache.peek(state.key("check")):
        return str(check.summary)
    if findings.analysis.prepared is None:
        return "not checked: the rows are not here"
    return None if state.checking(findings.analysis) else "not checked: run it in the Check tab"


def _heading(findings: Findings, badge: str | None) -> None:
    badge = badge or "checking against scikit-learn…"
    text.heading(findings.name, findings.headline, " · ".join([*findings.facts, badge]))


def _menus(state: Session, findings: Findings) -> None:
    with st.container(horizontal=True, width="content", gap="xsmall"):
        sharing = st.popover(
            "Share", type="primary", icon=":material/link:", key="share", on_change="rerun"
        )
        downloading = st.popover(
            "Download", icon=":material/download:", key="download", on_change="rerun"
        )
    if sharing.open:
        from pca_app.page import share

        with sharing, st.container(width=400):
            share.draw(state, findings)
    if downloading.open:
        from pca_app.page import download

        with downloading, st.container(width=360):
            download.draw(state, findings)


def _controls(findings: Findings) -> None:
    result, k, suggestion = findings.analysis.result, findings.k, findings.suggestion
    slider, target, advice = st.columns([6, 2, 3], vertical_alignment="bottom", gap="medium")
    if result.n_components > 1:
        moved = synced("k", k, change_k)
        slider.slider("Components (k)", 1, result.n_components, **moved)
        share = findings.view.target or round(float(result.cumulative_ratio[k - 1]), 3)
        typed = synced(
            "target", max(round(100 * share, 6), 0.1), lambda value: change_k(target=value / 100)
        )
        target.number_input("Variance to keep, %", 0.1, 100.0, step=5.0, format="%.1f", **typed)
    with advice, st.container(key="advice"):
        if suggestion and suggestion.k not in (0, k):
            st.button(
                findings.advice, "suggested", f"Use k = {suggestion.k}", change_k, (suggestion.k,)
            )
        else:
            text.show(findings.advice, "strong" if suggestion else "quiet")
