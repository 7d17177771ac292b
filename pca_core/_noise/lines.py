"""The eigenvalues that pure noise gives: each rank's 95th percentile, for standardised columns."""

from functools import lru_cache

import numpy as np

from pca_core._types import Floats, Mask
from pca_core.messages import report_progress

DRAWS = 100
_CORNER = 150
_SHUFFLED_CELLS = 1_000_000


def _percentile(spectra: Floats) -> Floats:
    return np.asarray(np.quantile(spectra, 0.95, axis=0, method="higher"))


def _spectra(products: Floats) -> Floats:
    return np.asarray(np.linalg.eigvalsh(products)[..., ::-1], dtype=np.float64)


@lru_cache(maxsize=64)
def gaussian_line(rows: int, columns: int, draws: int = DRAWS) -> Floats:
    """The line for Gaussian noise, for min(rows − 1, columns) ranks. No table is simulated."""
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
    """From the tridiagonal matrix that has a Wishart's spectrum (Dumitriu and Edelman).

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
        sound = max(1, int(0.12 * size**1.5 / short**0.5))
        later = marchenko_pastur(short / long, 1 - (steps[sound:] - 0.5) / short) * mean
        line = np.concatenate([line[:sound], later])
    # Those are covariances. Correlations spread a little less: match the expected sum of squares.
    correlation = columns + columns * (columns - 1) / freedom
    covariance = columns**2 * (freedom + columns + 1) / (freedom * columns + 2)
    shrink = np.sqrt((correlation - columns * mean) / (covariance - columns * mean))
    return np.minimum.accumulate(mean + (line - mean) * shrink)


def marchenko_pastur(aspect: float, shares: Floats) -> Floats:
    """Quantiles of the eigenvalues of unit noise, for a short side `aspect` times the long."""
    angles = np.linspace(0, np.pi, 4001)

    def eigenvalue(angle: Floats) -> Floats:
        return np.asarray(1 + aspect - 2 * np.sqrt(aspect) * np.cos(angle))

    middles = (angles[1:] + angles[:-1]) / 2
    below = np.cumsum([0, *(np.sin(middles) ** 2 / eigenvalue(middles))])
    return eigenvalue(np.interp(shares, below / below[-1], angles))


def shuffled_line(data: Floats, gaps: Mask | None) -> Floats:
    """The line from shuffling each column's own values, with its gaps kept in place at the mean."""
    n, p = data.shape
    rng = np.random.default_rng(0)
    most_rows = max(_SHUFFLED_CELLS // p, 4 * p)
    if n > most_rows:
        # Measure on fewer rows how far the line lies from a Gaussian one, and carry that over.
        rows = rng.choice(n, most_rows, replace=False)
        sampled = shuffled_line(data[rows], None if gaps is None else gaps[rows])
        excess = np.maximum(sampled - gaussian_line(most_rows, p), 0)
        return np.asarray(gaussian_line(n, p) + excess * np.sqrt(most_rows / n))

    columns = standardised(data, gaps).T.copy()
    seen = None if gaps is None else ~np.ascontiguousarray(gaps.T)
    pool = columns if seen is None else np.where(seen, columns, np.nan)
    draws = int(np.clip(20_000_000 // data.size, 20, DRAWS))
    spectra = np.empty((draws, min(n, p)))
    for draw in range(draws):
        report_progress("Shuffling columns to measure the noise", draw / draws)
        rng.permuted(pool, axis=1, out=pool)
        if seen is not None:
            columns[seen] = pool[~np.isnan(pool)]
        spectra[draw] = correlation_spectrum(columns.T)
    return _percentile(spectra)[: min(n - 1, p)]


def standardised(data: Floats, gaps: Mask | None) -> Floats:
    """Centred columns of unit length, with zeros in the gaps."""
    seen = True if gaps is None else ~gaps
    count = np.maximum(np.broadcast_to(seen, data.shape).sum(axis=0), 1)
    centred = np.subtract(data, data[0], dtype=np.float64)
    centred -= centred.sum(axis=0, where=seen) / count
    centred *= seen
    norms = np.linalg.norm(centred, axis=0)
    centred /= np.where(norms > 0, norms, 1)
    return np.asarray(centred)


def correlation_spectrum(unit_columns: Floats) -> Floats:
    short_side = unit_columns if unit_columns.shape[0] < unit_columns.shape[1] else unit_columns.T
    return _spectra(short_side @ short_side.T)
