"""Every step, with every value of its options, gives the same numbers and method by every route.

A step joins by being in `STEPS`.
"""

import html
import json
import re
import runpy
import zipfile
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pca_core
from pca_app.cli import main
from pca_app.exports import exports
from pca_app.exports.methods import methods
from pca_app.findings import Findings
from pca_app.flags import flags_for
from pca_app.sharing import links
from pca_app.sources import upload
from pca_core import Limits, Preparation, RowlessAnalysis, Settings, interpret
from pca_core.limits import NotStreamableError
from pca_core.settings import STEPS, Step
from tests.helpers import ROOT, csv_bytes, findings_of, opened, planted


def values_of(option):
    if option.default == ():
        return [(), {"N": (3, 7), "COLUMN=LEVEL": ("site=west",)}.get(option.item, ("m0=0",))]
    return list(option.choices) or {False: [False, True], None: [None, 3]}[option.default]


def cases(kind):
    """A step with no option of its own may follow another's."""
    names = [option.name for option in kind.options]
    if not (names or kind.is_chosen(Preparation())):
        return [
            case
            for other in STEPS
            if other.options
            for case in cases(other)
            if kind.is_chosen(Preparation(**case))
        ]
    every = (
        dict(zip(names, values, strict=True)) for values in product(*map(values_of, kind.options))
    )
    return [case for case in every if kind.is_chosen(Preparation(**case))]


CASES = {repr(case): case for kind in STEPS for case in cases(kind)}
CASES["counts"] = {"transform": "log-cpm", "top": 5, "scale": "standard"}
CASES["gappy spectra"] = {"transform": "snv", "missing": "impute"}
CASES["gappy series"] = {
    "transform": "changes",
    "missing": "impute",
    "dropped_levels": ("site=west",),
}
CASES["all at once"] = {"log": True, "missing": "impute", "scale": "pareto", "dropped_rows": (3, 7)}


def messy(rows=300):
    """Positive numbers in mixed units. A zero, codes and gaps come late, for a stream to guess wrong."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        (np.exp(planted(rng, rows, 12, [18, 8]) / 4) * ([1, 2, 5, 10, 3, 1] * 2)).round(4)
    )
    frame.iloc[250, 0], frame.iloc[[260, 270], 1] = 0, -999
    frame.iloc[280:290, 2] = frame.iloc[285:295, 4] = frame.iloc[297] = np.nan
    return frame.assign(
        lone=np.where(np.arange(rows) == 281, 2.5, 1.5),
        name=[f"n{i}" for i in range(rows)],
        site=rng.choice(["east", "west", "north"], rows),
    )


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("pca_core._reading.text.PART_BYTES", 3_000)
    frame = messy()
    sums = ",".join(map(str, frame.sum(numeric_only=True)))
    (path := tmp_path / "table.csv").write_bytes(csv_bytes(frame) + f"{sums},Total\n".encode())
    return path


def assert_same(found, expected):
    def facts(findings):  # a link does not tell of the columns that it leaves behind
        return [fact for fact in findings.facts if not re.search("columns? left", fact)]

    assert facts(found) == facts(expected)
    assert found.analysis.n_rows == expected.analysis.n_rows
    assert found.analysis.method == expected.analysis.method
    assert_allclose(
        found.result.explained_variance, expected.result.explained_variance, 1e-9, 1e-20
    )
    assert_allclose(found.result.components[:2], expected.result.components[:2], atol=1e-8)


def assert_places_new_rows_alike(found, sent, path):
    """The fitted rows, given as new ones, come out as they were analysed."""
    prepared = sent.analysis.prepared
    rows = interpret.project(found.analysis, pca_core.read(path)).rows
    again = interpret.project(sent.analysis, pca_core.read(path)).rows
    assert_allclose(rows, again, atol=1e-9)
    assert_allclose(again.loc[prepared.labels.to_list()], prepared.matrix, atol=1e-3)


def through_every_route(choices, path, capsys):
    if choices.get("transform") == "returns":
        choices = choices | {"code": ("m0=0",)}  # a price of zero has no return
    settings = Settings().changed(k=2, **choices)
    sent = findings_of(upload("", path.read_bytes()), settings)

    def under(analysis):
        return Findings("", analysis, settings.view, None)

    assert_same(under(pca_core.analyse(pd.read_csv(path), settings.preparation)), sent)
    try:
        streamed = under(pca_core.analyse_files(path, settings, Limits(cells=10)))
    except NotStreamableError as error:
        assert "needs the whole table in memory" in str(error)
        streamed = sent
    else:
        assert isinstance(streamed.analysis, RowlessAnalysis)
    link = opened(links.pack_findings(sent))
    forwarded = opened(links.pack_findings(link))
    saved = opened(links.pack_saved(sent, with_notes=True))
    for found in (streamed, link, forwarded, saved, opened(links.pack_findings(saved))):
        assert_same(found, sent)
        assert_places_new_rows_alike(found, sent, path)
    assert methods(link, None) == methods(sent, None)

    flags = [word for name, value in choices.items() for word in flags_for({name: value}) or ()]
    assert main(["fit", str(path), "--json", *flags]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["method"] == sent.analysis.method
    assert_allclose(printed["explained_variance"], sent.result.explained_variance)

    files = exports(sent, lambda: None)
    assert sent.analysis.method in html.unescape(files["report.html"].make().decode())
    (zipped := path.with_name("script.zip")).write_bytes(files["reproduce.zip"].make())
    zipfile.ZipFile(zipped).extractall(path.parent)
    assert path.with_name("method.txt").read_text(encoding="utf-8").strip() == sent.analysis.method
    script = runpy.run_path(str(path.with_name("reproduce.py")))
    assert_allclose(script["variance"]["Variance"], sent.result.explained_variance, atol=1e-20)
    assert_allclose(script["scores"], interpret.scores(sent.result, 2), atol=1e-8)
    assert interpret.check(sent.result).passed
    return sent


@pytest.mark.parametrize("case", CASES)
def test_every_route_gives_the_same_numbers_and_method(case, path, capsys):
    through_every_route(CASES[case], path, capsys)


@pytest.mark.parametrize("kind", STEPS, ids=lambda kind: kind.id)
def test_every_step_has_a_case_in_which_it_acts(kind, path):
    table = pca_core.read(path)
    analyses = [
        pca_core.analyse(
            table,
            Preparation(code=["m0=0"], **case) if "transform" in case else Preparation(**case),
        )
        for case in cases(kind)
    ]
    steps = [step for analysis in analyses for step in analysis.steps if type(step) is kind]
    assert any(step.method() or step.notes() or kind.apply is not Step.apply for step in steps)


def test_the_manuals_new_step_needs_only_its_file_and_its_line(path, capsys):
    manual = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    (file := path.with_name("root.py")).write_text(
        manual.split("```python")[1].split("```")[0], "utf-8"
    )
    STEPS.insert(-2, runpy.run_path(str(file))["Root"])
    try:
        sent = through_every_route({"root": True}, path, capsys)
    finally:
        del STEPS[-3]
    assert "root-transformed and standardised" in sent.facts[0]
    assert sent.analysis.prepared.matrix[0, 0] == np.cbrt(messy().iloc[0, 0])


@pytest.mark.parametrize("seed", range(6))
def test_the_scripts_signs_are_ours_on_two_columns(seed, tmp_path):
    values = np.random.default_rng(seed).normal(size=(30, 2)) @ [[1, -1], [0, 1]]
    found = findings_of(
        upload("", csv_bytes(values)), Settings().changed(k=2, flipped=(2,) * (seed % 2))
    )
    (zipped := tmp_path / "script.zip").write_bytes(
        exports(found, lambda: None)["reproduce.zip"].make()
    )
    zipfile.ZipFile(zipped).extractall(tmp_path)
    assert_allclose(
        runpy.run_path(str(tmp_path / "reproduce.py"))["axes"].T, found.result.components
    )
