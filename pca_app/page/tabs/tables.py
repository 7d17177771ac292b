"""Number tables, formatted alike."""

import pandas as pd
import streamlit as st

from pca_app.figures.tables import as_html
from pca_app.page import controls, text
from pca_app.page.actions import ShowDigits
from pca_app.page.run import Run
from pca_app.page.state import State

# More would be slow to draw at each move of k.
_MOST_ROWS = 200


def show(run: Run, frame: pd.DataFrame) -> None:
    table = as_html(frame.head(_MOST_ROWS), run.state.digits)
    st.html(f'<div class="pca-scroll" tabindex="0" style="max-height: 21.5rem">{table}</div>')
    if len(frame) > _MOST_ROWS:
        text.quiet(f"The first {_MOST_ROWS} of {len(frame):,}.")


def digits_switch(run: Run) -> None:
    controls.toggle("More digits", "digits", run.state.digits > State.digits, ShowDigits)
