"""A correlation or covariance matrix is a result, not a table of samples."""

import numpy as np

from pca_core._reading.table import Table
from pca_core.messages import PCAError


def refuse_matrix(table: Table) -> None:
    """It is square and symmetric, or one triangle of that, and no entry outweighs its diagonal."""
    size, width = table.values.shape
    if size < 2 or not size <= width <= size + 2:
        return
    block = table.values[:, width - size :]
    diagonal = np.diag(block)
    if not (diagonal > 0).all() or (size == 2 and (diagonal != 1).any()):
        return
    mirrored = np.where(np.isnan(block), block.T, block)
    correlations = mirrored / np.sqrt(diagonal) / np.sqrt(diagonal)[:, None]
    if (
        np.allclose(correlations, correlations.T, 0, 1e-6)
        and (np.abs(correlations) <= 1 + 1e-6).all()
    ):
        kind = "correlation" if np.allclose(diagonal, 1) else "covariance"
        raise PCAError(
            f"This is a {kind} matrix of {size:,} variables, and its rows are no samples. "
            "Use the table that it was computed from."
        )
