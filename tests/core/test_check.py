from dataclasses import replace

import numpy as np
import pytest

import pca_core
from pca_core import datasets, interpret
from tests.core.test_accuracy import KINDS


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(3000, 9), (12, 12), (10, 40)])
@pytest.mark.parametrize("kind", KINDS)
def test_right_answers_never_show_as_mismatches(kind, shape, scale):
    X = KINDS[kind](np.random.default_rng(5), *shape)
    assert interpret.check(pca_core.fit(X, scale)).failed == []


@pytest.fixture
def wine():
    return pca_core.analyse(datasets.example("wine")).result


def test_wrong_results_fail(wine):
    def failed(**wrong):
        return interpret.check(replace(wine, **wrong)).failed

    nudged = wine.singular_values * np.where(np.arange(13) == 12, 1 + 1e-8, 1)
    assert "Variance" in failed(singular_values=nudged)
    assert failed(components=wine.components[[1, 0, *range(2, 13)]]) == ["Axes", "Scores"]
    assert failed(mean=wine.mean * (1 + 1e-5)) == ["Scores"]
    assert failed(scale=wine.scale * np.sqrt(177 / 178)) == ["Scores"]
    assert "✗" in interpret.check(replace(wine, singular_values=nudged)).summary


def test_a_flipped_sign_is_no_mismatch(wine):
    assert interpret.check(replace(wine, components=-wine.components)).passed


def test_ties_are_compared_as_subspaces():
    verdicts = interpret.check(pca_core.fit(KINDS["ties"](np.random.default_rng(0), 50, 6))).tables[
        "Axes"
    ]
    assert verdicts["Verdict"].str.contains("subspace").all()


def test_the_worked_examples_last_axis_is_arbitrary():
    verdicts = interpret.check(pca_core.fit(datasets.example("worked").values)).tables["Axes"][
        "Verdict"
    ]
    assert list(verdicts) == ["matches"] * 4 + ["arbitrary (no variance)"]


@pytest.mark.parametrize(
    ("kind", "words"),
    [("plain", "agrees"), ("gps", "before centring"), ("condition 1e7", "far smaller")],
)
def test_the_default_solver_is_explained(kind, words):
    X = KINDS[kind](np.random.default_rng(0), 2000, 4)
    assert words in interpret.check(pca_core.fit(X)).default_verdict


def test_a_check_apart_gives_the_same_tables():
    result = pca_core.fit(np.random.default_rng(0).normal(size=(300, 6)), scale=True)
    here, apart = interpret.check(result), interpret.check(result, apart=True)
    assert apart.summary == here.summary
    assert all(apart.tables[name].equals(table) for name, table in here.tables.items())
