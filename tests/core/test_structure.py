"""What a file declares, known exports, and tables in another shape."""

import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pca_core
from pca_app.cli import main
from pca_core import PCAError, datasets
from tests.helpers import DATA, analysed, csv_bytes, notes_of, planted, questions_of

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(RNG.lognormal(4, 1, (30, 1)), (30, 4))
SAMPLES = ["a1", "b1", "c1", "d1"]
BASE = pd.DataFrame(RNG.normal(10, 2, (24, 3)).round(2), columns=list("pqr"))


def lines(start, end=""):
    return "".join(
        f"{start.format(i)}\t" + "\t".join(map(str, row)) + f"{end}\n"
        for i, row in enumerate(COUNTS)
    )


NAMES = "\t".join(SAMPLES)
EXPORTS = {
    "featureCounts": f"# Program:featureCounts v2\nGeneid\tChr\tStart\tEnd\tStrand\tLength\t{NAMES}\n"
    + lines("{0}7\tchr1;chr1\t1{0};40\t9{0};77\t+;+\t5{0}"),
    "HTSeq": f"\t{NAMES}\n"
    + lines("g{}")
    + "__no_feature\t9000\t8000\t7000\t1\n__ambiguous\t5\t6\t7\t8\n",
    "BIOM": f"# Constructed from biom file\n#OTU ID\t{NAMES}\ttaxonomy\n"
    + lines("{}3", "\tk__Bacteria; p__X"),
    "GEO": '!Series_title\t"A study"\n'
    + '!Series_summary\t"words, words"\n' * 3000
    + '!Sample_characteristics_ch1\t"diet: lean"\t"diet: lean"\t"diet: fat"\t"diet: fat"\n'
    + f'!series_matrix_table_begin\n"ID_REF"\t{NAMES}\n'
    + lines('"{}_at"')
    + "!series_matrix_table_end\n",
}


@pytest.mark.parametrize("transpose", [None, True])
@pytest.mark.parametrize("program", EXPORTS)
def test_a_known_export_opens_with_samples_as_rows(program, transpose):
    found = analysed(EXPORTS[program], transpose=transpose)
    assert_array_equal(found.prepared.matrix, COUNTS.T)
    assert found.prepared.labels.to_list() == SAMPLES
    assert program in notes_of(found)
    assert found.annotation_names == ["diet"] * (program == "GEO")
    assert analysed(EXPORTS[program], transpose=False).n_rows == len(COUNTS)


@pytest.mark.parametrize("above", [True, False], ids=["above", "below"])
@pytest.mark.parametrize(
    "groups", ["x\tx\ty\ty", "1\t2\t1\t2", "2024-01-05\t2024-01-05\t2024-02-01\t2024-02-01"]
)
def test_a_line_of_groups_becomes_an_annotation(groups, above):
    head = [f"gene\t{NAMES}\n", f"batch\t{groups}\n"][:: -1 if above else 1]
    found = analysed("".join(head) + lines("g{}"), transpose=True)
    assert_array_equal(found.prepared.matrix, COUNTS.T)
    assert found.prepared.labels.to_list() == SAMPLES
    assert found.annotation_names == ["batch"]
    assert found.prepared.annotation("batch").to_list() == groups.split("\t")


def test_maxquant_offers_its_other_blocks():
    data = (DATA / "cases/maxquant.txt").read_bytes()
    (question,) = [q for q in analysed(data).questions if "block" in q.text]
    assert [answer.changes.get("block") for answer in question.answers] == [
        "Intensity",
        "Peptides",
        None,
    ]
    peptides = pd.read_csv(io.BytesIO(data), sep="\t").filter(like="Peptides S")
    assert_array_equal(analysed(data, block="Peptides").prepared.matrix, peptides.T)


def test_qualtrics_asks_which_block():
    answers = RNG.integers(1, 6, (30, 7))
    names = [
        "StartDate",
        "Duration (in seconds)",
        *(f"Q1_{i}" for i in range(4)),
        *(f"Q2_{i}" for i in range(3)),
    ]
    rows = [names, [f"About {n}" for n in names], [json.dumps({"ImportId": n}) for n in names]]
    csv.writer(out := io.StringIO()).writerows(
        rows + [["2024-03-01 10:00", 300 + 7 * i, *r] for i, r in enumerate(answers)]
    )
    found = analysed(out.getvalue())
    assert found.features == names[2:]
    only = analysed(out.getvalue(), **found.questions[0].answers[0].changes)
    assert (only.features, only.questions) == (names[2:6], [])


def test_arff_declares_its_names_and_classes():
    head = "% About\n@RELATION r\n\n@attribute p numeric\n@attribute 'q r' REAL\n"
    head += "@attribute k {1,2}\n@attribute s real\n@data\n"
    found = analysed(head + "1.5,2,1,7\n2.5,?,2,3\n4,9,1,1.5\n3,1,2,8\n", missing="drop")
    assert (found.features, found.annotation_names, found.result.n_samples) == (
        ["p", "q r", "s"],
        ["k"],
        3,
    )


@pytest.mark.parametrize("program", ["SPSS", "Stata"])
def test_labels_and_missing_codes_are_believed(program, tmp_path):
    items = pd.DataFrame(RNG.integers(1, 6, (24, 3)), columns=["i1", "i2", "i3"])
    frame = pd.concat([BASE, items], axis=1).assign(arm=np.arange(24) % 3 + 4)
    labels = {"arm": {4: "x", 5: "y", 6: "z"}} | {
        name: {n: f"L{n}" for n in range(1, 6)} for name in items
    }
    if program == "SPSS":
        frame.loc[0, "p"] = 11
        pyreadstat.write_sav(
            frame, tmp_path / "f", variable_value_labels=labels, missing_ranges={"p": [11]}
        )
    else:
        frame["p"] = ["a", *frame["p"][1:]]
        pyreadstat.write_dta(
            frame, tmp_path / "f", variable_value_labels=labels, missing_user_values={"p": ["a"]}
        )
    found = analysed(data := (tmp_path / "f").read_bytes())
    assert (found.features, found.result.n_samples) == ([*"pqr", *items], 23)
    assert found.prepared.annotation("arm").to_list()[:3] == ["y", "z", "x"]
    with pytest.raises(PCAError, match=f"{program} file is damaged"):
        pca_core.read(data[:200])


UNUSUAL = {
    "categories": pd.Categorical(RNG.integers(10, 30, 24)),
    "period": pd.period_range("2020-01", periods=24, freq="M"),
    "interval": pd.interval_range(0, 24),
    "list": [[1]] * 24,
    "zone": pd.date_range("2020", periods=24, tz="+05:30"),
}


@pytest.mark.parametrize("kind", UNUSUAL)
def test_one_unusual_column_is_left_out_of_parquet_and_frames(kind):
    frame = BASE.assign(odd=UNUSUAL[kind]).set_axis(RNG.permutation(24) * 3)
    for found in (analysed(frame.to_parquet()), pca_core.analyse(frame)):
        assert_array_equal(found.prepared.matrix, BASE)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_saved_by_libreoffice(kind):
    """A merged title, header and sites; percentages, one of them typed; a hidden row; and sums."""
    found = analysed((DATA / f"field_trial.{kind}").read_bytes())
    assert found.features == [
        "Control height",
        "Control mass",
        "Treated height",
        "Treated mass",
        "cover",
    ]
    assert_allclose(found.prepared.matrix[:, -1], [0.62, 0.35, 0.12, 0.8, 0.47, 0.09])
    assert found.prepared.annotation("site").to_list() == ["North"] * 3 + ["South"] * 3
    assert ("hides 1 row" in notes_of(found)) == (kind != "xls")
    with pytest.raises(PCAError, match="In the sheet “Notes”"):
        analysed((DATA / f"field_trial.{kind}").read_bytes(), sheet="Notes")


def test_unsaved_formulas_are_mentioned_and_a_stray_cell_elsewhere_refuses_nothing():
    book = openpyxl.Workbook()
    for row in [[*"pqr", "sum"], *([*row, "=1+1"] for row in BASE.to_numpy().tolist())]:
        book.active.append(row)
    stray = book.create_sheet("Stray")
    stray["A1"] = stray["XFD1000000"] = 1
    book.save(out := io.BytesIO())
    found = analysed(out.getvalue())
    assert found.features == [*"pqr"]
    assert "24 formulas with no saved value" in notes_of(found)


@pytest.mark.parametrize(
    "down", [[f"2024-01-{d:02}" for d in range(1, 25)], [f"s{i:02}" for i in range(24)]]
)
def test_a_long_table_is_spread(down):
    wide = BASE.assign(key=down, site=np.repeat(["x", "y"], 12))
    long = wide.melt(["key", "site"]).sample(frac=1, random_state=0).assign(unit="mm")
    found = analysed(csv_bytes(long))
    assert_array_equal(found.prepared.matrix, BASE)
    assert (found.prepared.labels.to_list(), found.annotation_names) == (down, ["site"])
    assert analysed(csv_bytes(long), spread=False).n_rows == 72


def test_dates_are_the_rows_even_if_they_are_fewer():
    long = (
        BASE.set_axis([2019, 2020, 2021], axis=1)
        .assign(land=[f"c{i:02}" for i in range(24)])
        .melt("land", var_name="year")
    )
    assert_array_equal(analysed(csv_bytes(long)).prepared.matrix, BASE.T)


@pytest.mark.parametrize(
    "scale",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        ["Very dissatisfied", "Somewhat dissatisfied", "Somewhat satisfied", "Very satisfied"],
        ["never", "Rarely", "Sometimes", "OFTEN", "Always"],
        ["1 - Poor", "2 - Fair", "3 - Good", "4 - Excellent"],
    ],
)
def test_ordered_answers_are_scored(scale):
    scores = RNG.integers(0, len(scale), (40, 4))
    frame = pd.DataFrame(np.array(scale, object)[scores])
    frame.iloc[0, 0] = "Don't know"
    found = analysed(csv_bytes(frame))
    assert_array_equal(found.prepared.matrix, scores[1:] + 1)
    assert f"{scale[-1].lower()} = {len(scale)}" in notes_of(found)


@pytest.mark.parametrize("form", ["whole", "triangle", "no names"])
@pytest.mark.parametrize(
    ("kind", "matrix"), [("correlation", BASE.corr()), ("covariance", BASE.cov())]
)
def test_a_matrix_of_results_is_refused_by_name(kind, matrix, form):
    matrix = matrix.where(np.tri(3, dtype=bool)) if form == "triangle" else matrix
    with pytest.raises(PCAError, match=f"{kind} matrix"):
        analysed(matrix.round(3).to_csv(index=form != "no names"))


def test_units_become_numbers_unless_they_differ_or_name_groups():
    frame = BASE.assign(
        weight=[f"{60 + i} kg" for i in range(24)],
        mixed=[f"{60 + i} {'kg' if i % 2 else 'lb'}" for i in range(24)],
        dose=["5 mg", "10 mg"] * 12,
        seat=[f"{i}{'ABK'[i % 3]}" for i in range(24)],
        age=["<18", "18-65", ">65"] * 8,
    )
    found = analysed(csv_bytes(frame))
    assert found.features == [*"pqr", "weight"]
    assert "several units" in found.left_out["mixed"]
    assert found.prepared.annotation("age").to_list()[:3] == ["<18", "18-65", ">65"]
    assert analysed(csv_bytes(frame), literal=("suffixes",)).features == [*"pqr"]


@pytest.mark.parametrize("streamed", [False, True])
def test_several_files_get_one_decimal_mark(tmp_path, streamed):
    texts = ["p\tq\n1,234\t5,500\n2,500\t9,125\n", "p\tq\n0,5\t4,25\n3,75\t1,5\n"]
    paths = [tmp_path / f"{i}.txt" for i in range(2)]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    found = pca_core.analyse_files(paths, limits=pca_core.Limits(cells=2 if streamed else 99))
    assert found.result.mean == pytest.approx([7.984 / 4, 20.375 / 4])


@pytest.mark.parametrize("seed", range(12))
def test_quoted_line_breaks_survive_the_borders_of_parts(seed, monkeypatch):
    """The cells hold lines that look like rows."""
    monkeypatch.setattr("pca_core._reading.text.PART_BYTES", 997 + seed)
    rng = np.random.default_rng(seed)
    pieces = ["a, b, c, d", "", 'say "no"', "x,,,y", '"', ",", "plain"]
    notes = ["\n".join(rng.choice(pieces, rng.integers(1, 5))) + "." for _ in range(5000)]
    frame = pd.DataFrame(rng.normal(size=(5000, 2)).round(2))
    frame.insert(seed % 3, "note", notes)
    table = pca_core.read(csv_bytes(frame, quoting=seed % 2))
    assert_array_equal(np.delete(table.values, seed % 3, axis=1), frame[[0, 1]])


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_rows_and_columns_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(planted(rng, 40, 8, [6, 2, 1.5]).round(1 - seed % 2)).mask(
        rng.random((40, 8)) < 0.25
    )
    first, second = (
        analysed(csv_bytes(f)) for f in (frame, frame.sample(frac=1, random_state=1).iloc[:, ::-1])
    )
    assert first.method == second.method
    assert_allclose(
        first.result.explained_variance_ratio, second.result.explained_variance_ratio, 1e-12
    )
    assert_allclose(
        pca_core.suggest_k(first.result).line, pca_core.suggest_k(second.result).line, 1e-9
    )


@pytest.mark.parametrize(
    ("start", "what"),
    [
        (b"%PDF-1.7\n1,2\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        (b"\xff\xd8\xff\xe0", "a picture"),
    ],
)
def test_what_is_no_table_is_called_by_its_name(start, what):
    with pytest.raises(PCAError, match=what):
        pca_core.read(start + bytes(99))


def test_an_encoding_other_than_utf_8_is_a_decision():
    text = BASE.rename(columns={"p": "größe"}).to_csv(index=False)
    said = [notes_of(analysed(text.encode(name))) for name in ("utf-8", "cp1252", "utf-16")]
    assert said == ["", "Read the text as Windows-1252.", "Read the text as UTF-16."]


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_names_that_polars_takes_for_patterns(form, tmp_path):
    frame = BASE.rename(columns={"p": "*"}).assign(
        **{"^g$": ["x", "y"] * 12, "^n.*$": [f"n{i}" for i in range(24)]}
    )
    (path := tmp_path / "t").write_bytes(csv_bytes(frame) if form == "csv" else frame.to_parquet())
    assert main(["fit", str(path), "--out", str(tmp_path / "out")]) == 0
    assert list(pd.read_csv(tmp_path / "out/scores.csv"))[:2] == ["^n.*$", "^g$"]
    assert pca_core.analyse(pl.from_pandas(frame)).features == ["*", "q", "r"]


def test_the_examples_raise_no_question():
    for name, example in datasets.EXAMPLES.items():
        assert not pca_core.analyse(
            datasets.example(name), pca_core.Preparation(scale=example.scale)
        ).questions


def test_the_effect_on_a_large_table_is_measured_on_a_sample():
    values = planted(RNG, 300_000, 5, [9]).round(2)
    frame = pd.DataFrame(values).assign(Gen=np.arange(300_000) // 100_000 + 1)
    without = pca_core.fit(values, scale=True).explained_variance_ratio[0]
    told = questions_of(pca_core.analyse(frame)).partition("PC1 is about ")[2].partition("%")[0]
    assert float(told) == pytest.approx(100 * without, abs=0.3)


def test_years_under_merged_names_are_part_of_the_header():
    rows = "".join(f"s{i}," + ",".join(map(str, row)) + "\n" for i, row in enumerate(COUNTS))
    found = analysed("Site,Export,,Import,\n,2020,2021,2020,2021\n" + rows)
    assert found.features == ["Export 2020", "Export 2021", "Import 2020", "Import 2021"]
    assert_array_equal(found.prepared.matrix, COUNTS)


def test_a_published_correlation_table_is_refused_too():
    table = BASE.corr().where(np.tri(3, k=-1, dtype=bool)).assign(M=BASE.mean(), SD=BASE.std())
    with pytest.raises(PCAError, match="correlation matrix of 3"):
        analysed(table.round(2).iloc[::-1].to_csv())


def test_a_long_table_as_a_spreadsheet_saves_it():
    long = BASE.assign(key=[f"s{i:02}" for i in range(24)]).melt("key")
    text = pd.concat([long, long[:1]]).to_csv(sep=";", decimal=",", index=False) + "Total;;1\n"
    assert_array_equal(analysed(text).prepared.matrix, BASE)


@pytest.mark.parametrize("letter", "BKMT")
def test_numbered_names_stay_labels_until_the_user_says_otherwise(letter):
    wells = [f"{i}{letter}" for i in range(1, 25)]
    found = analysed(data := csv_bytes(BASE.assign(well=wells)))
    assert (found.features, found.prepared.labels.to_list()) == ([*"pqr"], wells)
    (question,) = found.all_questions
    assert question.text.startswith(f"Does “well” hold numbers, with {letter} for 1,000")
    as_numbers, as_labels = (analysed(data, **answer.changes) for answer in question.answers)
    power = 1000 ** ("KMBT".index(letter) + 1)
    assert_array_equal(as_numbers.prepared.matrix[:, 3], power * np.arange(1, 25))
    assert as_labels.features == [*"pqr"]
    assert "hold numbers" not in questions_of(as_numbers) + questions_of(as_labels)


@pytest.mark.parametrize(("step", "odd", "is_amount"), [(1, "3B", False), (40, "3K", True)])
def test_one_lettered_number_counts_only_if_it_goes_with_the_others(step, odd, is_amount):
    cells = [odd, *(str(step * (1 + 7 * i % 23)) for i in range(23))]
    found = analysed(csv_bytes(BASE.assign(unit=cells)))
    assert ("unit" in found.features) == is_amount
    assert any("hold numbers" in question.text for question in found.all_questions) != is_amount


def test_numbered_names_that_repeat_are_groups():
    plots = [f"{i % 6 + 1}B" for i in range(24)]
    found = analysed(csv_bytes(BASE.assign(plot=plots)))
    assert found.prepared.annotation("plot").to_list() == plots


@pytest.mark.parametrize("form", ["${}B", "{}.5B", "{}bn"])
def test_a_currency_a_fraction_or_a_word_proves_the_billions(form):
    found = analysed(csv_bytes(BASE.assign(sales=[form.format(i) for i in range(1, 25)])))
    assert found.features == [*"pqr", "sales"]


@pytest.mark.parametrize(
    ("label", "names", "limits"),
    [
        ("Detection limit", [f"S{i}" for i in range(24)], [0.5, 4, 0.01]),
        ("LOD", [f"S{i}" for i in range(24)], [0.5, 0.1, 0.01]),
        ("Nachweisgrenze", list("abcdefghijklmnopqrstuvwx"), [0.5, 0.1, 0.01]),
    ],
)
def test_a_first_row_far_below_the_others_is_kept_and_asked_about(label, names, limits):
    rows = [[label, *limits], *([n, *row] for n, row in zip(names, BASE.to_numpy(), strict=True))]
    found = analysed(data := csv_bytes(pd.DataFrame(rows, columns=["site", *"pqr"])))
    assert found.result.n_samples == 25
    (question,) = [q for q in found.questions if q.text.startswith("Is the first row a sample?")]
    without, kept = (analysed(data, **answer.changes) for answer in question.answers)
    assert_array_equal(without.prepared.matrix, BASE)
    assert "first row" not in questions_of(without) + questions_of(kept)


def test_the_smallest_sample_may_come_first():
    frame = pd.DataFrame(np.geomspace(1, 5000, 24)[:, None] * BASE.to_numpy()).round(2)
    frame.insert(0, "site", [f"S{i}" for i in range(24)])
    assert "first row" not in questions_of(analysed(csv_bytes(frame)))


def test_a_question_on_a_later_files_row_leaves_out_that_row(tmp_path):
    frame = BASE.set_axis([f"S{i}" for i in range(24)]).rename_axis("site")
    header, *rows = frame.to_csv().splitlines()
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    paths[0].write_text("\n".join([header, *rows[:12]]))
    paths[1].write_text("\n".join([header, "Detection limit,0.5,0.1,0.2", *rows[12:]]))
    (question,) = pca_core.analyse_files(paths).questions
    settings = pca_core.Settings().changed(**question.answers[0].changes)
    assert_array_equal(pca_core.analyse_files(paths, settings).prepared.matrix, BASE)
