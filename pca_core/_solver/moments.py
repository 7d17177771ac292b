"""Count, mean and centred cross-products of a block of rows, and their exact merging."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core._arrays import SMALL_BLOCK_CELLS
from pca_core._solver.threads import slices
from pca_core._types import Floats


@dataclass(frozen=True)
class Moments:
    """The mean is `origin + offset`.

    One float near 1e9 holds a mean to only 1e-7, and that error would enter every merge.
    """

    count: int
    origin: Floats
    offset: Floats
    products: Floats
    """The whole matrix, or after `of_each_column` only its diagonal."""

    @classmethod
    def of(cls, rows: NDArray[Any]) -> Moments:
        count, width = rows.shape
        if count == 0:
            return cls(0, np.zeros(width), np.zeros(width), np.zeros((width, width)))
        # NaN, infinity and overflow pass through to the result, where the caller names them.
        with np.errstate(all="ignore"):
            blocks = shifted_blocks(rows, origin := _origin(rows))
            block = next(blocks)
            products, total = block.T @ block, np.ones(len(block)) @ block
            square = np.empty_like(products)
            for block in blocks:
                products += np.matmul(block.T, block, out=square)
                total += np.ones(len(block)) @ block
            offset = total / count
            for part in slices(width, max(1, SMALL_BLOCK_CELLS // width)):
                products[part] -= total[part, None] * offset
        return cls(count, origin, offset, products)

    @classmethod
    def of_each_column(cls, rows: Floats) -> Moments:
        """Sums of squares alone, for a table that may be too wide for its cross-products."""
        count, (sums, squares) = len(rows), np.zeros((2, rows.shape[1]))
        if count == 0:
            return cls(0, sums, sums, squares)
        for block in shifted_blocks(rows, origin := rows[0].copy()):
            sums += block.sum(axis=0)
            squares += np.einsum("ij,ij->j", block, block)
        return cls(count, origin, sums / count, squares - sums**2 / count)

    def __add__(self, other: Moments) -> Moments:
        """The pairwise update of Chan, Golub and LeVeque (1979)."""
        if self.count == 0 or other.count == 0:
            return self if self.count else other
        count = self.count + other.count
        with np.errstate(all="ignore"):
            step = (other.origin - self.origin) + (other.offset - self.offset)
            weighted = step * (self.count * other.count / count)
            products = np.outer(step, weighted) if self.products.ndim == 2 else step * weighted
            products += self.products
            products += other.products
            return Moments(count, self.origin, self.offset + step * (other.count / count), products)


def _origin(rows: NDArray[Any]) -> Floats:
    """A point near the mean, so that removing the rest of the mean afterwards cancels nothing."""
    sample = rows[:: max(1, len(rows) // 64)].astype(np.float64)
    first = sample[0].copy()
    sample -= first  # so that a constant column's origin is exactly its value
    origin: Floats = first + sample.mean(axis=0)
    centred_already = (np.abs(origin) < sample.std(axis=0)).all()
    return np.zeros_like(origin) if centred_already else origin


def shifted_blocks(rows: NDArray[Any], origin: Floats) -> Iterator[Floats]:
    """`rows - origin` in float64, a cache-sized block at a time. Blocks share one buffer."""
    count, width = rows.shape
    # A block must also be tall enough to pay for adding up its width × width product.
    height = max(1, min(count, max(SMALL_BLOCK_CELLS // width, min(8 * width, 4096))))
    if not origin.any() and rows.dtype == np.float64:
        yield from (rows[part] for part in slices(count, height))
        return
    buffer = np.empty_like(rows[:height], dtype=np.float64)
    for part in slices(count, height):
        yield np.subtract(rows[part], origin, out=buffer[: part.stop - part.start])
