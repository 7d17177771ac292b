"""`fit`: checks the input, picks the route by shape, and builds the Decomposition."""

from collections.abc import Hashable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from dask import delayed

from pca_core._arrays import BLOCK_CELLS, SMALL_BLOCK_CELLS
from pca_core._solver.centred import Centred, near_its_mean
from pca_core._solver.decomposition import (
    Decomposition,
    as_matrix,
    columns_at,
    is_frame,
    refuse_non_finite,
)
from pca_core._solver.leading import solve_leading
from pca_core._solver.moments import Moments
from pca_core._solver.rows import ArrayRows, DaskRows, Rows, SparseRows
from pca_core._solver.scaling import Scaling, divisors, scaling_of
from pca_core._solver.sparse import is_sparse
from pca_core._solver.tall import solve_tall
from pca_core._solver.threads import in_threads, shares, slices
from pca_core._solver.wide import solve_wide
from pca_core._types import Floats
from pca_core.limits import refuse_too_wide_to_stream
from pca_core.messages import PCAError, counted

type Names = tuple[Hashable, ...] | None

# Outside this range of sums of squares, the products that follow underflow or overflow.
_SMALLEST, _LARGEST = 1e-250, 1e250
# Up to here the eigenvectors of the cross-products take a hundredth of a second.
_FEW_COLUMNS = 400


def fit(X: Any, scale: bool | Scaling = False, k: int | None = None) -> Decomposition:
    """The principal components of a table of numbers that has no gaps.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_samples, n_features)
        From NumPy, SciPy, pandas or Dask. It is never changed. The result refers to it for the
        questions that need its rows, such as `suggest_k`.
    scale : bool, "standard", "pareto" or "none", default=False
        Columns are always centred. True or "standard" also divides them by their standard
        deviation (n − 1), and "pareto" by its root.
    k : int, default=None
        Find only this many components. Ratios are still of the total variance.

    Returns
    -------
    Decomposition

    Examples
    --------
    >>> from pca_core import fit
    >>> fit([[2, 0], [-2, 0], [0, 1], [0, -1]]).explained_variance_ratio.round(3).tolist()
    [0.8, 0.2]
    """
    scale = scaling_of(scale)
    if k is not None and (isinstance(k, bool) or not isinstance(k, Integral) or k < 1):
        raise PCAError(f"k is {k!r}, but must be a whole number from 1, or None.")
    names = tuple(X.columns) if hasattr(X, "columns") else None
    if hasattr(X, "__dask_graph__"):
        rows = _dask_rows(X)
        result = fit_rows(rows, rows.total(Moments.of), scale, names)
    else:
        result = fit_matrix(as_matrix(X), scale, names, k)
    result = result.leading(result.checked_k(k))
    return replace(result, sample_names=X.index) if is_frame(X) else result


def fit_matrix(data: Any, scale: Scaling, names: Names, k: int | None = None) -> Decomposition:
    """Picks the route by shape. It finds at least `k` components, and all if that is as quick."""
    (count, width), sparse = data.shape, is_sparse(data)
    refuse_too_few(count)
    if sparse and count * width <= SMALL_BLOCK_CELLS:  # less than one block of a larger table
        return replace(fit_matrix(data.toarray(), scale, names, k), data=None)
    if sparse:
        data = data.astype(np.float64, copy=False)
        data = data if getattr(data, "has_canonical_format", False) else data.tocoo().tocsr()
    short = min(count, width)
    k = short if k is None else min(k, short)
    # Lanczos pays only for a small part of a large spectrum; otherwise all of it costs hardly more.
    few = k <= short / 6 and (sparse or (short > _FEW_COLUMNS or width > 10 * count > 200))
    if few or (sparse and count < width):
        return fit_leading(data, scale, names, k)
    if count < width:
        return _fit_wide(data, scale, names)
    rows = SparseRows(data.tocsr()) if sparse else ArrayRows(data)
    return fit_rows(rows, rows.total(Moments.of), scale, names, None if sparse else data)


def fit_leading(
    data: Any, scale: Scaling, names: Names, k: int, clear_only: bool = False
) -> Decomposition:
    """The first `k` components, by Lanczos. See `solve_leading` for `clear_only`."""
    count, rows = data.shape[0], None if is_sparse(data) else data
    table, offset, squares = near_its_mean(data)
    if rows is None and not np.isfinite(squares).all():
        refuse_non_finite(data, names)
    _refuse_unusable(squares, rows, names)
    divisor = divisors(squares, count, scale)
    scaled = squares / divisor**2
    reach = float(np.sqrt(scaled.sum() + count * np.square(offset / divisor).sum()))
    values, axes = solve_leading(
        Centred.of(table, offset, divisor), k, scaled.sum(), reach, clear_only
    )
    axes[np.ix_(values > 0, squares == 0)] = 0
    result = Decomposition(
        values, axes, table.origin + offset, divisor, scale, count, squares > 0, names, rows
    )
    if len(values) == result.size:
        return result
    unfound = (scaled / (count - 1) - result.column_variance).clip(0) * bool(values[-1])
    return replace(result, unfound=unfound)


def fit_rows(
    rows: Rows, moments: Moments, scale: Scaling, names: Names, data: NDArray[Any] | None = None
) -> Decomposition:
    """The tall route, for rows in memory, in files or on a cluster, given their moments, which it uses up."""
    refuse_too_few(moments.count)
    squares = moments.products.diagonal().copy()
    _refuse_unusable(squares, data, names)
    divisor = divisors(squares, moments.count, scale)
    values, axes = solve_tall(rows, moments, divisor)
    mean = moments.origin + moments.offset
    return Decomposition(
        values, axes, mean, divisor, scale, moments.count, squares > 0, names, data
    )


def _fit_wide(data: NDArray[Any], scale: Scaling, names: Names) -> Decomposition:
    count, width = data.shape
    centred = np.empty_like(data, dtype=np.float64, order="C")
    mean, squares = np.empty(width), np.empty(width)

    def centre(share: slice) -> None:
        for part in slices(share.stop - share.start, max(256, BLOCK_CELLS // count)):
            columns = slice(share.start + part.start, share.start + part.stop)
            first = data[0, columns].astype(np.float64)
            with np.errstate(all="ignore"):
                # Taking a row off first removes any large offset exactly.
                block = np.subtract(data[:, columns], first, out=centred[:, columns])
                offset = block.mean(axis=0)
                block -= offset
                mean[columns] = first + offset
                squares[columns] = np.einsum("ij,ij->j", block, block)
                if scale != "none":
                    block /= divisors(squares[columns], count, scale)

    in_threads(centre, shares(width, data.size))
    _refuse_unusable(squares, data, names)
    divisor = divisors(squares, count, scale)
    return Decomposition(
        *solve_wide(centred, data, divisor), mean, divisor, scale, count, squares > 0, names, data
    )


def refuse_too_few(count: int) -> None:
    if count < 2:
        raise PCAError(f"PCA needs at least two rows, but there is only {counted(count, 'row')}.")


def _refuse_unusable(squares: Floats, data: NDArray[Any] | None, names: Names) -> None:
    if (bad := ~(squares < _LARGEST)).any():
        if data is not None:
            refuse_non_finite(data, names)
        cause = "Values" if data is not None else "Missing (NaN) or infinite values, or values"
        raise PCAError(
            f"{cause} too large to square (past 1e120) in {columns_at(bad, names)}. "
            "Correct them, or change their unit."
        )
    tiny = squares < _SMALLEST
    varies = tiny & (squares > 0)
    if data is not None and tiny.any():
        varies[tiny] = [(data[:, j] != data[0, j]).any() for j in np.flatnonzero(tiny)]
    if varies.any():
        raise PCAError(
            f"Values too small to square (under 1e-120) in {columns_at(varies, names)}. "
            "Change their unit."
        )
    if tiny.all():
        raise PCAError(
            f"There is no variance to explain: every row is the same in {columns_at(tiny, names)}."
        )


def _dask_rows(X: Any) -> DaskRows:
    if X.ndim != 2:
        raise PCAError(f"PCA needs a table of rows and columns, but the data has shape {X.shape}.")
    refuse_too_wide_to_stream(X.shape[1])
    blocks = X.to_delayed() if hasattr(X, "columns") else X.rechunk({1: -1}).to_delayed().ravel()
    return DaskRows([delayed(as_matrix)(block) for block in blocks])
