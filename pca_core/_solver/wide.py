"""The route for more columns than rows. See `precision` for its head and tail."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core._arrays import BLOCK_CELLS
from pca_core._solver.precision import eigen, precise_product, tidy, worth_extra_digits, zero_below
from pca_core._solver.threads import in_threads, shares, slices
from pca_core._types import Floats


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
        # As in `ArrayRows`: unless the table is very wide, the BLAS's own threads do better.
        if rest.shape[1] < 16 * len(rest):
            parts = [rest]
        squares, vectors, head = eigen(np.sum(in_threads(lambda x: x @ x.T, parts), axis=0))
        floor = zero_below(values[0], centred.shape[1])
        head = min(head, count - 1 - done, int((squares > floor**2).sum()))
        if head == 0:
            break
        values[done : done + head] = np.sqrt(squares[:head])
        vectors[:head] /= values[done : done + head, None]
        in_threads(partial(_rotate, vectors), parts)
        if done == 0 and head < count - 1 and worth_extra_digits(data.size * (count - head)):
            centred[head:] = _precisely_mixed(data, vectors[head:].T) / scale
        done += head
        if done < count - 1:
            _remove(centred[done:], centred[:done])
    _complete(centred, done)
    return tidy(values, centred)


def _precisely_mixed(data: NDArray[Any], mixes: Floats) -> Floats:
    """`mixes`ᵀ times the centred rows."""
    first = data[0].astype(np.float64)
    origin = first + (data - first).mean(axis=0)
    sums = precise_product(data.T, origin[:, None], np.column_stack([mixes, np.ones(len(data))])).T
    return np.asarray(sums[:-1] - np.outer(mixes.sum(axis=0), sums[-1] / len(data)))


def _rotate(rotation: Floats, columns: Floats) -> None:
    for part in slices(columns.shape[1], max(1024, BLOCK_CELLS // len(columns))):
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
