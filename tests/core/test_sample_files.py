import numpy as np
import pytest

from pca_core import PCAError
from tests.helpers import REAL, SMALL, analysed, load_json, needs_real_files, notes_of


@pytest.mark.parametrize(("name", "expected"), load_json(SMALL / "expected.json").items())
def test_small_files(name, expected):
    data = (SMALL / name).read_bytes()
    if expected.get("refused"):
        with pytest.raises(PCAError, match=r"two rows|no numeric column|Nothing varies"):
            analysed(data)
        return
    result = analysed(data, missing="drop").result
    assert (result.n_samples, result.n_features) == (expected["n_samples"], expected["n_features"])
    np.testing.assert_allclose(result.explained_variance_ratio, expected["ratio_standardized"])


def test_what_was_done_to_a_small_file_is_reported():
    def of(name):
        return analysed((SMALL / name).read_bytes())

    assert of("windows_1252.csv").features == ["Länge µm", "Größe", "año"]
    assert of("constant_column.csv").left_out == {"dose": "constant"}
    assert "1 cell such as “?”, in “mass”" in notes_of(of("stray_mark.csv"))
    assert "“a (2)”" in notes_of(of("repeated_names.csv"))


@needs_real_files
@pytest.mark.parametrize("name", load_json(REAL / "expected.json") or ["absent"])
def test_real_files(name):
    expected, data = load_json(REAL / "expected.json")[name], (REAL / name).read_bytes()
    transpose = "--transpose" in expected["options"]
    found = analysed(data, transpose=transpose)
    features = expected["features"] or [str(year) for year in range(1960, 2021)]
    assert found.n_rows == expected["n_rows"]
    assert set(found.features) ^ set(features) <= set(expected["ambiguous"])

    result = analysed(data, transpose=transpose, missing="drop", columns=tuple(features)).result
    assert result.n_samples == expected["n_rows"] - expected["rows_with_missing"]
    np.testing.assert_allclose(result.explained_variance_ratio[:5], expected["ratio_standardized"])


@needs_real_files
def test_ozone_is_filled_as_missmda_fills_it():
    ratios = analysed((REAL / "ozoneNA.csv").read_bytes()).result.explained_variance_ratio
    np.testing.assert_allclose(ratios[:3], [0.5921, 0.1967, 0.0554], atol=5e-5)


@needs_real_files
@pytest.mark.parametrize("name", load_json(REAL / "expected.json") or ["absent"])
def test_only_the_file_with_samples_in_columns_is_offered_the_transpose(name):
    questions = analysed((REAL / name).read_bytes(), missing="impute", fill_rank=0).questions
    assert any(q.answers[0].changes.get("transpose") for q in questions) == (
        name == "clustvis_wdbc.csv"
    )
