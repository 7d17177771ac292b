"""How many components stand above noise, and how many of those are worth reading."""

from dataclasses import dataclass, field

import numpy as np

from pca_core._arrays import leading_run
from pca_core._noise.counting import Count, count
from pca_core._noise.laws import marchenko_pastur
from pca_core._solver.decomposition import Decomposition
from pca_core._types import Floats, Mask

# A spectrum ends in a cliff if its last component is this many times the edge, or the next one.
# One that fades into noise ends barely over the edge.
_CLIFF = 1.5
# A step is plain in the scree plot if the variance drops to a third, from at least 5% of the total.
_STEP, _VISIBLE = 3, 0.05


@dataclass(frozen=True, eq=False)
class Suggestion:
    """How many components to keep, and why.

    Attributes
    ----------
    k : int
        How many components are worth reading; 0 when none stands above noise.
    above_noise : int
        How many can be told from noise at all, whatever the columns' units.
    rule : str
        The name of the test.
    method : str
        How `k` follows from `above_noise`, in a sentence.
    line : ndarray of shape (n_components,)
        For each component, the variance that noise reaches.

    Examples
    --------
    >>> from pca_core import analyse, datasets, suggest_k
    >>> suggest_k(analyse(datasets.generate()).result).method
    'All that stand above noise, since they end in a cliff.'
    """

    k: int
    above_noise: int
    rule: str
    method: str
    line: Floats = field(repr=False)


def suggest_k(result: Decomposition) -> Suggestion:
    """How many components stand above noise, and how many are worth reading.

    docs/methods.md describes the test.

    Parameters
    ----------
    result : Decomposition
        A fit with every component.

    Returns
    -------
    Suggestion

    Examples
    --------
    >>> from pca_core import analyse, datasets, suggest_k
    >>> table = datasets.generate(datasets.Recipe(components=4))
    >>> suggest_k(analyse(table).result).k
    4
    """
    found = count(result.whole(), noise_allowance(result))
    k, method = _worth_reading(result, found)
    return Suggestion(k, found.above_noise, "Next-eigenvalue test", method, _line(result, found))


def noise_allowance(result: Decomposition) -> float:
    """How much higher than Gaussian noise this table's noise may reach.

    Parameters
    ----------
    result : Decomposition
        A fit. One without rows gives the figure that it has stored.

    Returns
    -------
    float
        A factor on the edge of noise: 1, or more with heavy tails or filled cells.

    Examples
    --------
    >>> from pca_core import analyse, datasets, noise_allowance
    >>> iris = analyse(datasets.example("iris")).result
    >>> round(noise_allowance(iris), 2)
    1.0
    """
    if result.data is None:
        return result.noise_allowance
    return allowance_for(result.data, result.n_samples, result.filled)


def allowance_for(rows: Floats, count: int, filled: Mask | None = None) -> float:
    """The factor on the edge of noise, from some of a table's `count` rows.

    Heavy tails shift the edge (Hwang, Lee and Schnelli, arXiv:1806.03186, show it for sparse
    noise), here by the excess kurtosis over √cells. Filling feeds noise into the first components.
    The 0.7 and the 1.5 are not from theory: they are tuned, and tests/core/test_how_many.py checks them.
    """
    sample = np.array(rows[:: 1 + len(rows) // 2000, :: 1 + rows.shape[1] // 100], dtype=np.float64)
    sample -= sample[:1].copy()
    if not (varying := sample.any(axis=0)).any():
        return 1
    sample = sample[:, varying]
    squares, size = np.square(sample - sample.mean(axis=0)), len(sample)
    kurtosis = float(np.square(squares / squares.mean(axis=0)).mean()) - 3 * (size - 1) / (size + 1)
    gaps = 0 if filled is None else np.count_nonzero(filled) / filled.size
    return float((1 + 0.7 * max(kurtosis, 0) / np.sqrt(count * rows.shape[1])) / (1 - gaps) ** 1.5)


def _worth_reading(result: Decomposition, found: Count) -> tuple[int, str]:
    above = found.above_noise
    if above == 0:
        return 0, "No component can be told from noise."
    if _ends_in_a_cliff(found, result.rank):
        return above, "All that stand above noise, since they end in a cliff."
    ratios = result.explained_variance_ratio[: above + 1]
    steps = np.flatnonzero((ratios[:-1] >= _STEP * ratios[1:]) & (ratios[:-1] >= _VISIBLE)) + 1
    if steps.max(initial=0) > (outweighing := _outweighing_unrelated_columns(result, found)):
        return int(steps[-1]), "Those above noise, up to the last clear step in the scree plot."
    return outweighing, "Those above noise that outweigh the same component of unrelated columns."


def _ends_in_a_cliff(found: Count, rank: int) -> bool:
    """A drop counts only with enough components after it: the last few often drop steeply anyway."""
    above = found.above_noise
    drop = found.correlations[above - 1 : above + 1]
    has_a_floor = rank - above >= max(2, above / 4) or rank == above
    return has_a_floor and bool(found.last >= _CLIFF or drop[0] >= _CLIFF * drop[-1])


def _outweighing_unrelated_columns(result: Decomposition, found: Count) -> int:
    """Parallel analysis without draws: 5% over the Marchenko–Pastur quantile stands for its line."""
    width, values = int(result.varying.sum()), found.correlations[: found.above_noise]
    short, long = sorted((result.n_samples - 1, width))
    expected = (
        marchenko_pastur(short / long, 1 - (np.arange(len(values)) + 0.5) / short) * width / short
    )
    return max(leading_run(values > 1.05 * expected), 1)


def _line(result: Decomposition, found: Count) -> Floats:
    """One level, between the last component above noise and the next."""
    variance = np.concatenate([[np.inf], result.explained_variance, [0]])
    last, following = variance[found.above_noise : found.above_noise + 2]
    level = min(following / (found.following or 1), result.total_variance)
    return np.full(result.n_components, level if level < last else (last + following) / 2)
