"""The rows on the components, and how groups of them differ."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
lazy from scipy.spatial import ConvexHull

from pca_core._components.basis import Basis, basis_of
from pca_core._components.supplementary import Association, association
from pca_core._solver.decomposition import Decomposition
from pca_core._types import Floats, Ints
from pca_core.interpret._labels import samples

# With fewer points, the F quantile makes the ellipse many times the size of the group.
FEWEST_FOR_ELLIPSE = 5


def scores(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
    """Where each fitted row lies on each component.

    Parameters
    ----------
    result : Decomposition or Basis
        A fit that has its rows, or its rotated components.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame of shape (n_samples, k)
        Rotated scores have unit variance.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.scores(iris, 2).iloc[0].round(2).tolist()
    [-2.26, 0.48]
    """
    basis = basis_of(result)
    fit, some = basis.result, slice(basis.result.checked_k(k))
    return pd.DataFrame(basis.scores(fit.rows(), some), samples(fit), basis.names(some), copy=False)


def sample_contributions(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
    """The percentage of each component's variance that each row makes.

    Parameters
    ----------
    result : Decomposition or Basis
        A fit that has its rows, or its rotated components.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame of shape (n_samples, k)
        Each column sums to 100.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.sample_contributions(iris, 2).iloc[0].round(1).tolist()
    [1.2, 0.2]
    """
    squares = scores(result, k) ** 2
    return 100 * squares / squares.sum()


def sample_cos2(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """The share of each row's squared distance from the centre that each component shows.

    Parameters
    ----------
    result : Decomposition
        A fit that has its rows.
    k : int, default=None
        How many components; None is all.

    Returns
    -------
    DataFrame of shape (n_samples, k)

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.sample_cos2(iris, 2).iloc[0].round(2).tolist()
    [0.95, 0.04]
    """
    return (scores(result, k) ** 2).div((result.centre(result.rows()) ** 2).sum(axis=1), axis=0)


def associations(score_table: pd.DataFrame, annotations: pd.DataFrame) -> pd.DataFrame:
    """The share of each component that each annotation explains: η² for groups, r² for numbers.

    Parameters
    ----------
    score_table : DataFrame of shape (n_samples, k)
        What `scores` gives.
    annotations : DataFrame of shape (n_samples, n_annotations)
        Numeric columns are numbers, and any others groups. Rows are matched by label if both
        frames have the same distinct labels, and else by position.

    Returns
    -------
    DataFrame
        For each annotation: its `Measure`, what an unrelated one would explain by `Chance`, and
        its share of each component.

    Examples
    --------
    >>> import pandas as pd
    >>> from pca_core import interpret
    >>> scores = pd.DataFrame({"PC1": [-3.0, -1.0, 1.0, 3.0]})
    >>> arms = pd.DataFrame({"arm": ["a", "a", "b", "b"]})
    >>> interpret.associations(scores, arms)["PC1"].round(2).to_dict()
    {'arm': 0.8}
    """
    found = {
        name: ["η²" if one.correlations is None else "r²", one.chance, *one.shares]
        for name, one in _associated(score_table, annotations).items()
    }
    columns = pd.Index(["Measure", "Chance", *score_table.columns])
    return pd.DataFrame.from_dict(found, orient="index", columns=columns)


def supplementary(score_table: pd.DataFrame, annotations: pd.DataFrame) -> pd.DataFrame:
    """Each numeric annotation's correlation with the components, and each group's mean scores.

    Parameters
    ----------
    score_table : DataFrame of shape (n_samples, k)
        What `scores` gives.
    annotations : DataFrame of shape (n_samples, n_annotations)
        Numeric columns are numbers, and any others groups. Rows are matched by label if both
        frames have the same distinct labels, and else by position.

    Returns
    -------
    DataFrame
        A row for each numeric annotation and for each group: its `Measure`, its `Group`, and a
        value for each component.

    Examples
    --------
    >>> import pandas as pd
    >>> from pca_core import interpret
    >>> scores = pd.DataFrame({"PC1": [-3.0, -1.0, 1.0, 3.0]})
    >>> arms = pd.DataFrame({"arm": ["a", "a", "b", "b"]})
    >>> interpret.supplementary(scores, arms)[["Group", "PC1"]].to_numpy().tolist()
    [['a', -2.0], ['b', 2.0]]
    """
    return supplementary_table(_associated(score_table, annotations), list(score_table.columns))


def supplementary_table(found: Mapping[Any, Association], components: list[str]) -> pd.DataFrame:
    """The table of `supplementary`, from associations that are already known.

    Parameters
    ----------
    found : mapping of Association
        By the annotation's name, as `Analysis.associations` gives them.
    components : list of str
        The components' names.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> from pca_core import Basis, analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris"))
    >>> found = iris.associations(Basis(iris.result), 1)
    >>> interpret.supplementary_table(found, ["PC1"])["PC1"].round(1).tolist()
    [-2.2, 0.5, 1.7]
    """
    rows: list[list[Any]] = []
    for name, one in found.items():
        if one.correlations is not None:
            rows.append([name, "correlation", "", *one.correlations])
        rows += [
            [name, "centre", level, *centre]
            for level, centre in zip(one.groups, one.centres, strict=True)
        ]
    columns = pd.Index(["Annotation", "Measure", "Group", *components])
    return pd.DataFrame(rows, columns=columns).set_index("Annotation")


def _associated(score_table: pd.DataFrame, annotations: pd.DataFrame) -> dict[Any, Association]:
    index = score_table.index
    if index.is_unique and len(index) == len(annotations) and index.isin(annotations.index).all():
        annotations = annotations.loc[index]
    found = {}
    for name, cells in annotations.items():
        typed = cells.astype("Float64" if cells.dtype.kind in "iuf" else "string")
        if one := association(score_table.to_numpy(), pl.from_pandas(typed)):
            found[name] = one
    return found


def group_outline(points: Floats, level: float = 0.95) -> Floats:
    """A closed outline for a group's points in a plane.

    It is the prediction ellipse: the F limit of Hotelling's T² for a new row, in two dimensions
    (Tracy, Young and Mason, 1992). Under five points get their convex hull instead.

    Parameters
    ----------
    points : ndarray of shape (n_points, 2)
    level : float, default=0.95
        The probability that a fresh row of the group falls in the ellipse.

    Returns
    -------
    ndarray of shape (n_corners, 2)
        The last corner repeats the first.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> setosa = interpret.scores(iris, 2).to_numpy()[:50]
    >>> interpret.group_outline(setosa).shape
    (97, 2)
    """
    n = len(points)
    if n < FEWEST_FOR_ELLIPSE:
        return _hull(points)
    # With two degrees of freedom, the F quantile has a closed form.
    quantile = (n - 2) / 2 * ((1 - level) ** (-2 / (n - 2)) - 1)
    radius = np.sqrt(2 * (n - 1) * (n + 1) / (n * (n - 2)) * quantile)
    variances, directions = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 97)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(
        points.mean(axis=0) + radius * (circle * np.sqrt(variances.clip(0))) @ directions.T
    )


def _hull(points: Floats) -> Floats:
    # Joggling lets Qhull take points that lie on a line; it also needs one point more.
    padded = np.vstack([points, points.mean(axis=0)])
    ring = padded[ConvexHull(padded, qhull_options="QJ").vertices] if len(points) > 2 else points
    return np.vstack([ring, ring[:1]])


def thin(points: Floats, most: int, groups: Ints | None = None) -> Ints:
    """Which rows to draw: the farthest out, some of each small group, and a seeded sample.

    Parameters
    ----------
    points : ndarray of shape (n_points, n_dimensions)
    most : int
        About how many to choose.
    groups : ndarray of int, default=None
        Each point's group, numbered from 0.

    Returns
    -------
    ndarray of int
        Positions, in rising order.

    Examples
    --------
    >>> import numpy as np
    >>> from pca_core import interpret
    >>> points = np.random.default_rng(0).normal(size=(100_000, 2))
    >>> 900 < len(interpret.thin(points, 1000)) < 1200
    True
    """
    if len(points) <= most:
        return np.arange(len(points))
    spread = points.std(axis=0)
    distance = (((points - points.mean(axis=0)) / np.where(spread > 0, spread, 1)) ** 2).sum(axis=1)
    # The chance of being drawn falls smoothly with rank: a sharp cut would draw a ring that is not there.
    # The furthest fiftieth of `most` are certain, and with those that follow take about 8% of it.
    chance = np.maximum(most / 50 / np.arange(1, len(points) + 1), 0.92 * most / len(points))
    chosen = [np.argsort(-distance)[np.random.default_rng(0).random(len(points)) < chance]]
    if groups is not None:
        # A group of under 1% of the rows could vanish from the sample.
        chosen += [
            np.flatnonzero(groups == g)[:20]
            for g in np.flatnonzero(np.bincount(groups) < 0.01 * len(points))
        ]
    return np.unique(np.concatenate(chosen))
