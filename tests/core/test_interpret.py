import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import pca_core
from pca_core import PCAError, datasets, interpret
from tests.core.test_accuracy import with_spectrum
from tests.helpers import planted


@pytest.fixture(scope="module")
def iris():
    return pca_core.analyse(datasets.example("iris")).result


def test_other_tools_on_iris(iris):
    shown = interpret.other_tools(iris).iloc[1:, :3].astype(float)
    expected = [[2.9381, 0.521, -2.265], [2.9185, 0.521, -2.257], [2.9185, 0.890, -2.265]]
    assert_allclose(shown, expected, atol=6e-4)
    theirs = PCA(svd_solver="full")
    score = theirs.fit_transform(StandardScaler().fit_transform(iris.rows()))[0, 0]
    assert_allclose(shown.iloc[0], [theirs.explained_variance_[0], theirs.components_[0, 0], score])


def test_every_route_of_the_derivation_runs_alone_and_gives_scikit_learns_values(iris):
    X = iris.rows()
    theirs = PCA(svd_solver="full").fit(X / X.std(axis=0, ddof=1))
    ratios = theirs.explained_variance_ratio_
    expected = [theirs.explained_variance_, ratios, ratios.cumsum()]
    found = interpret.derive(iris, 3)
    for (quantity, routes), values in zip(found.routes.items(), expected, strict=True):
        for route in routes:
            names = {"X": X, "np": np, "show": lambda _: None}
            exec(f"{found.centring}\n{found.splitting}\n{route.code}", names)
            assert_allclose(names["value"], values[:3])
            assert_allclose(found.values[quantity][route.name], values[:3])


def test_rules_on_a_planted_spectrum():
    variances = np.array([50, 21, 11, 3, 3, 3, 3, 2, 2, 2.0])
    result = pca_core.fit(
        with_spectrum(np.random.default_rng(0), 201, 10, np.sqrt(200 * variances))
    )
    assert interpret.rules(result, 0.85)["k"].tolist() == [3, 2, 3, 3, 4]
    assert interpret.close_pairs(result, 4) == [(4, 5)]


def test_wide_data_gets_no_intervals():
    with pytest.raises(PCAError, match="five rows for each column"):
        interpret.ratio_intervals(pca_core.fit(np.random.default_rng(0).normal(size=(20, 5))))


def test_a_planted_outlier_and_its_column_are_found():
    X = planted(np.random.default_rng(0), 200, 12, [40, 20])
    X[17, 5] += 15
    result = pca_core.fit(X)
    table = interpret.outliers(result, 2).table
    parts = interpret.row_breakdown(result, 2, X[17])
    assert (table["Over limit"].idxmax(), parts["Part of Q"].idxmax()) == (17, 5)
    assert_allclose(
        parts[["Part of T²", "Part of Q"]].sum(), table.loc[17, ["T²", "Q"]].astype(float)
    )


def test_reconstruction_error_is_that_of_really_rebuilding(iris):
    errors = iris.rows() - iris.inverse_transform(iris.transform(iris.rows(), 2))
    found = interpret.reconstruction_error(iris, 2)
    assert_allclose(found["RMS error"], np.sqrt((errors**2).mean(axis=0)))
    assert_allclose(found["Share lost"], errors.var(axis=0) / iris.rows().var(axis=0))


def test_a_number_is_associated_by_r_squared_over_the_rows_that_have_it(iris):
    scores, petal = interpret.scores(iris, 2), pd.Series(iris.rows()[:, 2]).mask(lambda x: x > 6)
    found = interpret.associations(scores, petal.to_frame("petal"))
    assert found.loc["petal", "PC1"] == pytest.approx(
        petal.corr(pd.Series(scores["PC1"].to_numpy())) ** 2
    )


def test_annotations_are_matched_by_label(iris):
    scores = interpret.scores(iris, 2)
    found = interpret.associations(scores, scores[["PC1"]].sample(frac=1, random_state=0))
    assert found.loc["PC1", "PC1"] == pytest.approx(1)


def test_thinning_keeps_outliers_and_small_groups():
    points, groups = np.random.default_rng(0).normal(size=(50_000, 2)), np.zeros(50_000, dtype=int)
    points[123], groups[[7, 8]] = 9, 1
    kept = interpret.thin(points, 1000, groups)
    assert {7, 8, 123} <= set(kept)
    assert 900 < len(kept) < 1100
    rings = np.histogram(np.linalg.norm(points[kept], axis=1), np.arange(0, 3.6, 0.5))[0]
    assert (np.diff(rings / np.arange(1, 14, 2)) < 1).all()


def test_a_tiny_group_gets_its_hull():
    ring = interpret.group_outline(np.array([[0, 0], [4, 0], [1, 1], [0, 4.0]]))
    assert {tuple(point) for point in ring} == {(0, 0), (4, 0), (0, 4)}


def test_a_sentence_names_the_strongest_columns(iris):
    sentence = interpret.describe(interpret.loadings(iris, 2))["PC2"]
    assert sentence == "PC2 rises with “sepal width (cm)”."


def test_arguments_that_cannot_be_meant_are_refused(iris):
    for call in (
        lambda: iris.k_for(90),
        lambda: interpret.row_breakdown(iris, -1, iris.rows()[0]),
        lambda: pca_core.Preparation(log=True, transform="clr"),
    ):
        with pytest.raises(pca_core.PCAError):
            call()
