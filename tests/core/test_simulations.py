"""Seeded simulations of what the statistics promise."""

import numpy as np
import pytest

import pca_core
from pca_core import interpret
from tests.helpers import planted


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
