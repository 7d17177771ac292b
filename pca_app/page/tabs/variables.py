"""The Variables tab."""

import streamlit as st

import pca_core
from pca_app.figures import circle, variables
from pca_app.page import controls, text
from pca_app.page.pieces import chart, component_picker
from pca_app.page.run import Run
from pca_app.page.tabs import tables
from pca_core import interpret

_MOST_CELLS = 500_000
_ROTATIONS = {"none": "No rotation", "varimax": "Varimax rotation", "promax": "Promax rotation"}
_MEASURES = {
    "loadings": (
        "Loadings",
        interpret.loadings,
        "How far a column moves with the component: axes × √λ, and then rotated if they are.",
    ),
    "axes": (
        "Axes",
        interpret.axes,
        "Each column's weight in a score. Unless they are rotated, these have unit length.",
    ),
    "contributions": (
        "Contributions",
        interpret.contributions,
        "The percentage of a component that each column makes.",
    ),
    "cos2": (
        "cos²",
        interpret.cos2,
        "The share of a column's variance that a component shows.",
    ),
}


def draw(run: Run) -> None:
    findings = run.findings
    # A heatmap of few components leaves the circle room for its names.
    share = 0.4 if findings.kept <= 4 and findings.analysis.curve is None else 0.5
    left, right = st.columns([share, 1 - share], gap="medium")
    with left:
        _by_column(run, run.room.column(share))
    with right:
        _circle(run, run.room.column(1 - share))
    with st.container(gap="xxsmall"):
        for sentence in interpret.describe(variables.described_loadings(findings)):
            text.show(sentence)
    _tables(run)


def _by_column(run: Run, width: int) -> None:
    findings = run.findings
    with st.container(horizontal=True, gap="xsmall"):
        options = {name: title for name, (title, *_) in _MEASURES.items()}
        controls.menu("Show", *run.setting("measure"), options, label_visibility="collapsed")
        name, _, meaning = run.setting("rotate")
        chosen = findings.chosen.rotate
        controls.menu("Rotation", name, chosen, meaning, _ROTATIONS, label_visibility="collapsed")
    if findings.why_unrotated:
        text.show(f"Not rotated. {findings.why_unrotated}", "strong")
    title, measure, about = _MEASURES[findings.view.measure]
    if findings.view.measure == "loadings":
        title = findings.loadings_title
    table = measure(findings.basis, min(findings.kept, variables.MOST_COMPONENTS))
    chart(variables.by_column(findings, title, table, width), "heatmap")
    text.quiet(about)


def _circle(run: Run, width: int) -> None:
    findings = run.findings
    with st.container(horizontal=True, gap="xsmall"):
        for label, name in zip(("Across", "Up"), findings.plane_fields, strict=True):
            component_picker(run, label, name, label_visibility="collapsed")
    key = "circle", findings.basis_key, findings.plane, width
    chart(run.cached(key, lambda: circle.correlation_circle(findings, width)), "circle")
    text.quiet(
        "Each column's correlation with the two components. Columns near the ring are well "
        "shown; those that point the same way rise together."
    )


def _tables(run: Run) -> None:
    findings = run.findings
    if findings.view.rotate != "none":
        text.show("The rotated components", "strong")
        tables.show(run, interpret.rotation_table(findings.basis).iloc[:, :13])
    if adequacy := run.cached("adequacy", lambda: pca_core.adequacy(findings.result)):
        text.quiet(adequacy.sentence)
    label = "Every loading, sorted by component, with communalities"
    if (fold := st.expander(label, key="every-loading", on_change="rerun")).open:
        table = interpret.loading_table(findings.basis, findings.kept)
        shown = table.head(_MOST_CELLS // len(table.columns))
        if findings.result.scaled:
            shown = shown.round(3) + 0.0  # which leaves no -0
        column = st.column_config.NumberColumn(format="%.3f" if findings.result.scaled else "%.4g")
        with fold:
            st.dataframe(shown, column_config=dict.fromkeys(shown.columns, column), row_height=30)
            if len(shown) < len(table):
                text.quiet(f"These are the first {len(shown):,}; Download has all.")
