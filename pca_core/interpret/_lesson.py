"""The numbers behind the pictures of explained variance."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core._pipeline.analysis import Analysis
from pca_core._solver.decomposition import Decomposition
from pca_core._types import Floats, Ints
from pca_core.interpret._labels import features, samples

# A cloud of this correlation has a plain long axis, and a width that can still be seen.
_TELLING_CORRELATION = 0.75
# More would not be told apart on a screen.
_MOST_POINTS, _MOST_LINES, _MOST_PICTURES = 100, 60, 10
# 36 angles in half a turn: fine enough to look continuous.
_STEP_DEGREES = 5
# Smaller squares are too coarse to show anything, and too easily arise by chance.
_LEAST_SIDE = 6


@dataclass(frozen=True, eq=False)
class Turning:
    """The variance along an axis that turns through the cloud of two columns.

    Attributes
    ----------
    points : DataFrame of shape (at most 100, 2)
        Some of the rows, centred and scaled. The variances are of all.
    degrees : ndarray
        Angles from the first column's axis, over half a turn. One of them is the pair's PC1.
    kept : ndarray
        The variance along the axis at each angle.
    total : float
        The two columns' variances together.

    Examples
    --------
    >>> from pca_core import fit, interpret
    >>> found = interpret.turning(fit([[1, 1], [-1, -1], [0, 0]]))
    >>> float(found.degrees[found.kept.argmax()].round()), round(found.total, 3)
    (45.0, 2.0)
    """

    points: pd.DataFrame
    degrees: Floats
    kept: Floats
    total: float


def turning(result: Decomposition) -> Turning | None:
    """Turns an axis through the column that weighs most in PC1 and one that goes with it.

    Parameters
    ----------
    result : Decomposition
        A fit that has its rows.

    Returns
    -------
    Turning or None
        None if only one column varies.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> list(interpret.turning(iris).points)
    ['petal length (cm)', 'sepal length (cm)']
    """
    if result.varying.sum() < 2:
        return None
    first = int(np.abs(result.components[0]).argmax())
    others = np.setdiff1d(np.flatnonzero(result.varying), [first])
    spreads = np.sqrt(result.column_variance).clip(1e-150)
    with_first = (result.components[:, first] * result.explained_variance) @ result.components
    correlations = np.abs(with_first[others]) / spreads[first] / spreads[others]
    # A much narrower column would flatten the cloud to a line.
    flatness = np.abs(np.log10(spreads[others] / spreads[first]))
    pair = [first, others[(np.abs(correlations - _TELLING_CORRELATION) + flatness).argmin()]]
    cloud = (result.rows()[:, pair] - result.mean[pair]) / result.scale[pair]
    (a, c), (_, b) = np.cov(cloud.T)
    best = np.degrees(np.arctan2(2 * c, a - b) / 2)
    degrees = best % _STEP_DEGREES + np.arange(0, 180, _STEP_DEGREES)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    kept = (a * cos**2 + 2 * c * cos * sin + b * sin**2).clip(0, a + b)
    some = _evenly(result.n_samples, _MOST_POINTS)
    points = pd.DataFrame(cloud[some], samples(result)[some], features(result)[pair])
    return Turning(points, degrees, kept, float(a + b))


def split(result: Decomposition, k: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The centred table as the part that `k` components rebuild, plus the remainder.

    Parameters
    ----------
    result : Decomposition
        A fit that has its rows.
    k : int
        How many components are kept.

    Returns
    -------
    table, kept, remainder : DataFrames of at most 60 × 60
        Of more rows or columns than that, an even sample. Sampled rows are in the order of PC1.

    Examples
    --------
    >>> import numpy as np
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> table, kept, remainder = interpret.split(iris, 2)
    >>> np.allclose(table, kept + remainder)
    True
    """
    rows = _evenly(result.n_samples, _MOST_LINES)
    columns = _evenly(result.n_features, _MOST_LINES)
    centred, axes = result.centre(result.rows()[rows]), result.components[: result.checked_k(k)]
    if len(rows) < result.n_samples:
        order = np.argsort(centred @ result.components[0])
        rows, centred = rows[order], centred[order]
    labels = samples(result)[rows], features(result)[columns]
    table = pd.DataFrame(centred[:, columns], *labels)
    kept = pd.DataFrame(centred @ axes.T @ axes[:, columns], *labels)
    return table, kept, table - kept.to_numpy()


def pictures(analysis: Analysis, k: int) -> tuple[Floats, Floats] | None:
    """The first rows as square pictures, before and after they are rebuilt from `k` components.

    Parameters
    ----------
    analysis : Analysis
        One that has its rows.
    k : int
        How many components are kept.

    Returns
    -------
    before, after : ndarrays of shape (at most 10, side, side), or None
        None unless the columns are the pixels of a square, line by line, and were not transformed.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> interpret.pictures(analyse(datasets.example("digits")), 5)[1].shape
    (10, 8, 8)
    """
    prepared, result = analysis.with_rows().prepared, analysis.result
    table, rows = prepared.table, prepared.rows[: 10 * _MOST_PICTURES]
    constant = [j for j, (_, why) in prepared.columns.others.items() if why == "constant"]
    numeric = [j for j in constant if not np.isnan(table.values[rows, j]).any()]
    pixels = np.union1d(prepared.columns.measured, np.array(numeric, np.intp))
    if (side := math.isqrt(len(pixels))) < _LEAST_SIDE or side**2 != len(pixels):
        return None
    place = {table.names[j]: at for at, j in enumerate(pixels)}
    analysed = [place[name] for name in prepared.features]
    before, fitted = table.values[np.ix_(rows, pixels)], prepared.matrix[: len(rows)]
    if not ((before[:, analysed] == fitted) | np.isnan(before[:, analysed])).all():
        return None
    before[:, analysed] = fitted
    if not _has_lines_of(side, before):
        return None
    after = before.copy()
    after[:, analysed] = result.inverse_transform(result.transform(fitted, k))
    shape = -1, side, side
    return before[:_MOST_PICTURES].reshape(shape), after[:_MOST_PICTURES].reshape(shape)


def _has_lines_of(side: int, rows: Floats) -> bool:
    """In a picture a pixel is like the next and the one below it, and unlike one half a line away.

    Along a spectrum, likeness only fades with distance.
    """
    beside, away, below = (
        np.nanmean(np.square(rows[:, lag:] - rows[:, :-lag])) for lag in (1, side // 2, side)
    )
    return bool(max(beside, below) < 0.75 * away)


def _evenly(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
