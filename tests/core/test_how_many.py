"""The suggestion, in seeded simulations. Each family, shape and scaling must pass on its own."""

import numpy as np
import pytest

import pca_core
from pca_core import Preparation, datasets, interpret
from pca_core._noise.published import gaussian_line
from tests.helpers import planted, table_of

RUNS = 20
SHAPES = [(300, 30), (2000, 40), (60, 400), (400, 300)]


def factors(rng, n, p, strengths, noise):
    scores = rng.normal(size=(n, len(strengths))) * strengths
    return scores @ rng.normal(size=(len(strengths), p)) + noise * rng.normal(size=(n, p))


def visible(rng, n, p, strengths):
    """In units of what it takes to be seen at all in noise of that shape."""
    return planted(rng, n, p, np.multiply(strengths, max(1, np.sqrt(p / n))))


def gappy(rng, values, share):
    return np.where(rng.random(values.shape) < share, np.nan, values)


FAMILIES = {
    "Gaussian noise": (0, lambda r, n, p: r.normal(size=(n, p))),
    "skewed noise": (0, lambda r, n, p: r.lognormal(size=(n, p))),
    "rare counts": (0, lambda r, n, p: r.poisson(0.05, (n, p)).astype(float)),
    "noise in mixed units": (0, lambda r, n, p: r.normal(size=(n, p)) * 10 ** r.uniform(-3, 3, p)),
    "gappy noise": (0, lambda r, n, p: gappy(r, r.normal(size=(n, p)), 0.25)),
    "gappy components": (3, lambda r, n, p: gappy(r, visible(r, n, p, [14, 12, 10]), 0.2)),
    "a dominant component": (3, lambda r, n, p: factors(r, n, p, [10, 1, 1], 0.1)),
    "many components": (10, lambda r, n, p: factors(r, n, p, [1] * 10, 0.3)),
    "uneven noise": (3, lambda r, n, p: factors(r, n, p, [1] * 3, r.uniform(0.2, 2, p))),
    "weak, in mixed units": (
        2,
        lambda r, n, p: visible(r, n, p, [6, 5]) * 10 ** r.uniform(-2, 2, p),
    ),
}


def suggestions(make, scale, **choices):
    tables = (table_of(make(np.random.default_rng(seed))) for seed in range(RUNS))
    choices = Preparation(scale=scale, missing="impute", keep_codes=True, **choices)
    return [pca_core.suggest_k(pca_core.prepare(table, choices).fit()) for table in tables]


def assert_mostly_right(found, truth):
    assert np.mean([one.above_noise == truth for one in found]) >= 0.9
    assert np.mean([one.k == truth for one in found]) >= 0.9  # these all end in a cliff


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_true_number_is_found(family, shape, scale):
    truth, make = FAMILIES[family]
    assert_mostly_right(suggestions(lambda rng: make(rng, *shape), scale), truth)


OTHERS = {
    "two unrelated columns": (0, lambda r: r.normal(size=(100, 2)) * [1, 50]),
    "two related columns": (1, lambda r: r.normal(size=(100, 2)) @ [[1, 30], [0, 50]]),
    "wide and weak": (2, lambda r: visible(r, 30, 800, [6, 5])),
    "no noise": (3, lambda r: factors(r, 100, 10, [1] * 3, 0)),
    "a constant sum": (0, lambda r: r.dirichlet(np.full(8, 20), 3000)),
    "twenty, unevenly": (20, lambda r: factors(r, 500, 400, [1] * 20, r.uniform(0.2, 2, 400))),
    "generated": (
        3,
        lambda r: datasets.generate(datasets.Recipe(seed=int(r.integers(999)))).values,
    ),
}


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("family", OTHERS)
def test_the_true_number_is_found_in_odd_shapes(family, scale):
    assert_mostly_right(suggestions(OTHERS[family][1], scale), OTHERS[family][0])


@pytest.mark.parametrize("shape", [(200, 20), (100, 50)], ids=str)
def test_a_fill_of_too_high_a_rank_invents_no_component(shape):
    assert_mostly_right(
        suggestions(lambda r: gappy(r, r.normal(size=shape), 0.25), True, fill_rank=2), 0
    )


@pytest.mark.parametrize(
    ("name", "scale", "low", "high"),
    [("wine", True, 3, 3), ("digits", False, 8, 30), ("digits", True, 8, 30)],
)
def test_one_row_less_barely_moves_k(name, scale, low, high):
    values = datasets.example(name).values[:, :-1]
    found = [
        pca_core.suggest_k(pca_core.fit(np.delete(values, row, 0), scale)).k
        for row in [[], *range(0, 170, 9)]
    ]
    assert low <= min(found) <= max(found) <= min(high, min(found) + 1)


@pytest.mark.parametrize("name", datasets.EXAMPLES)
def test_units_do_not_matter_and_the_line_parts_the_bars_within_the_chart(name):
    counts = set()
    for scale in ("standard", "pareto", "none"):
        result = pca_core.analyse(datasets.example(name), Preparation(scale=scale)).result
        found = pca_core.suggest_k(result)
        assert (result.explained_variance > found.line).sum() == found.above_noise >= found.k
        assert found.line.max() <= result.total_variance
        counts.add(found.above_noise)
    assert len(counts) == 1


@pytest.mark.parametrize(
    ("name", "scale", "k"), [("digits", False, 21), ("breast_cancer", True, 13)]
)
def test_gavish_and_donohos_rule_is_the_published_one(name, scale, k):
    result = pca_core.analyse(datasets.example(name), Preparation(scale=scale)).result
    beta, values = result.n_features / result.n_samples, result.singular_values
    omega = 0.56 * beta**3 - 0.95 * beta**2 + 1.82 * beta + 1.43  # their equation 5
    assert (
        interpret.rules(result)["k"]["Gavish–Donoho"]
        == (values > omega * np.median(values)).sum()
        == k
    )


@pytest.mark.parametrize("shape", [(500, 12), (40, 30), (700, 80), (20, 900), (90, 90), (400, 220)])
def test_horns_line_is_what_brute_force_gives(shape):
    rng, (n, p), spectra = np.random.default_rng(7), shape, []
    for _ in range(300):
        X = rng.normal(size=shape)
        X = (X - X.mean(axis=0)) / X.std(axis=0) / np.sqrt(n)
        spectra.append(np.linalg.eigvalsh(X.T @ X if n > p else X @ X.T)[::-1][: min(n - 1, p)])
    errors = (gaussian_line(n, p, 600) - np.quantile(spectra, 0.95, axis=0)) / np.std(
        spectra, axis=0
    )
    assert np.abs(errors[:10]).max() < 0.7
    assert np.abs(errors[: len(errors) // 2]).max() < 1.5
