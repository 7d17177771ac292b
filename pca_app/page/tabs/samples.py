"""The Samples tab: scores, and the way to the other views of the rows."""

import pandas as pd
import streamlit as st

from pca_app.figures import samples, variables
from pca_app.findings import Findings
from pca_app.page import controls, text
from pca_app.page.pieces import chart, component_picker, components
from pca_app.page.run import Run
from pca_app.page.tabs import losses, new_rows, outliers
from pca_core import Prepared, interpret

_ASSOCIATED = 5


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
    view, prepared = findings.view, findings.analysis.with_rows().prepared
    annotations = findings.analysis.annotation_names
    with st.container(horizontal=True, vertical_alignment="bottom"):
        component_picker(run, "Across", "x")
        component_picker(run, "Up", "y")
        if annotations:
            options = {"": "Nothing"} | {name: name for name in annotations}
            controls.menu("Colour by", *run.setting("colour"), options, width=200)
        with st.popover("More"):
            _options(run)
    left, right = st.columns([5, 3], gap="large") if annotations else (st.container(), None)
    with left:
        drawn = view.x, view.y, view.z, view.flipped, view.colour, view.ellipses, view.biplot
        plot = run.cached(("scores", drawn), lambda: samples.score_plot(findings))
        chart(plot.figure, "scores")
        text.quiet(plot.caption)
    if right:
        with right:
            _associations(run.cached("associations", lambda: _associate(findings, prepared)))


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


def _associate(findings: Findings, prepared: Prepared) -> pd.DataFrame:
    result = findings.analysis.result
    names = findings.analysis.annotation_names[: variables.MOST_COLUMNS]
    annotations = pd.DataFrame({name: prepared.annotation(name).to_pandas() for name in names})
    return interpret.associations(
        interpret.scores(result, min(_ASSOCIATED, result.rank)).reset_index(drop=True), annotations
    )


def _associations(table: pd.DataFrame) -> None:
    if table.empty:
        return
    shares = table.drop(columns=["Measure", "Chance"])
    chart(variables.heatmap("What goes with each component", shares, reach=1), "associations")
    # An annotation with many groups explains much by chance alone.
    beyond = shares.sub(table["Chance"], axis=0).div(1.0001 - table["Chance"], axis=0)
    strong = [
        (component, str(beyond[component].idxmax()))
        for component in shares.columns
        if beyond[component].max() > 0.3
    ]
    with st.container(gap="xxsmall"):
        for component, name in strong:
            text.show(
                f"“{name}” explains {shares[component].loc[name]:.0%} of {component}.", "strong"
            )
        if not strong:
            text.show("No annotation explains much of these components.", "strong")
    text.quiet(
        "The share of a component's variance that an annotation explains (η² for groups, r² for "
        "numbers). A high share for a batch, plate or date is a batch effect."
    )
