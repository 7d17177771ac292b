"""How many components stand above noise, and how many of those are worth reading."""

from dataclasses import dataclass, field

import numpy as np

from pca_core._arrays import leading_run
from pca_core._noise.counting import Count, count
from pca_core._noise.laws import marchenko_pastur
from pca_core._solver.decomposition import Decomposition
from pca_core._types import Floats, Mask

# Where real tables fade into noise, their last component is barely over the edge.
_CLIFF = 1.5
# A drop to a third is a step that anyone sees in the scree plot, if its bar is a twentieth high.
_STEP, _VISIBLE = 3, 0.05


@dataclass(frozen=True, eq=False)
class Suggestion:
    k: int
    """How many components are worth reading; 0 when none stands above noise."""
    above_noise: int
    """How many can be told from noise at all, whatever the columns' units."""
    rule: str
    method: str
    """How `k` follows from `above_noise`, in a sentence."""
    line: Floats = field(repr=False)
    """For each component, the variance that noise reaches."""


def suggest_k(result: Decomposition) -> Suggestion:
    """How many components stand above noise, and how many are worth reading. See docs/methods.md."""
    found = count(result.whole(), noise_allowance(result))
    k, method = _worth_reading(result, found)
    return Suggestion(k, found.above_noise, "Next-eigenvalue test", method, _line(result, found))


def noise_allowance(result: Decomposition) -> float:
    """How much higher than Gaussian noise this table's noise may reach."""
    if result.data is None:
        return result.noise_allowance
    return allowance_for(result.data, result.n_samples, result.filled)


def allowance_for(rows: Floats, count: int, filled: Mask | None = None) -> float:
    """From some of a table's `count` rows.

    Heavy tails raise the edge by kurtosis over √cells (Hwang, Lee and Schnelli, 2019), and filling
    feeds noise into the first components. The 0.7 and the 1.5 are what the simulations need.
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
    """A cliff has a floor. Among the very last components, any may drop steeply."""
    above = found.above_noise
    drop = found.correlations[above - 1 : above + 1]
    has_a_floor = rank - above >= max(2, above / 4) or rank == above
    return has_a_floor and bool(found.last >= _CLIFF or drop[0] >= _CLIFF * drop[-1])


def _outweighing_unrelated_columns(result: Decomposition, found: Count) -> int:
    """The idea of parallel analysis, with a twentieth over the expected value for its percentile."""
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
