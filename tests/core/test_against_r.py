"""Values from FactoMineR, prcomp, varimax and missMDA; see tests/data/make_reference.R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pca_core
from pca_core import Preparation, datasets, interpret
from tests.helpers import DATA, load_json, table_of

REFERENCE = load_json(DATA / "reference.json")


@pytest.fixture(
    params=[(n, s) for n in ("wine", "iris") for s in ("standardised", "centred")], ids=str
)
def case(request):
    name, scaling = request.param
    analysis = pca_core.analyse(
        datasets.example(name), Preparation(scale=scaling == "standardised")
    )
    return analysis, {key: np.array(value) for key, value in REFERENCE[scaling][name].items()}


def with_our_signs(columns):
    """R leaves signs open: make each column's largest entry positive, as our convention does."""
    return columns * np.sign(columns[np.abs(columns).argmax(axis=0), np.arange(columns.shape[1])])


def test_variables(case):
    analysis, r = case
    result = analysis.result
    signs = np.sign((with_our_signs(r["coordinates"]) * r["coordinates"]).sum(axis=0))
    assert_allclose(result.explained_variance, r["prcomp_variances"], rtol=1e-9)
    assert_allclose(interpret.correlations(result, 3), r["correlations"] * signs, atol=1e-6)
    assert_allclose(interpret.cos2(result, 3), r["cos2"], atol=1e-6)
    assert_allclose(interpret.contributions(result, 3), r["contributions"], atol=1e-6)
    assert_allclose(interpret.varimax(result, 3), with_our_signs(r["varimax"]), atol=1e-6)


def test_samples(case):
    analysis, r = case
    result, prepared = analysis.result, analysis.prepared
    groups = prepared.annotation(analysis.annotation_names[0]).to_pandas().to_frame()
    shares = interpret.associations(interpret.scores(result, 3), groups)
    assert_allclose(shares[["PC1", "PC2", "PC3"]].iloc[0], r["eta2"], atol=1e-6)
    assert_allclose(interpret.sample_cos2(result, 3)[:5], r["sample_cos2"], atol=1e-6)
    assert_allclose(
        interpret.sample_contributions(result, 3)[:5], r["sample_contributions"], atol=1e-6
    )


@pytest.mark.parametrize("i", range(3))
def test_other_tools_are_shown_as_they_print(case, i):
    analysis, r = case
    shown = interpret.other_tools(analysis.result, i + 1).iloc[:, :3].astype(float)
    facto = [r["eigenvalues"][i], r["coordinates"][0, i], r["scores"][0, i]]
    assert_allclose(shown.loc["FactoMineR"], facto, atol=1e-6, rtol=1e-9)
    assert abs(shown.loc["R prcomp"].iloc[2]) == pytest.approx(abs(r["prcomp_scores"][0, i]))


@pytest.mark.parametrize("scaling", ["standardised", "centred"])
def test_filled_cells_match_missmda(scaling):
    values = datasets.example("wine").values[:, :13].copy()
    gaps = np.zeros(values.size, dtype=bool)
    gaps[::7] = True
    values.T[gaps.reshape(13, -1)] = np.nan
    choices = Preparation(scale=scaling == "standardised", fill_rank=2)
    filled = pca_core.prepare(table_of(values), choices).matrix.T.ravel()[gaps]
    assert_allclose(filled, REFERENCE[scaling]["filled"], rtol=2e-3)
