"""Fits that find only k components, against the SVD of the same table."""

import sys
import threading
import tracemalloc
from types import ModuleType

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.decomposition import PCA as TheirPCA

import pca_core
from pca_core import PCAError, interpret
from pca_core._solver import threads
from pca_core.estimator import PCA
from tests.helpers import planted, table_of

SIZE = 450
SPECTRA = {
    "decaying": np.arange(1, SIZE) ** -0.7,
    "flat": np.ones(SIZE - 1),
    "nearly flat": 1 + 1e-7 * np.linspace(1, 0, SIZE - 1),
    "thirty tied across k": np.r_[5, 4, np.full(30, 3.0), np.linspace(1, 0.1, SIZE - 33)],
    "fifteen tied inside k": np.r_[np.full(15, 3.0), np.linspace(2.9, 0.1, SIZE - 16)],
    "one towering": np.r_[1e7, np.arange(1, SIZE - 1) ** -0.7],
    "rank 5": np.r_[5:0:-1, np.zeros(SIZE - 6)],
}


def with_spectrum(rng, shape, values):
    left = rng.normal(size=(shape[0], len(values)))
    right = np.linalg.qr(rng.normal(size=(shape[1], len(values)))).Q
    return np.linalg.qr(left - left.mean(axis=0)).Q * values @ right.T


def assert_exact(result, X, k):
    centred = X - X.mean(axis=0, dtype=float)
    centred = (centred - centred.mean(axis=0)) / result.scale
    values = np.linalg.svd(centred, compute_uv=False)
    assert result.n_components == k
    assert_allclose(result.singular_values, values[:k], 1e-9, 1e-14 * values[0])
    assert_allclose(
        result.explained_variance_ratio, values[:k] ** 2 / (values @ values), 1e-8, 1e-25
    )
    assert_allclose(result.components @ result.components.T, np.eye(k), atol=1e-10)
    scores = centred @ result.components.T
    lengths = np.linalg.norm(scores, axis=0)
    assert_allclose(lengths, values[:k], 1e-8, 1e-13 * values[0])


@pytest.mark.parametrize("shape", [(700, SIZE), (SIZE, 900)], ids=str)
@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])
def test_any_spectrum_comes_out_right(spectrum, shape, store):
    X = with_spectrum(np.random.default_rng(0), shape, SPECTRA[spectrum])
    assert_exact(pca_core.fit(store(X), k=20), X, 20)


@pytest.mark.parametrize("scale", [False, True, "pareto"])
@pytest.mark.parametrize("shape", [(1300, 1100), (1100, 1300), (40, 9000)], ids=str)
@pytest.mark.parametrize("strengths", [[], [900, 400, 200]], ids=["noise", "planted"])
@pytest.mark.parametrize(("offset", "dtype"), [(5, float), (1e8, float), (1000, np.float32)])
def test_both_routes_are_exact_and_repeat(strengths, shape, scale, offset, dtype):
    X = (offset + planted(np.random.default_rng(0), *shape, strengths)).astype(dtype)
    X[:, 3] = 0.1
    result = pca_core.fit(X, scale, k=3)
    assert_exact(result, X, 3)
    assert not (result.varying[3] or result.components[:, 3].any())
    assert_allclose(result.components, pca_core.fit(X, scale).components[:3], atol=1e-6)
    assert_array_equal(result.components, pca_core.fit(X, scale, k=3).components)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("k", [4, None])
@pytest.mark.parametrize("shape", [(1200, 60), (60, 1200)], ids=str)
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil"])
def test_a_sparse_matrix_gives_what_the_dense_one_does(form, shape, k, scale):
    rng = np.random.default_rng(0)
    dense = rng.poisson(0.1, shape)
    dense[:, 0], dense[:, 1], dense[:, 2] = 10**9 + rng.integers(0, 9, shape[0]), 0, 7
    matrix = sparse.coo_array(dense).asformat(form)
    ours, whole = PCA(k, scale), PCA(k, scale).fit(dense)
    assert_allclose(ours.fit_transform(matrix)[:, :4], whole.transform(dense)[:, :4], atol=1e-4)
    assert_allclose(ours.explained_variance_, whole.explained_variance_, 1e-9, 1e-20)
    assert_exact(pca_core.fit(matrix, scale, k), dense, k or 60)
    assert_array_equal(matrix.toarray(), dense)


@pytest.mark.parametrize("shape", [(40_000, 2_000), (2_000, 40_000)], ids=str)
def test_a_sparse_matrix_is_never_made_dense(shape):
    matrix = sparse.random_array(shape, density=0.002, format="csr", rng=0)
    tracemalloc.start()
    PCA(3, scale=True).fit_transform(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * np.prod(shape) / 20


def test_what_cannot_be_done_is_refused():
    X = np.random.default_rng(0).normal(size=(50, 8))
    for k in (0, 9, 0.5):
        with pytest.raises(PCAError, match="k is"):
            pca_core.fit(X, k=k)
    for use in (pca_core.suggest_k, interpret.rules, interpret.check, lambda r: r.k_for(0.99)):
        with pytest.raises(PCAError, match="every component"):
            use(pca_core.fit(X, k=2))
    X[3, 5] = np.nan
    with pytest.raises(PCAError, match=r"NaN.*“5”"):
        pca_core.fit(sparse.csr_array(X), k=1)


def test_a_slow_table_gets_its_clear_components_first(monkeypatch):
    monkeypatch.setattr("pca_core._pipeline.prepared._A_SECOND", 0)
    table = table_of(planted(np.random.default_rng(0), 1200, 1100, [900, 400, 200]))
    first = pca_core.analyse(table, leading_first=True)
    whole = first.completed()
    assert (first.result.n_components, whole.result.n_components) == (3, 1100)
    assert_allclose(first.result.cumulative_ratio, whole.result.cumulative_ratio[:3], 1e-9)


@pytest.mark.parametrize("k", [2, 6])
def test_the_estimators_model_is_scikit_learns_and_scipys(k):
    X = planted(np.random.default_rng(0), 80, 6, [9, 4]) * [1, 2, 3, 40, 5, 6] + 7
    ours, theirs = PCA(k).fit(X), TheirPCA(k, svd_solver="full").fit(X)
    assert_allclose(ours.get_covariance(), theirs.get_covariance())
    assert_allclose(ours.get_precision(), theirs.get_precision())
    assert_allclose(
        [ours.score(X), *ours.score_samples(X)], [theirs.score(X), *theirs.score_samples(X)]
    )
    scaled = PCA(k, scale=True, whiten=True).fit(X)
    density = stats.multivariate_normal(X.mean(axis=0), scaled.get_covariance())
    assert_allclose(scaled.score_samples(X), density.logpdf(X))
    assert_allclose(scaled.get_precision() @ scaled.get_covariance(), np.eye(6), atol=1e-10)


def test_the_estimator_follows_its_attributes_and_keeps_float32():
    X = planted(np.random.default_rng(0), 80, 6, [9, 4]).astype(np.float32)
    model = PCA(scale=True).fit(X)
    before = model.transform(X)
    model.components_[0] *= -1
    after = model.transform(X)
    assert_allclose(after[:, 0], -before[:, 0])
    assert_allclose(model.inverse_transform(after), X, atol=1e-5)
    assert after.dtype == model.inverse_transform(after).dtype == np.float32


class StubBlas:
    """A library whose limit is each thread's own, as under MKL and OpenMP, or else the process's."""

    def __init__(self, per_thread):
        self.state = threading.local() if per_thread else self

    @property
    def num_threads(self):
        return getattr(self.state, "limit", 4)

    def set_num_threads(self, count):
        self.state.limit = count


@pytest.mark.parametrize("per_thread", [True, False])
def test_our_threads_get_one_blas_thread_each_and_the_caller_keeps_its_own(per_thread, monkeypatch):
    blas = StubBlas(per_thread)
    monkeypatch.setattr(threads, "blas_libraries", lambda: [blas])
    inside = threads.in_threads(
        lambda _: threads.in_threads(lambda _: blas.num_threads, [1, 2]), [1, 2]
    )
    assert (inside, blas.num_threads) == ([[1, 1], [1, 1]], 4)


def test_a_blas_that_does_not_show_itself_still_gets_threads(monkeypatch):
    monkeypatch.setattr(threads, "blas_libraries", list)
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "6")
    assert threads.thread_count() == 6


@pytest.mark.parametrize("module", ["scipy.sparse", "pandas"])
def test_a_fit_while_another_thread_is_importing(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, ModuleType(module))
    assert pca_core.fit([[0, 0], [2, 0]]).explained_variance[0] == pytest.approx(2)
