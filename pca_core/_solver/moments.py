"""Count, mean and centred cross-products of a block of rows, and their exact merging."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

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

    @classmethod
    def of(cls, rows: NDArray[Any]) -> "Moments":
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
            for part in slices(width, max(1, 65_536 // width)):
                products[part] -= total[part, None] * offset
        return cls(count, origin, offset, products)

    def __add__(self, other: "Moments") -> "Moments":
        if self.count == 0 or other.count == 0:
            return self if self.count else other
        count = self.count + other.count
        with np.errstate(all="ignore"):
            step = (other.origin - self.origin) + (other.offset - self.offset)
            products = np.outer(step, step * (self.count * other.count / count))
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
    height = max(1, min(count, max(65_536 // width, min(8 * width, 4096))))
    if not origin.any() and rows.dtype == np.float64:
        yield from (rows[part] for part in slices(count, height))
        return
    buffer = np.empty_like(rows[:height], dtype=np.float64)
    for part in slices(count, height):
        yield np.subtract(rows[part], origin, out=buffer[: part.stop - part.start])
