"""Parts that several places on the page draw."""

from typing import Any

import streamlit as st

from pca_app.figures.style import config_for
from pca_app.page import controls, text
from pca_app.page.actions import ChooseExtras
from pca_app.page.run import Run
from pca_core import Note


def chart(figure: Any, key: str, **more: Any) -> None:
    alt = figure.layout.title.text
    st.plotly_chart(figure, config=config_for(figure), key=key, alt=alt, **more)


def copyable(code: str, language: str | None = None) -> None:
    """With a button of our own: Streamlit's goes when its data export is turned off."""
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.code(code, language)
        st.html('<button class="pca-copy">Copy</button>', width="content")


def note_row(run: Run, note: Note, key: str) -> None:
    """A decision, with the button that makes the other choice."""
    with st.container(horizontal=True, vertical_alignment="center", key=key, wrap=False):
        text.show(note.text)
        if note.action:
            controls.button(note.action, f"{key}-button", run.change(**note.changes))


def choose_extras(run: Run, label: str, control: str) -> tuple[str, ...]:
    """The labels and annotations that go to others, in a link or in the report."""
    analysis, chosen = run.analysis, run.state.extras
    options = {name: f"{name} (row labels)" for name in [analysis.label_name] if name}
    options |= {name: name for name in analysis.annotation_names}
    view = run.findings.view
    wanted = (
        (view.colour, view.shape, analysis.dated_by if view.by_time else None)
        if chosen is None
        else chosen
    )
    extras = tuple(name for name in dict.fromkeys(wanted) if name and name in options)
    if options:
        none = "No labels or annotations"
        controls.several(label, control, extras, ChooseExtras, options, placeholder=none)
    return extras


def component_picker(run: Run, label: str, name: str, **look: Any) -> None:
    controls.menu(label, *run.setting(name), components(run), width=100, **look)


def components(run: Run) -> dict[int, str]:
    return dict(enumerate(run.findings.basis.names(), 1))
