"""`PCA(k)` beside scikit-learn's, with each side's worst relative error in a variance."""

from functools import partial
from statistics import geometric_mean

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA as TheirPCA

import pca_core
from benchmarks.timing import best_times
from pca_core.estimator import PCA

CASES = [
    ((1_500, 12_000), (2, 20)),
    ((3_000, 3_000), (10, 50)),
    ((2_000, 20_000), (10,)),
    ((10_000, 1_536), (2, 30)),
    ((20_000, 4_096), (5, 50)),
]


def noise(shape):
    return np.random.default_rng(0).normal(3, 1, shape)


def decaying(shape):
    """300 components of strength i^-0.7 over unit noise."""
    rng = np.random.default_rng(1)
    scores = rng.normal(size=(shape[0], 300)) * np.arange(1, 301) ** -0.7
    return noise(shape) + scores @ rng.normal(size=(300, shape[1]))


def counts(shape, density, kinds):
    """Logged counts, mostly zero, from cells of a few kinds or else from 100 topics of falling strength."""
    rng = np.random.default_rng(2)
    level, blocks = rng.normal(size=shape[1]), []
    strengths = np.full(kinds, 0.7) if kinds else 0.5 * np.arange(1, 101) ** -0.5
    patterns = rng.normal(size=(len(strengths), shape[1])) * strengths[:, None]
    for _ in range(20):
        mix = rng.normal(size=(shape[0] // 20, len(strengths)))
        rates = np.exp(level + (patterns[mix.argmax(axis=1)] if kinds else mix @ patterns))
        blocks.append(sparse.csr_array(np.log1p(rng.poisson(rates * density / rates.mean()))))
    return sparse.vstack(blocks)


def sparse_tables():
    yield counts((50_000, 3_000), 0.07, 0), (2, 10, 50)
    yield counts((5_000, 30_000), 0.02, 30), (5, 20)
    yield sparse.random_array((20_000, 4_096), density=0.03, format="csr", rng=0), (10, 30)


def compare(title, tables, options, least, worst=None):
    print(f"\n### {title}\n\n| Table | k | Ours | Error | Peer | Error | Peer ÷ ours |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for X, ks in tables:
        exact = pca_core.fit(X.toarray() if sparse.issparse(X) else X).explained_variance
        for k in ks:
            models = PCA(k), TheirPCA(k, **options)
            times = best_times(*(partial(model.fit, X) for model in models), rounds=3, budget=8)
            errors = (np.abs(model.explained_variance_ / exact[:k] - 1).max() for model in models)
            sides = " | ".join(f"{t:.3g} s | {e:.0e}" for t, e in zip(times, errors, strict=True))
            ratios.append(times[1] / times[0])
            print(
                f"| {X.shape[0]:,} × {X.shape[1]:,} | {k} | {sides} | {ratios[-1]:.2f} |",
                flush=True,
            )
    for name, value, target in (
        ("Geometric mean", geometric_mean(ratios), least),
        ("Worst", min(ratios), worst),
    ):
        verdict = f"; {target} {'met' if value >= target else 'MISSED'}" if target else ""
        print(f"| {name}{verdict} | | | | | | {value:.2f} |")


def main():
    print("\n## The leading components")
    compare(
        "Decaying spectra, against the default", ((decaying(s), ks) for s, ks in CASES), {}, 2, 1.3
    )
    compare(
        "Pure noise, against `arpack`",
        ((noise(s), ks) for s, ks in CASES),
        {"svd_solver": "arpack"},
        2,
    )
    compare("Sparse topics, kinds and noise, against the default", sparse_tables(), {}, 2)
