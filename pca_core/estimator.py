"""`pca_core.fit` as a scikit-learn transformer."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pca_core._solver.fit import fit_matrix
from pca_core._solver.scaling import Scaling, scaling_of
from pca_core._types import Floats
from pca_core.messages import PCAError

__all__ = ["PCA"]


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Principal component analysis, with scikit-learn's fitted attribute names.

    Parameters
    ----------
    n_components : int, float or None
        How many components to keep. A fraction between 0 and 1 keeps the fewest whose share of
        the variance is greater than it; None keeps all.
    scale : bool, "standard", "pareto" or "none"
        Divide each column by its standard deviation (n − 1), or for "pareto" by the root of that.
        The divisors are kept as `scale_`.
    whiten : bool
        Give each column of scores unit variance.
    """

    def __init__(
        self, n_components: float | None = None, scale: bool | Scaling = False, whiten: bool = False
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.whiten = whiten

    def fit(self, X: Any, y: None = None) -> Self:
        # The solver finds NaN and infinity without a pass of its own, and names their columns.
        data = validate_data(self, X, ensure_min_samples=2, ensure_all_finite=False)
        names = tuple(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None
        result = fit_matrix(data, scaling_of(self.scale), names)
        k = self._count(result.cumulative_ratio)
        self.n_components_ = self._n_features_out = k
        self.n_samples_ = result.n_samples
        self.mean_, self.scale_ = result.mean, result.scale
        self.components_ = result.components[:k].copy()
        self.singular_values_ = result.singular_values[:k]
        self.explained_variance_ = result.explained_variance[:k]
        self.explained_variance_ratio_ = result.explained_variance_ratio[:k]
        rest = result.explained_variance[k:]
        self.noise_variance_ = float(rest.mean()) if len(rest) else 0.0
        self._kept = replace(
            result, singular_values=self.singular_values_, components=self.components_, data=None
        )
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        data = validate_data(self, X, reset=False, ensure_all_finite=False)
        return self._kept.project(data, self.components_ / self._spread()[:, None])

    def inverse_transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(self._kept.inverse_transform(check_array(X) * self._spread()))

    def _spread(self) -> Floats:
        """What scores are divided by. An axis with no variance is left alone."""
        variance = self.explained_variance_
        return np.sqrt(np.where((variance > 0) & self.whiten, variance, 1.0))

    def _count(self, cumulative: Floats) -> int:
        wanted: Any = self.n_components
        if wanted is None:
            return len(cumulative)
        if isinstance(wanted, Integral) and 0 <= int(wanted) <= len(cumulative):
            return int(wanted)
        if isinstance(wanted, Real) and 0 < float(wanted) < 1:
            return int(np.searchsorted(cumulative, float(wanted), side="right")) + 1
        raise PCAError(
            f"n_components={wanted!r} must be None, a fraction between 0 and 1, or a whole number "
            f"up to min(n_samples, n_features)={len(cumulative)}."
        )
