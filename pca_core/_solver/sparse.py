"""A SciPy sparse matrix as blocks of rows that threads can multiply."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
lazy from scipy import sparse

from pca_core._types import Floats

# A block of so many values stays in the cache from one product to the next.
_VALUES = 400_000
# For fewer vectors than this, SciPy is quicker with one at a time.
_WORTH_A_BLOCK = 7


def is_sparse(value: object) -> bool:
    """Asks the value, not SciPy, which is slow to import and may be half imported by another thread."""
    return hasattr(type(value), "tocsr")


@dataclass(frozen=True, eq=False)
class SparseBlock:
    matrix: Any
    transposed: Any

    @property
    def T(self) -> SparseBlock:
        return SparseBlock(self.transposed, self.matrix)

    def __matmul__(self, vectors: Floats) -> Floats:
        if vectors.ndim == 1 or vectors.shape[1] >= _WORTH_A_BLOCK:
            return np.asarray(self.matrix @ vectors)
        return np.array([self.matrix @ vector for vector in vectors.T]).T


def row_blocks(rows: Any) -> list[tuple[slice, SparseBlock]]:
    """Blocks that share the memory of `rows`, which SciPy's own slices and transposes would copy."""
    rows, found = rows.tocsr(), []
    count, width = rows.shape
    size = max(_VALUES, 20 * width)  # each block's product has `width` rows to add up
    starts = np.searchsorted(
        rows.indptr, np.linspace(0, rows.nnz, 2 * (1 + rows.nnz // size // 2) + 1)
    )
    for first, last in pairwise(np.unique([0, *starts[:-1], count]).tolist()):
        pointers = rows.indptr[first : last + 1]
        pair = sparse.csr_array((last - first, width)), sparse.csc_array((width, last - first))
        for matrix in pair:
            cells = slice(pointers[0], pointers[-1])
            matrix.data, matrix.indices = rows.data[cells], rows.indices[cells]
            matrix.indptr = pointers - pointers[0]
        found.append((slice(first, last), SparseBlock(*pair)))
    return found


def shifted(data: Any, origin: Floats) -> Any:
    """`data - origin`. It stays sparse, because `origin` is 0 except in columns that are dense anyway."""
    ones = sparse.csr_array(np.ones((data.shape[0], 1)))
    return data - ones @ sparse.csr_array(origin[None]) if origin.any() else data
