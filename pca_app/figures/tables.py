"""Tables of numbers as HTML, for the page and the report. Unlike a grid's, its cells are never cut."""

from html import escape
from importlib.resources import files

import numpy as np
import pandas as pd

from pca_core import Floats, interpret

STYLE = (files("pca_app") / "figures" / "tables.css").read_text(encoding="utf-8")
# These measure rounding, so two digits say all.
_TINY = ("Difference", "Tolerance")


def without_rounding(values: Floats) -> Floats:
    """With 0 for what is only rounding of the largest."""
    return np.where(
        np.abs(values) < interpret.ROUNDING * np.abs(values).max(initial=0), 0.0, values
    )


def number(value: float, digits: int = 4) -> str:
    """With its trailing zeros, so that a column's digits line up."""
    if value == 0 or np.isnan(value):
        return "0" if value == 0 else ""
    if 10**digits <= round(abs(value)) < 1e9:
        return f"{value:,.0f}"
    return f"{value:#.{digits}g}".removesuffix(".")


def as_html(frame: pd.DataFrame, digits: int = 4) -> str:
    def cell(name: object, value: object) -> str:
        if not isinstance(value, float):
            return escape(str(value))
        return number(value, 2 if name in _TINY else digits)

    head = "".join(f"<th>{escape(str(name))}</th>" for name in (frame.index.name or "", *frame))
    rows = "".join(
        f"<tr><th>{escape(str(label))}</th>"
        + "".join(f"<td>{cell(*pair)}</td>" for pair in zip(frame, values, strict=True))
        + "</tr>"
        for label, *values in frame.itertuples()
    )
    return f'<table class="pca-table"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>'
