"""Which columns make each component."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pca_core._components import rotation
from pca_core._components.basis import Basis, basis_of
from pca_core._reading.axis import curve_of
from pca_core._solver.decomposition import Decomposition
from pca_core._solver.precision import orient
from pca_core._types import Floats, Ints
from pca_core.interpret._labels import features
from pca_core.messages import listed


def _by_column(
    result: Decomposition | Basis, k: int | None, measure: Callable[[Basis, slice], Floats]
) -> pd.DataFrame:
    basis = basis_of(result)
    some = slice(basis.result.checked_k(k))
    return pd.DataFrame(measure(basis, some), features(basis.result), basis.names(some))


def axes(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
    """Each column's weight in the scores.

    Parameters
    ----------
    result : Decomposition or Basis
        A fit, or its rotated components.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame of shape (n_features, k)
        Unless they are rotated, the axes have unit length.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.axes(iris, 2)["PC1"].round(2).tolist()
    [0.52, -0.27, 0.58, 0.56]
    """
    return _by_column(result, k, Basis.weights)


def loadings(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
    """The axes times the square root of their variance, and then rotated if they are.

    Parameters
    ----------
    result : Decomposition or Basis
        A fit, or its rotated components.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame of shape (n_features, k)
        After promax, these are the pattern.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.loadings(iris, 2)["PC1"].round(2).tolist()
    [0.89, -0.46, 0.99, 0.96]
    """
    return _by_column(result, k, Basis.loadings)


def correlations(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
    """Each column's correlation with each component's scores.

    Parameters
    ----------
    result : Decomposition or Basis
        A fit, or its rotated components.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame of shape (n_features, k)
        0 for a constant column.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.correlations(iris, 2)["PC1"].round(2).tolist()
    [0.89, -0.46, 0.99, 0.96]
    """
    return _by_column(result, k, Basis.column_correlations)


def cos2(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
    """The share of each column's variance that each component shows.

    Parameters
    ----------
    result : Decomposition or Basis
        A fit, or its rotated components.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame of shape (n_features, k)
        The squares of `correlations`.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.cos2(iris, 2)["PC1"].round(2).tolist()
    [0.79, 0.21, 0.98, 0.93]
    """
    return correlations(result, k) ** 2


def contributions(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
    """The percentage of each component that each column makes.

    Parameters
    ----------
    result : Decomposition or Basis
        A fit, or its rotated components.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame of shape (n_features, k)
        Each component's sum is 100.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.contributions(iris, 2)["PC1"].round(1).tolist()
    [27.2, 7.3, 33.7, 31.9]
    """
    squares = (axes if basis_of(result).turn is None else loadings)(result, k) ** 2
    return 100 * squares / squares.sum()


def loading_table(result: Decomposition | Basis, k: int) -> pd.DataFrame:
    """The loadings, with each column under the component that it weighs most in.

    Parameters
    ----------
    result : Decomposition or Basis
        A fit, or its rotated components.
    k : int
        How many components are kept.

    Returns
    -------
    DataFrame of shape (n_features, k + 1)
        The last column is the `Communality`: the share of a column's variance which the `k`
        components keep, whatever their rotation.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.loading_table(iris, 2)["Communality"].round(2).tolist()
    [0.98, 0.94, 0.92, 0.99]
    """
    table = loadings(result, k)
    sizes = np.abs(table.to_numpy())
    table["Communality"] = cos2(basis_of(result).result, table.shape[1]).sum(axis=1).to_numpy()
    return table.take(np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1))))


def rotation_table(basis: Basis) -> pd.DataFrame:
    """Each rotated component's variance, and after promax its correlations with the others.

    Parameters
    ----------
    basis : Basis
        What `pca_core.rotated` gives.

    Returns
    -------
    DataFrame
        Each component's `Variance`, `Ratio` and `Cumulative ratio`, and then any correlations.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret, rotated
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.rotation_table(rotated(iris, 2, "varimax"))["Ratio"].round(2).tolist()
    [0.68, 0.28]
    """
    names = basis.names()
    columns = {
        "Variance": basis.variance,
        "Ratio": basis.ratios,
        "Cumulative ratio": basis.ratios.cumsum(),
    }
    if basis.rotation == "promax":
        columns |= {f"r with {name}": r for name, r in zip(names, basis.correlations, strict=True)}
    return pd.DataFrame(columns, pd.Index(names, name="Component"))


def reconstruction_error(result: Decomposition, k: int) -> pd.DataFrame:
    """What the first components lose of each column.

    Parameters
    ----------
    result : Decomposition
        A fit.
    k : int
        How many components are kept.

    Returns
    -------
    DataFrame
        Each column's `Share lost` of its variance, and its `RMS error` in its own units.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.reconstruction_error(iris, 2)["Share lost"].round(2).tolist()
    [0.08, 0.01, 0.02, 0.06]
    """
    lost = result.leading(result.checked_k(k)).unfound
    lost = np.zeros(result.n_features) if lost is None else lost
    n = result.n_samples
    columns = {
        "Share lost": lost / np.where(result.varying, result.column_variance, np.inf),
        "RMS error": np.sqrt(lost * (n - 1) / n) * result.scale,
    }
    return pd.DataFrame(columns, features(result))


def varimax(result: Decomposition, k: int) -> pd.DataFrame:
    """The first loadings after a varimax rotation (Kaiser, 1958), as R's `varimax` gives them.

    Parameters
    ----------
    result : Decomposition
        A fit.
    k : int
        How many components are rotated.

    Returns
    -------
    DataFrame of shape (n_features, k)
        Not sorted by variance. Each component's largest loading is positive.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.varimax(iris, 2)["RC1"].round(2).tolist()
    [0.96, -0.14, 0.94, 0.93]
    """
    original = Basis(result).loadings(slice(result.checked_k(k)))
    rotated = original @ rotation.varimax(original)
    orient(rotated.T)
    return pd.DataFrame(rotated, features(result), [f"RC{i}" for i in range(1, k + 1)])


def describe(weights: pd.DataFrame, most: int = 4) -> pd.Series:
    """A sentence for each component, naming the columns or bands that weigh most in it.

    Parameters
    ----------
    weights : DataFrame of shape (n_features, k)
        Loadings or axes.
    most : int, default=4
        How many columns or bands a sentence may name.

    Returns
    -------
    Series of str
        By component.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.describe(interpret.loadings(iris, 2), most=1)["PC1"]
    'PC1 rises with “petal length (cm)”.'
    """
    names = [str(name) for name in weights.index]
    places, sentences = curve_of(names), {}
    for component, column in weights.items():
        values = column.to_numpy()
        sides = np.sign(values) * (np.abs(values) > 0.5 * np.abs(values).max())
        if places is None:
            strong = [(sides[j], names[j]) for j in _strongest(values, most)]
        else:
            strong = _bands(names, np.argsort(places), sides, np.abs(values))[:most]
        clauses = [
            f"{verb} with {listed(found)}"
            for verb, side in (("rises", 1), ("falls", -1))
            if (found := [name for sign, name in strong if sign == side])
        ]
        sentences[component] = f"{component} {' and '.join(clauses) or 'has no variance'}."
    return pd.Series(sentences)


def described(weights: pd.DataFrame, most: int = 4) -> Ints:
    """The positions of the columns that `describe` can name.

    Parameters
    ----------
    weights : DataFrame of shape (n_features, k)
        Loadings or axes.
    most : int, default=4
        For each component.

    Returns
    -------
    ndarray of int

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.described(interpret.loadings(iris, 2), most=1).tolist()
    [1, 2]
    """
    return np.unique([_strongest(values, most) for values in weights.to_numpy().T])


def _strongest(values: Floats, most: int) -> Ints:
    return np.argsort(-np.abs(values), kind="stable")[:most]


def _bands(names: list[str], order: Ints, sides: Floats, sizes: Floats) -> list[tuple[float, str]]:
    """The side and the ends of each stretch of strong loadings, the strongest first."""
    stretches = np.split(order, np.flatnonzero(np.diff(sides[order])) + 1)
    strong = sorted((run for run in stretches if sides[run[0]]), key=lambda run: -sizes[run].max())
    return [
        (sides[run[0]], " to ".join(dict.fromkeys([names[run[0]], names[run[-1]]])))
        for run in strong
    ]
