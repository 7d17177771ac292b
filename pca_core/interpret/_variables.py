"""Which columns make each component."""

import numpy as np
import pandas as pd

from pca_core._solver.decomposition import Decomposition, component_names
from pca_core._solver.precision import orient
from pca_core._types import Floats
from pca_core.interpret._labels import features
from pca_core.messages import listed


def axes(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """The unit-length axes, one a column."""
    k = result.checked_k(k)
    return pd.DataFrame(result.components[:k].T, features(result), component_names(k))


def loadings(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """Axes times the square root of their variance."""
    return axes(result, k) * np.sqrt(result.explained_variance[:k])


def correlations(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """Each column's correlation with each component's scores; 0 for a constant column."""
    spread = np.where(result.varying, np.sqrt(result.column_variance), np.inf)
    return loadings(result, k).div(spread, axis=0).clip(-1, 1)


def cos2(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """The share of each column's variance that each component shows."""
    return correlations(result, k) ** 2


def contributions(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """The percentage of each component that each column makes."""
    return 100 * axes(result, k) ** 2


def reconstruction_error(result: Decomposition, k: int) -> pd.DataFrame:
    """What `k` components lose of each column: a share of its variance, and an error in its units."""
    rest = result.components[result.checked_k(k) :]
    lost = np.einsum("i,ij,ij->j", result.explained_variance[k:], rest, rest)
    n = result.n_samples
    columns = {
        "Share lost": lost / np.where(result.varying, result.column_variance, np.inf),
        "RMS error": np.sqrt(lost * (n - 1) / n) * result.scale,
    }
    return pd.DataFrame(columns, features(result))


def varimax(result: Decomposition, k: int) -> pd.DataFrame:
    """The first `k` loadings after a Kaiser-normalised varimax rotation, as R's `varimax` gives."""
    original: Floats = loadings(result, k).to_numpy()
    lengths = np.linalg.norm(original, axis=1, keepdims=True)
    unit = original / np.where(lengths > 0, lengths, 1)
    rotation, criterion = np.eye(k), 0.0
    for _ in range(1000):
        turned = unit @ rotation
        squares = turned * turned
        left, values, right = np.linalg.svd(unit.T @ (turned * (squares - squares.mean(axis=0))))
        rotation, previous, criterion = left @ right, criterion, values.sum()
        if criterion <= previous * (1 + 1e-5):  # R's stopping rule, so that the digits agree
            break
    rotated = original @ rotation
    orient(rotated.T)
    return pd.DataFrame(rotated, features(result), [f"RC{i}" for i in range(1, k + 1)])


def describe(weights: pd.DataFrame, most: int = 4) -> pd.Series:
    """A sentence for each column of loadings, naming the columns that weigh most in it."""
    sentences = {}
    for component, column in weights.items():
        values = column.to_numpy()
        order = np.argsort(-np.abs(values), kind="stable")[:most]
        strong = order[np.abs(values[order]) > 0.5 * np.abs(values).max()]
        clauses = [
            f"{verb} with {listed(weights.index[side])}"
            for verb, side in (
                ("rises", strong[values[strong] > 0]),
                ("falls", strong[values[strong] < 0]),
            )
            if len(side)
        ]
        sentences[component] = f"{component} {' and '.join(clauses) or 'has no variance'}."
    return pd.Series(sentences)
