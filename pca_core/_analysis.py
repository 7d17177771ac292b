"""A fit, together with the account of how its data was chosen."""

from dataclasses import dataclass, field

import numpy as np

from pca_core._decomposition import Decomposition
from pca_core._preparing import Prepared, prepare
from pca_core._table import Table
from pca_core.messages import Note, report_progress
from pca_core.settings import Preparation


@dataclass(frozen=True, eq=False)
class Analysis:
    result: Decomposition
    n_rows: int
    """How many rows were read."""
    left_out: dict[str, str]
    """The reason for each column that was not analysed."""
    notes: tuple[Note, ...]
    prepared: Prepared | None = field(default=None, repr=False)
    """None when the rows were streamed, or the analysis was saved without them."""

    @property
    def features(self) -> list[str]:
        return [str(name) for name in self.result.feature_names or ()]


def analyse(table: Table, choices: Preparation | None = None) -> Analysis:
    """Prepares and fits a table."""
    prepared = prepare(table, choices)
    report_progress("Decomposing", 0)
    result = prepared.fit()
    notes = (*prepared.notes, *swamping_notes(result))
    return Analysis(result, table.n_rows, prepared.columns.left_out, notes, prepared)


def swamping_notes(result: Decomposition) -> list[Note]:
    """A warning when one column's units decide a centred-only analysis."""
    if result.scaled or result.n_features < 2:
        return []
    variance = result.column_variance
    largest = int(variance.argmax())
    share = variance[largest] / variance.sum()
    if share < 0.5 or variance[largest] < 10 * np.median(np.delete(variance, largest)):
        return []
    name = result.feature_names[largest] if result.feature_names else f"Column {largest}"
    text = (
        f"“{name}” alone holds {share:.1%} of the variance, so its units swamp the other columns."
    )
    return [Note(text, "Standardise", {"scale": True}, prominent=True)]
