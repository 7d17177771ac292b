"""Feedback during work that takes a while."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pca_app.page.host import host
from pca_app.page.session import session
from pca_core.messages import progress_to


@contextmanager
def working(what: str) -> Iterator[None]:
    """A spinner after half a second, and a bar once the work says how far it is."""
    with st.spinner(f"{what}…", show_time=True):
        place, due = st.empty(), time.monotonic() + 1

        def show(step: str, share: float) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + 0.2
                place.progress(share, step)

        with progress_to(show):
            yield
        place.empty()


def watch_background() -> None:
    """Redraws the page when a result that it went ahead without has arrived."""
    state = session()
    state.watching = bool(state.awaited)
    if state.watching:
        _poll()


def ensure_watched() -> None:
    """For a fragment that ran alone and started work: only a whole run can set the watch."""
    if session().awaited and not session().watching:
        st.rerun()


@st.fragment(run_every=0.4)
def _poll() -> None:
    awaited = session().awaited
    if finished := {key for key in awaited if host().cache.progress(key) is None}:
        awaited -= finished
        session().acting = True
        st.rerun()
