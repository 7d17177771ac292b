"""Binds Streamlit's widgets to the session's settings, and redraws no more than a change touches."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pca_app.figures.style import CONFIG
from pca_app.page import text
from pca_app.page.session import session
from pca_core import Note, View


def synced(key: str, value: Any, apply: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and calls `apply` with the user's."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: apply(st.session_state[key])}


def viewing(name: str, view: View) -> dict[str, Any]:
    """Arguments for a widget of one field of the view."""
    return synced(name, getattr(view, name), lambda value: change(**{name: value}))


def change(**changes: Any) -> None:
    """A callback for widgets outside the sidebar."""
    state = session()
    state.change(**changes)
    if state.requested or state.error:
        state.error = state.error if state.rejected else ""
        st.rerun()
    view = state.settings.view
    # These do not depend on k, so the slider leaves them alone.
    steady = view.tab in ("Check", "Data") or (view.tab, view.samples_view) == ("Samples", "Scores")
    if "k" not in changes and "target" not in changes:
        st.rerun("tabs")
    st.rerun("summary" if steady else ["summary", "tabs"])


def chart(figure: Any, key: str) -> None:
    st.plotly_chart(figure, config=CONFIG, key=key, alt=figure.layout.title.text)


def note_row(note: Note, key: str) -> None:
    """A decision, with the button that makes the other choice."""
    with st.container(horizontal=True, vertical_alignment="center", key=key):
        text.show(note.text)
        if note.action:
            st.button(note.action, key=f"{key}-button", on_click=change, kwargs=dict(note.changes))
