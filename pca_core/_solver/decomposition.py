"""The record that a fit returns."""

import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core._solver.moments import shifted_blocks
from pca_core._solver.scaling import Scaling
from pca_core._solver.sparse import is_sparse
from pca_core._types import Floats, Mask
from pca_core.messages import PCAError, listed


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The spectrum of a centred, and perhaps scaled, table: all of it, or its leading components.

    Attributes
    ----------
    singular_values : ndarray of shape (n_components,)
        In falling order.
    explained_variance, explained_variance_ratio, cumulative_ratio : ndarrays
        Squared singular values over n − 1, their shares of the total variance, and the running sum.
    components : ndarray of shape (n_components, n_features)
        One unit-length axis a row.
    mean, scale : ndarrays of shape (n_features,)
        Each column's mean, and its divisor: its standard deviation, the root of that, or 1.
    scaling : "standard", "pareto" or "none"
    n_samples : int
    varying : ndarray of bool
        The columns that are not constant.
    feature_names, sample_names : sequences or None
        The labels of the columns and rows, if they had any.
    data : ndarray or None
        The fitted rows themselves, not a copy; None after a streamed, Dask or sparse fit.
    filled : ndarray of bool, or None
        The cells of `data` that were gaps.
    unfound : ndarray or None
        Each column's variance in the components that were not looked for; None if all were.
    noise_allowance : float
        What `suggest_k` would learn from the rows, where they are gone.

    Examples
    --------
    >>> from pca_core import analyse, datasets
    >>> iris = analyse(datasets.example("iris")).result
    >>> iris.cumulative_ratio.round(3).tolist()
    [0.73, 0.958, 0.995, 1.0]
    >>> iris.transform(iris.data, 2).shape
    (150, 2)
    """

    singular_values: Floats
    components: Floats = field(repr=False)
    mean: Floats = field(repr=False)
    scale: Floats = field(repr=False)
    scaling: Scaling
    n_samples: int
    varying: Mask = field(repr=False)
    feature_names: tuple[Hashable, ...] | None = field(default=None, repr=False)
    data: NDArray[Any] | None = field(default=None, repr=False)
    filled: Mask | None = field(default=None, repr=False)
    sample_names: Any = field(default=None, repr=False)
    unfound: Floats | None = field(default=None, repr=False)
    noise_allowance: float = field(default=1, repr=False)

    @property
    def scaled(self) -> bool:
        """Whether the columns were standardised."""
        return self.scaling == "standard"

    @property
    def n_features(self) -> int:
        return len(self.mean)

    @property
    def n_components(self) -> int:
        return len(self.singular_values)

    @property
    def size(self) -> int:
        """How many components the table has, found or not."""
        return min(self.n_samples, self.n_features)

    def whole(self) -> Decomposition:
        """Itself, or an error if it has only the leading components."""
        if self.unfound is not None:
            raise PCAError(
                f"This needs every component, but only {self.n_components} were found. Fit again without k."
            )
        return self

    def leading(self, k: int) -> Decomposition:
        """Only the first `k` components; the variance of the others moves to `unfound`."""
        if k >= self.n_components:
            return self
        rest = _by_column(self.explained_variance[k:], self.components[k:])
        unfound = rest if self.unfound is None else rest + self.unfound
        return replace(
            self,
            singular_values=self.singular_values[:k],
            components=self.components[:k].copy(),
            unfound=unfound,
        )

    def variance_after(self, k: int) -> float:
        return float(
            self.explained_variance[k:].sum() + (0 if self.unfound is None else self.unfound.sum())
        )

    @cached_property
    def rank(self) -> int:
        """How many components have any variance."""
        return int(np.count_nonzero(self.singular_values))

    @cached_property
    def explained_variance(self) -> Floats:
        return self.singular_values**2 / (self.n_samples - 1)

    @cached_property
    def total_variance(self) -> float:
        return self.variance_after(0)

    @cached_property
    def explained_variance_ratio(self) -> Floats:
        return self.explained_variance / self.total_variance

    @cached_property
    def cumulative_ratio(self) -> Floats:
        running = np.cumsum(self.explained_variance)
        return running / (float(running[-1]) + self.variance_after(self.n_components))

    @cached_property
    def column_variance(self) -> Floats:
        """Each column's variance as it was analysed."""
        found = _by_column(self.explained_variance, self.components)
        return found if self.unfound is None else found + self.unfound

    def k_for(self, target: float) -> int:
        """The fewest components that keep a share of the variance.

        Parameters
        ----------
        target : float
            The share, from 0 to 1.

        Returns
        -------
        int
        """
        if not 0 <= target <= 1:
            raise PCAError(f"target is {target}, but must be a share from 0 to 1, such as 0.9.")
        reached = int(np.searchsorted(self.reaches(), target)) + 1
        return reached if reached <= self.rank else self.whole().rank

    def reaches(self) -> Floats:
        """The highest target that each k meets: its cumulative ratio, and room for rounding."""
        return self.cumulative_ratio + 1e-12

    def flipped(self, numbers: Sequence[int]) -> Decomposition:
        """The same fit with these axes, numbered from 1, pointing the other way."""
        signs = np.where(np.isin(np.arange(1, self.n_components + 1), numbers), -1.0, 1.0)
        return replace(self, components=self.components * signs[:, None]) if numbers else self

    def rows(self) -> NDArray[Any]:
        """The fitted rows, or an error when there are none."""
        if self.data is None:
            raise no_rows()
        return self.data

    def centre(self, X: Any) -> Floats:
        """`X` centred and scaled as the fitted rows were."""
        centred = np.asarray(self.matched(X) - self.mean)
        if self.scaling != "none":
            centred /= self.scale
        return centred

    def transform(self, X: Any, k: int | None = None) -> Any:
        """The scores of any rows on the first axes.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            In the fitted columns' own units. A DataFrame's columns are matched by name.
        k : int, default=None
            How many components; None is all.

        Returns
        -------
        ndarray or DataFrame of shape (n_rows, k)
            A DataFrame for a DataFrame.
        """
        scores = self.project(X, self.components[: self.checked_k(k)])
        if not is_frame(X):
            return scores
        return type(X)(scores, index=X.index, columns=component_names(scores.shape[1]))

    def project(self, X: Any, axes: Floats) -> Floats:
        """Scores of `X` on any axes, without a centred copy of it."""
        return projected(self.matched(X), self.mean, axes / self.scale)

    def inverse_transform(self, scores: Any) -> Any:
        """Rows in the columns' own units, rebuilt from their scores.

        Parameters
        ----------
        scores : array or DataFrame of shape (n_rows, k)
            On the first k axes, or on those that a DataFrame names, such as PC1 and PC3.

        Returns
        -------
        ndarray or DataFrame of shape (n_rows, n_features)
            A DataFrame for a DataFrame.
        """
        values = np.atleast_2d(np.asarray(scores, dtype=np.float64))
        axes = self.components[: self.checked_k(values.shape[1])]
        numbers = {name: i for i, name in enumerate(component_names(self.n_components))}
        if is_frame(scores) and set(scores.columns) <= numbers.keys():
            axes = self.components[[numbers[name] for name in scores.columns]]
        rebuilt = values @ axes
        rebuilt = rebuilt * self.scale + self.mean
        if not is_frame(scores):
            return rebuilt
        return type(scores)(rebuilt, index=scores.index, columns=self.feature_names)

    def checked_k(self, k: int | None) -> int:
        if k is None:
            return self.n_components
        if not (isinstance(k, int | np.integer) and 0 <= k <= self.n_components):
            raise PCAError(
                f"k is {k}, but must be a whole number up to this table's {self.n_components} components."
            )
        return k

    def matched(self, X: Any) -> NDArray[Any]:
        """`X` as an array of the fitted columns, in their order."""
        names = self.feature_names
        if hasattr(X, "columns") and names is not None and tuple(X.columns) != names:
            if absent := [name for name in names if name not in X.columns]:
                raise PCAError(f"The table lacks the fitted columns {listed(absent)}.")
            X = X[list(names)]
        values = as_matrix(X)
        if values.shape[1] != self.n_features:
            raise PCAError(
                f"The table has {values.shape[1]} columns, but {self.n_features} were fitted."
            )
        if X is not self.data:
            refuse_non_finite(values, names)
        return values


def _by_column(variances: Floats, axes: Floats) -> Floats:
    return np.asarray(np.einsum("i,ij,ij->j", variances, axes, axes))


def projected(rows: Any, mean: Floats, weights: Floats) -> Floats:
    """(`rows` − `mean`) `weights`ᵀ, without a centred copy of the rows."""
    if is_sparse(rows):
        return np.asarray(rows @ weights.T - weights @ mean)
    blocks = [block @ weights.T for block in shifted_blocks(rows, mean)]
    return np.concatenate(blocks) if blocks else np.empty((0, len(weights)))


def no_rows() -> PCAError:
    return PCAError(
        "This needs the rows, and they are not here: the analysis was streamed, saved or sparse. "
        "Fit a sample of the rows in memory instead."
    )


def component_names(count: int) -> list[str]:
    """The labels of the first components.

    Parameters
    ----------
    count : int
        How many.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from pca_core import component_names
    >>> component_names(3)
    ['PC1', 'PC2', 'PC3']
    """
    return [f"PC{number}" for number in range(1, count + 1)]


def is_frame(value: object) -> bool:
    """Whether `value` is a pandas DataFrame, without paying for the import of pandas."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def as_matrix(X: Any) -> NDArray[Any]:
    """`X` as a two-dimensional array of real numbers, copied only if it must be. A sparse one stays so."""
    if is_frame(X):
        kinds = {dtype.kind for dtype in set(X.dtypes)}
        if not kinds <= set("biuf"):
            text = [name for name, dtype in X.dtypes.items() if dtype.kind not in "biuf"]
            raise PCAError(
                f"The columns {listed(text)} are not numeric. Leave them out, or let "
                "pca_core.analyse choose the columns."
            )
        X = X.to_numpy(dtype=np.float64)
    elif np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    try:
        values = X if is_sparse(X) else np.asarray(X)
        if values.dtype.kind == "O":
            values = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise PCAError(f"The data is not a dense table of numbers: {error}") from error
    if values.dtype.kind not in "biuf":
        raise PCAError(f"PCA needs real numbers, but the data holds {values.dtype.name}.")
    if values.ndim != 2 or values.shape[1] == 0:
        raise PCAError(
            f"PCA needs a table of rows and columns, but the data has shape {values.shape}."
        )
    return values


def refuse_non_finite(values: NDArray[Any], names: Sequence[Hashable] | None) -> None:
    with np.errstate(all="ignore"):
        if (
            values.dtype.kind != "f"
            or np.isfinite(sums := np.ones(values.shape[0], values.dtype) @ values).all()
        ):
            return
    cells = sums[None] if is_sparse(values) else values
    for cause, test in (("Missing values (NaN)", np.isnan), ("Infinite values (inf)", np.isinf)):
        if (bad := test(cells).any(axis=0)).any():
            raise PCAError(
                f"{cause} in {columns_at(bad, names)}. Drop those rows or fill the cells; "
                "pca_core.analyse does either."
            )


def columns_at(where: Mask, names: Sequence[Hashable] | None) -> str:
    """Words for the chosen columns: by name, or else by position from 0."""
    positions = np.flatnonzero(where).tolist()
    labels = positions if names is None else [names[i] for i in positions]
    return f"column{'s' if len(labels) > 1 else ''} {listed(labels)}"
