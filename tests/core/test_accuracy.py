"""Eigenvalues against exact cross-products, decomposed at 80 digits."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import sparse

import pca_core
from pca_core._solver.fit import fit_leading

EPS = np.finfo(float).eps


def exact_variances(X, scale):
    n, p = X.shape
    cells = np.array([[Fraction(v) for v in row] for row in X.tolist()], dtype=object)
    centred = cells - cells.sum(axis=0) / n
    with mpmath.workdps(80):
        Z = np.vectorize(lambda f: mpmath.mpf(f.numerator) / f.denominator, otypes="O")(centred)
        if scale:
            Z = Z / [mpmath.sqrt(s / (n - 1)) or 1 for s in (Z * Z).sum(axis=0)]
        gram = Z.T @ Z if n >= p else Z @ Z.T
        values = sorted(mpmath.eigsy(mpmath.matrix(gram.tolist()), eigvals_only=True), reverse=True)
        return np.array([float(v / (n - 1)) if v > values[0] * 1e-60 else 0.0 for v in values])


def with_spectrum(rng, n, p, values):
    noise = rng.normal(size=(n, len(values)))
    left = np.linalg.qr(noise - noise.mean(axis=0)).Q
    return (left * values) @ np.linalg.qr(rng.normal(size=(p, len(values)))).Q.T


def dependent(rng, n, p):
    base = rng.integers(-1000, 1000, (n, 4))
    return (base @ rng.integers(-3, 4, (4, p))).astype(float)


def with_constants(rng, n, p):
    X = rng.normal(size=(n, p))
    X[:, 1], X[:, -1] = 0.1, 1e9 + 0.3
    return X


KINDS = {
    "plain": lambda r, n, p: r.normal(size=(n, p)),
    "gps": lambda r, n, p: r.uniform(40, 60, p) + 1e-5 * r.normal(size=(n, p)),
    "offset 1e9": lambda r, n, p: 1e9 + r.normal(size=(n, p)),
    "sorted with offset": lambda r, n, p: 1e9 + np.sort(r.normal(size=(n, p)), axis=0),
    "condition 1e4": lambda r, n, p: with_spectrum(r, n, p, np.logspace(0, -4, min(n - 1, p))),
    "condition 1e7": lambda r, n, p: with_spectrum(r, n, p, np.logspace(0, -7, min(n - 1, p))),
    "condition 1e10": lambda r, n, p: with_spectrum(r, n, p, np.logspace(0, -10, min(n - 1, p))),
    "cliff": lambda r, n, p: with_spectrum(r, n, p, [1, 4e-3, 3e-3, 3e-10, 2e-10, 1e-10]),
    "scales": lambda r, n, p: r.normal(size=(n, p)) * r.permutation(np.logspace(-4, 6, p)),
    "falling scales": lambda r, n, p: r.normal(size=(n, p)) * np.logspace(6, -4, p),
    "two scales": lambda r, n, p: r.normal(size=(n, p)) * np.where(np.arange(p) < 3, 1e6, 1e-4),
    "float32": lambda r, n, p: (1000 + r.normal(size=(n, p))).astype(np.float32),
    "integers": lambda r, n, p: r.integers(2**31 - 100, 2**31, (n, p), dtype=np.int32),
    "bytes": lambda r, n, p: r.integers(0, 256, (n, p), dtype=np.uint8),
    "dependent": dependent,
    "dependent with offset": lambda r, n, p: dependent(r, n, p) + 1e9,
    "constant columns": with_constants,
    "ties": lambda r, n, p: with_spectrum(r, n, p, [3, 3, 3, 1e-3, 1e-3, 1e-3]),
}


def assert_accurate(X, scale, result=None, factor=10):
    result = result or pca_core.fit(X, scale=scale)
    k = result.n_components
    exact = exact_variances(X, scale)[:k]
    centred = X - X.mean(axis=0, dtype=float)
    centred = (centred - centred.mean(axis=0)) / result.scale
    lapack = np.linalg.svd(centred, compute_uv=False)[:k] ** 2 / (len(X) - 1)
    real = exact > exact[0] * (100 * EPS) ** 2

    def error(values):
        return np.abs(values[real] / exact[real] - 1).max()

    assert error(result.explained_variance) <= max(1e-9, factor * error(lapack))
    assert (result.explained_variance[exact == 0] == 0).all()
    axes = result.components
    np.testing.assert_allclose(axes @ axes.T, np.eye(k), atol=1e-10)
    lengths = np.linalg.norm(centred @ axes.T, axis=0)
    np.testing.assert_allclose(lengths, result.singular_values, 1e-9, 1e-13 * lengths[0])
    assert (np.diff(result.singular_values) <= 0).all()
    assert result.cumulative_ratio.max() == result.cumulative_ratio[-1] <= 1
    assert result.cumulative_ratio[-1] == 1 or k < min(X.shape)
    np.testing.assert_allclose(result.total_variance, (centred**2).sum() / (len(X) - 1), 1e-11)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(200, 9), (12, 12), (10, 40)])
@pytest.mark.parametrize("kind", KINDS)
def test_eigenvalues_match_exact_arithmetic(kind, shape, scale):
    assert_accurate(KINDS[kind](np.random.default_rng(1), *shape), scale)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("shape", [(60, 16), (14, 40)])
@pytest.mark.parametrize("kind", KINDS)
def test_the_leading_ones_meet_the_same_bound(kind, shape, scale, store):
    X = KINDS[kind](np.random.default_rng(1), *shape)
    table = X if store is np.asarray else store(X.astype(float))
    # A table this small would take the whole route, with extra digits for where LAPACK is lucky.
    assert_accurate(X, scale != "none", fit_leading(table, scale, None, 11), factor=20)


@pytest.mark.parametrize("shape", [(8, 9), (9, 9), (40, 6)])
def test_the_bound_holds_even_where_lapack_is_lucky(shape):
    for seed in range(40):
        assert_accurate(KINDS["condition 1e10"](np.random.default_rng(seed), *shape), seed % 2 == 0)


@pytest.mark.parametrize("shape", [(2, 1), (2, 2), (2, 7), (30, 1), (3, 2)])
def test_smallest_shapes(shape):
    assert_accurate(1e6 + np.random.default_rng(2).normal(size=shape), False)


@pytest.mark.parametrize("kind", ["sorted with offset", "scales", "dependent with offset"])
def test_blocks_and_threads_lose_nothing(kind):
    """Repeating every row r times multiplies the cross-products by exactly r."""
    X = KINDS[kind](np.random.default_rng(3), 100, 8)
    tall = np.repeat(X, 2000, axis=0)
    exact = exact_variances(X, False) * 99 * 2000 / (len(tall) - 1)
    np.testing.assert_allclose(pca_core.fit(tall).explained_variance, exact, rtol=1e-9)
    wide = np.tile(X.T, 1000)
    exact = exact_variances(X.T, False) * 1000
    np.testing.assert_allclose(pca_core.fit(wide).explained_variance, exact, rtol=1e-5)


@pytest.mark.parametrize("shape", [(700, 230), (220, 500)])
@pytest.mark.parametrize("kind", KINDS)
def test_tables_too_large_for_exact_arithmetic_match_the_svd(kind, shape):
    """These take LAPACK's stages one by one, which the small ones above do not."""
    X = KINDS[kind](np.random.default_rng(1), *shape)
    result, centred = pca_core.fit(X), X - X[0].astype(float)
    lapack = np.linalg.svd(centred - centred.mean(axis=0), compute_uv=False)
    np.testing.assert_allclose(result.singular_values, lapack, 5e-10, 100 * EPS * lapack[0])
    axes = result.components
    np.testing.assert_allclose(axes @ axes.T, np.eye(len(axes)), atol=1e-10)
