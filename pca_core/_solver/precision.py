"""Singular values and axes with an SVD's accuracy, from cross-products.

An eigendecomposition of cross-products errs by about eps × the largest eigenvalue. That is good to
1e-10 for the *head*: the eigenvalues above `_HEAD` of the largest. Whatever lies below, the *tail*,
is measured again on the data itself, with the head rotated out of it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core._arrays import SMALL_BLOCK_CELLS
from pca_core._solver.symmetric import decompose
from pca_core._solver.threads import in_threads, shares, slices
from pca_core._types import EPS, Floats

_HEAD = 1e-5


def worth_extra_digits(multiplications: int) -> bool:
    """The tail is what is left after heavy cancellation, so it gets extra digits while they are cheap.

    A large table does without: over many cells, rounding errors average out.
    """
    return multiplications <= 2_000_000


def precise_product(values: NDArray[Any], origin: Floats, weights: Floats) -> Floats:
    """(`values` − `origin`) `weights`, with about twenty extra bits to survive cancellation.

    The leading bits of the two factors multiply and add without any rounding (Ozaki and others, 2012).
    """
    values = values.astype(np.float64)
    shifted = values - origin
    moved = shifted - values
    lost = (values - (shifted - moved)) - (origin + moved)  # Knuth's TwoSum
    units = np.ldexp(1.0, np.frexp(np.abs(shifted).max(axis=0, initial=0))[1])
    shifted, lost, weights = shifted / units, lost / units, weights * units[:, None]
    bits = (52 - len(weights).bit_length()) // 2

    def leading_bits(matrix: Floats, axis: int) -> Floats:
        last = np.ldexp(1.0, np.frexp(np.abs(matrix).max(axis, keepdims=True))[1] - bits)
        return np.asarray(np.rint(matrix / last) * last)

    left, right = leading_bits(shifted, 1), leading_bits(weights, 0)
    return np.asarray(left @ right + (left @ (weights - right) + (shifted - left + lost) @ weights))


def eigen(products: Floats) -> tuple[Floats, Floats, int]:
    """Eigenvalues in falling order, their vectors as rows, and how many are in the head.

    The vectors take the place of `products`.
    """
    squares = decompose(products)
    return squares, products, int((squares > _HEAD * squares[0]).sum())


def zero_below(largest: float, width: int) -> float:
    """Singular values under this are rounding of the largest."""
    return float(largest * EPS * (8 + np.sqrt(width)))


def tidy(values: Floats, axes: Floats) -> tuple[Floats, Floats]:
    """Sets rounding to zero, sorts by falling value, and fixes the axes' signs."""
    values[values < zero_below(values[0], axes.shape[1])] = 0
    if (np.diff(values) > 0).any():  # near-ties across the border of head and tail
        order = np.argsort(-values, kind="stable")
        values, axes = values[order], axes[order]
    in_threads(orient, [axes[part] for part in shares(len(axes), axes.size // 10)])
    return values, axes


def orient(axes: Floats) -> None:
    """Makes each row's largest entry positive, in place. Near-ties go to the first such column."""
    for part in slices(len(axes), max(1, SMALL_BLOCK_CELLS // axes.shape[1])):
        block = axes[part]
        sizes = np.abs(block)
        first = (sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-8)).argmax(axis=1)
        block *= np.where(block[np.arange(len(block)), first] < 0, -1.0, 1.0)[:, None]
