"""The page from top to bottom."""

import time
from collections.abc import Hashable

import streamlit as st

from pca_app.page import address, browser, controls, deletion, room, sidebar, summary, tabs, text
from pca_app.page.actions import Dismiss, Loaded, Refused
from pca_app.page.host import host
from pca_app.page.run import Run
from pca_app.page.session import Session, session
from pca_app.page.waiting import loading, redraw_when_done
from pca_app.sources import File
from pca_core import PCAError

# The browser renders together what arrives close together. By this time it has begun on the charts.
_HEAD_START_SECONDS = 0.05


def main() -> None:
    st.set_page_config("PCA Explorer", layout="wide", initial_sidebar_state=290)
    visitor = session()
    arriving, last_shown = visitor.address is None, visitor.state.shown.source.key
    if arriving:
        text.stylesheet()
        address.follow(visitor)
    visitor.listen()
    browser.hold(visitor)  # already, in case of a reload during a slow load
    with loading("Reading and decomposing", arriving):
        run = _load(visitor)
        summary.spectrum_of(run)  # now, so that the page reaches the browser in one go
    if not arriving:  # the last run's has held until now
        text.stylesheet()
    with st.container(key="messages"):
        if run.state.message:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.problem(run.state.message, f"On show: {run.state.shown.source.name}.")
                controls.button("Dismiss", "dismiss", Dismiss())
        if run.state.deletion_key not in ("", *(link.deletion_key for link in run.state.links)):
            deletion.confirm(
                "You opened the link that deletes a stored share, which is not shown here."
            )
    summary.draw(run)
    if charts_first := not arriving and _charts_a_new_file(run, last_shown):
        tabs.draw(run)
        time.sleep(_HEAD_START_SECONDS)
    with st.sidebar:
        sidebar.draw(run)
    if not charts_first:
        tabs.draw(run)
    query = address.query_for(run)
    browser.attend(visitor, query)
    room.measure(run.room)
    # Only after the first run does the browser's script keep a new address out of the history.
    # A link that failed stays in the bar for as long as its message does.
    if not arriving and (run.state.rejected or not run.state.message):
        address.show(query)
    redraw_when_done(run)
    visitor.forget_undrawn()
    run.release()


def _charts_a_new_file(run: Run, last_shown: Hashable) -> bool:
    """A new file brings new controls, and its charts would wait for the browser to mount them.

    The other tabs can take seconds, which the controls must not wait for.
    """
    source = run.state.shown.source
    return isinstance(source, File) and source.key != last_shown and tabs.shows_the_variance(run)


def _load(visitor: Session) -> Run:
    """Takes up the requested data and settings if they work, and else keeps the last that did."""
    while choice := (
        run := Run(visitor.state, host(), room.measured(), visitor.token)
    ).state.requested:
        if choice.key != run.state.shown.key:
            run.host.jobs.abandon(visitor.token)
        try:
            run.load(choice)
        except PCAError as error:
            visitor.dispatch(Refused(choice.key, str(error)))
        else:
            visitor.dispatch(Loaded(choice.key))
    run.load(run.state.shown)  # it may have left the cache
    return run
