"""`suggest_k` beside brute-force simulation, and beside the fit or 0.3 s, whichever is longer."""

from functools import partial

import numpy as np

import pca_core
from benchmarks import solver, tables
from benchmarks.timing import best_times, bound, heading, row
from pca_core._noise.lines import DRAWS, gaussian_line


def suggest(result):
    gaussian_line.cache_clear()
    return pca_core.suggest_k(result)


def brute_force(shape):
    rng = np.random.default_rng(0)
    spectra = [np.linalg.eigvalsh(np.corrcoef(rng.normal(size=shape).T)) for _ in range(DRAWS)]
    return np.quantile(spectra, 0.95, axis=0)


def main():
    heading("Suggesting k")
    rng, shape = np.random.default_rng(0), (20_000, 50)
    result = pca_core.fit(rng.normal(size=shape), scale=True)
    times = best_times(partial(suggest, result), partial(brute_force, shape))
    row(f"{tables.name(shape)}, against brute force", *times, 100)
    for shape in solver.SHAPES:
        fit = partial(pca_core.fit, rng.normal(size=shape), scale=True)
        ours, fitting = best_times(partial(suggest, fit()), fit, rounds=2)
        bound(f"{tables.name(shape)}, within the fit's time or 0.3 s", ours, max(fitting, 0.3))
