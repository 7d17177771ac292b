"""The correlation matrix of a fit, or its strongest part, in a form that is quick to reweight."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from pca_core._noise.laws import edge
from pca_core._solver.decomposition import Decomposition
from pca_core._solver.lanczos import estimates
from pca_core._solver.symmetric import decompose
from pca_core._types import Floats

# When the logarithms of two sets of column weights differ by this standard deviation, the
# strongest components under one no longer stand for those under the other.
OTHER_WEIGHTS = 0.15


@dataclass(frozen=True, eq=False)
class Correlations:
    result: Decomposition
    allowance: float
    """What the edge of Gaussian noise is multiplied by."""

    @cached_property
    def axes(self) -> Floats:
        axes, varying = self.result.components[: self.result.rank], self.result.varying
        return axes if varying.all() else axes[:, varying]

    @cached_property
    def variance(self) -> Floats:
        return self.result.column_variance[self.result.varying]

    def over_edge(self, values: Floats, rest: float = 0) -> Floats:
        """Each eigenvalue divided by the edge that would hold if it and all later ones were noise.

        `rest` is the sum of the eigenvalues that are not among `values`.
        """
        before, rank, freedom = np.arange(len(values)), self.result.rank, self.result.n_samples - 1
        level = (np.cumsum(values[::-1])[::-1] + rest) / (rank - before)
        # Columns that others determine, as a total or a constant sum does, add no dimension.
        columns = rank if rank < freedom else len(self.variance)
        edges = self.allowance * edge(freedom - before, columns - before)
        return values / np.maximum(level * edges, 1e-300)

    def is_own(self, noise: Floats) -> bool:
        """Whether dividing by this noise weights the columns about as the fit did."""
        return bool(np.log(self.variance * noise).std() < OTHER_WEIGHTS)

    def sketch(self, size: int, noise: Floats, passes: int) -> Sketch:
        """Of the `size` components that are strongest once each column is divided by its noise."""
        axes, sizes = self.axes, np.sqrt(self.result.explained_variance[: self.result.rank])
        weights = 1 / (self.variance * noise)

        def product(mixes: Floats) -> Floats:
            return np.asarray(sizes[:, None] * (axes @ ((mixes.T * sizes @ axes) * weights).T))

        if size == len(axes) or self.is_own(noise):
            rows = axes[:size] * sizes[:size, None]
        elif 4 * size > len(axes):  # Lanczos would search most of the space
            weighted = axes * np.sqrt(weights)
            decompose(mixes := (weighted @ weighted.T) * np.outer(sizes, sizes))
            rows = mixes[:size] * sizes @ axes
        else:
            *_, found = islice(estimates(product, len(axes), size, size // 2), passes)
            rows = found.vectors(size).T * sizes @ axes
        rows /= np.sqrt(self.variance)
        omitted = (1 - np.einsum("ij,ij->j", rows, rows)).clip(0) * (size < len(axes))
        return Sketch(self, rows, omitted)


@dataclass(frozen=True, eq=False)
class Sketch:
    of: Correlations
    rows: Floats
    """Their cross-products are the correlations."""
    omitted: Floats
    """What they lack of each column's unit variance."""
