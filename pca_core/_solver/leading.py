"""The route for a few components of a large table.

Lanczos finds them in a few passes where the spectrum falls. Where it is flat it takes many, and
goes on with the cross-products instead. As in `precision`, eigenvalues far below the largest are
found in a further round, with the strong ones taken out.
"""

from collections.abc import Callable

import numpy as np

from pca_core._arrays import leading_run
from pca_core._solver.centred import Centred
from pca_core._solver.lanczos import Estimate, Product, estimates
from pca_core._solver.precision import tidy, zero_below
from pca_core._solver.sparse import is_sparse
from pca_core._solver.threads import in_threads, many_passes, shares, slices
from pca_core._types import EPS, Floats

# The error allowed in an axis: its residual over the gap to the eigenvalues that were not found.
# A variance's error is the square of that.
_AXIS_ERROR = 1e-6
# One round trusts the eigenvalues above this share of its largest. That is ten times stricter than
# in `precision`, because subtracting the means after multiplying loses digits.
_HEAD = 1e-4
# A pass over the data costs as much as this many more vectors in the block would.
_PASS = 16


def solve_leading(
    matrix: Centred, k: int, total: float, reach: float, clear_only: bool
) -> tuple[Floats, Floats]:
    """Singular values and axes. `total` is the sum of all squares, and `reach` the norm before centring.

    With `clear_only`, only as many are given as stand clear of the flat part, if any does.
    """
    short, floor = len(matrix.across), zero_below(reach, len(matrix.down))
    squares, vectors = _first_round(matrix, k, total, floor, clear_only)
    while len(squares) < k and not clear_only:
        found = _converged(
            matrix.square_times, short, k - len(squares), _block_for(matrix, k), floor, vectors
        )
        squares, vectors = np.append(squares, found[0]), np.hstack([vectors, found[1]])
    values = np.sqrt(squares)
    if matrix.table.wide:
        vectors = matrix.times(vectors)
        vectors = vectors / values if squares[-1] > _HEAD * squares[0] else np.linalg.qr(vectors).Q
    values[matrix.table.data.shape[0] - 1 :] = 0  # centring takes one dimension
    return tidy(values, np.ascontiguousarray(vectors.T))


def _block_for(matrix: Centred, k: int) -> int:
    """Larger blocks need fewer passes but more vectors, and in a sparse product it is vectors that cost."""
    few, many = (2, 8) if is_sparse(matrix.table.data) else (8, 12)
    return few if k <= 24 else many


def _first_round(
    matrix: Centred, k: int, total: float, floor: float, clear_only: bool
) -> tuple[Floats, Floats]:
    long, short, block = len(matrix.down), len(matrix.across), _block_for(matrix, k)
    if is_sparse(matrix.table.data):
        return _converged(matrix.square_times, short, k, block, floor)
    # The cross-products take long × short² / 2 multiplications, and a pass 2 × long × short a vector.
    passes_for_square = short / (4 * (block + _PASS))

    def wanted(estimate: Estimate) -> int:
        """How many to go on with. 0 gives up: the k-th lies in the noise, or passes cost too much."""
        leading = estimate.values[:k]
        if estimate.passes < k / block + 3:  # the first estimates are too low to judge by
            return k
        if estimate.passes > passes_for_square + 8:  # the other route needs some passes too
            return 0
        if clear_only:  # a value in the flat part is not nearly so settled by now
            return leading_run(estimate.residuals[:k] < 1e-3 * leading)
        # The Marchenko–Pastur edge, if all the remaining variance were noise.
        noise = (total - leading.sum()) / (short - k) * (1 + np.sqrt(short / long)) ** 2
        return k if leading[-1] > noise else 0

    if passes_for_square > 5 + k / block:  # which is the fewest that Lanczos ever needs
        found = _converged(matrix.square_times, short, k, block, floor, wanted=wanted)
        if len(found[0]):
            return found
    square = matrix.square()

    def product(vectors: Floats) -> Floats:
        def of_share(rows: Floats) -> Floats:
            return np.vstack([rows[part] @ vectors for part in slices(len(rows), 128)])

        return np.vstack(
            in_threads(of_share, [square[part] for part in shares(short, square.size)])
        )

    return _converged(product, short, k, 8, floor)


def _gaps(values: Floats, count: int, block: int) -> Floats:
    """The gap from each of the first `count` values to the value a block after them.

    A near-tie may hide eigenvalues that are not yet found, so then only a small gap is assumed.
    """
    least = 1e-3 * values[:count]
    if (values[1 : count + 1] > (1 - 1e-5) * values[:-1][:count]).any():
        return least
    return np.asarray(np.maximum(values[:count] - values[: count + block][-1], least))


@many_passes()
def _converged(
    product: Product,
    size: int,
    k: int,
    block: int,
    floor: float,
    known: Floats | None = None,
    wanted: Callable[[Estimate], int] | None = None,
) -> tuple[Floats, Floats]:
    """Of the next `k` eigenvalues, those that one round can find, and their vectors."""
    for estimate in estimates(product, size, k, block, known):
        count = wanted(estimate) if wanted else k
        values, largest = estimate.values[:count], estimate.values[0]
        if count == 0 or largest + estimate.residuals[0] < floor**2:
            return np.zeros(count), estimate.vectors(count)
        values = values[values > _HEAD * largest]
        # What a further round is to take out must be as exact as it can be.
        enough = (
            _AXIS_ERROR * _gaps(estimate.values, count, block)
            if len(values) == count
            else EPS * largest
        )
        # A later round's products hold rounding of the strong components, so it can get no closer.
        rounding = 0 if known is None else floor * np.sqrt(largest) / 1000
        if (estimate.residuals[: len(values)] <= np.maximum(enough, rounding)).all():
            break
    # A block finds no more copies of a tied eigenvalue than it has vectors.
    if len(values) > block and (values[block - 1 : -1] > (1 - 1e-6) * values[:-block]).any():
        return _converged(product, size, k, min(k, 4 * block), floor, known, wanted)
    return values, estimate.vectors(len(values))
