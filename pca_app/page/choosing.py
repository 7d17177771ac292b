"""The sidebar's choice of columns and rows, and its second upload."""

from itertools import compress

import streamlit as st

from pca_app.page import controls, text
from pca_app.page.actions import Annotate, Edit
from pca_app.page.run import Run
from pca_core import Prepared
from pca_core.settings import Names

# Others can be typed. The browser is slow with a menu of many thousands.
_MOST_OFFERED, _MOST_LEVELS = 1_000, 50
_HOW = "Pick names, or type a range such as A1:O5 or 900:1000, or a start such as N*."


def sample_information(run: Run) -> None:
    file = run.state.editing.annotations
    if file is None:
        if (
            fold := st.expander("Add sample information", key="annotating", on_change="rerun")
        ).open:
            with fold:
                label = "A table with a line for each sample, in any order: its name, group, batch…"
                controls.uploader(label, "annotations", Annotate)
        return
    table, chosen = run.analysis.with_rows().prepared.table, run.state.editing.settings.preparation
    gone = table.joined.names if table.joined else ()
    forgetting = {
        "roles": tuple(pair for pair in chosen["roles"] if pair[0] not in gone),
        "columns": tuple(name for name in chosen["columns"] if name not in gone),
        "supplementary": tuple(name for name in chosen["supplementary"] if name not in gone),
        "dropped_levels": tuple(
            level
            for level in chosen["dropped_levels"]
            if not level.startswith(tuple(f"{name}=" for name in gone))
        ),
    }
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text.show(f"With {file.name}")
        controls.button("Remove", "no-annotations", Annotate(None, forgetting))
    for words in table.joined.words if table.joined else ():
        text.quiet(words)


def columns(run: Run, prepared: Prepared) -> None:
    chosen = run.state.editing.settings.preparation
    offered = run.cached("offered", lambda: _offered(prepared))
    for name, label, empty, about in (
        ("columns", "Only these columns", "All", _HOW),
        (
            "supplementary",
            "All but these",
            "None",
            f"They stay on show as supplementary arrows. {_HOW}",
        ),
    ):
        controls.several(
            label,
            name,
            chosen[name],
            lambda value, name=name: Edit({name: value}),  # type: ignore[misc]
            {pattern: pattern for pattern in (*offered, *chosen[name])},
            placeholder=empty,
            help=about,
            accept_new_options=True,
        )


def _offered(prepared: Prepared) -> list[str]:
    profile = prepared.columns.evidence.profile
    numeric = (profile.numbers > profile.words) & (profile.low.values[0] < -profile.high.values[0])
    numeric[prepared.columns.with_role("row label")] = False
    names = list(compress(prepared.table.names, numeric))
    return [*Names(names).shortcuts(), *names[:_MOST_OFFERED]]


def groups(run: Run, prepared: Prepared) -> None:
    chosen = run.state.editing.settings.preparation["dropped_levels"]
    if levels := [*run.cached("levels", lambda: _levels(prepared)), *chosen]:
        controls.several(
            "Leave out the rows of",
            "dropped_levels",
            chosen,
            lambda value: Edit({"dropped_levels": value}),
            {level: level for level in levels},
            placeholder="No group",
            help="They are then drawn as supplementary points.",
        )


def _levels(prepared: Prepared) -> list[str]:
    found = []
    for name in prepared.groupings:
        levels = prepared.table.text(prepared.table.names.index(name)).fill_null("").unique().sort()
        if len(levels) <= _MOST_LEVELS:
            found += [f"{name}={level}" for level in levels]
    return found
