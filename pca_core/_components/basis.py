"""The components on show: the principal ones, or the kept ones after a rotation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from pca_core._components import rotation
from pca_core._solver.decomposition import Decomposition
from pca_core._types import Floats
from pca_core.messages import PCAError, counted, listed

type Rotation = Literal["none", "varimax", "promax"]
type Some = slice | list[int]
"""Components, by their positions from 0."""

_METHODS = {"varimax": rotation.varimax, "promax": rotation.promax}
# Columns × k². A rotation repeats a product of that size some hundreds of times.
_MOST_PRODUCTS = 100_000_000


@dataclass(frozen=True, eq=False)
class Basis:
    """The principal components, or the kept ones after a rotation.

    Attributes
    ----------
    result : Decomposition
        The fit, as it was before any rotation.
    rotation : "none", "varimax" or "promax"
    turn : ndarray of shape (k, k), or None
        What the kept loadings are multiplied by.
    variance, ratios : ndarrays of shape (k,)
        Each component's variance, and its share of the total.
    correlations : ndarray of shape (k, k)
        Between the components. Only promax has any.

    Examples
    --------
    >>> from pca_core import Basis, analyse, datasets, rotated
    >>> iris = analyse(datasets.example("iris")).result
    >>> Basis(iris).names(), rotated(iris, 2, "varimax").names()
    (['PC1', 'PC2', 'PC3', 'PC4'], ['RC1', 'RC2'])
    """

    result: Decomposition = field(repr=False)
    rotation: Rotation = "none"
    turn: Floats | None = field(default=None, repr=False)

    @property
    def count(self) -> int:
        return self.result.n_components if self.turn is None else len(self.turn)

    def names(self, some: Some = slice(None)) -> list[str]:
        kind = "PC" if self.turn is None else "RC"
        return [f"{kind}{i + 1}" for i in np.arange(self.count)[some]]

    @cached_property
    def correlations(self) -> Floats:
        """Between rotated components. Only promax has any."""
        inverse = np.eye(self.count) if self.turn is None else np.linalg.pinv(self.turn)
        return np.asarray(inverse @ inverse.T)

    @cached_property
    def variance(self) -> Floats:
        """Each component's part of the variance. They add up to the same as before the rotation."""
        own = self.result.explained_variance[: self.count]
        if self.turn is None:
            return own
        return np.asarray((self.correlations * (self.turn.T * own @ self.turn)).sum(axis=1))

    @property
    def ratios(self) -> Floats:
        return self.variance / self.result.total_variance

    def _mixed(self, power: float, mix: Floats | None, some: Some) -> Floats:
        axes, variance = self.result.components, self.result.explained_variance
        if mix is None:
            return np.asarray(axes[some].T * variance[some] ** power)
        return np.asarray(axes[: len(mix)].T * variance[: len(mix)] ** power @ mix[:, some])

    def loadings(self, some: Some) -> Floats:
        """A row for each column. After promax, these are the pattern."""
        return self._mixed(0.5, self.turn, some)

    def weights(self, some: Some) -> Floats:
        """From centred and scaled rows to scores. Rotated scores have unit variance, as psych's do."""
        if self.turn is None:
            return self.result.components[some].T
        return self._mixed(-0.5, self.turn @ self.correlations, some)

    def column_correlations(self, some: Some) -> Floats:
        """Of each column with the scores; 0 for a constant column."""
        result, mix = self.result, None if self.turn is None else self.turn @ self.correlations
        spread = np.where(result.varying, np.sqrt(result.column_variance), np.inf)
        return np.asarray((self._mixed(0.5, mix, some) / spread[:, None]).clip(-1, 1))

    def scores(self, rows: Any, some: Some) -> Floats:
        return self.result.project(rows, self.weights(some).T)

    def flipped(self, numbers: Sequence[int]) -> Basis:
        """With these components, numbered from 1, pointing the other way."""
        if self.turn is None:
            return replace(self, result=self.result.flipped(numbers))
        return replace(
            self, turn=self.turn * np.where(np.isin(range(1, self.count + 1), numbers), -1, 1)
        )


def refusal_to_rotate(result: Decomposition, k: int) -> str:
    """Why the first components cannot be rotated, if they cannot.

    Parameters
    ----------
    result : Decomposition
        A fit.
    k : int
        How many components are kept.

    Returns
    -------
    str
        The reason, or an empty string if `rotated` will do it.

    Examples
    --------
    >>> from pca_core import analyse, datasets, refusal_to_rotate
    >>> iris = analyse(datasets.example("iris")).result
    >>> refusal_to_rotate(iris, 1)
    'A rotation needs at least two components.'
    """
    if min(k, result.rank) < 2:
        return "A rotation needs at least two components."
    if min(k, result.rank) > (most := int((_MOST_PRODUCTS / result.n_features) ** 0.5)):
        return f"With {counted(result.n_features, 'column')}, at most {most} components can be rotated."
    return ""


def rotated(result: Decomposition, k: int, method: Rotation) -> Basis:
    """The first components, rotated so that each has a few large loadings.

    They are sorted by variance, and each has a positive sum of loadings, as in R's
    `psych::principal`.

    Parameters
    ----------
    result : Decomposition
        A fit.
    k : int
        How many components are rotated; at least two.
    method : "varimax", "promax" or "none"
        Varimax keeps the components uncorrelated, and promax does not.

    Returns
    -------
    Basis

    Examples
    --------
    >>> from pca_core import analyse, datasets, rotated
    >>> iris = analyse(datasets.example("iris")).result
    >>> rotated(iris, 2, "varimax").variance.round(2).tolist()
    [2.7, 1.13]
    """
    if method == "none":
        return Basis(result)
    if method not in _METHODS:
        raise PCAError(
            f"The rotation is {method!r}, but must be one of {listed(['none', *_METHODS])}."
        )
    if reason := refusal_to_rotate(result, result.checked_k(k)):
        raise PCAError(reason)
    loadings = Basis(result).loadings(slice(min(k, result.rank)))
    turn = _METHODS[method](loadings)
    turn = turn[:, np.argsort(-Basis(result, method, turn).variance, kind="stable")]
    # Where the loadings sum to zero, as after log-ratios, the largest one decides the sign.
    turned = loadings @ turn
    largest = np.take_along_axis(turned, np.abs(turned).argmax(axis=0)[None], axis=0)[0]
    return Basis(result, method, turn * np.where(turned.sum(axis=0) + 1e-8 * largest < 0, -1, 1))


def basis_of(fit: Decomposition | Basis) -> Basis:
    return fit if isinstance(fit, Basis) else Basis(fit)
