"""The Variables tab."""

import streamlit as st

import pca_core
from pca_app.figures import variables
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
        ".2f",
        "How far a column moves with the component: axes × √λ, before any rotation.",
    ),
    "axes": (
        "Axes",
        interpret.axes,
        ".2f",
        "Each column's weight in a score. Before any rotation, these have unit length.",
    ),
    "contributions": (
        "Contributions",
        interpret.contributions,
        ".1f",
        "The percentage of a component that each column makes.",
    ),
    "cos2": (
        "cos²",
        interpret.cos2,
        ".2f",
        "The share of a column's variance that a component shows.",
    ),
}


def draw(run: Run) -> None:
    findings = run.findings
    basis, view = findings.basis, findings.view
    count = min(findings.kept, variables.MOST_COMPONENTS)
    with st.container(gap="xxsmall"):
        for sentence in interpret.describe(
            interpret.loadings(basis, min(count, findings.leading.stop))
        ):
            text.show(sentence)

    left, right = st.columns(2, gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            options = {name: title for name, (title, *_) in _MEASURES.items()}
            controls.menu("Show", *run.setting("measure"), options, label_visibility="collapsed")
            name, _, meaning = run.setting("rotate")
            controls.menu(
                "Rotation",
                name,
                findings.chosen.rotate,
                meaning,
                _ROTATIONS,
                label_visibility="collapsed",
            )
        if findings.why_unrotated:
            text.show(f"Not rotated. {findings.why_unrotated}", "strong")
        title, measure, number_format, about = _MEASURES[view.measure]
        if view.measure == "loadings":
            title, number_format = (
                findings.loadings_title,
                number_format if findings.result.scaled else ".3g",
            )
        chart(variables.by_column(findings, title, measure(basis, count), number_format), "heatmap")
        text.quiet(about)
    with right:
        with st.container(horizontal=True):
            component_picker(run, "Across", "x", label_visibility="collapsed")
            component_picker(run, "Up", "y", label_visibility="collapsed")
        chart(variables.correlation_circle(findings), "circle")
        beside = any(
            one.correlations is not None
            for one in findings.associations(findings.leading.stop).values()
        )
        text.quiet(
            "Each column's correlation with the two components. Columns near the ring are well "
            "shown; those that point the same way rise together."
            + " Those in red italics are supplementary: they had no part in the fit."
            * beside
        )
    _tables(run)


def _tables(run: Run) -> None:
    findings = run.findings
    form = "%.3f" if findings.result.scaled else "%.3g"
    if findings.view.rotate != "none":
        text.show("The rotated components", "strong")
        tables.show(interpret.rotation_table(findings.basis), digits=4)
    if adequacy := run.cached("adequacy", lambda: [pca_core.adequacy(findings.result)])[0]:
        text.quiet(adequacy.sentence)
    fold = st.expander(
        "Every loading, sorted by component, with communalities",
        key="every-loading",
        on_change="rerun",
    )
    if fold.open:
        table = interpret.loading_table(findings.basis, findings.kept)
        shown = table.head(_MOST_CELLS // len(table.columns))
        with fold:
            tables.show(shown, rows=25, form=form)
            if len(shown) < len(table):
                text.quiet(f"These are the first {len(shown):,}; Download has all.")
