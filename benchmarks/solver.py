"""`pca_core.fit` beside scikit-learn, for the whole spectrum."""

import sys
from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pca_core
from benchmarks.timing import best_times, heading, row

try:  # optional: uv run --with scikit-learn-intelex
    from sklearnex.decomposition import PCA as IntelPCA
except ImportError:
    IntelPCA = None

SHAPES = [
    (1_000_000, 100),
    (100_000, 500),
    (5_000, 1_000),
    (200, 50_000),
    (1_500, 1_500),
    (3_000, 3_000),
]
OTHER_SHAPES = [(2_000_000, 12), (200_000, 50), (30_000, 250), (24, 60_000), (800, 9_000)]


def main():
    heading("The solver")
    if not IntelPCA:
        print("scikit-learn-intelex cannot be imported, and is left out.", file=sys.stderr)
    for n, p in SHAPES + OTHER_SHAPES:
        # The offset makes our centring pay its full price.
        X = np.random.default_rng(0).normal(10, 1, (n, p))
        ours_scaled, peer_scaled, ours, peer = best_times(
            partial(pca_core.fit, X, scale=True),
            partial(make_pipeline(StandardScaler(), PCA()).fit, X),
            partial(pca_core.fit, X),
            partial(PCA().fit, X),
        )
        name = f"{n:,} × {p:,}"
        row(f"{name}, standardised", ours_scaled, peer_scaled, 1.7 if p == 500 else 2)
        row(f"{name}, centred", ours, peer, 4 if p > n else 2 if p == n else 1)
        if IntelPCA and n >= p >= 100:  # on a wide table it takes minutes
            row(
                f"{name}, against scikit-learn-intelex",
                *best_times(
                    partial(pca_core.fit, X), partial(IntelPCA(svd_solver="covariance_eigh").fit, X)
                ),
            )
        if n == 1_000_000:
            (full,) = best_times(partial(PCA(svd_solver="full").fit, X), rounds=1)
            row(f'{name}, against `svd_solver="full"`', ours, full, 10)
