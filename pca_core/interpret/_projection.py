"""A second table, prepared as the fitted one was."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core._analysis import Analysis
from pca_core._decomposition import Decomposition
from pca_core._preparing.codes import blank_out, find_codes
from pca_core._preparing.profile import Profile
from pca_core._table import Table
from pca_core._types import Floats
from pca_core.interpret._labels import features
from pca_core.messages import Note, PCAError, counted, listed


@dataclass(frozen=True, eq=False)
class Projection:
    rows: pd.DataFrame
    """Ready for `Decomposition.transform` and `outliers`."""
    notes: tuple[Note, ...]


def project(analysis: Analysis, table: Table, keep_codes: bool = False) -> Projection:
    """Matches columns by name, and treats codes, logarithms and gaps as in the analysis."""
    prepared, result = analysis.prepared, analysis.result
    if prepared is None:
        raise PCAError("New rows cannot be prepared alike: this analysis was streamed or saved.")
    position = {name: j for j, name in enumerate(table.names)}
    if absent := [name for name in prepared.features if name not in position]:
        raise PCAError(
            f"The new table lacks {counted(len(absent), 'analysed column')}: {listed(absent)}."
        )
    chosen = [position[name] for name in prepared.features]
    values = table.values[:, chosen]
    own_codes = find_codes(Profile.of(table), keep_codes).values[:, chosen]
    blank_out(values, np.vstack([prepared.columns.codes[:, prepared.columns.measured], own_codes]))
    if prepared.logarithm:
        values = prepared.logarithm.apply(values)

    gaps, notes = np.isnan(values), []
    keep = ~(gaps.any(axis=1) if prepared.fill_rank is None else gaps.all(axis=1))
    if not keep.any():
        raise PCAError("No row of the new table has the analysed measurements.")
    if not keep.all():
        notes.append(Note(f"Left out {counted(int((~keep).sum()), 'new row')} with gaps."))
    values = values[keep]
    if filled := int(gaps[keep].sum()):
        _fill_from(result, prepared.fill_rank or 0, values)
        notes.append(
            Note(f"Filled {counted(filled, 'cell')} of the new rows from the fitted axes.")
        )

    label = prepared.labels.name
    named = label in position and prepared.columns.with_role("row label")
    labels = table.text(position[label]).fill_null("").to_numpy() if named else table.numbering()
    return Projection(
        pd.DataFrame(values, pd.Index(labels[keep], name=label), features(result)), tuple(notes)
    )


def _fill_from(result: Decomposition, rank: int, values: Floats) -> None:
    """Replaces each gap with its expected value, given the row's other cells and `rank` axes."""
    rank = min(rank, result.rank - 1)
    noise = result.explained_variance[rank:].sum() / (result.n_features - rank)
    patterns = result.components[:rank].T * np.sqrt(
        (result.explained_variance[:rank] - noise).clip(0)
    )
    for i in np.flatnonzero(np.isnan(values).any(axis=1)):
        gap = np.isnan(values[i])
        seen, centred = patterns[~gap], ((values[i] - result.mean) / result.scale)[~gap]
        factors = np.linalg.solve(seen.T @ seen + noise * np.eye(rank), seen.T @ centred)
        values[i, gap] = (patterns[gap] @ factors) * result.scale[gap] + result.mean[gap]
