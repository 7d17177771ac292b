"""Sources of rows that the tall solver can make a pass over: memory, a sparse matrix, or a Dask cluster."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

from numpy.typing import NDArray
lazy from dask import delayed

from pca_core._arrays import BLOCK_CELLS
from pca_core._solver.threads import in_threads, shares, slices


class Rows(Protocol):
    def total[Sum](self, measure: Callable[[NDArray[Any]], Sum]) -> Sum:
        """`measure` of each block of rows, added up in a fixed order."""


@dataclass(frozen=True)
class ArrayRows:
    array: NDArray[Any]

    def total[Sum](self, measure: Callable[[NDArray[Any]], Sum]) -> Sum:
        count, width = self.array.shape
        # On a squarish table the partial sums outweigh the rows; the BLAS's threads do better.
        parts = shares(count, self.array.size) if count >= 16 * width else [slice(None)]
        return reduce(operator.add, in_threads(measure, [self.array[part] for part in parts]))


@dataclass(frozen=True)
class SparseRows:
    matrix: Any

    def total[Sum](self, measure: Callable[[NDArray[Any]], Sum]) -> Sum:
        count, width = self.matrix.shape
        parts = slices(count, max(512, BLOCK_CELLS // width))
        return reduce(operator.add, (measure(self.matrix[part].toarray()) for part in parts))


@dataclass(frozen=True)
class DaskRows:
    blocks: Sequence[Any]
    """Delayed arrays, each holding whole rows."""

    def total[Sum](self, measure: Callable[[NDArray[Any]], Sum]) -> Sum:
        return dask_total(measure, self.blocks)


def dask_total[Sum](measure: Callable[[Any], Sum], items: Sequence[Any]) -> Sum:
    """`measure` of each item on Dask's current scheduler, added pairwise in order."""
    task, add = delayed(measure), delayed(operator.add)
    level = [task(item) for item in items]
    while len(level) > 1:
        pairs = [level[i : i + 2] for i in range(0, len(level), 2)]
        level = [reduce(add, pair) for pair in pairs]
    result: Sum = level[0].compute()
    return result
