"""The Samples tab: scores, and the way to the other views of the rows."""

from typing import Any, get_args

import pandas as pd
import streamlit as st

from pca_app.figures import samples, variables
from pca_app.findings import Findings
from pca_app.page import text
from pca_app.page.session import Session
from pca_app.page.tabs import losses, new_rows, outliers
from pca_app.page.widgets import change, chart, synced, viewing
from pca_core import Prepared, interpret
from pca_core.settings import SamplesView

_ASSOCIATED = 5


def draw(state: Session, findings: Findings) -> None:
    views = {
        "Scores": _scores,
        "Outliers": outliers.draw,
        "What k loses": losses.draw,
        "New rows": new_rows.draw,
    }
    st.segmented_control(
        "View",
        get_args(SamplesView),
        required=True,
        label_visibility="collapsed",
        **viewing("samples_view", findings.view),
    )
    views[findings.view.samples_view](state, findings)


def component_picker(
    label: str, name: str, findings: Findings, visibility: Any = "visible"
) -> None:
    numbers = range(1, findings.result.n_components + 1)
    st.selectbox(
        label,
        numbers,
        format_func=lambda number: f"PC{number}",
        label_visibility=visibility,
        width=120,
        **viewing(name, findings.view),
    )


def _scores(state: Session, findings: Findings) -> None:
    findings.result.rows()
    view, prepared = findings.view, findings.analysis.prepared
    assert prepared is not None
    annotations = prepared.annotation_names
    with st.container(horizontal=True, vertical_alignment="bottom"):
        component_picker("Across", "x", findings)
        component_picker("Up", "y", findings)
        if annotations:
            options = ["", *annotations]
            st.selectbox(
                "Colour by",
                options,
                format_func=lambda n: n or "Nothing",
                width=200,
                **viewing("colour", view),
            )
        with st.popover("More"):
            _options(findings)
    left, right = st.columns([5, 3], gap="large") if annotations else (st.container(), None)
    with left:
        drawn = view.x, view.y, view.z, view.flipped, view.colour, view.ellipses, view.biplot
        plot = state.cached(("scores", drawn), lambda: samples.score_plot(findings))
        chart(plot.figure, "scores")
        text.quiet(plot.caption)
    if right:
        with right:
            _associations(state.cached("associations", lambda: _associate(findings, prepared)))


def _options(findings: Findings) -> None:
    view = findings.view
    numbers = range(1, findings.result.n_components + 1)
    st.toggle("Group ellipses", disabled=bool(view.z), **viewing("ellipses", view))
    st.toggle("Biplot arrows", disabled=bool(view.z), **viewing("biplot", view))
    st.selectbox(
        "Third axis, for 3D",
        [0, *numbers],
        format_func=lambda n: f"PC{n}" if n else "None",
        **synced("z", view.z or 0, lambda number: change(z=number or None)),
    )
    st.multiselect(
        "Flip",
        numbers,
        format_func=lambda number: f"PC{number}",
        placeholder="No axis",
        help="An axis's sign is arbitrary. A flip also applies to the loadings and downloads.",
        **synced("flipped", list(view.flipped), lambda chosen: change(flipped=tuple(chosen))),
    )


def _associate(findings: Findings, prepared: Prepared) -> pd.DataFrame:
    result = findings.analysis.result
    names = prepared.annotation_names[: variables.MOST_COLUMNS]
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
