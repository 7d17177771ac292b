"""The eigenvalues of pure noise."""

from functools import lru_cache

import numpy as np

from pca_core._types import Floats, Ints

# The 99th percentile of Tracy and Widom's law for real matrices.
_TRACY_WIDOM = 2.0234


def edge(rows: Ints | int, columns: Ints | int) -> Floats:
    """What the largest eigenvalue of standardised noise seldom passes, over the mean of those not zero.

    Johnstone (2001), with the half steps of Ma (2012), which make it right for small tables too.
    """
    a, b = np.sqrt(np.subtract(rows, 0.5)), np.sqrt(np.subtract(columns, 0.5))
    largest = (a + b) ** 2 + _TRACY_WIDOM * (a + b) * np.cbrt(1 / a + 1 / b)
    # Columns of one variance lack the scatter of the diagonal, which counts where they are few.
    narrowing = np.sqrt(np.subtract(columns, 1) / np.add(columns, 1))
    return np.asarray(1 + 1e-9 + (largest / np.maximum(rows, columns) - 1) * narrowing)


@lru_cache(64)
def _marchenko_pastur(aspect: float) -> tuple[Floats, Floats]:
    angles = np.linspace(0, np.pi, 4001)
    values = 1 + aspect - 2 * np.sqrt(aspect) * np.cos(angles)
    middles = (angles[1:] + angles[:-1]) / 2
    below = np.append(0, np.cumsum(np.sin(middles) ** 2 / ((values[1:] + values[:-1]) / 2)))
    return below / below[-1], values


def marchenko_pastur(aspect: float, shares: Floats) -> Floats:
    """Quantiles of the eigenvalues of unit noise, for a short side `aspect` times the long."""
    return np.interp(shares, *_marchenko_pastur(aspect))
