"""Two published rules for the number of components, as they were published."""

from functools import lru_cache

import numpy as np

from pca_core._arrays import leading_run
from pca_core._noise.laws import marchenko_pastur
from pca_core._solver.decomposition import Decomposition
from pca_core._types import Floats

# Enough draws for a 95th percentile, and the size of matrix that is quick to decompose so often.
DRAWS = 100
_CORNER = 150


def _percentile(spectra: Floats) -> Floats:
    return np.asarray(np.quantile(spectra, 0.95, axis=0, method="higher"))


def _spectra(products: Floats) -> Floats:
    return np.asarray(np.linalg.eigvalsh(products)[..., ::-1], dtype=np.float64)


@lru_cache(maxsize=64)
def gaussian_line(rows: int, columns: int, draws: int = DRAWS) -> Floats:
    """Each rank's 95th percentile in the correlations of Gaussian noise. No table is simulated."""
    rng = np.random.default_rng(0)
    if columns <= 64 and rows > columns:
        return _percentile(_bartlett(rows - 1, columns, draws, rng))
    return _laguerre_line(rows - 1, columns, draws, rng)


def _bartlett(freedom: int, columns: int, draws: int, rng: np.random.Generator) -> Floats:
    """Correlation spectra, from the triangular factor of a Wishart matrix."""
    factors = np.tril(rng.standard_normal((draws, columns, columns)), -1)
    diagonal = np.arange(columns)
    factors[:, diagonal, diagonal] = np.sqrt(rng.chisquare(freedom - diagonal, (draws, columns)))
    factors /= np.linalg.norm(factors, axis=2, keepdims=True)
    return _spectra(factors @ factors.mT)


def _laguerre_line(freedom: int, columns: int, draws: int, rng: np.random.Generator) -> Floats:
    """From the tridiagonal matrix that has a Wishart's spectrum (Dumitriu and Edelman, 2002).

    Its leading eigenvalues live in its top corner, so only that is decomposed. The later ones
    hardly vary from draw to draw, and follow the Marchenko-Pastur law.
    """
    short, long = sorted((freedom, columns))
    if short == 1:
        return np.array([float(columns)])
    steps = np.arange(short)
    main = rng.chisquare(long - steps, (draws, short))
    side = rng.chisquare(short - steps[1:], (draws, short - 1))
    size = min(short, _CORNER)
    corner, at = np.zeros((draws, size, size)), np.arange(size)
    corner[:, at, at] = main[:, :size]
    corner[:, at[1:], at[1:]] += side[:, : size - 1]
    corner[:, at[1:], at[:-1]] = np.sqrt(main[:, : size - 1] * side[:, : size - 1])
    trace = main.sum(axis=1) + side.sum(axis=1)
    line = _percentile(_spectra(corner) * (columns / trace[:, None]))
    mean = columns / short
    if size < short:
        # How many of the corner's eigenvalues stand for the whole matrix's.
        sound = max(1, int(0.12 * size**1.5 / short**0.5))
        later = marchenko_pastur(short / long, 1 - (steps[sound:] - 0.5) / short) * mean
        line = np.concatenate([line[:sound], later])
    # Those are covariances. Correlations spread a little less: match the expected sum of squares.
    correlation = columns + columns * (columns - 1) / freedom
    covariance = columns**2 * (freedom + columns + 1) / (freedom * columns + 2)
    shrink = np.sqrt((correlation - columns * mean) / (covariance - columns * mean))
    return np.minimum.accumulate(mean + (line - mean) * shrink)


def parallel_analysis(result: Decomposition) -> int:
    """Horn (1965), with Glorfeld's (1995) 95th percentile. For a standardised fit."""
    line = gaussian_line(result.n_samples, int(result.varying.sum()))
    return leading_run(result.explained_variance[: len(line)] > line * (1 + 1e-9))


def gavish_donoho(result: Decomposition) -> int:
    """Gavish and Donoho (2014), for unknown noise: singular values over ω(β) times their median."""
    short, long = sorted((result.n_samples - 1, int(result.varying.sum())))
    beta, values = short / long, result.singular_values[:short]
    squared = 2 * (beta + 1) + 8 * beta / (beta + 1 + np.sqrt(beta**2 + 14 * beta + 1))
    omega = np.sqrt(squared / marchenko_pastur(beta, np.array([0.5]))[0])
    return int((values > omega * np.median(values)).sum())
