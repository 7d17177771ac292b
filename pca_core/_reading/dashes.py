"""A dash among counts may mean zero, as in printed tables."""

import numpy as np
import polars as pl

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import Answer, Doubt


def with_dashes(table: Table, reading: Reading) -> Table:
    dashes = table.marks("^[-–—]$")
    if dashes.is_empty():
        return table
    columns = dashes["column"].unique().to_numpy()
    least = np.fmin.reduce(table.values[:, columns], initial=np.nan)
    if reading.dash_is_zero:
        # A column of text has no least number, and keeps its dashes.
        dashes = dashes.filter(pl.col("column").is_in(columns[~np.isnan(least)].tolist()))
        return table.with_numbers(dashes, np.zeros(len(dashes)))
    # A table that writes its zeros means something else by a dash.
    if np.isnan(least).all() or (least <= 0).any():
        return table
    answer = Answer("It means zero", {"dash_is_zero": True}, "Then")
    return table.with_doubts(
        Doubt(
            "dash",
            "Does a dash mean zero? There is no 0 beside them.",
            (answer,),
            "It means missing",
        )
    )
