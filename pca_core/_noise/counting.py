"""How many components can be told from noise, when each column has noise of its own size.

For some k, fit k factors and each column's noise, as maximum-likelihood factor analysis does, and
divide each column by its noise. If k is enough, the rest is plain noise, and its largest eigenvalue
is under the edge for a table with k fewer rows and columns. The answer is the least k that is enough.

The constants are tuned, not derived. tests/core/test_how_many.py holds them to each family of tables.
"""

from dataclasses import dataclass

import numpy as np

from pca_core._arrays import leading_run
from pca_core._noise.sketch import OTHER_WEIGHTS, Correlations, Sketch
from pca_core._solver.decomposition import Decomposition
from pca_core._solver.symmetric import decompose
from pca_core._types import Floats
from pca_core.messages import report_progress

# The columns' noises are refitted until the standard deviation of their log changes is under
# `_SETTLED`, for at most `_MOST_ROUNDS`.
_SETTLED, _MOST_ROUNDS = 0.003, 20
# A column that the factors explain wholly would else get an infinite weight.
_LEAST_NOISE = 1e-10
# While a round takes at most `_ALL_UP_TO` multiplications, all components take part. A larger table
# starts with its `_FIRST` strongest, and takes more until `_SPARE` of them lie in the noise.
_ALL_UP_TO, _FIRST, _SPARE = 4_000_000, 16, 8


@dataclass(frozen=True, eq=False)
class Count:
    above_noise: int
    last: float
    """The last eigenvalue above noise, divided by its edge."""
    following: float
    """The next eigenvalue, divided by its edge: under 1."""
    correlations: Floats
    """The leading eigenvalues of the correlation matrix."""


def count(result: Decomposition, allowance: float) -> Count:
    """`allowance` multiplies the edge of Gaussian noise."""
    whole, rank = Correlations(result, allowance), result.rank
    even = np.ones(len(whole.variance))
    if 2 * rank <= min(len(even), result.n_samples - 1):  # there is no noise at all
        return Count(rank, np.inf, 0, result.explained_variance[:rank])
    size = rank if rank**2 * len(even) <= _ALL_UP_TO else min(rank, _FIRST)
    plain = _Weighted(whole.sketch(size, even, 6), even)
    low, high = _search(plain, 0, size if size == rank else size - _SPARE)
    if (
        size < rank
        and 0 < high.k < size - _SPARE
        and np.log(high.weighted.noise).std() > OTHER_WEIGHTS
    ):
        noise = high.weighted.noise  # a weak component may show only now
        low, high = _search(_Weighted(whole.sketch(size, noise, 6), noise), low.k, size - _SPARE)
    if high.following > 1:
        return _count_many(whole, high.weighted.better_noise(high.k))
    return Count(high.k, low.following, high.following, plain.values)


class _Weighted:
    """The components once each column is divided by its noise."""

    def __init__(self, sketch: Sketch, noise: Floats) -> None:
        self.sketch, self.noise, self._rows = sketch, noise, sketch.rows / np.sqrt(noise)
        self._mix = self._rows @ self._rows.T
        self.values = decompose(self._mix).clip(0)
        self.over_edge = np.append(
            sketch.of.over_edge(self.values, (sketch.omitted / noise).sum()), 0
        )

    @property
    def above(self) -> int:
        return leading_run(self.over_edge > 1)

    def sure(self, most: int) -> int:
        """How many of the first `most` are surely factors: those before a drop by a quarter, or all.

        Badly fitted noise also passes the edge, but its eigenvalues fall smoothly.
        """
        # The last fifth of a spectrum falls steeply whatever it holds.
        first, last = _FIRST - _SPARE, min(most, int(0.8 * len(self.values)))
        ratios = self.values[first : last + 1] / self.values[first - 1 : last]
        return first + int(ratios.argmin()) if ratios.min(initial=1) < 0.75 else most

    def better_noise(self, k: int) -> Floats:
        """Each column's noise, estimated again from what `k` factors leave of it.

        The factors also absorb a share of the noise, the column's leverage, which is put back.
        """
        parts = self._mix @ self._rows
        left = np.einsum("ij,ij->j", parts[k:], parts[k:]) + self.sketch.omitted / self.noise
        axes = np.divide(parts[:k], np.sqrt(self.values[:k, None]), out=parts[:k])
        free = np.maximum(1 - np.einsum("ij,ij->j", axes, axes), 1e-12)
        ratio = left / free
        if len(free) <= min(150, 10 * k):
            # With few columns to a factor, each noise depends on the others, so they are solved
            # for together by Fisher scoring. That is damped, because with too many factors for
            # the columns (Ledermann's bound) the solution is not unique.
            information = np.square(np.eye(len(free)) - axes.T @ axes) + 0.02 * np.diag(free)
            level = left.sum() / free.sum()
            # No noise falls below a fifth in one round, or a step could make it negative.
            ratio = np.maximum(level + np.linalg.solve(information, left - level * free), level / 5)
        return np.asarray(self.noise * ratio).clip(_LEAST_NOISE, 1)


@dataclass(frozen=True, eq=False)
class _Model:
    k: int
    weighted: _Weighted

    @property
    def following(self) -> float:
        return float(self.weighted.over_edge[self.k])

    def next_guess(self) -> int:
        """Halfway to the last above the edge, because uneven noise passes until it has been fitted.

        Too many factors settle slowly, so it stops short at the last drop to a half, if there is one.
        """
        step = max(1, leading_run(self.weighted.over_edge[self.k :] > 1) // 2)
        values = self.weighted.values[self.k : self.k + step + 1]
        drops = np.flatnonzero(values[1:] < values[:-1] / 2)
        return self.k + (int(drops[-1]) + 1 if len(drops) else step)


def _fitted(weighted: _Weighted, k: int) -> _Model:
    for _ in range(_MOST_ROUNDS if 0 < k < len(weighted.values) else 0):
        noise = weighted.better_noise(k)
        # A verdict by a wide margin need not wait for the last digits.
        margin = abs(np.log(weighted.over_edge[k] or 1))
        if np.log(noise / weighted.noise).std() < _SETTLED * (1 + 30 * margin):
            break
        weighted = _Weighted(weighted.sketch, noise)
    return _Model(k, weighted)


def _search(start: _Weighted, least: int, most: int) -> tuple[_Model, _Model]:
    """The last model that is not enough, and the next. Both are the same if the answer is out of range."""
    low = _fitted(start, least)
    high = None if low.following > 1 else low
    while low.k < most and (high is None or high.k > low.k + 1):
        k = min(most, low.next_guess()) if high is None else (low.k + high.k) // 2
        model = _fitted(low.weighted, k)
        low, high = (model, high) if model.following > 1 else (low, model)
    return low, high or low


def _leaves_even_noise(whole: Correlations, k: int) -> bool:
    """Whether the fit's own first k components leave as much in every column, but for chance."""
    result, axes = whole.result, whole.axes[:, :: 1 + len(whole.variance) // 2000]
    if k < _FIRST - _SPARE or k == result.rank or k > 0.8 * len(whole.variance):
        return False
    left = np.einsum("i,ij,ij->j", result.explained_variance[k : result.rank], axes[k:], axes[k:])
    left /= np.maximum(1 - np.square(axes[:k]).sum(axis=0), 1e-12)
    # A variance of d degrees of freedom scatters by √(2/d) of itself; a fifth more is let pass.
    return bool(left.std() / left.mean() < 1.2 * np.sqrt(2 / (result.n_samples - 1 - k)))


def _count_many(whole: Correlations, noise: Floats) -> Count:
    """In a large table one factor more hardly changes the noise, so one model tests them all."""
    rank, own = whole.result.rank, whole.result.explained_variance
    over_edge = np.append(whole.over_edge(own[:rank]), 0)
    if _leaves_even_noise(whole, k := leading_run(over_edge > 1)):
        return Count(k, over_edge[k - 1], over_edge[k], own * len(noise) / own.sum())
    # A fifth more than the unweighted count is usually enough, which spares a second sketch.
    size = max(4 * _FIRST, int(1.2 * k) + _FIRST if whole.result.scaled else 0)
    while True:
        report_progress("Measuring the noise", min(size / rank, 1))
        weighted = _Weighted(whole.sketch(size := min(size, rank), noise, 3), noise)
        if size == rank or weighted.above <= size - _SPARE:
            break
        size, noise = 3 * size, weighted.better_noise(weighted.sure(size - _SPARE))
    # With as many factors as the rows allow, nothing is left to measure the noise by.
    for _ in range(4 if weighted.sure(weighted.above) < 0.9 * rank else 0):
        noise = weighted.better_noise(weighted.sure(weighted.above))
        if np.log(noise / weighted.noise).std() < OTHER_WEIGHTS / 5:
            break
        weighted = _Weighted(weighted.sketch, noise)
        if weighted.sure(weighted.above) == weighted.above:
            break
    k, even = weighted.above, np.ones(len(noise))
    plain = own if whole.result.scaled else _Weighted(weighted.sketch, even).values
    return Count(k, weighted.over_edge[k - 1], weighted.over_edge[k], plain)
