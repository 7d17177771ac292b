"""Each field's standard analysis, from the raw table, by the answers that are offered."""

import io
import json
import runpy
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pca_core
from pca_app.cli import main
from pca_app.exports import exports
from pca_app.exports.methods import methods
from pca_app.findings import Findings
from pca_app.sharing import links
from pca_app.sources import Example
from pca_core import Settings, datasets, interpret
from tests.helpers import DATA, ROOT, csv_bytes, findings_of, load_json, opened, planted

FILES = ROOT.parent / "shared" / "field-files"
EXPECTED = load_json(FILES / "expected.json")
needs_files = pytest.mark.skipif(not EXPECTED, reason="the public field files are absent")
FIELDS = {"counts", "parts", "series", "spectra", "beside", "transpose"}


def asked(frame):
    analysis = pca_core.analyse(pca_core.read(csv_bytes(frame)))
    ids = {
        q.answers[-1].changes["settled"].items[0]: q.answers[0].changes for q in analysis.questions
    }
    return {id: changes for id, changes in ids.items() if id in FIELDS}


def tables(rng):
    """Each with the one transform that it calls for, or None."""
    depth, level = rng.uniform(0.3, 3, (10, 1)), np.exp(rng.normal(3, 2, 1500))
    yield "log-cpm", pd.DataFrame(rng.poisson(depth * level)).add_prefix("gene")
    shares = rng.dirichlet([9, 5, 3, 2, 1], 60)
    yield "clr", pd.DataFrame((100 * shares).round(1), columns=["Si", "Al", "Fe", "Ca", "K"])
    axis = np.arange(1100, 1400, 4)
    peaks = rng.uniform(size=(50, 2)) @ np.exp(-(((axis - np.array([[1200], [1300]])) / 20) ** 2))
    for names in (axis.astype(str), [f"X{w}" for w in axis], [f"{w} nm" for w in axis]):
        yield (
            "second-derivative",
            pd.DataFrame((peaks / 9 + rng.uniform(1, 3, (50, 1))).round(5), columns=names),
        )
    walk = planted(rng, 400, 6, [9]).cumsum(axis=0)
    prices = pd.DataFrame(
        (np.exp(walk / 80) * [30, 900, 55, 120, 7, 60]).round(2), columns=list("ABCDEF")
    )
    yield "returns", prices
    days = pd.date_range("2001-01-01", periods=400).strftime("%d/%m/%Y")
    yield "returns", prices.assign(Date=days)[::-1]
    slope = np.linspace(-1, 1, 24) * walk[:, 1:2]
    curve = pd.DataFrame(
        (6 + (np.abs(walk[:, :1]) + slope) / 30 + rng.normal(0, 0.003, (400, 24))).round(2),
        columns=map(str, range(1, 25)),
    )
    yield "changes", pd.concat([pd.Series(days, name="Date"), curve], axis=1)
    size = rng.normal(1, 0.08, (300, 1))
    bodies = pd.DataFrame(
        (size * rng.normal(1, 0.02, (300, 30)) * rng.uniform(20, 1800, 30)).round()
    )
    bodies.columns = [f"length {chr(65 + j // 6)}{chr(97 + j)}" for j in range(30)]
    yield None, bodies
    yield None, bodies.sort_values(bodies.columns[3])
    yield (
        None,
        pd.DataFrame(
            rng.permuted(np.tile(np.arange(1, 7), (80, 1)), axis=1), columns=list("abcdef")
        ),
    )
    yield (
        None,
        pd.DataFrame((3.5 + planted(rng, 200, 25, [30])).round().clip(1, 6)).rename(
            columns=lambda j: f"Q{101 + j}"
        ),
    )


@pytest.mark.parametrize("seed", range(4))
def test_each_kind_of_table_is_offered_its_own_recipe_and_no_other(seed):
    for transform, frame in tables(np.random.default_rng(seed)):
        offered = [changes.get("transform") for changes in asked(frame).values()]
        assert offered == [transform] * bool(transform)


@pytest.mark.parametrize("name", datasets.EXAMPLES)
def test_no_example_is_asked_about(name):
    assert not asked(pd.read_csv(ROOT / f"pca_core/data/{name}.csv"))


def fitted(capsys, *words):
    assert main(["fit", "--json", *map(str, words)]) == 0
    return json.loads(capsys.readouterr().out)


def answering(capsys, *words):
    """Takes the first answer to the first question, for as long as there is one."""
    while (found := fitted(capsys, *words))["questions"]:
        words = (*words, *found["questions"][0]["answers"][0]["options"])
        assert len(words) < 200
    return found


def script_of(findings, folder):
    zipfile.ZipFile(io.BytesIO(exports(findings, lambda: None)["reproduce.zip"].make())).extractall(
        folder
    )
    return runpy.run_path(str(folder / "reproduce.py"))


def assert_survives(findings, folder):
    """A link and the script give the same scores, and the link the same Methods."""
    scores = interpret.scores(findings.basis, findings.kept).to_numpy()
    link = opened(links.pack_findings(findings, findings.analysis.annotation_names))
    assert_allclose(interpret.scores(link.basis, link.kept), scores, atol=1e-8)
    assert (methods(link, None), link.explanations) == (
        methods(findings, None),
        findings.explanations,
    )
    assert_allclose(script_of(findings, folder)["scores"], scores, atol=1e-7)


def field(name, annotations=None, **choices):
    settings = Settings().changed(**choices)
    analysis = pca_core.analyse_files(FILES / name, settings, annotations=annotations)
    return Findings("", analysis, settings.view, pca_core.suggest_k(analysis.result))


@needs_files
def test_airway(capsys, tmp_path):
    sheet = FILES / "airway_metadata.csv"
    found = answering(capsys, FILES / "airway_counts.csv.gz", "--annotations", sheet)
    assert_allclose(found["explained_variance_ratio"][:3], EXPECTED["airway"]["ratio"], atol=1e-7)
    findings = field("airway_counts.csv.gz", sheet, transpose=True, transform="log-cpm", top=500)
    assert findings.explanations[0] == "“dex” explains 95% of PC1."
    assert_survives(findings, tmp_path)


@needs_files
def test_tecator(capsys, tmp_path):
    path, expected = FILES / "tecator.csv", EXPECTED["tecator"]
    found = answering(capsys, path)
    assert round(found["annotations"]["fat"]["explains"][0], 2) == 0.93
    for name, result in {
        "second_derivative": found,
        "snv": fitted(capsys, path, "--transform", "snv"),
        "pareto": fitted(capsys, path, "--columns", "850:1048", "--scale", "pareto"),
    }.items():
        assert_allclose(result["explained_variance_ratio"][:3], expected[name], atol=1e-7)
    findings = field("tecator.csv", transform="second-derivative", k=3)
    assert " to " in interpret.describe(interpret.loadings(findings.basis, 1))["PC1"]
    assert_survives(findings, tmp_path)


@needs_files
def test_bfi(tmp_path):
    expected = EXPECTED["bfi"]
    findings = field("bfi.csv", columns=["A1:O5"], missing="drop", k=5, rotate="varimax")
    assert_allclose(findings.basis.variance, expected["rotated_ss"], atol=1e-5)
    assert_allclose(
        interpret.loadings(findings.basis), pd.DataFrame(expected["loadings"]).T, atol=1e-6
    )
    assert_allclose(
        interpret.scores(findings.basis)[:3], pd.DataFrame(expected["first_scores"]).T, atol=1e-6
    )
    assert findings.suggestion.k == field("bfi.csv", columns=["A1:O5"]).suggestion.k == 5
    assert "measure was 0.849" in methods(findings, None)
    assert "χ²(300) = 18,146.1, p < 0.001" in methods(findings, None)
    assert_survives(findings, tmp_path)


@needs_files
def test_decathlon(capsys, tmp_path):
    expected = EXPECTED["decathlon"]
    found = fitted(capsys, FILES / "decathlon.csv", "--supplementary", "Rank:Points", "--flip", 1)
    assert_allclose(
        found["explained_variance_ratio"][:4], np.divide(expected["percent"], 100), atol=1e-6
    )
    for name, correlations in expected["quanti_sup_cor"].items():
        assert_allclose(found["annotations"][name]["correlations"][:2], correlations, atol=1e-6)
    for level, centre in expected["quali_sup_coord"].items():  # FactoMineR divides by n
        ours = found["annotations"]["Competition"]["centres"][level][:2]
        assert_allclose(np.multiply(ours, (41 / 40) ** 0.5), centre, atol=1e-6)
    assert_survives(field("decathlon.csv", supplementary=["Rank", "Points"], k=2), tmp_path)


@needs_files
def test_yields(capsys, tmp_path):
    found = answering(capsys, FILES / "fed_yields.csv")
    assert_allclose(
        found["explained_variance_ratio"][:3], EXPECTED["fed_yields"]["changes"], atol=1e-7
    )
    assert_survives(field("fed_yields.csv", transform="changes", scale=False, k=3), tmp_path)


@pytest.mark.parametrize("method", ["varimax", "promax"])
def test_a_rotation_is_psychs_in_every_download(method, tmp_path):
    reference = load_json(DATA / "rotations.json")
    r = {name: np.array(value) for name, value in reference[method].items()}
    findings = findings_of(Example("wine"), Settings().changed(k=4, rotate=method, flipped=(2,)))
    files, signs = exports(findings, lambda: None), np.array([1, -1, 1, 1])

    def saved(name):
        return pd.read_csv(io.BytesIO(files[name].make()), index_col=0)

    loadings = saved("loadings.csv")
    assert loadings.iloc[:, :4].abs().idxmax(axis=1).is_monotonic_increasing
    expected = np.column_stack([r["loadings"] * signs, r["communality"]])
    assert_allclose(loadings.loc[findings.analysis.features], expected, atol=1e-6)
    assert_allclose(saved("scores.csv").iloc[:5, -4:], r["scores"] * signs, atol=1e-6)
    assert_allclose(saved("rotation.csv")["Variance"], r["variance"], atol=1e-6)
    assert_allclose(
        findings.basis.correlations, r["correlations"] * np.outer(signs, signs), atol=1e-6
    )
    assert (
        f"{r['loadings'][0, 0]:.4f}"[:-1]
        in files["report.html"].make().decode().partition("<h2>")[2]
    )
    assert_allclose(saved("outliers.csv")["T²"].sum(), 4 * 177)
    assert_survives(findings, tmp_path)
    found = pca_core.adequacy(findings.result)
    assert_allclose(
        [found.kmo, found.chi_square, found.freedom],
        [reference["kmo"], *reference["bartlett"].values()],
    )


def test_page_and_report_rotate_alike_past_fifty_components():
    findings = findings_of(
        Example("digits"), Settings().changed(k=55, rotate="varimax", scale=False)
    )
    assert findings.basis.count == 55
    assert "RC10" in exports(findings, lambda: None)["report.html"].make().decode()


def test_one_component_is_not_rotated_and_the_command_says_so(capsys):
    assert main(["fit", str(ROOT / "pca_core/data/iris.csv"), "-k", "1", "--rotate", "promax"]) == 2
    assert "at least two components" in capsys.readouterr().err


def test_a_report_without_labels_does_not_name_supplementary_rows_that_the_page_drew():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), columns=list("abcd"))
    frame.insert(0, "name", [f"patient_{i}" for i in range(40)])
    frame["group"] = ["kept"] * 30 + ["aside"] * 10
    analysis = pca_core.analyse(frame, pca_core.Preparation(dropped_levels=["group=aside"]))
    kept = {}

    def remember(key, compute):
        return kept.setdefault(key, compute())

    suggestion = pca_core.suggest_k(analysis.result)
    findings = Findings("", analysis, pca_core.View(), suggestion, remember)
    assert b"patient_35" in exports(findings, lambda: None)["report.html"].make()
    assert b"patient_35" not in exports(findings, lambda: None, [])["report.html"].make()
