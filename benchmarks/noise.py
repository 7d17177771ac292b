"""`suggest_k` beside the fit that it follows."""

from functools import partial

import numpy as np

import pca_core
from benchmarks import leading, tables
from benchmarks.timing import best_times, heading, row


def counts(shape):
    rng = np.random.default_rng(0)
    return rng.poisson(np.exp(rng.normal(0, 2, shape[1])), shape)


KINDS = {
    "three components": lambda shape: tables.frame(shape).to_numpy(),
    "300 components": leading.decaying,
    "counts": counts,
}


def main():
    heading("Suggesting k, against our own standardised fit")
    for shape in (tables.TALL, (5_000, 1_000), tables.WIDE, (3_000, 3_000)):
        for kind, make in KINDS.items():
            fit = partial(pca_core.fit, make(shape), scale=True)
            times = best_times(partial(pca_core.suggest_k, fit()), fit, rounds=2)
            row(f"{tables.name(shape)}, {kind}", *times, 1)
    gappy = pca_core.prepare(tables.frame((2_000, 2_000), gaps=0.001))
    times = best_times(partial(pca_core.suggest_k, gappy.fit()), gappy.fit, rounds=2)
    row("2,000 × 2,000, 0.1% gaps", *times, 1)
