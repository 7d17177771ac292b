"""The tabs. Only the open one is imported and computed."""

from importlib import import_module

import streamlit as st

from pca_app.page import controls, summary, text
from pca_app.page.questions import question_row, top_questions
from pca_app.page.run import Run
from pca_app.page.waiting import working
from pca_core import PCAError

# Each has a module of its name.
_TITLES = {
    "check": "Variance & check",
    "samples": "Samples",
    "variables": "Variables",
    "how_many": "How many?",
    "derivation": "Derivation",
    "data": "Data",
}


def draw(run: Run) -> None:
    with controls.tabs(*run.setting("tab"), _TITLES):
        asking = st.container(gap="xsmall", key="offers")
        with working("Working"):
            _open_tab(run)
        with asking:  # last, so that no chart waits for the questions
            for index, question in enumerate(top_questions(run)):
                question_row(run, question, f"offer-{index}")


def shows_the_variance(run: Run) -> bool:
    """Every tab does while the later components are still to come."""
    return run.findings.view.tab == "check" or not run.analysis.is_complete


def _open_tab(run: Run) -> None:
    if shows_the_variance(run):
        summary.charts(run)
    if not run.analysis.is_complete:
        return text.quiet("These are the first components. More follows once the rest are found.")
    try:
        import_module(f"{__name__}.{run.findings.view.tab}").draw(run)
    except PCAError as error:
        text.show(str(error))
