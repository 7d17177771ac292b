"""Feedback during work that takes a while."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pca_app.page import text
from pca_app.page.host import host
from pca_app.page.run import Run
from pca_core.messages import progress_to


@contextmanager
def working(what: str) -> Iterator[None]:
    """A spinner after half a second, and a bar once the work says how far it is.

    The style sheet delays the spinner. Streamlit's own is sent late, and the browser then renders
    the whole page once more, on cores that the work may need.
    """
    with (place := st.empty()):
        text.in_hand(what, when="soon")
    try:
        with _bar_in(lambda: place):
            yield
    finally:
        place.empty()


@contextmanager
def loading(what: str, first_run: bool) -> Iterator[None]:
    """As `working`, for the start of a run, where even a spinner costs the browser a render.

    So each run leaves a hidden one behind, which the style sheet shows until the next replaces it.
    """
    place = cache(st.empty)
    if first_run:
        with place():
            text.in_hand(what, when="soon")
    try:
        with _bar_in(place):
            yield
    finally:
        with place():
            text.in_hand(what, when="next-run")


def _bar_in(place: Callable[[], DeltaGenerator]) -> AbstractContextManager[None]:
    due = time.monotonic() + 1

    def show(step: str, share: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + 0.2
            with place():
                text.in_hand(step, share)

    return progress_to(show)


def redraw_when_done(run: Run) -> None:
    """Starts the work that a run went ahead without, now that its charts are on their way."""
    for key, compute in run.awaited.items():
        run.host.jobs.start(key, compute, run.visitor)
    if run.awaited:
        _poll(list(run.awaited), run.visitor)


@st.fragment(run_every=0.3)
def _poll(keys: list[Hashable], visitor: str) -> None:
    if not host().jobs.still_running(keys, visitor):
        st.rerun()
