import csv
import io
import json
import runpy
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_app.cli import main
from pca_app.sharing.archive import unpack
from pca_core import Limits
from tests.helpers import SMALL, csv_bytes, load_json, planted

CLEAN = str(SMALL / "clean.csv")
RATIOS = load_json(SMALL / "expected.json")["clean.csv"]["ratio_standardized"]


@pytest.fixture
def fit(capsys):
    def run(*words):
        assert main(["fit", *map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_json_has_the_public_fields(fit):
    found = fit(SMALL / "id_column.csv", "-k", 2)
    assert_allclose(found.pop("explained_variance_ratio"), RATIOS)
    assert_allclose(found.pop("cumulative_ratio"), np.cumsum(RATIOS))
    assert_allclose(found.pop("explained_variance"), np.multiply(RATIOS, 3))
    assert_allclose(found.pop("singular_values"), np.sqrt(np.multiply(RATIOS, 21)))
    assert "sample_id" in found.pop("notes")[0]
    assert found.pop("adequacy").keys() == {"kmo", "chi_square", "freedom"}
    assert found == {
        "annotations": {},
        "rotation": None,
        "n_rows": 8,
        "n_samples": 8,
        "features": ["length", "mass", "count"],
        "left_out": {"sample_id": "identifier"},
        "scaled": True,
        "scaling": "standard",
        "method": "Variables were centred and scaled to unit variance; variances use the divisor n − 1.",
        "questions": [],
        "suggested_k": 0,
        "above_noise": 0,
        "k": 2,
    }


def test_the_table_is_readable(capsys):
    assert main(["fit", CLEAN, "-k", "2"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "2 of 3 components keep 97.4% of the variance"
    assert lines[6].split()[-3:] == ["0.3897", "0.9736", "kept"]


def test_options(fit):
    assert fit(CLEAN, "--exclude", "mass")["features"] == ["length", "count"]
    assert fit(CLEAN, "--columns", "mass", "--columns", "count")["features"] == ["mass", "count"]
    assert fit(CLEAN, "--na", "9", "--missing", "drop")["n_samples"] == 7
    assert fit(CLEAN, "--transpose")["n_samples"] == 3
    assert fit(CLEAN, SMALL / "decimal_c*.csv")["n_rows"] == 16
    variance = pd.read_csv(CLEAN).var().sum()
    assert sum(fit(CLEAN, "--no-scale")["explained_variance"]) == pytest.approx(variance)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fit", "absent.csv"], "Cannot open absent.csv"),
        (["fit", str(SMALL)], "Cannot open"),
        (["fit", str(SMALL / "one_row.csv")], "two rows"),
        (["fit", CLEAN, "-k", "4"], "3 components"),
        (["fit", CLEAN, "--exclude", "weight"], "no column “weight”"),
        (["fit", CLEAN, "--encoding", "nonsense"], "nonsense"),
        (["fit", CLEAN, str(SMALL / "id_column.csv")], "“sample_id”"),
        (["fit", CLEAN, "--out", CLEAN], "Cannot write"),
        (["absent.csv"], "Cannot open absent.csv"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(words, message, capsys):
    assert main(words) == 2
    out, err = capsys.readouterr()
    assert not out
    assert message in err


def test_the_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "scores.csv").write_bytes(data := (SMALL / "clean.csv").read_bytes())
    assert main(["fit", str(path), "--out", str(tmp_path)]) == 2
    assert path.read_bytes() == data


@pytest.mark.parametrize("options", [[], ["--no-scale", "--log"]])
def test_the_script_and_every_table_reproduce_the_result(fit, tmp_path, options):
    rng = np.random.default_rng(0)
    values = np.exp(planted(rng, 50, 6, [9, 4]))
    values[rng.random(values.shape) < 0.1] = np.nan
    frame = pd.DataFrame(values).assign(
        name=[f"n{i}" for i in range(50)], PC1=rng.choice(["a", "b"], 50)
    )
    (path := tmp_path / "in.csv").write_bytes(csv_bytes(frame))
    found = fit(path, "-k", 2, "--out", tmp_path / "out", *options)

    zipfile.ZipFile(tmp_path / "out" / "reproduce.zip").extractall(tmp_path / "script")
    theirs = runpy.run_path(str(tmp_path / "script" / "reproduce.py"))
    assert_allclose(theirs["variance"]["Variance"], found["explained_variance"])
    book = pd.read_excel(tmp_path / "out" / "results.xlsx", None, index_col=0, engine="openpyxl")
    for name in ("variance", "axes", "loadings", "scores"):
        for ours in (
            pd.read_csv(tmp_path / "out" / f"{name}.csv", index_col=0),
            book[name.title()],
        ):
            pd.testing.assert_frame_equal(
                ours[theirs[name].columns], theirs[name], check_names=False, atol=1e-9
            )
    assert list(book["Scores"]["PC1 (label)"]) == list(frame["PC1"])

    saved, settings = unpack((tmp_path / "out" / "analysis.pca").read_bytes(), Limits())
    assert saved.result.explained_variance.tolist() == found["explained_variance"]
    assert (settings.view.k, saved.result.data) == (2, None)
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "matches scikit-learn" in report
    assert "were imputed by" in report


def test_names_and_cells_never_become_formulas_markup_or_code(fit, tmp_path):
    frame = pd.read_csv(SMALL / "hostile_names.csv")
    frame['@"""\nimport os'] = [
        f"{start}SUM(A{i})" for i, start in enumerate(["=", "+", "-", "@"] * 2)
    ]
    frame["</script>"] = ["{=1+1}", "</script><img src=x>"] * 4
    (path := tmp_path / "<i>.csv").write_bytes(csv_bytes(frame))
    fit(path, "--out", out := tmp_path / "out")

    script = zipfile.ZipFile(out / "reproduce.zip")
    for data in [script.read("data.csv"), *(file.read_bytes() for file in out.glob("*.csv"))]:
        cells = [cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row]
        assert not [
            c
            for c in cells
            if (c.startswith(tuple("=+-@")) and not c[1:2].isdigit()) or c == "=1+1"
        ]
    assert b"import os" not in script.read("reproduce.py")
    cells = [
        c for sheet in openpyxl.load_workbook(out / "results.xlsx") for row in sheet for c in row
    ]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {"=1+1", "{=1+1}"} <= {cell.value for cell in cells}
    body = (out / "report.html").read_text(encoding="utf-8").partition("<body>")[2]
    assert not any(markup in body for markup in ("<b>c", "<img", "<i>"))
