"""Number tables, formatted alike."""

from collections.abc import Callable, Hashable

import pandas as pd
import streamlit as st

from pca_app.figures.tables import as_html
from pca_app.page import controls
from pca_app.page.actions import ShowDigits
from pca_app.page.run import Run
from pca_app.page.state import State

# More would be slow to draw at each move of k.
_MOST_ROWS = 200


def show(run: Run, frame: pd.DataFrame) -> None:
    st.html(_markup(frame, run.state.digits))


def show_kept(run: Run, what: Hashable, make: Callable[[], pd.DataFrame]) -> None:
    """A table that does not follow k, and so is not made again at each move."""
    digits = run.state.digits
    st.html(run.cached((what, digits), lambda: _markup(make(), digits)))


def _markup(frame: pd.DataFrame, digits: int) -> str:
    table = as_html(frame.head(_MOST_ROWS), digits)
    cut = f'<p class="pca-quiet">The first {_MOST_ROWS} of {len(frame):,}.</p>'
    box = f'<div class="pca-scroll" tabindex="0" style="max-height: 21.5rem">{table}</div>'
    return box + cut * (len(frame) > _MOST_ROWS)


def digits_switch(run: Run) -> None:
    controls.toggle("More digits", "digits", run.state.digits > State.digits, ShowDigits)
