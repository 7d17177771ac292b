"""Binds Streamlit's widgets to the session's settings, and redraws no more than a change touches."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pca_app.figures.style import CONFIG
from pca_app.page import text
from pca_app.page.session import session
from pca_app.sources import File, file_source
from pca_core import Note, View


def synced(name: str, value: Any, apply: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and calls `apply` with the user's."""
    drawn, data = st.session_state.setdefault("drawn", {}), session().key()
    turn, drawn_for = drawn.get(name, (0, None))
    # A request already on its way still carries the old value, which would pass for the user's
    # choice. So a value that the page changes gets a new widget, and the old one is ignored.
    turn += st.session_state.get(f"{name}--{turn}", value) != value
    key, drawn[name] = f"{name}--{turn}", (turn, data)
    # Other data can change a widget's range, and the browser then resets it unless told the value.
    if key not in st.session_state or drawn_for != data:
        st.session_state[key] = value

    def changed() -> None:
        session().acting = True
        if drawn[name][0] == turn:
            apply(st.session_state[key])

    return {"key": key, "on_change": changed}


def viewing(name: str, view: View) -> dict[str, Any]:
    """Arguments for a widget of one field of the view."""
    return synced(name, getattr(view, name), lambda value: change(**{name: value}))


def uploader(label: str, name: str, take: Callable[[File], None]) -> None:
    """Hands each file to `take` and starts afresh: a widget that held it would copy it every run."""
    turn = st.session_state.setdefault(f"{name}-turn", 0)
    key = f"{name}-{turn}"

    def uploaded() -> None:
        file, context = st.session_state[key], get_script_run_ctx()
        if file is None or context is None:
            return
        take(file_source(file.name, file.getvalue()))
        st.session_state[f"{name}-turn"] = turn + 1
        if isinstance(files := context.uploaded_file_mgr, MemoryUploadedFileManager):
            files.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, key=key, on_change=uploaded)


def change(**changes: Any) -> None:
    """A callback for widgets in the tabs, and for the buttons of notes."""
    _apply(changes)
    if changes.keys() & {"k", "target"}:
        st.rerun(["summary", "tabs"])


def change_k(k: int | None = None, target: float | None = None) -> None:
    """A callback for the controls above the charts. Asking for a rerun costs a run of its own."""
    _apply({"k": k, "target": target})
    view = session().settings.view
    steady = view.tab in ("Check", "Data") or (view.tab, view.samples_view) == ("Samples", "Scores")
    if not steady:
        st.rerun(["summary", "tabs"])


def _apply(changes: dict[str, Any]) -> None:
    state = session()
    state.change(**changes)
    outdated_error = state.error and not state.rejected
    if outdated_error:
        state.error = ""
    if state.requested or outdated_error:
        st.rerun()


def chart(figure: Any, key: str) -> None:
    # A chart that cannot zoom has no use for the tool bar, which is slow to draw.
    config = CONFIG | {"displayModeBar": False} if figure.layout.xaxis.fixedrange else CONFIG
    st.plotly_chart(figure, config=config, key=key, alt=figure.layout.title.text)


def note_row(note: Note, key: str) -> None:
    """A decision, with the button that makes the other choice."""
    with st.container(horizontal=True, vertical_alignment="center", key=key, wrap=False):
        text.show(note.text)
        if note.action:
            st.button(note.action, key=f"{key}-button", on_click=change, kwargs=dict(note.changes))
