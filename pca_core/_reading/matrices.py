"""A correlation or covariance matrix is a result, not a table of samples."""

import numpy as np

from pca_core._reading.table import Table
from pca_core._types import Floats
from pca_core.messages import PCAError

# Papers and programs put a name, a mean, an SD and a count beside the matrix, or above it.
_MOST_EXTRA = 4


def refuse_matrix(table: Table) -> None:
    """It is square and symmetric, or one triangle of that, and no entry outweighs its diagonal."""
    size, width = table.values.shape
    if size < 2 or abs(size - width) > _MOST_EXTRA:
        return
    block = _named_block(table)
    if block is None:
        block = table.values[:, max(0, width - size) :]
    elif np.isnan(np.diag(block)).all():  # papers leave out the 1s of a correlation matrix
        np.fill_diagonal(block, 1)
    diagonal = np.diag(block)
    if (
        len(block) != len(block.T)
        or not (diagonal > 0).all()
        or (len(block) == 2 and (diagonal != 1).any())
    ):
        return
    # Nearly every table of samples fails on its corner, which spares testing the whole.
    if _is_symmetric(block[:8, :8]) and _is_symmetric(block):
        kind = "correlation" if np.allclose(diagonal, 1) else "covariance"
        raise PCAError(
            f"This is a {kind} matrix of {len(block):,} variables, and its rows are no samples. "
            "Use the table that it was computed from."
        )


def _is_symmetric(block: Floats) -> bool:
    """Tested as correlations, so that one tolerance, about float32's rounding, suits any units."""
    roots = np.sqrt(np.diag(block))
    scaled = np.where(np.isnan(block), block.T, block) / roots / roots[:, None]
    return bool(np.allclose(scaled, scaled.T, 0, 1e-6) and (np.abs(scaled) <= 1 + 1e-6).all())


def _named_block(table: Table) -> Floats | None:
    """The square of cells whose rows bear the names of columns, if there are three or more."""
    position = {name: j for j, name in enumerate(table.names)}
    for column in range(min(2, len(position))):
        pairs = [
            (i, position[name]) for i, name in enumerate(table.text(column)) if name in position
        ]
        if len(pairs) >= 3:
            rows, columns = np.array(pairs).T
            return table.values[rows][:, columns]
    return None
