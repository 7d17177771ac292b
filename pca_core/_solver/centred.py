"""A dense or sparse table that multiplies as if it were centred and scaled, without a copy that is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pca_core._arrays import BLOCK_CELLS
from pca_core._solver.sparse import SparseBlock, is_sparse, row_blocks, shifted
from pca_core._solver.threads import in_threads, shares, slices
from pca_core._types import Floats

# Means are subtracted after multiplying, which cancels three digits when a column's squared mean is
# this many times its variance. A column that is further from zero is shifted before multiplying.
_FAR_OFF = 1000


@dataclass(frozen=True, eq=False)
class Shifted:
    """`data - origin`, with its longer side as the rows."""

    data: Any
    origin: Floats

    @property
    def wide(self) -> bool:
        return bool(self.data.shape[0] < self.data.shape[1])

    @cached_property
    def shares(self) -> list[Any]:
        """Each thread's part: a slice of a dense table, or blocks of a sparse one."""
        if not is_sparse(self.data):
            return shares(max(self.data.shape), self.data.size)
        data = shifted(self.data, self.origin)
        blocks = row_blocks(data.T if self.wide else data)
        return [blocks[part] for part in shares(len(blocks), data.nnz)]

    def blocks(self, share: Any, height: int = 0) -> Iterator[tuple[slice, Any]]:
        """A share's rows in float64. Without `height`, a block stays in the cache for two products."""
        if isinstance(share, list):
            yield from share
            return
        rows = self.data.T if self.wide else self.data
        as_it_is = rows.dtype == np.float64 and not self.origin.any()
        height = height or max(128, BLOCK_CELLS // rows.shape[1])
        for part in slices(share.stop - share.start, height):
            at = slice(share.start + part.start, share.start + part.stop)
            origin = self.origin[at, None] if self.wide else self.origin
            if as_it_is:
                yield at, rows[at]
            elif origin.any():
                yield at, np.subtract(rows[at], origin)
            else:
                yield at, rows[at].astype(np.float64)

    def column_sums(self) -> Floats:
        """Each column's sum of values, and below that its sum of squares."""

        def add_up(share: Any) -> Floats:
            sums = np.zeros((2, self.data.shape[1]))
            with np.errstate(all="ignore"):
                for at, block in self.blocks(share):
                    ones, turned = np.ones(at.stop - at.start), block.T
                    if self.wide:
                        ones, turned = np.ones(self.data.shape[0]), block
                    if isinstance(turned, SparseBlock):
                        squares = turned.matrix.power(2) @ ones
                    else:
                        squares = np.einsum("ij,ij->i", turned, turned)
                    sums[:, at if self.wide else slice(None)] += turned @ ones, squares
            return sums

        return np.asarray(sum(in_threads(add_up, self.shares)))


def near_its_mean(data: Any) -> tuple[Shifted, Floats, Floats]:
    """The table, the mean that is left in each column, and each one's sum of centred squares."""
    count, table = data.shape[0], Shifted(data, np.zeros(data.shape[1]))
    while True:
        sums, squares = table.column_sums()
        with np.errstate(all="ignore"):
            offset = sums / count
            squares -= sums * offset
            far = (sums * offset > _FAR_OFF * squares) & (table.origin + offset != table.origin)
        if not far.any():
            return table, offset, np.where(squares < 0, 0, squares)
        # Repeated, this reaches a constant column's value exactly.
        table = Shifted(data, np.where(far, table.origin + offset, table.origin))


def _times(block: Any, vectors: Floats) -> Floats:
    """`block @ vectors`. With few vectors, OpenBLAS is up to a fifth quicker at its transpose."""
    return block @ vectors if isinstance(block, SparseBlock) else (vectors.T @ block.T).T


@dataclass(frozen=True, eq=False)
class Centred:
    """M = diag(`down`) (table − `left` `right`ᵀ) diag(`across`), whichever way the table is turned."""

    table: Shifted
    down: Floats
    left: Floats
    right: Floats
    across: Floats

    @classmethod
    def of(cls, table: Shifted, offset: Floats, scale: Floats) -> Centred:
        ones = np.ones(table.data.shape[0])
        if table.wide:
            return cls(table, 1 / scale, offset, ones, ones)
        return cls(table, ones, ones, offset, 1 / scale)

    def _images(self, vectors: Floats, share: Any) -> Iterator[tuple[slice, Any, Floats]]:
        weights = np.multiply(vectors, self.across[:, None], order="C")
        shift = self.right @ weights
        for at, block in self.table.blocks(share):
            image = _times(block, weights)
            image -= self.left[at, None] * shift
            yield at, block, np.multiply(image, self.down[at, None], out=image)

    def times(self, vectors: Floats) -> Floats:
        def of_share(share: Any) -> Floats:
            return np.vstack([image for _, _, image in self._images(vectors, share)])

        return np.vstack(in_threads(of_share, self.table.shares))

    def square_times(self, vectors: Floats) -> Floats:
        """MᵀM `vectors`, in one pass."""

        def of_share(share: Any) -> Floats:
            total, shift = np.zeros(vectors.shape), np.zeros(vectors.shape[1])
            for at, block, image in self._images(vectors, share):
                image *= self.down[at, None]
                total += _times(block.T, image)
                shift += self.left[at] @ image
            return total - np.outer(self.right, shift)

        return np.asarray(sum(in_threads(of_share, self.table.shares)) * self.across[:, None])

    def square(self) -> Floats:
        """MᵀM, of a dense table."""
        even, total = bool((self.down == 1).all()), None
        whole = even and self.table.data.dtype == np.float64 and not self.table.origin.any()
        cross = np.zeros(len(self.right))
        height = len(self.down) if whole else 4096  # blocks only where the rows must be copied
        for at, block in self.table.blocks(slice(0, len(self.down)), height):
            rows = block if even else block * self.down[at, None]
            cross += (self.left[at] * self.down[at]) @ rows
            total = rows.T @ rows if total is None else np.add(total, rows.T @ rows, out=total)
        assert total is not None
        cross -= self.right * np.square(self.left * self.down).sum() / 2
        sides = np.column_stack([cross, self.right])
        for part in slices(len(total), 64):
            total[part] -= sides[part] @ sides.T[::-1]
            total[part] *= self.across[part, None] * self.across
        return np.asarray(total)
