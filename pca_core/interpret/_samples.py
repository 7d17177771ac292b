"""The rows on the components, and how groups of them differ."""

import numpy as np
import pandas as pd

from pca_core._solver.decomposition import Decomposition, component_names
from pca_core._types import Floats, Ints
from pca_core.interpret._labels import samples

FEWEST_FOR_ELLIPSE = 5


def scores(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    values = result.transform(result.rows(), k)
    return pd.DataFrame(values, samples(result), component_names(values.shape[1]), copy=False)


def sample_contributions(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """The percentage of each component's variance that each row makes."""
    squares = scores(result, k) ** 2
    return 100 * squares / squares.sum()


def sample_cos2(result: Decomposition, k: int | None = None) -> pd.DataFrame:
    """The share of each row's squared distance from the centre that each component shows."""
    return (scores(result, k) ** 2).div((result.centre(result.rows()) ** 2).sum(axis=1), axis=0)


def associations(score_table: pd.DataFrame, annotations: pd.DataFrame) -> pd.DataFrame:
    """The share of each component that each annotation explains: η² for groups, r² for numbers.

    Rows are matched by label if both frames have the same distinct labels, and else by position.
    `Chance` is what an unrelated annotation would explain.
    """
    index = score_table.index
    if index.is_unique and len(index) == len(annotations) and index.isin(annotations.index).all():
        annotations = annotations.loc[index]
    found = {}
    every = score_table.to_numpy()
    for name, annotation in annotations.items():
        known = annotation.notna().to_numpy()
        if known.sum() < 2:
            continue
        values = every[known] - every[known].mean(axis=0)
        if numeric := annotation.dtype.kind in "iuf":
            x = annotation.to_numpy(dtype=np.float64, na_value=np.nan)[known]
            x = x - x.mean()
            explained, freedom = (x @ values) ** 2 / (x @ x or np.inf), 1
        else:
            groups = pd.factorize(annotation[known])[0]
            sums = np.array([np.bincount(groups, column) for column in values.T])
            explained, freedom = (sums**2 / np.bincount(groups)).sum(axis=1), groups.max()
        total = np.einsum("ij,ij->j", values, values)
        shares = explained / np.where(total > 0, total, np.inf)
        found[name] = ["r²" if numeric else "η²", freedom / (len(values) - 1), *shares]
    columns = pd.Index(["Measure", "Chance", *score_table.columns])
    return pd.DataFrame.from_dict(found, orient="index", columns=columns)


def group_outline(points: Floats, level: float = 0.95) -> Floats:
    """A closed outline for a group's points in a plane.

    It is the prediction ellipse that a fresh row of the group falls in with probability `level`.
    For a tiny group that would be huge, so it is the hull of the points instead.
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
    from scipy.spatial import ConvexHull

    # Joggling lets Qhull take points that lie on a line; it also needs one point more.
    padded = np.vstack([points, points.mean(axis=0)])
    ring = padded[ConvexHull(padded, qhull_options="QJ").vertices] if len(points) > 2 else points
    return np.vstack([ring, ring[:1]])


def thin(points: Floats, most: int, groups: Ints | None = None) -> Ints:
    """About `most` rows to draw: the farthest out, some of each group, and a seeded sample."""
    if len(points) <= most:
        return np.arange(len(points))
    spread = points.std(axis=0)
    distance = (((points - points.mean(axis=0)) / np.where(spread > 0, spread, 1)) ** 2).sum(axis=1)
    # The chance of being drawn falls smoothly with rank: a sharp cut would draw a ring that is not there.
    chance = np.maximum(most / 50 / np.arange(1, len(points) + 1), 0.92 * most / len(points))
    chosen = [np.argsort(-distance)[np.random.default_rng(0).random(len(points)) < chance]]
    if groups is not None:
        chosen += [
            np.flatnonzero(groups == g)[:20]
            for g in np.flatnonzero(np.bincount(groups) < 0.01 * len(points))
        ]
    return np.unique(np.concatenate(chosen))
