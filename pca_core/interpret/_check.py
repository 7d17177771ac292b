"""Our numbers beside scikit-learn's, with tolerances that follow its own rounding error."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.decomposition import PCA

from pca_core._child import in_child
from pca_core._solver.decomposition import Decomposition, component_names
from pca_core._types import EPS, Floats
from pca_core.interpret._labels import components, features, samples

# The relative error of a variance that the solver promises; see docs/methods.md.
RELATIVE = 1e-9
_SHOWN = 500, 30
"""How many entries of how many components are kept side by side."""


@dataclass(frozen=True, eq=False)
class Check:
    """A fit's numbers beside scikit-learn's.

    Attributes
    ----------
    passed : bool
        Whether every difference is within its tolerance. If not, `failed` names the quantities.
    tables : dict of DataFrames
        For each quantity and component: both values, their difference, its tolerance, a verdict.
    entries : dict of DataFrames
        The first entries of the first axes and scores, ours beside scikit-learn's.
    difference : float
        The largest difference between singular values, as a share of the first.
    default : DataFrame
        The variances that scikit-learn's default solver gives.
    default_verdict : str
        Whether that solver is right on this data, and if not, why.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.check(iris).tables["Variance"]["Verdict"].tolist()
    ['matches', 'matches', 'matches', 'matches']
    """

    tables: dict[str, pd.DataFrame]
    entries: dict[str, pd.DataFrame]
    difference: float
    default: pd.DataFrame
    default_verdict: str

    @cached_property
    def failed(self) -> list[str]:
        return [
            name for name, table in self.tables.items() if (table["Verdict"] == "differs").any()
        ]

    @property
    def passed(self) -> bool:
        return not self.failed

    @property
    def summary(self) -> str:
        if self.failed:
            return f"✗ differs from scikit-learn in {', '.join(self.failed).lower()}"
        closeness = f"to {self.difference:.0e}" if self.difference else "exactly"
        return f"✓ matches scikit-learn {closeness}"


def check(result: Decomposition, apart: bool = False) -> Check:
    """Compares a fit with scikit-learn's full SVD of the same rows in float64.

    Parameters
    ----------
    result : Decomposition
        A fit that has its rows and every component.
    apart : bool, default=False
        Run it in a child process, which takes a second more and a copy of the rows. SciPy's SVD
        holds the interpreter lock, so in this process it stops all other threads.

    Returns
    -------
    Check

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.check(iris).passed
    True
    """
    if apart:
        return in_child(partial(check, result), "Checking against scikit-learn")
    X = _reference_input(result.whole())
    reference = PCA(svd_solver="full")
    their_scores = reference.fit_transform(X)
    n, s = result.n_samples, reference.singular_values_

    # The reference errs by its SVD's rounding, and by a mean that is off by rounding of the offset.
    rounding = EPS * s[0] * (20 + 2 * np.sqrt(max(X.shape)))
    off_centre = np.sqrt(n) * np.linalg.norm((X - reference.mean_).mean(axis=0))
    tolerance = (
        RELATIVE / 2 * s + rounding + 2 * off_centre**2 / np.maximum(s, off_centre or 1e-300)
    )
    variance_tolerance = (2 * s + tolerance) * tolerance / (n - 1)
    ratios = reference.explained_variance_ratio_
    ratio_tolerance = (variance_tolerance + ratios * variance_tolerance.sum()) / (s @ s / (n - 1))
    tables = {
        "Singular values": _compare(result.singular_values, s, tolerance),
        "Variance": _compare(
            result.explained_variance, reference.explained_variance_, variance_tolerance
        ),
        "Ratio": _compare(result.explained_variance_ratio, ratios, ratio_tolerance),
        "Cumulative ratio": _compare(
            result.cumulative_ratio, np.cumsum(ratios), np.cumsum(ratio_tolerance)
        ),
    }

    their_axes = reference.components_
    angles, remarks = _align(result, their_axes, their_scores, s, tolerance)
    our_scores = result.transform(result.rows())
    shift = off_centre + np.sqrt(n) * EPS * np.linalg.norm(result.mean / result.scale)
    score_tolerance = (
        np.where(np.isinf(angles), 1e4 * len(s) * tolerance, angles * s[0]) + 2 * shift
    )
    tables["Axes"] = _compare_vectors(result.components, their_axes, angles, remarks)
    tables["Scores"] = _compare_vectors(
        our_scores.T, their_scores.T, score_tolerance, [""] * len(s)
    )
    entries = {
        "Axes": _side_by_side(result.components.T, their_axes.T, features(result)),
        "Scores": _side_by_side(our_scores, their_scores, samples(result)),
    }
    difference = float(np.abs(result.singular_values - s).max() / s[0])
    del our_scores, their_scores
    return Check(tables, entries, difference, *_default_solver(X, reference, variance_tolerance))


def _reference_input(result: Decomposition) -> Floats:
    """The rows, scaled if need be without any number of ours."""
    X: Floats = np.asarray(result.rows(), dtype=np.float64)
    if result.scaling == "none":
        return X
    X = X.copy()
    X -= X[0].copy()
    X -= X.mean(axis=0)
    spread = X.std(axis=0, ddof=1)
    X /= np.where(spread > 0, spread if result.scaled else np.sqrt(spread), 1)
    return X


def _align(
    result: Decomposition, axes: Floats, scores: Floats, s: Floats, tolerance: Floats
) -> tuple[Floats, list[str]]:
    """Turns the reference's axes and scores, in place, as far as PCA leaves them open.

    That is a sign for most, and any rotation among axes whose values tie. Returns how far each
    axis may then be from ours, and a remark on those that are not unique.
    """
    gaps = -np.diff(s, append=0)
    apart = gaps > 1e4 * tolerance
    angles, remarks = np.full(len(s), np.inf), [""] * len(s)
    whole_space = result.n_features <= result.n_samples
    for tied in np.split(np.arange(len(s)), np.flatnonzero(apart[:-1]) + 1):
        first, last = tied[0], tied[-1]
        part = slice(first, last + 1)
        left, _, right = np.linalg.svd(result.components[part] @ axes[part].T)
        turn = left @ right
        axes[part], scores[:, part] = turn @ axes[part], scores[:, part] @ turn.T
        if apart[last] or (whole_space and first > 0):
            above = tolerance[first - 1] / gaps[first - 1] if first else 0
            angles[part] = 4 * (above + (tolerance[last] / gaps[last] if apart[last] else 0))
        remarks[part] = [" as a subspace (tied values)" if len(tied) > 1 else ""] * len(tied)
    angles[(result.singular_values == 0) & (s <= tolerance)] = np.inf
    return angles, remarks


def _compare(ours: Floats, theirs: Floats, tolerance: Floats) -> pd.DataFrame:
    difference = np.abs(ours - theirs)
    columns = {
        "Ours": ours,
        "scikit-learn": theirs,
        "Difference": difference,
        "Tolerance": tolerance,
        "Verdict": np.where(difference <= tolerance, "matches", "differs"),
    }
    return pd.DataFrame(columns, components(len(ours)))


def _compare_vectors(
    ours: Floats, theirs: Floats, tolerance: Floats, remarks: list[str]
) -> pd.DataFrame:
    """Each row's worst entry."""
    worst = [int(np.abs(a - b).argmax()) for a, b in zip(ours, theirs, strict=True)]
    at = np.arange(len(ours)), worst
    table = _compare(ours[at], theirs[at], tolerance)
    verdicts = [
        "arbitrary (no variance)" if np.isinf(limit) else verdict + remark * (verdict == "matches")
        for verdict, remark, limit in zip(table["Verdict"], remarks, tolerance, strict=True)
    ]
    return table.assign(
        Verdict=verdicts, Tolerance=np.where(np.isinf(tolerance), np.nan, tolerance)
    )


def _side_by_side(ours: Floats, theirs: Floats, index: pd.Index) -> pd.DataFrame:
    rows, count = _SHOWN[0], min(_SHOWN[1], ours.shape[1])
    sides = {"ours": ours, "scikit-learn": theirs}
    columns = {
        f"{name} {side}": values[:rows, i]
        for i, name in enumerate(component_names(count))
        for side, values in sides.items()
    }
    return pd.DataFrame(columns, index[:rows])


def _default_solver(X: Floats, reference: Any, tolerance: Floats) -> tuple[pd.DataFrame, str]:
    n, p = X.shape
    # The shapes for which scikit-learn's "auto" chooses "covariance_eigh".
    multiplies_first = n >= 10 * p and p <= 1000
    with np.errstate(all="ignore"):
        theirs = (PCA().fit(X) if multiplies_first else reference).explained_variance_
    exact = reference.explained_variance_
    table = _compare(exact, theirs, tolerance).set_axis(
        ["Full solver", "Default solver", "Difference", "Tolerance", "Verdict"], axis=1
    )
    wrong = (table["Verdict"] == "differs").to_numpy() & (exact > tolerance)
    if not multiplies_first:
        return (
            table,
            "At this shape, scikit-learn's default for the whole spectrum is the full solver.",
        )
    if not wrong.any():
        table["Verdict"] = "matches"
        return table, "scikit-learn's default solver agrees on this data."
    offset = np.abs(reference.mean_).max() ** 2 > 10 * exact[0]
    cause = (
        "It multiplies the data by itself before centring it, and the columns' offsets are large "
        "beside their spread, so rounding swallows the variance."
        if offset
        else "It works on the covariance matrix, which loses variances far smaller than the largest."
    )
    worst = np.abs(theirs[wrong] / exact[wrong] - 1).max()
    return table, f"scikit-learn's default solver is off by up to {100 * worst:.2g}% here. {cause}"
