"""The dashboard."""

import streamlit as st

from pca_app.page import address, sidebar, summary, tabs, text
from pca_app.page.session import session
from pca_app.page.waiting import watch_background, working
from pca_app.sources import name_of


def main() -> None:
    st.set_page_config("PCA Explorer", layout="wide", initial_sidebar_state=290)
    text.stylesheet()
    state = session()
    state.watching = True  # as it will be, if need be, when this run ends
    address.follow(state)
    with st.container(key="messages"), working("Reading and decomposing"):
        state.settle()
        if state.error:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.problem(state.error, f"Below is {name_of(state.source)}, unchanged.")
                st.button("Dismiss", on_click=state.dismiss)
        address.offer_deletion(state)
    summary.draw()
    with st.sidebar:
        sidebar.draw(state)
    tabs.draw()
    watch_background()
