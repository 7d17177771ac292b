"""A second table, prepared as the fitted one was."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pca_core._pipeline.analysis import Analysis
from pca_core._pipeline.prepared import cells_of
from pca_core._reading import as_table
from pca_core._reading.table import Table
from pca_core._types import Ints
from pca_core.interpret._labels import features
from pca_core.messages import Note, PCAError, counted, listed


@dataclass(frozen=True, eq=False)
class Projection:
    rows: pd.DataFrame
    """Ready for `Decomposition.transform` and `outliers`."""
    notes: tuple[Note, ...]
    positions: Ints
    """Of those rows, in the table."""


def project(analysis: Analysis, table: Table | Any) -> Projection:
    """Matches the columns of a table or frame by name, and takes them through the analysis's steps."""
    table = as_table(table)
    position = {name: j for j, name in enumerate(table.names)}
    if absent := [name for name in analysis.inputs if name not in position]:
        raise PCAError(
            f"The new table lacks {counted(len(absent), 'analysed column')}: {listed(absent)}."
        )
    cells = cells_of(
        table, analysis.inputs, table.values[:, [position[n] for n in analysis.inputs]]
    )
    for step in analysis.steps:
        cells = step.apply_to_new(cells)
    cells = cells.without_gappy_rows()  # a fit that filled no gap has no way to fill these
    if len(cells.rows) == 0:
        raise PCAError("No row of the new table has the analysed measurements.")

    notes = []
    if lost := table.n_rows - len(cells.rows):
        notes.append(Note(f"Left out {counted(lost, 'new row')} for want of a value to analyse."))
    if cells.filled is not None and (filled := int(np.count_nonzero(cells.filled))):
        notes.append(
            Note(f"Filled {counted(filled, 'cell')} of the new rows as the fitted ones were.")
        )
    label = analysis.label_name
    labels = (
        table.text(position[label]).fill_null("").to_numpy()
        if label in position
        else table.numbering()
    )
    index = pd.Index(labels[cells.rows], name=label or "Row")
    rows = pd.DataFrame(cells.values, index, features(analysis.result))
    return Projection(rows, tuple(notes), cells.rows)


def supplementary_rows(analysis: Analysis) -> Projection | None:
    """The rows that were left out for their group, prepared as the fitted ones were."""
    prepared = analysis.with_rows().prepared
    if len(wanted := prepared.cells.supplementary) == 0:
        return None
    every = project(analysis, prepared.table)
    among = np.isin(every.positions, wanted)
    return Projection(every.rows[among], (), every.positions[among]) if among.any() else None
