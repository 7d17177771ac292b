"""The Samples tab: scores, and the way to the other views of the rows."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pca_app.figures import samples, variables
from pca_app.findings import Findings
from pca_app.page import controls, text
from pca_app.page.pieces import chart, component_picker, components
from pca_app.page.run import Run
from pca_app.page.tabs import losses, new_rows, outliers


def draw(run: Run) -> None:
    findings = run.findings
    views = {
        "scores": ("Scores", _scores),
        "outliers": ("Outliers", outliers.draw),
        "losses": ("What k loses", losses.draw),
        "new_rows": ("New rows", new_rows.draw),
    }
    controls.segments(
        "View", *run.setting("samples_view"), {view: title for view, (title, _) in views.items()}
    )
    views[findings.view.samples_view][1](run)


def _scores(run: Run) -> None:
    findings = run.findings
    view = findings.view
    findings.analysis.with_rows()
    annotations = findings.analysis.annotation_names
    with st.container(horizontal=True, vertical_alignment="bottom"):
        across = components(run) | ({0: "Time"} if findings.analysis.dated_by else {})
        controls.menu(
            "Across",
            "across",
            0 if view.by_time else view.x,
            # Time, or what is already up, sends the component that was across up.
            lambda x: run.change(
                x=x or view.y, y=view.x if x in (0, view.y) else view.y, by_time=not x
            ),
            across,
            width=120,
        )
        component_picker(run, "Up", "y")
        if annotations and not view.by_time:
            options = {"": "Nothing"} | {name: name for name in annotations}
            controls.menu("Colour by", *run.setting("colour"), options, width=200)
        with st.popover("More"):
            _options(run)
    left, right = st.columns([5, 3], gap="large") if annotations else (st.container(), None)
    with left:
        drawn = replace(view, k=None, target=None), findings.basis_key
        plot = run.cached(("scores", drawn), lambda: samples.score_plot(findings))
        chart(plot.figure, "scores")
        text.quiet(plot.caption)
    if right:
        with right:
            _associations(findings)


def _options(run: Run) -> None:
    z = run.findings.view.z
    controls.toggle("Group ellipses", *run.setting("ellipses"), disabled=bool(z))
    controls.toggle("Biplot arrows", *run.setting("biplot"), disabled=bool(z))
    options = {0: "None"} | components(run)
    controls.menu("Third axis, for 3D", "z", z or 0, lambda n: run.change(z=n or None), options)
    controls.several(
        "Flip",
        *run.setting("flipped"),
        components(run),
        placeholder="No axis",
        help="An axis's sign is arbitrary. A flip also applies to the loadings and downloads.",
    )


def _associations(findings: Findings) -> None:
    if not (found := findings.associations(findings.leading.stop)):
        return
    names = findings.basis.names(findings.leading)
    shares = pd.DataFrame([one.shares for one in found.values()], list(found), names)
    chart(variables.heatmap("What goes with each component", shares, reach=1), "associations")
    with st.container(gap="xxsmall"):
        for sentence in findings.explanations or [
            "No annotation explains much of these components."
        ]:
            text.show(sentence, "strong")
    text.quiet(
        "The share of a component's variance that an annotation explains: η² for groups, r² for numbers."
    )
