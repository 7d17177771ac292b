"""The route for at least as many rows as columns. See `precision` for its head and tail."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core._arrays import BLOCK_CELLS
from pca_core._solver.moments import Moments, shifted_blocks
from pca_core._solver.precision import eigen, precise_product, tidy, worth_extra_digits
from pca_core._solver.rows import Rows
from pca_core._solver.threads import slices
from pca_core._types import Floats


def solve_tall(rows: Rows, moments: Moments, scale: Floats) -> tuple[Floats, Floats]:
    """Singular values and axes of the centred rows over `scale`. Makes a pass only for a tail.

    `moments.products` is overwritten with the axes.
    """
    products, height = moments.products, max(1, BLOCK_CELLS // len(scale))
    if (scale != 1).any():
        for part in slices(len(scale), height):
            products[part] /= scale
            products[part] /= scale[part, None]
    squares, axes, head = eigen(products)
    values = np.sqrt(np.maximum(squares, 0))
    if head < len(squares):
        strong, weak = axes[:head], axes[head:].T
        weights, precise = weak / scale[:, None], worth_extra_digits(moments.count * weak.size)
        products = rows.total(
            partial(_tail_products, moments.origin, moments.offset, weights, precise)
        )
        # Rounding left a little of each strong axis in the weak ones. Removing it from the tail's
        # products is a Schur complement; removing it from the axes is a tiny rotation.
        coupling = strong @ (products[: len(scale)] / scale[:, None])
        leak = coupling / squares[:head, None]
        values[head:], rotation = _graded_eigen(products[len(scale) :] - coupling.T @ leak)
        cleaned = rotation.T @ (weak.T - leak.T @ strong)
        for part in slices(head, height):
            strong[part] += leak[part] @ weak.T
        axes[head:] = cleaned
    size = min(moments.count, len(scale))
    values[moments.count - 1 :] = 0  # centring takes one dimension
    return tidy(values[:size], axes[:size])


def _tail_products(
    origin: Floats, offset: Floats, weak: Floats, precise: bool, rows: NDArray[Any]
) -> Floats:
    """XᵀY stacked on YᵀY, for the centred rows X and their scores Y on the weak axes."""
    width, tail = weak.shape
    products = np.zeros((width + tail, tail))
    shift = offset @ weak
    for block in [rows - origin] if precise else shifted_blocks(rows, origin):
        scores = (precise_product(rows, origin, weak) if precise else block @ weak) - shift
        products[:width] += block.T @ scores - np.outer(offset, scores.sum(axis=0))
        products[width:] += scores.T @ scores
    return products


def _graded_eigen(products: Floats) -> tuple[Floats, Floats]:
    """Roots of the eigenvalues, and eigenvectors, of products whose diagonal spans many decades.

    With a unit diagonal the matrix is well conditioned, so a square root of it is accurate, and
    the SVD of that root resolves singular values where an eigensolver resolves only squares.
    """
    norms = np.sqrt(np.maximum(np.diag(products), 0))
    divisor = np.where(norms > 0, norms, 1)
    # What is left of a true zero is all rounding, and need not obey Cauchy-Schwarz.
    squares, vectors = np.linalg.eigh(np.clip(products / np.outer(divisor, divisor), -1, 1))
    root = np.sqrt(np.maximum(squares, 0))[:, None] * vectors.T * norms
    order = np.argsort(-norms)  # LAPACK keeps small values best with the large columns first
    _, values, axes = np.linalg.svd(root[:, order])
    return values, axes[:, np.argsort(order)].T
