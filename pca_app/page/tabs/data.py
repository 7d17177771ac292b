"""The Data tab: every decision with its undo, the columns' roles, and the table as it was read."""

from itertools import islice
from typing import Any, get_args

import pandas as pd
import streamlit as st

from pca_app.exports.methods import methods
from pca_app.page import text
from pca_app.page.actions import Change
from pca_app.page.pieces import note_row
from pca_app.page.questions import further_questions, question_row
from pca_app.page.run import Run
from pca_app.page.session import session
from pca_core import Prepared, Table
from pca_core.messages import Add, counted
from pca_core.settings import Role

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _LISTED = 100, 40, 200


def draw(run: Run) -> None:
    analysis = run.analysis
    left, right = st.columns([5, 4], gap="large")
    with left, st.container(gap=None):
        text.show("Decisions", "strong")
        for index, note in enumerate(analysis.notes):
            note_row(run, note, f"note-{index}")
        if not analysis.notes:
            text.quiet("None: every row and column is analysed as it stands.")
        if further := further_questions(run):
            st.space("small")
            text.show("Further questions", "strong")
            for index, question in enumerate(further):
                question_row(run, question, f"note-question-{index}")
        st.space("small")
        text.show("Methods, for a paper", "strong")
        text.quiet(methods(run.findings, run.verdict.check))
    prepared = analysis.with_rows().prepared
    with right:
        _roles(run, prepared)
    table = prepared.table
    cut = table.n_rows > _PREVIEW_ROWS or len(table.names) > _PREVIEW_COLUMNS
    shape = f"{counted(table.n_rows, 'row')} × {counted(len(table.names), 'column')}"
    text.show(
        f"The table as read: {shape}{', of which this is the start' if cut else ''}", "strong"
    )
    st.dataframe(
        run.cached("preview", lambda: _preview(table)), placeholder="", row_height=30, height=340
    )


def _preview(table: Table) -> pd.DataFrame:
    head = table.head(_PREVIEW_ROWS)
    cells = {name: head.text(j).to_list() for j, name in enumerate(table.names[:_PREVIEW_COLUMNS])}
    return pd.DataFrame(cells, table.numbering()[:_PREVIEW_ROWS], dtype="str")


def _roles(run: Run, prepared: Prepared) -> None:
    columns = prepared.columns
    text.show("Roles: click one to change it", "strong")
    order, wanted = range(len(columns.names)), ""
    if len(order) > _LISTED:
        hint = f"Find among {len(order):,} columns"
        wanted = st.text_input(
            "Find", placeholder=hint, label_visibility="collapsed", key="find"
        ).lower()
    matching = (j for j in order if j not in columns.unseen and wanted in columns.names[j].lower())
    rows = [
        (columns.names[j], *columns.others.get(j, ("measurement", "")))
        for j in islice(matching, _LISTED)
    ]
    roles, table = {name: role for name, role, _ in rows}, run.state.shown.table

    def read(editor: Any) -> dict[str, Role]:
        edits = editor["edited_rows"].items()
        return roles | {rows[int(row)][0]: edit["Role"] for row, edit in edits if edit.get("Role")}

    def assign(before: dict[str, Role], after: dict[str, Role]) -> Change:
        return run.change(
            roles=Add(tuple(pair for pair in after.items() if pair not in before.items()))
        )

    widget = session().bind("roles", roles, assign, (table, *roles), read)
    st.data_editor(
        pd.DataFrame(rows, columns=pd.Index(["Column", "Role", "Why"])),
        column_config={
            "Role": st.column_config.SelectboxColumn(
                options=get_args(Role.__value__), required=True
            )
        },
        disabled=["Column", "Why"],
        hide_index=True,
        row_height=30,
        height=38 + 30 * min(len(rows), 9),
        key=widget.key,
    )
