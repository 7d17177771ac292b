"""The tabs. Only the open one is imported and computed."""

from importlib import import_module

import streamlit as st

from pca_app.page import address, text
from pca_app.page.session import session
from pca_app.page.waiting import ensure_watched, working
from pca_app.page.widgets import viewing
from pca_core import PCAError

_MODULES = {
    "Check": "check",
    "Samples": "samples",
    "Variables": "variables",
    "How many?": "how_many",
    "Derivation": "derivation",
    "Data": "data",
}


@st.fragment(key="tabs")
def draw() -> None:
    state = session()
    findings = state.findings()
    tabs = dict(
        zip(_MODULES, st.tabs(list(_MODULES), **viewing("tab", findings.view)), strict=True)
    )
    with tabs[findings.view.tab], working("Working"):
        try:
            import_module(f"{__name__}.{_MODULES[findings.view.tab]}").draw(state, findings)
        except PCAError as error:
            text.show(str(error))
    address.update(state, findings)
    ensure_watched()
