"""The Variables tab."""

import streamlit as st

from pca_app.figures import variables
from pca_app.page import controls, text
from pca_app.page.pieces import chart, component_picker
from pca_app.page.run import Run
from pca_core import interpret

_MOST_ROTATED = 50
_MEASURES = {
    "loadings": (
        "Loadings",
        interpret.loadings,
        ".2f",
        "Axes × √λ: how far a column moves with the component.",
    ),
    "axes": (
        "Axes",
        interpret.axes,
        ".2f",
        "The unit-length directions: each column's weight in a score.",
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
    result, view = findings.result, findings.view
    count = min(findings.k, variables.MOST_COMPONENTS)
    rotated = view.varimax and findings.k <= _MOST_ROTATED
    loadings = interpret.loadings(result, count)
    if rotated:
        loadings = run.cached(
            ("varimax", findings.k), lambda: interpret.varimax(result, findings.k)
        )
    with st.container(gap="xxsmall"):
        for sentence in interpret.describe(loadings.iloc[:, :5]):
            text.show(sentence)

    left, right = st.columns(2, gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            options = {name: title for name, (title, *_) in _MEASURES.items()}
            controls.menu("Show", *run.setting("measure"), options, label_visibility="collapsed")
            controls.toggle(
                "Varimax",
                *run.setting("varimax"),
                disabled=findings.k > _MOST_ROTATED,
                help="Rotates the kept loadings (50 at most) so that each has a few large entries. "
                "The scree plot and the scores do not change.",
            )
        name, measure, number_format, about = _MEASURES[view.measure]
        table = loadings if name == "Loadings" else measure(result, count)
        if name == "Loadings" and not result.scaled:
            number_format = ".3g"
        title = "Varimax loadings" if rotated and name == "Loadings" else name
        chart(variables.heatmap(title, table, number_format), "heatmap")
        more = (
            f" The first {count} kept components are shown; Download has all."
            if count < findings.k
            else ""
        )
        text.quiet(about + more)
    with right:
        with st.container(horizontal=True):
            component_picker(run, "Across", "x", label_visibility="collapsed")
            component_picker(run, "Up", "y", label_visibility="collapsed")
        chart(variables.correlation_circle(findings), "circle")
        text.quiet(
            "Each column's correlation with the two components. Columns near the ring are well "
            "shown; those that point the same way rise together."
        )
