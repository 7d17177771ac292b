"""The Samples tab: scores, and the way to the other views of the rows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pca_app.figures import marks, scores, variables
from pca_app.figures.cloud import Cloud
from pca_app.findings import Findings
from pca_app.page import controls, text
from pca_app.page.actions import Change
from pca_app.page.pieces import chart, component_picker, components
from pca_app.page.run import Run
from pca_app.page.tabs import losses, new_rows, outliers
from pca_core.messages import Add, Remove

_PLOTS_SHARE = 0.66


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
    findings, width = run.findings, run.room.column(_PLOTS_SHARE)
    findings.analysis.with_rows()
    left, right = st.columns([_PLOTS_SHARE, 1 - _PLOTS_SHARE], gap="medium")
    with left:
        drawn = replace(findings.view, k=None, target=None), findings.basis_key, width
        plot = run.cached(("scores", drawn), lambda: scores.score_plot(findings, width))
        with st.container(key="scores"):
            controls.selectable("picking", partial(chart, plot), partial(_picked, run))
    with right, st.container(gap="xsmall"):
        _choices(run)
        _marked(run)
        _associations(findings, run.room.column(1 - _PLOTS_SHARE))


def _choices(run: Run) -> None:
    view, analysis = run.findings.view, run.analysis
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        across = components(run) | ({0: "Time"} if analysis.dated_by else {})
        controls.menu(
            "Across",
            "across",
            0 if view.by_time else view.x,
            # Time, or what is already up, sends the component that was across up.
            lambda x: run.change(
                x=x or view.y, y=view.x if x in (0, view.y) else view.y, by_time=not x
            ),
            across,
            width=100,
        )
        component_picker(run, "Up", "y")
        with st.popover("More"):
            _options(run)
    if analysis.annotation_names and not view.by_time:
        options = {"": "Nothing"} | {name: name for name in analysis.annotation_names}
        with st.container(horizontal=True, gap="xsmall"):
            controls.menu("Colour by", *run.setting("colour"), options)
            if set(groups := analysis.with_rows().prepared.groupings) - {view.colour}:
                shapes = {name: options[name] for name in ("", *groups, view.shape)}
                controls.menu("Shape by", *run.setting("shape"), shapes)


def _options(run: Run) -> None:
    if not run.findings.view.by_time:
        _options_for_points(run)
    controls.several(
        "Flip",
        *run.setting("flipped"),
        components(run),
        placeholder="No axis",
        help="An axis's sign is arbitrary. A flip also applies to the loadings and downloads.",
    )


def _options_for_points(run: Run) -> None:
    z = run.findings.view.z
    controls.toggle("Point labels", *run.setting("point_labels"), disabled=bool(z))
    controls.toggle("Group ellipses and centres", *run.setting("ellipses"), disabled=bool(z))
    controls.toggle("Biplot arrows", *run.setting("biplot"), disabled=bool(z))
    about = "Distances are then true. Without it, a weak component is stretched to fill the plot."
    controls.toggle("Equal scales", *run.setting("equal_scales"), help=about)
    options = {0: "None"} | components(run)
    controls.menu("Third axis, for 3D", "z", z or 0, lambda n: run.change(z=n or None), options)


def _picked(run: Run, selection: Mapping[str, Any]) -> Change:
    """A click names a point, or takes its name away. A box or lasso adds what it holds."""
    findings = run.findings
    rows = {int(p["customdata"]) for p in selection["points"] if "customdata" in p}
    outlines = [np.column_stack([one["x"], one["y"]]) for one in selection["lasso"]]
    for box in selection["box"]:
        outlines.append(np.column_stack([np.repeat(box["x"], 2), np.take(box["y"], [0, 1, 1, 0])]))
    if not outlines and rows <= set(findings.view.marked):
        return run.change(marked=Remove(tuple(rows)))
    if findings.result.n_samples > marks.MOST_POINTS:  # the browser knows only those that are drawn
        cloud = Cloud(findings)
        rows = rows.union(*(cloud.rows_within(one).tolist() for one in outlines))
    return run.change(marked=Add(tuple(sorted(rows))))


def _marked(run: Run) -> None:
    view = run.findings.view
    if view.marked:
        text.show(f"Picked: {outliers.rows_in_words(run, view.marked)}")
        with st.container(horizontal=True, gap="xsmall"):
            leave_out = run.change(dropped_rows=Add(view.marked), marked=Remove(view.marked))
            controls.button("Leave out and refit", "leave-out", leave_out)
            controls.button("Clear", "unmark", run.change(marked=()))
    elif not (view.z or view.by_time):
        text.quiet("Click or lasso points to name or remove them.")
    outliers.left_out(run)


def _associations(findings: Findings, width: int) -> None:
    if not (found := findings.associations(findings.leading.stop)):
        return
    names = findings.basis.names(findings.leading)
    shares = pd.DataFrame([one.shares for one in found.values()], list(found), names)
    title, note = "What explains each component", "Share of its variance: η² or r²."
    chart(variables.heatmap(title, shares, width=width, reach=1, note=note), "associations")
    for sentence in findings.explanations:
        text.show(sentence, "strong")
