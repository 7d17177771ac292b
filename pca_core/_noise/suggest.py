"""How many components stand above noise."""

from dataclasses import dataclass, field

import numpy as np

from pca_core._noise.lines import (
    correlation_spectrum,
    gaussian_line,
    marchenko_pastur,
    shuffled_line,
    standardised,
)
from pca_core._solver.decomposition import Decomposition
from pca_core._solver.moments import shifted_blocks
from pca_core._solver.ordering import canonical_order
from pca_core._types import Floats, Mask

_CHEAP_TO_SHUFFLE = 20_000


@dataclass(frozen=True, eq=False)
class Suggestion:
    k: int
    """0 when nothing stands above noise."""
    rule: str
    method: str
    """How the noise line was found, in a sentence."""
    line: Floats = field(repr=False)
    """The variance that each leading component must exceed."""


def suggest_k(result: Decomposition) -> Suggestion:
    """Horn's parallel analysis for standardised data; the Gavish-Donoho threshold otherwise.

    Parallel analysis keeps each column's variance in its noise. On data that is only centred, that
    variance is mostly signal, and strong components would hide the weaker ones.
    """
    return _parallel_analysis(result) if result.scaled else gavish_donoho(result)


def _suggestion(result: Decomposition, rule: str, method: str, line: Floats) -> Suggestion:
    above = result.explained_variance[: len(line)] > line * (1 + 1e-9)
    return Suggestion(leading_run(above), rule, method, line)


def leading_run(passes: Mask) -> int:
    """How many pass before the first that fails."""
    return int(np.cumprod(passes).sum())


def gavish_donoho(result: Decomposition) -> Suggestion:
    short, long = sorted((result.n_samples - 1, int(result.varying.sum())))
    aspect = short / long
    optimal = 2 * (aspect + 1) + 8 * aspect / (aspect + 1 + np.sqrt(aspect**2 + 14 * aspect + 1))
    factor = optimal / marchenko_pastur(aspect, np.array([0.5]))[0]
    variances = result.explained_variance[:short]
    threshold = factor * np.median(variances)
    method = (
        "The middle component is taken as noise, and the line is the optimal threshold above it."
    )
    if aspect <= 0.25 and (floor := _floor_below_the_middle(variances, factor)) is not None:
        threshold = factor * floor
        method = "The flat last components are taken as noise; the line is a threshold above them."
    if result.filled is not None:
        # Filling drains the noise from the later components and feeds it to the first ones.
        threshold /= (1 - result.filled.mean()) ** 2
        method += " It is raised to allow for the filled cells."
    line = np.full(short, threshold)
    if result.data is not None and _heavy_tailed(result):
        above = min(leading_run(result.explained_variance[:short] > threshold), 50)
        line[:above] = np.maximum(threshold, _reach_of_extremes(result, above))
        method += " The tails are heavy, so a component must also outweigh any one row and column."
    return _suggestion(result, "Gavish–Donoho threshold", method, line)


def _floor_below_the_middle(variances: Floats, factor: float) -> float | None:
    """The level of a flat run of last components after a cliff, if most components are above it.

    The median is then signal, not noise.
    """
    for start in range((len(variances) + 1) // 2, len(variances) - 1):
        level = float(variances[(start + len(variances) - 1) // 2])
        if variances[start] <= factor * level < variances[start - 1] / 2:
            return level
    return None


def _reach_of_extremes(result: Decomposition, k: int) -> Floats:
    """The variance in the heaviest row and column that each component had left to work with.

    In noise with heavy tails a few extreme cells make a component, and it holds no more than that.
    """
    rows = result.transform(result.rows(), k) ** 2 / (result.n_samples - 1)
    columns = result.components[:k].T ** 2 * result.explained_variance[:k]
    blocks = (block / result.scale for block in shifted_blocks(result.rows(), result.mean))
    row_totals = np.concatenate([np.einsum("ij,ij->i", b, b) for b in blocks]) / (len(rows) - 1)
    reach = np.zeros(k)
    for totals, taken in ((row_totals, rows), (result.column_variance, columns)):
        reach += (totals[:, None] - np.cumsum(taken, axis=1) + taken).max(axis=0)
    return reach


def _parallel_analysis(result: Decomposition) -> Suggestion:
    data, gaps, varying = result.data, result.filled, result.varying
    if data is None or (
        gaps is None and data.size > _CHEAP_TO_SHUFFLE and not _heavy_tailed(result)
    ):
        line = gaussian_line(result.n_samples, int(varying.sum())).copy()
        method = "The line is the 95th percentile of what Gaussian noise of this shape gives."
    else:
        if not varying.all():
            data, gaps = data[:, varying], None if gaps is None else gaps[:, varying]
        order = np.ix_(*canonical_order(data if gaps is None else np.where(gaps, np.nan, data)))
        data, gaps = data[order], None if gaps is None else gaps[order]
        line = shuffled_line(data, gaps)
        method = (
            "The line is the 95th percentile of what the same columns give when each is shuffled."
        )
        if gaps is not None:
            # Shuffling tests the observed cells alone. Whatever filling added to a component is
            # added to its line, so that filling cannot lift it over.
            observed = correlation_spectrum(standardised(data, gaps))[: len(line)]
            line *= result.explained_variance[: len(line)] / np.maximum(observed, 1e-12)
            method += " It moves with what filling the gaps added to each component."
    return _suggestion(result, "Parallel analysis", method, line)


def _heavy_tailed(result: Decomposition) -> bool:
    """Whether extreme cells meet in a row often enough to fool a Gaussian line."""
    n, p = result.n_samples, result.n_features
    sample = result.rows()[:: 1 + n // 3000, :: 1 + p // 200]
    squares = standardised(sample, None) ** 2
    rows = len(sample)
    excess = rows * (squares**2).sum(axis=0) - 3 * (rows - 1) / (rows + 1)
    if n < 10 * p:
        return bool(excess[squares.any(axis=0)].sum() > 0.3 * len(excess))
    return bool(np.maximum(np.sort(excess)[-2:], 0).prod() > 0.05 * n)
