"""The largest eigenvalues of a symmetric matrix that is known only by its products.

Block Lanczos with full reorthogonalisation and thick restarts (Zhou and Saad, 2008). SciPy's ARPACK
takes one vector a pass over the data, where a block of sixteen costs little more.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pca_core._types import EPS, Floats

type Product = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Estimate:
    """Approximate eigenvalues. Its vectors share a buffer that the next estimate overwrites."""

    values: Floats
    """Falling, and each no more than the true one."""
    residuals: Floats
    passes: int
    _basis: Floats
    _mix: Floats

    def vectors(self, count: int) -> Floats:
        return np.asarray(self._basis @ self._mix[:, :count])


def estimates(
    product: Product, size: int, k: int, block: int, known: Floats | None = None
) -> Iterator[Estimate]:
    """Ever better estimates of `k` or more eigenvalues, until the space runs out and they are exact.

    The search stays orthogonal to the columns of `known`. The start is seeded.
    """
    rng, first = np.random.default_rng(0), 0 if known is None else known.shape[1]
    # The basis is bounded, to bound memory. When it is full, about its best third is kept.
    room = min(size - first, 3 * k + max(24 * block, 100))
    basis, small = np.empty((size, first + room), order="F"), np.zeros((room, room))
    basis[:, :first] = 0 if known is None else known
    fresh = _orthonormal(rng.standard_normal((size, min(block, room))), basis[:, :first], rng)
    used = passes = due = 0
    while True:
        new, used, passes = slice(used, used + fresh.shape[1]), used + fresh.shape[1], passes + 1
        basis[:, first + new.start : first + used] = fresh
        so_far, rest = basis[:, : first + used], product(fresh)
        overlap = so_far.T @ rest
        small[new, :used] = overlap[first:].T
        rest = rest - so_far @ overlap
        left = size - first - used
        full = used + min(block, left) > room
        if left == 0 or full or (used >= k and passes >= due):
            values, mix = (part[..., ::-1] for part in np.linalg.eigh(small[:used, :used]))
            last = mix[new]
            squares = np.einsum("ij,ij->j", last, rest.T @ rest @ last).clip(0)
            yield Estimate(values, np.sqrt(squares) * bool(left), passes, so_far[:, first:], mix)
            # The small eigenproblem grows until it costs more than a pass, so it is solved less often.
            due = passes + 1 + passes // 12
        if left == 0:
            return
        fresh = (
            _orthonormal(rest, so_far, rng)
            if left >= block
            else _orthonormal(rng.standard_normal((size, left)), so_far, rng)
        )
        if full:
            used = (room + k) // 3 + block
            basis[:, first : first + used] = so_far[:, first:] @ mix[:, :used]
            small[:used, :used] = np.diag(values[:used])


def _orthonormal(vectors: Floats, basis: Floats, rng: np.random.Generator) -> Floats:
    """`vectors`, made orthonormal and orthogonal to `basis`. Dependent ones become random ones."""
    for _ in range(6):
        lengths = np.linalg.norm(vectors, axis=0)
        vectors = np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), 0)
        vectors -= basis @ (basis.T @ vectors)
        squares, turn = np.linalg.eigh(vectors.T @ vectors)
        if squares[0] > 1e-10:
            vectors = vectors @ (turn / np.sqrt(squares))
            if squares[0] > 0.5:  # so little has cancelled that they are orthogonal to rounding
                break
            continue
        vectors, lengths, _ = np.linalg.svd(vectors, full_matrices=False)
        # Where the search has found an invariant subspace, it goes on in a new direction.
        spent = lengths < 100 * EPS
        vectors[:, spent] = rng.standard_normal((len(vectors), int(spent.sum())))
    return vectors
