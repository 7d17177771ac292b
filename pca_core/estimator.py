"""`pca_core.fit` as a scikit-learn transformer."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pca_core._arrays import BLOCK_CELLS
from pca_core._solver.decomposition import projected, refuse_non_finite
from pca_core._solver.fit import fit_matrix
from pca_core._solver.scaling import Scaling, scaling_of
from pca_core._solver.threads import slices
from pca_core._types import Floats
from pca_core.messages import PCAError

__all__ = ["PCA"]

# The solver finds NaN and infinity without a pass of its own, and names their columns.
_INPUT = {"accept_sparse": ("csr", "csc"), "ensure_all_finite": False}


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Principal component analysis, with scikit-learn's fitted attribute names.

    Parameters
    ----------
    n_components : int or float, default=None
        How many components to find. A fraction between 0 and 1 keeps the fewest whose share of
        the variance is greater than it; None keeps all.
    scale : bool, "standard", "pareto" or "none", default=False
        Divide each column by its standard deviation (n − 1), or for "pareto" by the root of that.
    whiten : bool, default=False
        Give each column of scores unit variance.

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_features)
        One unit-length axis a row.
    singular_values_, explained_variance_, explained_variance_ratio_ : ndarrays
        One value for each kept component.
    mean_, scale_ : ndarrays of shape (n_features,)
        What each column is centred on, and then divided by.
    noise_variance_ : float
        The mean variance of the components that were not kept.
    n_components_, n_samples_ : int

    Examples
    --------
    >>> from pca_core.estimator import PCA
    >>> pca = PCA(1).fit([[2, 0], [-2, 0], [0, 1], [0, -1]])
    >>> pca.explained_variance_ratio_.round(3).tolist()
    [0.8]
    >>> pca.transform([[3, 5]]).round(3).tolist()
    [[3.0]]
    """

    def __init__(
        self, n_components: float | None = None, scale: bool | Scaling = False, whiten: bool = False
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.whiten = whiten

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Any, y: None = None) -> Self:
        """Finds the components.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_samples, n_features)
            With no gaps. No reference to it is kept.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        data = validate_data(self, X, ensure_min_samples=2, **_INPUT)
        size = min(data.shape)
        k, share = self._wanted(size)
        result = fit_matrix(data, scaling_of(self.scale), self._names(), max(k, 1))
        if share:
            k = int(np.searchsorted(result.cumulative_ratio, share, side="right")) + 1
        self.n_components_ = self._n_features_out = k
        self.n_samples_ = result.n_samples
        self.mean_, self.scale_ = result.mean, result.scale
        self.components_ = result.components[:k].copy()
        self.singular_values_ = result.singular_values[:k]
        self.explained_variance_ = result.explained_variance[:k]
        self.explained_variance_ratio_ = result.explained_variance_ratio[:k]
        self.noise_variance_ = result.variance_after(k) / (size - k) if k < size else 0.0
        return self

    def transform(self, X: Any) -> NDArray[Any]:
        """The scores of any rows on the components.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_components_)
            In float32 if `X` is.
        """
        data = self._checked(X)
        axes = self.components_ / self._spread()[:, None] / self.scale_
        return _in_the_type_of(data, projected(data, self.mean_, axes))

    def inverse_transform(self, X: Any) -> NDArray[Any]:
        """Rows in the columns' own units, rebuilt from their scores.

        Parameters
        ----------
        X : array of shape (n_samples, n_components_)
            What `transform` gives.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        check_is_fitted(self)
        scores = check_array(X, ensure_min_features=0)
        return _in_the_type_of(
            scores, scores * self._spread() @ self.components_ * self.scale_ + self.mean_
        )

    def get_covariance(self) -> Floats:
        """The covariance under probabilistic PCA (Tipping and Bishop, 1999).

        Returns
        -------
        ndarray of shape (n_features, n_features)
            In the columns' own units.
        """
        return self._matrix(1) * np.outer(self.scale_, self.scale_)

    def get_precision(self) -> Floats:
        """The inverse of `get_covariance`.

        Returns
        -------
        ndarray of shape (n_features, n_features)
        """
        return self._matrix(-1) / np.outer(self.scale_, self.scale_)

    def score_samples(self, X: Any) -> NDArray[Any]:
        """Each row's log-likelihood under probabilistic PCA.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        data, (along, across) = self._checked(X), self._variances(invertible=True)
        distances = np.empty(data.shape[0])
        for part in slices(len(distances), max(8, BLOCK_CELLS // len(self.mean_))):
            centred = (np.asarray(data[part] - self.mean_)) / self.scale_
            scores = centred @ self.components_.T
            rest = np.square(centred - scores @ self.components_).sum(axis=1)
            distances[part] = np.square(scores) @ (1 / along) + rest / across
        width = len(self.mean_)
        volume = (
            np.log(along).sum()
            + (width - len(along)) * np.log(across)
            + 2 * np.log(self.scale_).sum()
        )
        return _in_the_type_of(data, -(distances + volume + width * np.log(2 * np.pi)) / 2)

    def score(self, X: Any, y: None = None) -> float:
        """The mean of `score_samples`.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_samples, n_features)
        y : None
            Ignored.

        Returns
        -------
        float
        """
        return float(self.score_samples(X).mean(dtype=np.float64))

    def _variances(self, invertible: bool) -> tuple[Floats, float]:
        """Along each component, and in every other direction."""
        check_is_fitted(self)
        along = np.maximum(self.explained_variance_, self.noise_variance_)
        across = along[-1] if len(along) == len(self.mean_) else self.noise_variance_
        if invertible and not across > 0:
            raise PCAError(
                "The components leave no variance over, so the model has no density. Keep fewer."
            )
        return along, float(across)

    def _matrix(self, power: int) -> Floats:
        along, across = self._variances(invertible=power < 0)
        across = 0 if len(along) == len(self.mean_) else across**power
        matrix = self.components_.T * (along**power - across) @ self.components_
        return np.asarray(matrix + across * np.eye(len(matrix)))

    def _names(self) -> tuple[str, ...] | None:
        return tuple(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        data = validate_data(self, X, reset=False, **_INPUT)
        refuse_non_finite(data, self._names())
        return data

    def _spread(self) -> Floats:
        """What scores are divided by. An axis with no variance is left alone."""
        variance = self.explained_variance_
        return np.sqrt(np.where((variance > 0) & self.whiten, variance, 1.0))

    def _wanted(self, size: int) -> tuple[int, float]:
        """How many components to find, and the share of the variance that then chooses among them."""
        wanted: Any = size if self.n_components is None else self.n_components
        if isinstance(wanted, Integral) and 0 <= int(wanted) <= size:
            return int(wanted), 0
        if isinstance(wanted, Real) and 0 < float(wanted) < 1:
            return size, float(wanted)
        raise PCAError(
            f"n_components={wanted!r} must be None, a fraction between 0 and 1, or a whole number "
            f"up to min(n_samples, n_features)={size}."
        )


def _in_the_type_of(data: Any, result: Floats) -> NDArray[Any]:
    return result.astype(np.float32) if data.dtype == np.float32 else result
