"""The rows on the components, and how groups of them differ."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from pca_core._components.basis import Basis, basis_of
from pca_core._components.supplementary import Association, association
from pca_core._solver.decomposition import Decomposition
from pca_core._types import Floats, Ints
from pca_core.interpret._labels import samples

FEWEST_FOR_ELLIPSE = 5


def scores(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
    basis = basis_of(result)
    fit, some = basis.result, slice(basis.result.checked_k(k))
    return pd.DataFrame(basis.scores(fit.rows(), some), samples(fit), basis.names(some), copy=False)


def sample_contributions(result: Decomposition | Basis, k: int | None = None) -> pd.DataFrame:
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
    found = {
        name: ["η²" if one.correlations is None else "r²", one.chance, *one.shares]
        for name, one in _associated(score_table, annotations).items()
    }
    columns = pd.Index(["Measure", "Chance", *score_table.columns])
    return pd.DataFrame.from_dict(found, orient="index", columns=columns)


def supplementary(score_table: pd.DataFrame, annotations: pd.DataFrame) -> pd.DataFrame:
    """Each numeric annotation's correlation with the components, and each group's mean scores.

    Rows are matched as in `associations`.
    """
    return supplementary_table(_associated(score_table, annotations), list(score_table.columns))


def supplementary_table(found: Mapping[Any, Association], components: list[str]) -> pd.DataFrame:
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
