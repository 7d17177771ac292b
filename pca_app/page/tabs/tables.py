"""Number tables, formatted alike."""

from typing import Any

import pandas as pd
import streamlit as st

_TINY = ("Difference", "Tolerance")
_SHARES = ("Ratio", "Cumulative ratio", "Low", "High")


def show(
    frame: pd.DataFrame, digits: int = 6, rows: int = 8, form: str = "", **options: Any
) -> None:
    formats = {
        name: st.column_config.NumberColumn(
            format="%.1e"
            if name in _TINY
            else "%.4f"
            if name in _SHARES
            else form or f"%.{digits}g"
        )
        for name, dtype in frame.dtypes.items()
        if dtype.kind == "f" and isinstance(name, str)
    }
    height = 3 + 30 * min(len(frame), rows) + 35
    st.dataframe(
        frame, column_config=formats, height=height, row_height=30, placeholder="", **options
    )
