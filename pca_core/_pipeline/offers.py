"""Other choices that the data suggests."""

import numpy as np

from pca_core._solver.decomposition import Decomposition
from pca_core._steps.step import Cells
from pca_core.messages import Note


def offer_log(cells: Cells) -> list[Note]:
    """A suggestion, if the values are never negative and mostly have a long right tail."""
    values = cells.values
    sample = values[:: 1 + len(values) // 1000, :: 1 + values.shape[1] // 100]
    sample = sample if cells.filled is None else np.abs(sample)  # a fill may dip below zero
    if len(sample) < 6 or sample.min() < 0 or np.abs(sample).max() > 1e80:
        return []
    # With few rows no column can show much skew, but a wide table's rows can.
    sample = sample.T if values.shape[1] > 10 * len(values) and len(values) < 100 else sample
    centred = sample - sample.mean(axis=0)
    skewed = (centred**3).mean(axis=0) > 2 * (centred**2).mean(axis=0) ** 1.5
    if (skewed & (np.median(sample, axis=0) > 0)).mean() < 0.6:
        return []
    text = "The values are heavily skewed, so a few large ones steer the result. Logarithms may suit them."
    return [Note(text, "Take logarithms", {"log": True}, prominent=True)]


def offer_scaling(result: Decomposition) -> list[Note]:
    """A warning when one column's units decide an analysis that is not standardised."""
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
    return [Note(text, "Standardise", {"scale": "standard"}, prominent=True)]
