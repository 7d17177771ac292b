"""Tables as people save them give the numbers that were put in."""

import csv
import gzip
import io
import random
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pca_core
from pca_core import Limits, PCAError, Reading
from pca_core._reading.wide_text import wide_cells
from tests.helpers import SMALL, analysed, notes_of, questions_of

CLEAN = (SMALL / "clean.csv").read_text()
FRAME = pd.read_csv(SMALL / "clean.csv")
HEADER, *ROWS = CLEAN.splitlines()
BODY = "\n".join(ROWS) + "\n"

SAME_AS_CLEAN = {
    "old Mac line endings": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "Excel's sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "aligned with spaces": FRAME.to_string(index=False),
    "bars": CLEAN.replace(",", " | "),
    "comment header": "# " + CLEAN.replace(",", " "),
    "comments": f"# made by, us, today\n{HEADER}\n{ROWS[0]}\n# 1,2,3\n" + "\n".join(ROWS[1:]),
    "title with commas": "Readings, lab 3\n" + CLEAN,
    "settings above": "Operator,Jo\nTemperature,25\n\n" + CLEAN,
    "long preamble": "".join(f"Setting {i},{i}\n" for i in range(150)) + "\n" + CLEAN,
    "band of group names": "size,size,other\n" + CLEAN,
    "units": f"{HEADER}\nmm,g,-\n{BODY}",
    "header twice": f"{CLEAN[: CLEAN.index(ROWS[4])]}{HEADER}\n" + "\n".join(ROWS[4:]),
    "footnotes": CLEAN + "\n* measured twice\nSource: survey,2020,\n",
    "totals": CLEAN + "Total,127,40\nMax,21.5,9\n",
    "summaries": CLEAN + "Min,11.5,1\nMax,21.5,9\nMean,15.9,5\n",
    "summaries set apart": CLEAN + "\nMean,15.9,5\nSD,3.6,2.9\nSpread,10,8\n",
    "sums with no label": CLEAN + "33.75,127,40\n",
    "subtotal": CLEAN.replace(ROWS[4], f"Subtotal,57,24\n{ROWS[4]}"),
    "padded with NULs": CLEAN + "\0" * 200,
    "R row numbers, shuffled": HEADER
    + "\n"
    + "".join(f'"{i * 5 % 8}",{r}\n' for i, r in enumerate(ROWS)),
    "spaces, then a tab": "".join(
        f'{r.replace(",", "  ")}\t"a b{i}"\n' for i, r in enumerate([HEADER, *ROWS])
    ),
    "cut off": CLEAN + "3.25,1",
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "wrapped lines": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "R row names": HEADER + "\n" + "".join(f'"r{i}",{row}\n' for i, row in enumerate(ROWS)),
    "R row numbers": HEADER + "\n" + "".join(f"{i},{row}\n" for i, row in enumerate(ROWS, 1)),
    "inch marks": f"part,{HEADER}\n" + "".join(f'{i}" pipe,{row}\n' for i, row in enumerate(ROWS)),
    "cells of two lines": f"{HEADER},note\n" + "".join(f'{r},"a,\nb{r[0]}"\n' for r in ROWS),
    "full-width digits": CLEAN.replace("12.25", "１２．２５"),
}


def assert_clean(data, **changes):
    found = analysed(data, **changes)
    assert found.features == list(FRAME.columns)
    assert_array_equal(found.prepared.matrix, FRAME.to_numpy())
    assert found.n_rows == len(FRAME)


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_forms_of_text(form):
    assert_clean(SAME_AS_CLEAN[form])


def saved(write, **options):
    out = io.BytesIO()
    write(out, **options)
    return out.getvalue()


BINARY = {
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "Parquet": lambda: saved(FRAME.set_axis(list("abcdefgh")).to_parquet),
    "xlsx": lambda: saved(FRAME.to_excel, index=False, startrow=2, startcol=1, engine="openpyxl"),
    "ods": lambda: saved(FRAME.to_excel, index=False, engine="odf"),
    "npy records": lambda: saved(np.save, arr=FRAME.to_records(index=False)),
}


@pytest.mark.parametrize("form", BINARY)
def test_binary_formats_are_known_by_content(form):
    assert_clean(BINARY[form]())


@pytest.mark.parametrize("form", BINARY)
def test_damaged_files_are_read_or_get_a_message(form):
    data, rng = BINARY[form](), random.Random(0)
    with pytest.raises(PCAError, match="damaged"):
        pca_core.read(data[: len(data) * 2 // 3])
    for _ in range(25):
        at = rng.randrange(len(data))
        try:
            pca_core.read(data[:at] + bytes([data[at] ^ 255]) + data[at + 1 :])
        except PCAError as error:
            assert str(error)


def test_npy_arrays_are_read_and_pickles_refused():
    array = FRAME.to_numpy()
    assert_array_equal(analysed(saved(np.save, arr=array)).prepared.matrix, array)
    with pytest.raises(PCAError, match="pickled"):
        pca_core.read(saved(np.save, arr=array.astype(object)))


def test_the_sheet_with_the_data_is_chosen_and_can_be_changed():
    out = io.BytesIO()
    with pd.ExcelWriter(out, engine="openpyxl") as book:
        pd.DataFrame({"About": ["words"] * 50}).to_excel(book, sheet_name="Read me", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False)
        FRAME[:3].to_excel(book, sheet_name="Pilot", index=False)
    assert_clean(out.getvalue())
    assert analysed(out.getvalue(), sheet="Pilot").n_rows == 3
    with pytest.raises(PCAError, match="“Read me”, “Data”, “Pilot”"):
        analysed(out.getvalue(), sheet="Other")


def test_a_sheets_numbers_are_never_taken_for_thousands():
    frame = pd.DataFrame(
        {"a": [1.234, 2.345, 3.999], "b": ["1,5", "2,25", "1.234,5"], "c": ["1.234", "987", "0,5"]}
    )
    values = pca_core.read(saved(frame.to_excel, index=False, engine="openpyxl")).values
    assert_array_equal(values.T, [[1.234, 2.345, 3.999], [1.5, 2.25, 1234.5], [1234, 987, 0.5]])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("$1,234.50", 1234.5),
        ("-€3.5", -3.5),
        ("(12.5)", -12.5),
        ("$ (1,234.50)", -1234.5),
        ("$ -", 0),
        ("12.5-", -12.5),
        ("−2.5", -2.5),
        ("12 %", 12),
        ("1 234 567.5", 1234567.5),
        ("1'234.5", 1234.5),
        ("12,34,567.5", 1234567.5),
        ("1.5D+02", 150),
        ("'7.5", 7.5),
        ("<0.05", 0.025),
        ("> 30", 30),
        ("<LOD", 5.75),
        ("64.8 e", 64.8),
        ("12.5*", 12.5),
        ("239.35M", 239.35e6),
        ("$1.5bn", 1.5e9),
        *(
            (text, np.nan)
            for text in ["1,2,3", "1.2.3", "3-4", "(5", "#DIV/0!", "-inf", "1e999", "n.d."]
        ),
    ],
)
def test_numbers_as_people_write_them(cell, value):
    text = CLEAN.replace(",", "\t").replace("18.5", cell)
    assert_array_equal(pca_core.read(text.encode()).values[3], [4.25, value, 8])


def test_a_number_that_reads_two_ways_is_announced_and_can_be_overridden():
    text = "a\tb\n1,234\t5\n2,500\t9\n3,125\t4\n"
    (question,) = analysed(text).all_questions
    assert question.text.startswith("Is “1,234” 1.234, and not 1234?")
    assert analysed(text).prepared.matrix[0, 0] == 1234
    assert analysed(text, **question.answers[0].changes).prepared.matrix[0, 0] == 1.234
    assert not analysed(text + "0,5\t1\n").notes


def test_what_comes_late_in_a_long_file_is_read_right(monkeypatch):
    monkeypatch.setattr("pca_core._reading.text.PART_BYTES", 2_000)
    rows = [f'"line\nbreak {i}";{i % 7},5;{i % 900}' for i in range(6000)]
    text = "\n".join(["name;a;b", *rows, "Zoë;?;1.234", "Source: us"])
    table = pca_core.read(text.encode("cp1252"))
    assert_array_equal(table.values[:-1, 1:], [[i % 7 + 0.5, i % 900] for i in range(6000)])
    assert_array_equal(table.values[-1, 1:], [np.nan, 1234])
    assert table.text(0)[-1] == "Zoë"


@pytest.mark.parametrize(
    "names",
    [[1990, 2000, 2010, 2015], [400, 402.5, 405, 407.5], [0, 1, 2, 3], [84230, 1251, 9300, 7777]],
)
def test_numbers_can_name_the_columns(names):
    values = np.random.default_rng(0).normal(size=(12, 4)).round(3)
    found = analysed("\n".join(",".join(map(str, row)) for row in [names, *values.tolist()]))
    assert found.features == list(map(str, names))
    assert found.n_rows == 12


@pytest.mark.parametrize(
    "header", ["Place,2019,2020,2021,2022", "Gene,0,2,6,24", ",0,1,2,3", "Sample,450,670,550,800"]
)
def test_numbers_can_name_columns_of_whole_numbers(header):
    found = analysed(
        f"{header}\nA,500,620,710,3\nB,8000,8100,8500,9\nC,3000,2900,3300,7\nD,12,15,14,900\n"
    )
    assert (found.n_rows, found.features) == (4, header.split(",")[1:])


def test_early_rows_of_marks_are_no_header():
    found = analysed(
        "id,Pb,Cd,Zn\nA,<LOD,<LOD,<LOD\nB,trace,trace,2.5\nC,1.1,2.2,3.1\nD,1.5,2.9,3.7\nE,1.9,2.1,3.3\n"
    )
    assert found.features == ["Pb", "Cd", "Zn"]
    assert "half the column's least value" in notes_of(found)


def test_a_header_can_be_chosen_far_down():
    assert_clean("A line of text\n" * 3000 + CLEAN, header_row=3001)


def test_doubts_about_the_layout_are_questions():
    def warnings(text):
        return questions_of(analysed(text))

    assert "4 names, but the rows have 3" in warnings(CLEAN.replace("mass", "mass, g"))
    assert "another table" in warnings("a,b\n1,2\n3,4\n5,6\n\n" + CLEAN)


@pytest.mark.parametrize(
    ("start", "lead"),
    [
        ("Geneid,Chr,Start,Length,", "G{i},chr1,{i}00,9{i},"),
        ("#OTU ID,", "{j},"),
        ("mz,rt,", "{j}.5,{i}.25,"),
        ("", ""),
    ],
)
def test_transposing_takes_no_descriptor_for_a_sample_and_no_sample_for_one(start, lead):
    rows = [lead.format(i=i, j=700 + i * 5 % 7) + f"{i % 3}.5,{i * i},{9 - i}\n" for i in range(5)]
    found = analysed("".join([f"{start}Gene_KO1,s2,s3\n", *rows]), transpose=True)
    assert found.prepared.labels.to_list() == ["Gene_KO1", "s2", "s3"]


def test_a_first_row_of_data_stays_data():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        shape = rng.integers(8, 30), rng.integers(2, 7)
        values = [
            rng.integers(1, 6, shape),
            rng.normal(size=shape).round(1),
            rng.integers(0, 999, shape),
        ][seed % 3]
        assert (
            pca_core.read(pd.DataFrame(values).to_csv(header=False, index=False).encode()).n_rows
            == shape[0]
        )


def test_guesses_are_shown_and_can_be_overridden():
    data = ("Title\n" + CLEAN.replace(",", ";").replace(".", ",").replace("mass", "größe")).encode(
        "cp1252"
    )
    assert pca_core.read(data).guesses == Reading(";", ",", 2, "cp1252")
    assert pca_core.read(data, Reading(header_row=3)).n_rows == 7
    assert pca_core.read(data, Reading(separator="|")).values.shape[1] == 1
    assert np.isnan(pca_core.read(data, Reading(missing_marks=("1,5",))).values[0, 0])
    russian = CLEAN.replace(HEADER, "длина,масса,число").encode("cp1251")
    with pytest.raises(PCAError, match="choose its encoding"):
        pca_core.read(russian)
    assert pca_core.read(russian, Reading(encoding="cp1251")).names[0] == "длина"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (
            (CLEAN + "\nCalibration\nslope,offset,fit\n1,2,3\n4,5,6\n").encode(),
            "Line 12 .* second table",
        ),
        (
            b'id,a,b\nS1,1,5\nS2,2,3\n"big,4,4\nS5,3,9\n5" pipe,8,2\nS7,6,6\n',
            "Line 4 opens a quote",
        ),
        (b" \n,,\n", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (CLEAN.replace("18.5", "18,5").encode(), "Line 5 has 4 cells"),
        (CLEAN.replace(".", ",").encode(), "3 names, but the rows have 5 cells"),
        (CLEAN.replace("18.5", "").replace(",", " ").encode(), "Line 5 has 2 cells"),
    ],
)
def test_what_cannot_be_read_is_named(data, message):
    with pytest.raises(PCAError, match=message):
        pca_core.read(data)


def test_limits_give_the_value_and_the_limit():
    for data in (CLEAN.encode(), BINARY["Parquet"](), BINARY["xlsx"](), BINARY["npy records"]()):
        with pytest.raises(PCAError, match=r"\d+ cells .* the limit is 20"):
            pca_core.read(data, limits=Limits(cells=20))
    with pytest.raises(PCAError, match="3 columns; the limit is 2"):
        pca_core.read(CLEAN.encode(), limits=Limits(columns=2))
    with pytest.raises(PCAError, match="the limit is 1 MB"):
        pca_core.read(gzip.compress(b"1,2\n" * 20_000_000, 1), limits=Limits(unpacked_mb=1))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    with pytest.raises(PCAError, match="16,384,000,000 cells"):
        pca_core.read(saved(book.save))


def test_sixty_thousand_columns():
    values = np.random.default_rng(0).normal(size=(3, 60_000)).round(4)
    lines = [[f"g{j}" for j in range(60_000)], *values.tolist()]
    assert_array_equal(
        analysed("\n".join(",".join(map(str, r)) for r in lines)).prepared.matrix, values
    )


def test_transposing_keeps_annotation_rows():
    text = "gene,symbol,s1,s2,s3,s4\ngroup,,a,a,b,b\nbatch,,1,2,1,2\n" + "".join(
        f"g{i},sym{i},{i}.5,{i * i},?,{9 - i}.25\n".replace("?", f"{i % 3}.1") for i in range(6)
    )
    found = analysed(text, transpose=True)
    assert found.features == [f"g{i}" for i in range(6)]
    assert found.prepared.labels.to_list() == ["s1", "s2", "s3", "s4"]
    assert found.prepared.annotation("group").to_list() == ["a", "a", "b", "b"]
    assert found.prepared.annotation("batch").to_list() == ["1", "2", "1", "2"]
    assert_array_equal(found.prepared.matrix[:, 2], [2.5, 4, 2.1, 7.25])
    assert "samples in the columns" in questions_of(analysed(text))


@pytest.mark.parametrize("seed", range(250))
def test_random_tables_in_random_dialects(seed):
    pick, rng = random.Random(seed).choice, np.random.default_rng(seed)
    n, p = pick([6, 15, 60]), pick([2, 3, 8])
    values = (rng.normal(size=(n, p)) * 10.0 ** rng.integers(0, 5, p)).round(2)
    separator, decimal, grouping = pick(",;\t| "), pick(".,"), pick(["", "", ","])
    marks = str.maketrans(".,", ",." if decimal == "," else ".,")
    unit, pad = pick(["{}", "{}", "{}%", "€{}"]), pick(["", " "]) if separator != " " else ""
    rows = [
        [pad + unit.format(f"{v:{grouping}.2f}".translate(marks)) for v in row] for row in values
    ]
    if pick([True, False]):
        values[n // 2, 1], rows[n // 2][1] = np.nan, pick(["NA", "?", "-", "#N/A", "n.d."])
    names = [f"größe {j}" for j in range(p)]
    if header := pick([True, True, False]):
        rows.insert(0, names)
    if labelled := pick([True, False]):
        rows = [[f"site, no. {i}", *row] for i, row in enumerate(rows)]
    ends = pick([[], [""]]) if separator != " " else []
    out = io.StringIO()
    writer = csv.writer(
        out, delimiter=separator, lineterminator=pick(["\n", "\r\n", "\r"]), quoting=pick([0, 0, 1])
    )
    writer.writerows(
        pick([[], [["Results"], []]]) + [row + ends for row in rows] + pick([[], [[], ["Note"]]])
    )
    data = out.getvalue().encode(pick(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    table = pca_core.read(pick([bytes, gzip.compress])(data))
    assert_array_equal(table.values[:, labelled : labelled + p], values)
    assert not header or list(table.names[labelled : labelled + p]) == names


@pytest.mark.parametrize(
    ("separator", "decimal", "ending"), [(",", ".", "\n"), (";", ",", "\r\n"), ("\t", ".", "\n")]
)
@pytest.mark.parametrize("label", ["s{}", '"s{}"', '"a ""b"" {}"', '"x,;\t{}"', "00{}"])
@pytest.mark.parametrize("stray", ["1.5", "", "NA", "n.d.", "inf", "nan", " 2 ", '"3"', "12%"])
def test_a_wide_file_reads_as_a_narrow_one_does(
    separator, decimal, ending, label, stray, monkeypatch
):
    cells = np.random.default_rng(0).normal(size=(12, 30)).round(2).astype(str).astype(object)
    cells[[3, 11, 10], [4, 29, 0]] = stray
    lines = [
        ["name", *(f"m{j}" for j in range(30))],
        *([label.format(i), *row] for i, row in enumerate(cells)),
    ]
    text = ending.join(
        separator.join(re.sub(r"(?<=\d)\.", decimal, cell) for cell in line) for line in lines
    ).encode()
    narrow = pca_core.read(text)
    monkeypatch.setattr("pca_core._reading.delimited.WIDE", 0)
    wide = pca_core.read(text)
    np.testing.assert_array_equal(wide.values, narrow.values)
    assert sorted(wide.words.rows()) == sorted(narrow.words.rows())


@pytest.mark.parametrize("seed", range(60))
def test_blank_short_and_long_lines_mean_the_same_in_a_wide_file(seed, monkeypatch):
    pick = random.Random(seed).choice
    separator, ending = pick(",;\t "), pick(["\n", "\r\n", "\r\r\n", "\n\n"])
    names = ["name", *(f"m{j}" for j in range(30))]
    cells = np.random.default_rng(seed).normal(size=(20, 30)).round(2).astype(str)
    rows = [[f"s{i}", *row] for i, row in enumerate(cells)]
    odd = [[], [" "], rows[0][:9], [*rows[0], "7"], names, ["# note"], ['"a\nb"', *cells[0]]]
    odd += [[f'"a{separator}b"', *cells[0][:20]], [*rows[0][:29], "NA"]]
    for _ in range(2):
        rows.insert(pick(range(8, 22)), pick(odd))
    text = ending.join(map(separator.join, [names, *rows])) + ending * pick([0, 1, 2])

    def outcome():
        try:
            table = pca_core.read(text.encode())
        except PCAError as error:
            return str(error)
        return table.values, sorted(table.words.rows()), table.notes

    narrow = outcome()
    monkeypatch.setattr("pca_core._reading.delimited.WIDE", 0)
    np.testing.assert_equal(outcome(), narrow)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_blank_and_short_lines_keep_a_wide_file_on_the_quick_route(ending):
    text = ending.join(["1,2,3", "", "4,5", "", ""]).encode()
    values, _ = wide_cells(text, ",", 3, ".", [])
    assert_array_equal(values, [[1, 2, 3], [np.nan] * 3, [4, 5, np.nan], [np.nan] * 3])
