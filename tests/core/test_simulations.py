"""Seeded simulations of what the statistics promise."""

import numpy as np
import pytest

import pca_core
from pca_core import Preparation, datasets, interpret
from pca_core._noise.lines import gaussian_line, shuffled_line
from tests.helpers import planted, table_of

SHAPES = [(300, 20), (2000, 40), (60, 400)]
# In units of what it takes to be seen at all in noise of that shape.
STRENGTHS = {"equal": [8, 8, 8], "dominant": [30, 10, 6], "weak": [6, 5], "noise": []}


def hit_rate(make, truth, runs):
    return np.mean(
        [pca_core.suggest_k(make(np.random.default_rng(s))).k == truth for s in range(runs)]
    )


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("kind", STRENGTHS)
def test_the_true_k_is_found(kind, scale):
    rates = []
    for n, p in SHAPES:
        strengths = np.array(STRENGTHS[kind]) * max(1, np.sqrt(p / n))

        def make(rng, n=n, p=p, strengths=strengths):
            return pca_core.fit(planted(rng, n, p, strengths), scale)

        rates.append(hit_rate(make, len(strengths), 25))
    assert np.mean(rates) >= 0.9, rates


def test_strong_components_do_not_hide_weak_ones_in_centred_data():
    assert hit_rate(lambda rng: pca_core.fit(planted(rng, 500, 20, [100, 10, 5])), 3, 20) == 1


def test_centred_data_can_be_mostly_signal():
    assert hit_rate(lambda rng: pca_core.fit(planted(rng, 200, 12, [15] * 9)), 9, 20) >= 0.9


def test_the_generators_planted_components_are_found():
    tables = (datasets.generate(datasets.Recipe(seed=seed)) for seed in range(50))
    assert np.mean([pca_core.suggest_k(pca_core.fit(t.values)).k == 3 for t in tables]) >= 0.9


@pytest.mark.parametrize("scale", [True, False])
def test_skewed_noise_shows_nothing(scale):
    rates = [
        hit_rate(lambda rng, shape=shape: pca_core.fit(rng.lognormal(size=shape), scale), 0, 20)
        for shape in [(100, 30), (800, 30), (30, 800)]
    ]
    assert np.mean(rates) >= 0.9, rates


def with_gaps(rng, values, scale, rank):
    values[rng.random(values.shape) < 0.25] = np.nan
    return pca_core.prepare(table_of(values), Preparation(scale=scale, fill_rank=rank)).fit()


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("strengths", "rank"), [([], 2), ([], None), ([12, 10, 8], None)])
def test_filling_invents_no_components_and_hides_none(strengths, rank, scale):
    def rate(shape):
        def make(rng):
            return with_gaps(rng, planted(rng, *shape, strengths), scale, rank)

        return hit_rate(make, len(strengths), 40)

    assert (rate((200, 20)) + rate((100, 50))) / 2 >= 0.9


def brute_force(n, p, draws, noise="normal"):
    rng = np.random.default_rng(7)
    spectra = []
    for _ in range(draws):
        X = getattr(rng, noise)(size=(n, p))
        X = (X - X.mean(axis=0)) / X.std(axis=0) / np.sqrt(n)
        spectra.append(np.linalg.eigvalsh(X.T @ X if n > p else X @ X.T)[::-1])
    return np.array(spectra)[:, : min(n - 1, p)]


@pytest.mark.parametrize("shape", [(500, 12), (40, 30), (700, 80), (20, 900), (90, 90), (400, 220)])
def test_shortcuts_give_the_line_that_brute_force_gives(shape):
    spectra = brute_force(*shape, 300)
    errors = (gaussian_line(*shape, 600) - np.quantile(spectra, 0.95, axis=0)) / spectra.std(axis=0)
    assert np.abs(errors[:10]).max() < 0.7
    assert np.abs(errors[: len(errors) // 2]).max() < 1.5


def test_shuffling_a_sample_of_rows_gives_the_line_of_all_of_them(monkeypatch):
    monkeypatch.setattr("pca_core._noise.lines._SHUFFLED_CELLS", 10_000)
    line = shuffled_line(np.random.default_rng(0).lognormal(size=(5000, 10)), None)
    assert 0.9 <= (brute_force(5000, 10, 200, "lognormal")[:, 0] < line[0]).mean() <= 1
    assert line[0] < 1.15


@pytest.mark.parametrize("n", [5, 10, 100])
def test_ellipses_cover_95_percent_of_fresh_rows(n):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        points = rng.normal(size=(n + 50, 2)) @ [[2, 1], [0, 0.5]]
        ring = interpret.group_outline(points[:n])
        edges, arms = np.diff(ring, axis=0), points[n:, None] - ring[:-1]
        sides = np.sign(edges[:, 0] * arms[..., 1] - edges[:, 1] * arms[..., 0])
        covered.append((np.abs(sides.sum(axis=1)) == len(edges)).mean())
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    ("n", "p", "k"), [(25, 5, 2), (50, 10, 3), (200, 40, 3), (1000, 8, 1), (100, 4, 3)]
)
def test_outlier_limits_pass_95_percent_of_clean_rows(n, p, k, scale):
    rng, passed = np.random.default_rng(0), []
    for _ in range(20_000 // n):
        X = planted(rng, 2 * n, p, [40, 20, 10][:k])
        result = pca_core.fit(X[:n], scale)
        both = interpret.outliers(result, k), interpret.outliers(result, k, X[n:])
        passed.append(
            [
                [(o.table["T²"] <= o.t2_limit).mean(), (o.table["Q"] <= o.q_limit).mean()]
                for o in both
            ]
        )
    np.testing.assert_allclose(np.mean(passed, axis=0), 0.95, atol=0.02)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("n", "p"), [(50, 10), (1000, 12), (400, 80)])
def test_ratio_intervals_cover_the_truth(n, p, scale):
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(p, 2))).Q * np.sqrt([3 * p, p])
    truth = axes @ axes.T + np.eye(p)
    spread = np.sqrt(np.diag(truth)) if scale else np.ones(p)
    values = np.linalg.eigvalsh(truth / np.outer(spread, spread))[::-1]
    ratios, covered = values[:2] / values.sum(), []
    for _ in range(80):
        X = rng.normal(size=(n, 2)) @ axes.T + rng.normal(size=(n, p))
        found = interpret.ratio_intervals(pca_core.fit(X, scale), 2)
        covered.append((found["Low"] <= ratios) & (ratios <= found["High"]))
    assert 0.85 <= np.mean(covered, axis=0).min() < 1
