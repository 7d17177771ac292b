"""Singular values and axes with an SVD's accuracy, from cross-products.

An eigendecomposition of cross-products errs by about eps × the largest eigenvalue. That is good to
1e-10 for the *head*: the eigenvalues above `_HEAD` of the largest. Whatever lies below, the *tail*,
is measured again on the data itself, with the head rotated out of it.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core._moments import Moments, shifted_blocks
from pca_core._rows import Rows
from pca_core._threads import in_threads, shares, slices
from pca_core._types import EPS, Floats

_HEAD = 1e-5


def solve_tall(rows: Rows, moments: Moments, scale: Floats) -> tuple[Floats, Floats]:
    """Singular values and axes of the centred rows over `scale`. Makes a pass only for a tail."""
    squares, vectors, head = _eigen(moments.products / np.outer(scale, scale))
    values = np.sqrt(np.maximum(squares, 0))
    if head < len(squares):
        strong, weak = vectors[:, :head], vectors[:, head:]
        weights = (weak / scale[:, None]).astype(_precision(moments.count * weak.size))
        measure = partial(_tail_products, moments.origin, moments.offset, weights)
        products = rows.total(measure)
        # Rounding left a little of each strong axis in the weak ones. Removing it from the tail's
        # products is a Schur complement; removing it from the axes is a tiny rotation.
        coupling = strong.T @ (products[: len(scale)] / scale[:, None])
        leak = coupling / squares[:head, None]
        values[head:], rotation = _graded_eigen(products[len(scale) :] - coupling.T @ leak)
        weak, strong = (weak - strong @ leak) @ rotation, strong + weak @ leak.T
        vectors = np.hstack([strong, weak])
    size = min(moments.count, len(scale))
    values[moments.count - 1 :] = 0  # centring takes one dimension
    return _tidy(values[:size], np.ascontiguousarray(vectors.T[:size]))


def _precision(multiplications: int) -> type[np.floating[Any]]:
    """The tail is what is left after heavy cancellation, so it gets extra digits while they are cheap.

    A large table does without: over many cells, rounding errors average out.
    """
    return np.longdouble if multiplications <= 2_000_000 else np.float64


def _tail_products(
    origin: Floats, offset: Floats, weak: NDArray[Any], rows: NDArray[Any]
) -> Floats:
    """XᵀY stacked on YᵀY, for the centred rows X and their scores Y on the weak axes."""
    width, tail = weak.shape
    products = np.zeros((width + tail, tail))
    shift = offset @ weak
    for block in (
        shifted_blocks(rows, origin)
        if weak.dtype == np.float64
        else [rows - origin.astype(weak.dtype)]
    ):
        scores = (block @ weak - shift).astype(np.float64, copy=False)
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


def solve_wide(centred: Floats, data: NDArray[Any], scale: Floats) -> tuple[Floats, Floats]:
    """Singular values and axes from the products of rows.

    `centred` is `data`, centred and over `scale`. It is overwritten with the axes.
    """
    count = len(centred)
    values = np.zeros(count)
    done = 0
    while done < count - 1:  # centring takes one dimension
        rest = centred[done:]
        parts = [rest[:, part] for part in shares(rest.shape[1], rest.size)]
        if rest.shape[1] < 16 * len(rest):
            parts = [rest]
        squares, vectors, head = _eigen(np.sum(in_threads(lambda x: x @ x.T, parts), axis=0))
        floor = _zero_below(values[0], centred.shape[1])
        head = min(head, count - 1 - done, int((squares > floor**2).sum()))
        if head == 0:
            break
        values[done : done + head] = np.sqrt(squares[:head])
        vectors[:, :head] /= values[done : done + head]
        in_threads(partial(_rotate, vectors.T), parts)
        if (
            done == 0
            and head < count - 1
            and _precision(data.size * (count - head)) is np.longdouble
        ):
            exact = data.astype(np.longdouble) - data[0]
            centred[head:] = vectors[:, head:].T @ ((exact - exact.mean(axis=0)) / scale)
        done += head
        if done < count - 1:
            _remove(centred[done:], centred[:done])
    _complete(centred, done)
    return _tidy(values, centred)


def _rotate(rotation: Floats, columns: Floats) -> None:
    for part in slices(columns.shape[1], max(1024, 131_072 // len(columns))):
        columns[:, part] = rotation @ columns[:, part]


def _remove(vectors: Floats, axes: Floats) -> None:
    """Makes `vectors` orthogonal to `axes`. The second round removes the rounding of the first."""
    for _ in range(2):
        vectors -= (vectors @ axes.T) @ axes


def _complete(axes: Floats, done: int) -> None:
    """Fills the rows from `done` on with unit axes orthogonal to the rest: any will do."""
    spare = np.random.default_rng(0).standard_normal(axes[done:].shape)
    _remove(spare, axes[:done])
    axes[done:] = np.linalg.qr(spare.T).Q.T


def _eigen(products: Floats) -> tuple[Floats, Floats, int]:
    """Eigenvalues in falling order, their vectors, and how many of them are in the head."""
    squares, vectors = np.linalg.eigh(products)
    head = int((squares > _HEAD * squares[-1]).sum())
    return squares[::-1], np.ascontiguousarray(vectors[:, ::-1]), head


def _zero_below(largest: float, width: int) -> float:
    """Singular values under this are rounding of the largest."""
    return float(largest * EPS * (8 + np.sqrt(width)))


def _tidy(values: Floats, axes: Floats) -> tuple[Floats, Floats]:
    values[values < _zero_below(values[0], axes.shape[1])] = 0
    if (np.diff(values) > 0).any():  # near-ties across the border of head and tail
        order = np.argsort(-values, kind="stable")
        values, axes = values[order], axes[order]
    in_threads(orient, [axes[part] for part in shares(len(axes), axes.size)])
    return values, axes


def orient(axes: Floats) -> None:
    """Makes each row's largest entry positive, in place. Near-ties go to the first such column."""
    for part in slices(len(axes), max(1, 65_536 // axes.shape[1])):
        block = axes[part]
        sizes = np.abs(block)
        first = (sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-8)).argmax(axis=1)
        block *= np.where(block[np.arange(len(block)), first] < 0, -1.0, 1.0)[:, None]
