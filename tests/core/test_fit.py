import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets as their_datasets
from sklearn.decomposition import PCA as TheirPCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import pca_core
from pca_core import PCAError, datasets
from pca_core._solver import symmetric
from pca_core.estimator import PCA


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(5, [1, 2, 3, 4], (60, 4))


def test_the_worked_example_gives_the_published_values():
    result = pca_core.fit(datasets.example("worked").values)
    assert_allclose(result.singular_values, [1.04, 0.94, 0.72, 0.51, 0], atol=0.01)
    assert_allclose(result.explained_variance, [0.27, 0.22, 0.13, 0.07, 0], atol=0.01)
    assert_allclose(result.explained_variance_ratio, [0.39, 0.32, 0.19, 0.10, 0], atol=0.01)
    assert_allclose(result.cumulative_ratio, [0.39, 0.72, 0.90, 1, 1], atol=0.01)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_examples_hold_scikit_learns_numbers(name):
    theirs = getattr(their_datasets, f"load_{name}")().data
    assert_array_equal(datasets.example(name).values[:, :-1], theirs)


@pytest.mark.parametrize("shape", [(60, 4), (4, 60)])
def test_a_fit_repeats_exactly_and_leaves_its_input_alone(shape):
    X = np.random.default_rng(0).normal(size=shape)
    X.flags.writeable = False
    first, second = pca_core.fit(X, scale=True), pca_core.fit(X.copy(), scale=True)
    assert_array_equal(first.components, second.components)
    assert first.explained_variance.sum() == pytest.approx(shape[1])
    assert_allclose(first.inverse_transform(first.transform(X)), X, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
def test_a_tall_fit_does_not_copy_its_input(dtype):
    X = np.random.default_rng(0).normal(1000, 50, (400_000, 20)).astype(dtype)
    X[:, 0] = X[:, 1]  # forces the second pass
    tracemalloc.start()
    pca_core.fit(X, scale=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_reordering_rows_flips_no_axis_even_when_entries_tie(X):
    for seed in range(20):
        result = pca_core.fit(np.random.default_rng(seed).permutation(X[:, :2]), scale=True)
        assert (result.components[:, 0] > 0).all()


def test_frames_keep_their_labels_and_are_matched_by_name(X):
    frame = pd.DataFrame(X, index=range(100, 160), columns=list("abcd"))
    result = pca_core.fit(frame)
    scores = result.transform(frame[list("dcba")], 2)
    assert list(scores.columns) == ["PC1", "PC2"]
    assert scores.index.equals(frame.index)
    assert_allclose(scores, TheirPCA(2, svd_solver="full").fit_transform(X), atol=1e-12)
    shuffled = result.transform(frame).iloc[:, ::-1]
    assert_allclose(result.inverse_transform(shuffled), frame)
    with pytest.raises(PCAError, match="lacks the fitted columns “d”"):
        result.transform(frame[list("abc")])


@pytest.mark.parametrize("repeats", [1, 2], ids=["wide", "tall"])
@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([1, np.nan], r"Missing values \(NaN\) in column “b”"),
        ([1, np.inf], r"Infinite values \(inf\) in column “b”"),
        ([1, 1e200], "too large .* column “b”"),
        ([1e-200, 2e-200], "too small .* column “b”"),
        ([0.1, 0.1], "no variance .* “a”, “b”, “c”"),
        (["x", "y"], "“b” are not numeric"),
    ],
)
def test_errors_name_the_cause_and_the_columns(column, message, repeats):
    with pytest.raises(PCAError, match=message):
        pca_core.fit(pd.DataFrame({"a": 1.0, "b": column * repeats, "c": 0.3}))


@pytest.mark.parametrize(
    ("data", "message"),
    [([[1, 2]], "two rows"), ([1, 2, 3], "shape"), (np.ones((3, 2)) * 1j, "real numbers")],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(PCAError, match=message):
        pca_core.fit(data)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("options", [{}, {"n_components": 0.9, "scale": True, "whiten": True}])
def test_the_estimator_follows_scikit_learns_rules(options):
    statuses = {outcome["status"] for outcome in check_estimator(PCA(**options))}
    assert "passed" in statuses <= {"passed", "skipped"}


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("n_components", [None, 2, 0.5, 0.9])
def test_the_estimator_gives_scikit_learns_attributes(X, n_components, whiten):
    ours = PCA(n_components, whiten=whiten).fit(X)
    theirs = TheirPCA(n_components, whiten=whiten, svd_solver="full").fit(X)
    for name in [name for name in vars(theirs) if name.endswith("_") and name[0] != "_"]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-12, err_msg=name)
    scores = ours.transform(X)
    assert_allclose(scores, theirs.transform(X), atol=1e-12)
    assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores))


def test_the_estimator_works_in_a_pipeline():
    X, y = their_datasets.load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(PCA(2, scale=True), LogisticRegression()).set_output(
        transform="pandas"
    )
    assert pipeline.fit(X, y).score(X, y) > 0.95
    assert list(pipeline[0].transform(X).columns) == ["pca0", "pca1"]


def imported_by(code):
    script = f"import sys; {code}; print(*{{name.split('.')[0] for name in sys.modules}})"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_core_imports_no_ui_library():
    code = (
        "import pkgutil, pca_core; "
        "[__import__(m.name) for m in pkgutil.walk_packages(pca_core.__path__, 'pca_core.')]"
    )
    assert not imported_by(code) & {"streamlit", "plotly", "pca_app"}


def test_the_way_to_the_first_result_avoids_slow_imports():
    code = (
        "import pca_core.datasets as d, pca_core as c; "
        "c.suggest_k(c.analyse(d.example('wine')).result)"
    )
    assert not imported_by(code) & {"sklearn", "scipy", "pandas"}


@pytest.mark.parametrize("own_lapack", [True, False])
@pytest.mark.parametrize("size", [201, 289, 290])  # the last block of reflectors: 8, all and 1
@pytest.mark.parametrize("unit", [1e-240, 1, 1e240])
def test_a_planted_symmetric_matrix_is_decomposed(size, unit, own_lapack, monkeypatch):
    if not own_lapack:
        monkeypatch.setattr(symmetric, "_library", lambda: None)
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size))).Q
    planted = np.arange(size, 0, -1.0)
    matrix = axes.T * (planted * unit) @ axes
    assert_allclose(symmetric.decompose(matrix) / unit, planted, rtol=0, atol=1e-14 * size)
    assert_allclose(np.abs(matrix @ axes.T), np.eye(size), atol=1e-11)


def test_one_core_also_holds_a_blas_that_came_later():
    code = (
        "import pca_core, threadpoolctl\n"
        "with pca_core.one_core(): pass\n"
        "import scipy.linalg\n"
        "with pca_core.one_core():\n"
        "    found = threadpoolctl.ThreadpoolController().select(threading_layer='pthreads')\n"
        "    print(max((blas['num_threads'] for blas in found.info()), default=1))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120) == "1\n"
