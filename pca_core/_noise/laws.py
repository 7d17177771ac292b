"""The eigenvalues of pure noise."""

from functools import lru_cache

import numpy as np

from pca_core._types import Floats, Ints

# The 99th percentile of Tracy and Widom's law for real matrices, as in R's AssocTests::tw.
_TRACY_WIDOM = 2.0234


def edge(rows: Ints | int, columns: Ints | int) -> Floats:
    """The 99th percentile of standardised noise's largest eigenvalue, over the mean nonzero one.

    The centring and scaling are Johnstone's (2001). Ma (2012) takes a half off each size, which
    makes them accurate for small tables too.
    """
    a, b = np.sqrt(np.subtract(rows, 0.5)), np.sqrt(np.subtract(columns, 0.5))
    largest = (a + b) ** 2 + _TRACY_WIDOM * (a + b) * np.cbrt(1 / a + 1 / b)
    # Standardised columns all have variance 1, so the eigenvalues spread less than a covariance
    # matrix's. That matters when the columns are few.
    narrowing = np.sqrt(np.subtract(columns, 1) / np.add(columns, 1))
    return np.asarray(1 + 1e-9 + (largest / np.maximum(rows, columns) - 1) * narrowing)


@lru_cache(64)
def _marchenko_pastur(aspect: float) -> tuple[Floats, Floats]:
    """The Marchenko–Pastur distribution function, integrated over an angle that smooths its ends."""
    angles = np.linspace(0, np.pi, 4001)
    values = 1 + aspect - 2 * np.sqrt(aspect) * np.cos(angles)
    middles = (angles[1:] + angles[:-1]) / 2
    below = np.append(0, np.cumsum(np.sin(middles) ** 2 / ((values[1:] + values[:-1]) / 2)))
    return below / below[-1], values


def marchenko_pastur(aspect: float, shares: Floats) -> Floats:
    """Quantiles of the eigenvalues of unit noise, for a short side `aspect` times the long."""
    return np.interp(shares, *_marchenko_pastur(aspect))
