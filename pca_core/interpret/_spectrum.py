"""The spectrum: its table, rules of thumb for k, and how sure the ratios are."""

import numpy as np
import pandas as pd

from pca_core._arrays import leading_run
from pca_core._noise.published import gavish_donoho, parallel_analysis
from pca_core._solver.decomposition import Decomposition
from pca_core._solver.scaling import POWERS
from pca_core._types import Floats, Ints
from pca_core.interpret._labels import components
from pca_core.messages import PCAError, percentage, report_progress

# Leaves about seven draws beyond each end of a 95% interval.
_RESAMPLES = 300
# Past this many rows, groups of them are resampled, so that a resample's cost stops growing.
_GROUPS = 400
# A refit keeps columns × columns products for each group, and decomposes them for each resample.
_MOST_REFITTED_COLUMNS = 64


def variance_table(result: Decomposition) -> pd.DataFrame:
    """The spectrum as a table.

    Parameters
    ----------
    result : Decomposition
        A fit.

    Returns
    -------
    DataFrame
        Each component's `Singular value`, `Variance`, `Ratio` and `Cumulative ratio`.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.variance_table(iris)["Ratio"].round(3).tolist()
    [0.73, 0.229, 0.037, 0.005]
    """
    columns = {
        "Singular value": result.singular_values,
        "Variance": result.explained_variance,
        "Ratio": result.explained_variance_ratio,
        "Cumulative ratio": result.cumulative_ratio,
    }
    return pd.DataFrame(columns, index=components(result.n_components))


def rules(result: Decomposition, target: float = 0.9) -> pd.DataFrame:
    """How many components each common rule keeps.

    The rules are Kaiser's, the broken stick (Frontier, 1976), the elbow, that of Gavish and Donoho
    (2014), and a target share of the variance.

    Parameters
    ----------
    result : Decomposition
        A fit with every component.
    target : float, default=0.9
        The share for the last rule.

    Returns
    -------
    DataFrame
        Each rule's `k`, and a line `About` it.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.rules(iris).loc[["Kaiser", "90% of the variance"], "k"].tolist()
    [1, 2]
    """
    varying = int(result.whole().varying.sum())
    size = min(result.n_samples - 1, varying)
    ratios = result.explained_variance_ratio[:size]
    sticks = np.cumsum(1 / np.arange(size, 0, -1))[::-1] / size
    sag = np.linspace(ratios[0], ratios[-1], size) - ratios
    found = {
        "Kaiser": (
            leading_run(ratios > 1 / varying),
            "Components with more variance than an average column. Keeps too many on large tables.",
        ),
        "Broken stick": (
            leading_run(ratios > sticks),
            "Components larger than the pieces of a stick broken at random. Tends to keep few.",
        ),
        "Elbow": (
            max(int(sag.argmax()), 1),
            "Components before the sharpest bend of the scree plot. Always finds one, even in noise.",
        ),
        "Gavish–Donoho": (
            gavish_donoho(result),
            "The best cut for rebuilding the table, if all columns have equal noise.",
        ),
        f"{percentage(target)}% of the variance": (
            result.k_for(target),
            "The fewest that reach the target. Suits compression; it does not tell signal from noise.",
        ),
    }
    return pd.DataFrame.from_dict(found, orient="index", columns=pd.Index(["k", "About"]))


def horn(result: Decomposition) -> int | None:
    """How many components parallel analysis keeps (Horn, 1965), at its 95th percentile.

    Parameters
    ----------
    result : Decomposition
        A fit with every component.

    Returns
    -------
    int or None
        None unless the fit is standardised, as the rule needs.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.horn(iris)
    1
    """
    return parallel_analysis(result.whole()) if result.scaled else None


def close_pairs(result: Decomposition, k: int) -> list[tuple[int, int]]:
    """Neighbouring components that are too close in variance to tell apart.

    Their sampling errors of λ√(2/n) overlap: the rule of thumb of North and others (1982).

    Parameters
    ----------
    result : Decomposition
        A fit.
    k : int
        How many components are kept. The last is also compared with the next.

    Returns
    -------
    list of (int, int)
        Numbered from 1.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> interpret.close_pairs(analyse(datasets.example("wine")).result, 4)
    [(4, 5)]
    """
    variance = result.explained_variance[: min(k + 1, result.rank)]
    errors = (variance[:-1] + variance[1:]) * np.sqrt(2 / result.n_samples)
    return [(i + 1, i + 2) for i in np.flatnonzero(-np.diff(variance) < errors).tolist()]


def ratio_intervals(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """95% bootstrap intervals for the first ratios of explained variance.

    Parameters
    ----------
    result : Decomposition
        A fit that has its rows, and at least five of them for each column.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame
        Each component's `Ratio`, `Low` and `High`.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> ratio, low, high = interpret.ratio_intervals(iris, 2).loc["PC1"]
    >>> 0.65 < low < ratio < high < 0.8
    True
    """
    n, p, k = result.n_samples, result.n_features, result.checked_k(k)
    if n < 5 * p:
        raise PCAError(
            f"Intervals need at least five rows for each column, and this table has {n:,} for {p:,}. "
            "With fewer, the leading ratios are inflated and the intervals would miss the truth."
        )
    rng = np.random.default_rng(0)
    # Resampling random groups of rows has the spread of resampling rows, for one pass over them.
    groups = np.array_split(rng.permutation(n), min(n, _GROUPS))
    weights = rng.multinomial(len(groups), np.full(len(groups), 1 / len(groups)), _RESAMPLES)
    resample = _refitted if p <= _MOST_REFITTED_COLUMNS else _linearised
    drawn = resample(result, groups, weights.astype(np.float64), k)
    ratios = result.explained_variance_ratio[:k]
    # Resampling repeats the bias of the estimate, so the draws are centred on the estimate.
    low, high = np.quantile(drawn - drawn.mean(axis=0) + ratios, [0.025, 0.975], axis=0).clip(0, 1)
    return pd.DataFrame({"Ratio": ratios, "Low": low, "High": high}, index=components(k))


def _group_rows(result: Decomposition, groups: list[Ints], i: int) -> Floats:
    report_progress("Resampling the rows", i / len(groups))
    return result.centre(result.rows()[np.sort(groups[i])])


def _refitted(result: Decomposition, groups: list[Ints], weights: Floats, k: int) -> Floats:
    p = result.n_features
    sums, products = np.empty((len(groups), p)), np.empty((len(groups), p, p))
    for i in range(len(groups)):
        rows = _group_rows(result, groups, i)
        sums[i], products[i] = rows.sum(axis=0), rows.T @ rows
    totals, counts = weights @ sums, weights @ [len(group) for group in groups]
    drawn = np.tensordot(weights, products, 1)
    drawn -= totals[:, :, None] * (totals / counts[:, None])[:, None, :]
    if power := POWERS[result.scaling]:  # each resample is scaled by its own spreads
        growth = np.einsum("ijj->ij", drawn) / np.where(
            result.varying, result.column_variance, np.inf
        )
        norms = np.where(growth > 1e-9, growth, np.inf) ** (power / 2)
        drawn /= norms[:, :, None] * norms[:, None, :]
    values = np.linalg.eigvalsh(drawn)[:, ::-1]
    return np.asarray(values[:, :k] / np.maximum(values.sum(axis=1, keepdims=True), 1e-300))


def _linearised(result: Decomposition, groups: list[Ints], weights: Floats, k: int) -> Floats:
    """With many columns, each group's first-order effect on the ratios stands in for a refit."""
    axes, ratios = result.components[:k], result.explained_variance_ratio[:k]
    total = result.total_variance
    # A row also raises what the variance is divided by: its columns' spreads, and the total.
    power = POWERS[result.scaling]
    spreads = np.where(result.varying, result.column_variance, np.inf)[:, None]
    divisor = power * result.explained_variance[:k] * axes.T**2 / spreads + (1 - power) * ratios
    effects = np.empty((len(groups), k))
    for i in range(len(groups)):
        rows = _group_rows(result, groups, i)
        effects[i] = ((rows @ axes.T) ** 2).sum(axis=0) - np.einsum(
            "ij,ij->j", rows, rows
        ) @ divisor
    return np.asarray(ratios + weights @ effects / (total * (result.n_samples - 1)))
