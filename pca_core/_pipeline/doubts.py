"""Doubts that the prepared cells or the fit raise."""

from collections.abc import Iterator

import numpy as np

from pca_core._solver.decomposition import Decomposition
from pca_core._steps.step import Cells
from pca_core.messages import Add, Answer, Doubt, shortened

# With no more than this left unexplained, a column was computed from the others.
_UNEXPLAINED = 0.01
# With more such columns than this, the table is collinear throughout, and nothing is asked.
_MOST_TOTALS = 3


def skew_doubts(cells: Cells) -> Iterator[Doubt]:
    """Values that are never negative, and nearly all have a long right tail."""
    values = cells.values
    sample = values[:: 1 + len(values) // 1000, :: 1 + values.shape[1] // 100]
    sample = sample if cells.filled is None else np.abs(sample)  # a fill may dip below zero
    if min(sample.shape) < 3 or len(sample) < 6 or sample.min() < 0 or np.abs(sample).max() > 1e80:
        return
    # With few rows no column can show much skew, but a wide table's rows can.
    sample = sample.T if values.shape[1] > 10 * len(values) and len(values) < 100 else sample
    centred = sample - sample.mean(axis=0)
    # A skewness above 2, which is an exponential distribution's.
    skewed = (centred**3).mean(axis=0) > 2 * (centred**2).mean(axis=0) ** 1.5
    if (skewed & (np.median(sample, axis=0) > 0)).mean() >= 0.7:
        answer = Answer("Take logarithms", {"log": True}, "With logarithms")
        yield Doubt("skew", "Should a few large values steer the result?", (answer,), "Leave them")


def unit_doubts(result: Decomposition) -> Iterator[Doubt]:
    """One column whose units decide an analysis that is not standardised."""
    if result.scaled or result.n_features < 2 or not result.feature_names:
        return
    variance = result.column_variance
    largest = int(variance.argmax())
    share = variance[largest] / variance.sum()
    if share >= 0.5 and variance[largest] >= 10 * np.median(np.delete(variance, largest)):
        name = shortened(str(result.feature_names[largest]), 40)
        answer = Answer("Standardise", {"scale": "standard"}, "Standardised,")
        yield Doubt(
            "units", f"Should “{name}” alone hold {share:.1%} of the variance?", (answer,), "Yes"
        )


def total_doubts(result: Decomposition) -> Iterator[Doubt]:
    """A few columns that the others determine, in a table whose other columns do not."""
    kept = np.flatnonzero(result.varying)
    if not (
        result.feature_names and 3 <= len(kept) <= 200 and result.n_samples >= 2 * len(kept) + 5
    ):
        return
    loadings = result.components[:, kept].T * np.sqrt(
        result.explained_variance / result.column_variance[kept, None]
    )
    correlations, rest, totals = loadings @ loadings.T, list(range(len(kept))), list[int]()
    while len(totals) <= _MOST_TOTALS and len(rest) >= 3:
        among = correlations[np.ix_(rest, rest)]
        values, vectors = np.linalg.eigh(among)
        weights = np.abs(vectors[:, 0])
        total, second = np.argsort(-weights)[:2]
        if max(values[0], 0) / weights[total] ** 2 > _UNEXPLAINED:
            break
        # A total must not be a near-copy of one column. It must also weigh clearly most in the
        # dependency, which no part of a fixed whole does, and have at least three parts.
        twin = np.delete(among[total], total).max() ** 2 > 1 - 2 * _UNEXPLAINED
        if (
            twin
            or weights[total] < 1.1 * weights[second]
            or (weights > 0.1 * weights[total]).sum() < 4
        ):
            return
        totals.append(rest.pop(total))
    for j in totals if len(totals) <= _MOST_TOTALS else ():
        name = str(result.feature_names[kept[j]])
        answer = Answer("It is a total", {"supplementary": Add((name,))}, "Without it")
        ask = f"Is “{shortened(name, 40)}” a total of other columns?"
        yield Doubt(f"total:{name}", ask, (answer,), "It is a measurement")
