"""Odd rows: far out within the kept components (T²), or far from them (Q)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy.special import betaincinv, fdtri, gammaincinv

from pca_core._arrays import BLOCK_CELLS
from pca_core._solver.decomposition import Decomposition, is_frame
from pca_core._solver.threads import slices
from pca_core._types import Ints
from pca_core.interpret._labels import features, samples
from pca_core.messages import PCAError, counted, listed, row_name


@dataclass(frozen=True, eq=False)
class Outliers:
    """Each row's distance within the kept components and from them, with the limits.

    Attributes
    ----------
    table : DataFrame
        Each row's `T²` and `Q`, the larger of their ratios to the limits (`Over limit`), and
        whether it is `Flagged`.
    t2_limit, q_limit : float
        Infinite where there is nothing to test, as for Q when the components leave nothing over.
    by_chance : float
        How many of this many clean rows would be flagged.
    approximate : bool
        Whether there are too few rows a column for the limits to hold their level.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> found = interpret.outliers(iris, 2)
    >>> round(found.t2_limit, 1), round(found.by_chance)
    (5.9, 15)
    """

    table: pd.DataFrame
    t2_limit: float
    q_limit: float
    by_chance: float
    approximate: bool

    def summary(self, rows: str = "row") -> str:
        """A sentence that names the worst of the flagged rows, which it calls `rows`."""
        flagged, labels = int(self.table["Flagged"].sum()), self.table.index
        names = listed(map(row_name, labels[self.worst(flagged)]), 3)
        return (
            f"{flagged:,} of {counted(len(labels), rows)} flagged{f': {names}' * bool(flagged)}. "
            f"Chance alone would flag about {self.by_chance:,.0f}."
        )

    def worst(self, count: int) -> Ints:
        """The positions of the rows that are furthest over a limit, or nearest to one."""
        excess = self.table["Over limit"].to_numpy()
        some = np.argpartition(-excess, min(count, len(excess)) - 1)[:count]
        return np.asarray(some[np.lexsort((some, -excess[some]))])


def outliers(result: Decomposition, k: int, X: Any = None, level: float = 0.95) -> Outliers:
    """Hotelling's T² and the Q residual of the fitted rows, or of new ones.

    Parameters
    ----------
    result : Decomposition
        A fit with every component.
    k : int
        How many components are kept.
    X : array or DataFrame of shape (n_rows, n_features), default=None
        New rows. None takes the fitted ones.
    level : float, default=0.95
        The share of clean Gaussian rows that each limit passes.

    Returns
    -------
    Outliers

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> new = [[5.0, 3.4, 1.5, 0.2], [5.0, 3.4, 6.0, 0.2]]
    >>> interpret.outliers(iris, 2, new).table["Flagged"].tolist()
    [False, True]
    """
    if not 1 <= k <= result.whole().rank:
        raise PCAError(
            f"k is {k}, but must be from 1 to {result.rank}, the components with variance."
        )
    if not 0 < level < 1:
        raise PCAError(f"level is {level}, but must lie between 0 and 1.")
    rows = result.rows() if X is None else result.matched(X)
    axes = result.components[:k]
    t2, q = np.empty(len(rows)), np.zeros(len(rows))
    for part in slices(len(rows), max(8, BLOCK_CELLS // result.n_features)):
        centred = (rows[part] - result.mean) / result.scale
        scores = centred @ axes.T
        t2[part] = scores**2 @ (1 / result.explained_variance[:k])
        if k < result.rank or X is not None:
            centred -= scores @ axes
            q[part] = np.einsum("ij,ij->i", centred, centred)
    t2_limit, q_limit = (
        _t2_limit(result, k, X is None, level),
        _q_limit(result, k, X is None, level),
    )
    excess = np.maximum(t2 / t2_limit, q / q_limit)
    index = samples(result) if X is None else X.index if is_frame(X) else None
    columns = {"T²": t2, "Q": q, "Over limit": excess, "Flagged": excess > 1 + 1e-9}
    tests = int(np.isfinite([t2_limit, q_limit]).sum())
    chance = len(rows) * (1 - level**tests)
    approximate = result.n_samples < 5 * result.n_features
    return Outliers(pd.DataFrame(columns, index), t2_limit, q_limit, chance, approximate)


def _t2_limit(result: Decomposition, k: int, fitted: bool, level: float) -> float:
    """From a Beta distribution for fitted rows, and F for new ones (Tracy, Young and Mason, 1992)."""
    n = result.n_samples
    if not fitted:
        return float(k * (n + 1) * (n - 1) / (n * (n - k)) * fdtri(k, n - k, level))
    if k >= n - 1:  # every row is then equally far out
        return np.inf
    return float((n - 1) ** 2 / n * betaincinv(k / 2, (n - k - 1) / 2, level))


def _q_limit(result: Decomposition, k: int, fitted: bool, level: float) -> float:
    """From a distribution with Q's mean and variance.

    For new rows it is a scaled χ², as in Nomikos and MacGregor (1995). The Beta form for fitted
    rows and the corrections for few rows are this project's; tests/core/test_simulations.py checks them.
    """
    n, rest = result.n_samples, result.explained_variance[k:]
    if k >= result.rank:
        return np.inf
    m, total = n - 1, rest.sum()
    shares = rest / total
    # Estimated eigenvalues are more spread than true ones, by 1/m in the sum of their squares.
    second = max((shares**2).sum() - 1 / m, 1e-12)
    if fitted:
        # A fitted row cannot hold more than all of the residual, which makes Q a Beta variable.
        size = max((m + 2) / (2 * m * second) * (m - 1) - 1, 1e-6)
        return float(total * m**2 / n * betaincinv(size / m, size * (m - 1) / m, level))
    # A new row also misses by the error in the fitted mean and axes, and the limit's own error.
    free = m - k
    mean = total * (n + 1) / n * m / free * (1 + k / free)
    second = max((shares**2).sum() - 1 / free, 1 / (result.n_features - k)) * (1 + (2 + k) / free)
    return float(mean * 2 * second * gammaincinv(1 / (2 * second), level))


def row_breakdown(result: Decomposition, k: int, row: Any) -> pd.DataFrame:
    """The columns behind one row's T² and Q.

    Parameters
    ----------
    result : Decomposition
        A fit.
    k : int
        How many components are kept.
    row : array or Series of shape (n_features,)
        In the columns' own units. A Series is matched by name.

    Returns
    -------
    DataFrame
        For each column: its `Value`, `Mean` and `Rebuilt` value, and its `Part of T²` and
        `Part of Q`, which sum to those statistics.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.row_breakdown(iris, 2, [5.0, 3.4, 6.0, 0.2])["Part of Q"].idxmax()
    'petal length (cm)'
    """
    k, named = result.checked_k(k), isinstance(row, pd.Series)
    values = result.matched(row.to_frame().T.infer_objects() if named else np.atleast_2d(row))[0]
    centred = result.centre(values[None])[0]
    axes = result.components[:k]
    scores = axes @ centred
    residual = centred - scores @ axes
    columns = {
        "Value": values,
        "Mean": result.mean,
        "Rebuilt": values - residual * result.scale,
        "Part of T²": centred * ((scores / result.explained_variance[:k]) @ axes),
        "Part of Q": residual**2,
    }
    return pd.DataFrame(columns, features(result))
