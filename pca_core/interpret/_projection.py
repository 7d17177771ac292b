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
    """New rows, prepared as the fitted ones were.

    Attributes
    ----------
    rows : DataFrame
        Ready for `Decomposition.transform` and `outliers`.
    notes : tuple of Note
        On the rows that were left out, and the cells that were filled.
    positions : ndarray of int
        Of `rows`, in the new table.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> table = datasets.example("iris")
    >>> interpret.project(analyse(table), table.head(3)).positions.tolist()
    [0, 1, 2]
    """

    rows: pd.DataFrame
    notes: tuple[Note, ...]
    positions: Ints


def project(analysis: Analysis, table: Table | Any) -> Projection:
    """Takes a second table through the steps of an analysis.

    Parameters
    ----------
    analysis : Analysis
        With or without its rows.
    table : Table or DataFrame
        The new rows. Columns are matched by name.

    Returns
    -------
    Projection

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> table = datasets.example("iris")
    >>> analysis = analyse(table)
    >>> new = interpret.project(analysis, table.head(2)).rows
    >>> analysis.result.transform(new)["PC1"].round(2).tolist()
    [-2.26, -2.07]
    """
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
    """The rows that were left out for their group, prepared as the fitted ones were.

    Parameters
    ----------
    analysis : Analysis
        One that has its rows.

    Returns
    -------
    Projection or None
        None if there are no such rows.

    Examples
    --------
    >>> from pca_core import Preparation, analyse, datasets, interpret
    >>> choices = Preparation(dropped_levels=["species=setosa"])
    >>> interpret.supplementary_rows(analyse(datasets.example("iris"), choices)).rows.shape
    (50, 4)
    """
    prepared = analysis.with_rows().prepared
    if len(wanted := prepared.cells.supplementary) == 0:
        return None
    every = project(analysis, prepared.table)
    among = np.isin(every.positions, wanted)
    return Projection(every.rows[among], (), every.positions[among]) if among.any() else None
