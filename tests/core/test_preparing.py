import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pca_core
from pca_core import PCAError, Preparation, interpret
from tests.helpers import analysed, csv_bytes, notes_of, planted, step_of, table_of

N = 60
RNG = np.random.default_rng(0)
BASE = pd.DataFrame(RNG.normal(10, 2, (N, 4)).round(2), columns=list("pqrs"))


def with_column(name, values, position=2, **options):
    frame = BASE.copy()
    frame.insert(position, name, values)
    return csv_bytes(frame, **options)


NOT_MEASUREMENTS = {
    "PatientID": RNG.integers(10**5, 10**6, N),
    "customerid": RNG.permutation(N) * 7,
    "site_id": RNG.integers(1, 5, N),
    "Sample No.": np.arange(N) * 10 + 3,
    "subject": np.repeat(np.arange(N // 3), 3),
    "zip": RNG.integers(10_000, 99_999, N),
    "X": np.arange(N) + 1,
    "#": np.arange(N) + 500,
    "visit": pd.date_range("2021-03-01", periods=N).strftime("%Y%m%d").astype(int),
    "when": pd.date_range("2021-03-01", periods=N).strftime("%d.%m.%Y"),
    "timestamp": 1_700_000_000 + RNG.integers(0, 10**6, N),
    "Jahr": RNG.integers(1890, 1930, N),
    "month": RNG.integers(1, 13, N),
    "Class": RNG.integers(0, 3, N),
    "treatment_group": RNG.integers(1, 4, N),
    "sparse": np.where(np.arange(N) < 10, RNG.normal(size=N), np.nan),
    "fixed": 0.1,
    **dict.fromkeys(
        ["PID", "SUBJID", "MRN", "Lab No", "Probennummer"], np.arange(N) * 37 % 101 + 4000
    ),
    "Sample ID": 2021 + np.arange(N) / 100,
    "DateTime": 45_000 + np.arange(N) / 7,
}
IN_DOUBT = {
    "shuffled": np.random.default_rng(1).permutation(N),
    "harvest": np.random.default_rng(1).integers(2015, 2020, N),
    "kind_of_grape": np.repeat([1, 2, 3], N // 3),
    "ID": np.arange(N) // 4 + np.arange(N) % 4 / 10,
}
MEASUREMENTS = {
    "home_run": np.arange(N) * 7 % 23,
    "n": np.arange(N) * 37 % 101 + 5,
    "years of experience": np.arange(N) * 7 % 41,
    "rpm": np.arange(N) * 7 % 23 + 1990,
    "rank": np.arange(N) + 1,
    "width": RNG.permutation(N) * 3 + 11,
    "acidity": RNG.integers(1, 900, N),
    "lipid": RNG.integers(100, 300, N),
    "Q1": RNG.integers(1, 6, N),
    "satisfaction": np.sort(RNG.integers(1, 6, N)),
    "item 3": RNG.integers(0, 2, N),
    "smoker": RNG.integers(0, 2, N),
    "number_of_rooms": RNG.integers(1, 9, N),
    "no_of_visits": RNG.poisson(2, N),
    "NO": RNG.permutation(N) * 2,
    "population": np.sort(RNG.integers(10**5, 10**7, N)),
    "air quality index": RNG.integers(0, 300, N),
    "years": RNG.integers(0, 40, N),
    "income per year": RNG.integers(20_000, 90_000, N),
    "mass_g": RNG.integers(1960, 2030, N),
    "age": np.arange(N) + 18,
    "dose": np.repeat([0, 1, 2], N // 3),
    "reaction time": RNG.integers(200, 900, N),
    "sample size": RNG.integers(10, 20, N),
    **dict.fromkeys(
        ["ID2", "ID (mm)", "Rain mm/year", "Income last year"], np.arange(N) * 37 % 101 + 1800
    ),
    "Revenue to date": np.arange(N) * 37 % 101 * 10**7 + 10**9,
    "Children": np.repeat([0, 1, 2, 3], N // 4),
    "Temperature": np.arange(N) + 20,
    "depth": np.arange(N) * 0.5,
}


@pytest.mark.parametrize("position", [0, 2, 4])
@pytest.mark.parametrize("name", NOT_MEASUREMENTS)
def test_what_is_no_measurement(name, position):
    found = analysed(with_column(name, NOT_MEASUREMENTS[name], position))
    assert found.features == list("pqrs")
    assert list(found.left_out) == [name]
    assert found.result.n_samples == N


@pytest.mark.parametrize("position", [0, 4])
@pytest.mark.parametrize("name", MEASUREMENTS)
def test_what_only_looks_like_no_measurement(name, position):
    assert analysed(with_column(name, MEASUREMENTS[name], position)).left_out == {}


@pytest.mark.parametrize("name", IN_DOUBT)
def test_what_only_a_name_or_only_values_hint_at_is_kept_and_asked_about(name):
    found = analysed(data := with_column(name, IN_DOUBT[name]))
    (question,) = found.questions
    without = pca_core.fit(BASE, scale=True).explained_variance_ratio[0]
    now = found.result.explained_variance_ratio[0]
    assert question.text == f"Is “{name}” a label? Without it PC1 is {without:.1%}, not {now:.1%}."
    for answer, width in zip(question.answers, (4, 5), strict=True):
        answered = analysed(data, **answer.changes)
        assert (len(answered.features), answered.questions) == (width, [])
        (undo,) = [note.changes for note in answered.notes if note.action == "Undo"]
        assert pca_core.Settings().changed(**answer.changes).changed(**undo) == pca_core.Settings()


def test_a_sorted_survey_with_no_header_keeps_every_item():
    answers = RNG.integers(1, 6, (N, 6))
    assert analysed(csv_bytes(answers[np.argsort(answers[:, 0])], header=False)).left_out == {}


def test_a_survey_keeps_items_whose_names_could_be_classes():
    answers = pd.DataFrame(
        np.random.default_rng(0).integers(1, 6, (N, 4)),
        columns=["Product", "Ease of order", "Price", "Age group"],
    )
    assert list(analysed(csv_bytes(answers)).left_out) == ["Age group"]


def test_a_count_matrix_loses_no_gene_to_its_name():
    counts = pd.DataFrame(RNG.poisson(50, (20, 300))).rename(columns={0: "batch", 99: "ID2"})
    counts["batch"] %= 2
    assert analysed(csv_bytes(counts)).left_out == {"batch": "class code"}


def test_every_decision_about_a_column_can_be_undone():
    data = with_column("Class", NOT_MEASUREMENTS["Class"])
    (note,) = analysed(data).notes
    assert "Class" in analysed(data, **note.changes).features
    assert analysed(data, columns=("q", "Class"), roles=(("q", "left out"),)).features == ["Class"]
    with pytest.raises(PCAError, match="no column “z”"):
        analysed(data, columns=("z",))


@pytest.mark.parametrize(
    ("rest", "code", "repeats", "is_code"),
    [
        (RNG.normal(15, 8, N), -999, 3, True),
        (RNG.normal(15, 8, N), -9999, 1, True),
        (RNG.uniform(0, 12, N), -200, 5, False),
        (RNG.integers(1, 6, N), 99, 4, True),
        (RNG.integers(1, 6, N), -9, 4, True),
        (RNG.normal(0, 80, N).clip(-199), -200, 3, False),
        (BASE["q"], 9.96921e36, 1, True),
        (BASE["q"], -3.4028235e38, 3, True),
        (BASE["q"], 65535, 3, True),
        (np.arange(N) % 5 + 1, np.resize([-99, -98, -97], N), 4, True),
        (np.arange(N) % 5 + 1, np.resize([999, 998], N), 3, True),
        (np.arange(N) % 5 + 1, np.resize([-999, 999], N), 4, True),
        (np.arange(N) % 23 + 77, 99, 5, False),
        (BASE["q"], -100, 2, False),
        (RNG.uniform(0, 98, N), 99, 5, False),
        (RNG.uniform(500, 510, N), 0, 5, False),
        (RNG.integers(0, 2, N), -1, 9, False),
    ],
)
def test_codes_for_missing(rest, code, repeats, is_code):
    data = with_column("level", np.where(np.arange(N) < repeats, code, rest))
    assert analysed(data).result.n_samples == N - repeats * is_code
    assert analysed(data, keep_codes=True).result.n_samples == N


def test_auto_drops_up_to_a_tenth_of_the_rows_and_fills_beyond():
    def with_gaps(count, **changes):
        data = with_column("level", np.where(np.arange(N) < count, np.nan, BASE["p"] * 2))
        prepared = analysed(data, **changes).prepared
        return len(prepared.rows), getattr(step_of(prepared, "fill"), "cells", 0)

    assert with_gaps(6) == (54, 0)
    assert with_gaps(7) == (60, 7)
    assert with_gaps(6, missing="impute") == (60, 6)
    assert with_gaps(7, missing="drop") == (53, 0)
    assert with_gaps(7, roles=(("level", "annotation"),)) == (60, 0)


@pytest.mark.parametrize("strengths", [[], [30], [30, 20, 15]])
def test_cross_validation_finds_the_rank_and_the_fill_beats_the_mean(strengths):
    rng = np.random.default_rng(1)
    truth = planted(rng, 300, 15, strengths)
    gaps = rng.random(truth.shape) < 0.15
    prepared = pca_core.prepare(table_of(np.where(gaps, np.nan, truth)))
    assert step_of(prepared, "fill").rank == len(strengths)
    assert_array_equal(prepared.matrix[~gaps], truth[~gaps])
    assert np.std((prepared.matrix - truth)[gaps]) < 1.3


def test_a_column_that_varied_only_in_dropped_rows_is_left_out():
    found = analysed(with_column("level", np.where(np.arange(N) == 4, 2.5, 1.5)), dropped_rows=(5,))
    assert found.left_out == {"level": "constant in the analysed rows"}
    assert 5 not in found.prepared.row_numbers


def test_logarithms_deal_with_zeros_and_negatives_openly():
    counts = analysed("a,b\n0,1\n3,7\n15,3\n", log=True)
    assert_array_equal(counts.prepared.matrix, [[0, 1], [2, 3], [4, 2]])
    assert "1 was first added" in notes_of(counts)
    mixed = analysed("a,b,c\n0,0.5,-1.5\n0.5,4,2\n1.75,2,9\n", log=True)
    assert_allclose(mixed.prepared.matrix.T, [np.log2([0.25, 0.75, 2]), [-1, 2, 1], [-1.5, 2, 9]])
    assert "left as they are: “c”" in notes_of(mixed)


def test_logarithms_are_not_claimed_when_none_could_be_taken():
    found = analysed("a,b\n-1,2\n3,-7\n5,3\n", log=True)
    assert not step_of(found, "log").adjective()
    assert "No logarithms were taken" in notes_of(found)


def test_offers_are_made_only_where_they_fit():
    def offers(values, **choices):
        questions = pca_core.analyse(table_of(values), Preparation(**choices)).questions
        return [question.answers[0].label for question in questions]

    assert offers(np.exp(planted(RNG, 300, 5, [9]))) == ["Take logarithms"]
    assert offers(RNG.normal(9, [1, 1, 50], (300, 3)), scale=False) == ["Standardise"]
    assert offers(RNG.normal(9, 1, (300, 5)), scale=False) == []


def test_a_second_table_gets_the_same_preparation():
    frame = BASE.assign(name=[f"n{i}" for i in range(N)], t=BASE["p"] + RNG.normal(0, 0.1, N))
    frame.loc[:9, "t"] = np.nan
    first = analysed(csv_bytes(frame), log=True)
    second = pca_core.read(csv_bytes(frame.iloc[:20, ::-1].assign(extra=1), sep=";", decimal=","))
    rows = interpret.project(first, second).rows
    assert list(rows.index[:2]) == ["n0", "n1"]
    assert_array_equal(rows[10:], first.prepared.matrix[10:20])
    assert_allclose(rows[:10], first.prepared.matrix[:10], atol=1e-4)
    with pytest.raises(PCAError, match="lacks 1 analysed column: “t”"):
        interpret.project(first, pca_core.read(csv_bytes(BASE)))


def test_pareto_divides_by_the_root_of_the_standard_deviation():
    for shape in ((40, 5), (5, 40)):
        X = np.random.default_rng(0).normal(size=shape) * np.geomspace(1, 100, shape[1])
        expected = np.linalg.svd((X - X.mean(axis=0)) / np.sqrt(X.std(axis=0, ddof=1)))[1]
        result = pca_core.fit(X, scale="pareto")
        assert_allclose(result.singular_values, expected, atol=1e-9)
        assert_allclose(result.inverse_transform(result.transform(X)), X, atol=1e-9)
        assert interpret.derive(result, 3).s == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "wrong",
    [
        {"scale": "paretto"},
        {"scale": None},
        {"missing": "dorp"},
        {"log": "no"},
        {"fill_rank": -1},
        {"fill_rank": 1.5},
        {"dropped_rows": 3},
        {"roles": [("p", "ignored")]},
        {"scael": True},
        {"decimal": ";"},
        {"k": 0},
    ],
    ids=str,
)
def test_a_value_that_is_not_allowed_is_refused(wrong):
    with pytest.raises(PCAError):
        pca_core.Settings().changed(**wrong)
    if "scale" in wrong:
        with pytest.raises(PCAError, match="pareto"):
            pca_core.fit(BASE, **wrong)


@pytest.mark.parametrize("library", ["pandas", "pandas with an index", "Polars"])
def test_a_frame_gets_the_roles_and_notes_of_its_file(library):
    frame = BASE.assign(
        **{name: NOT_MEASUREMENTS[name] for name in ("PatientID", "Class", "when", "fixed")},
        coded=np.where(np.arange(N) < 3, -999, BASE["p"] ** 2).round(2),
        stray=["?", *BASE["q"][1:].mul(BASE["r"][1:]).round(1).astype(str)],
        site=np.resize(["x", "y", None], N),
    )
    frame.insert(0, "name", [f"n{i}" for i in range(N)])
    before, expected = frame.copy(), analysed(csv_bytes(frame))
    given = {
        "pandas": frame,
        "pandas with an index": frame.set_index("name"),
        "Polars": pl.from_pandas(frame),
    }
    found = pca_core.analyse(given[library])
    assert notes_of(found).replace("the index", "names") == notes_of(expected)
    assert_array_equal(found.prepared.matrix, expected.prepared.matrix)
    assert found.prepared.labels.to_list() == expected.prepared.labels.to_list()
    assert frame.equals(before)


@pytest.mark.parametrize(
    ("code", "cells", "asked"), [(97, 1, False), (97, 3, True), (-99, 1, True)]
)
def test_among_hundreds_of_counts_a_single_high_one_is_no_code(code, cells, asked):
    counts = np.random.default_rng(0).integers(0, 21, (12, 300))
    counts[:cells, 150] = code
    found = pca_core.analyse(pd.DataFrame(counts))
    told = [*(question.text for question in found.all_questions), notes_of(found)]
    assert any(f"{code}" in text and "missing" in text for text in told) == asked


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("with_gaps", [3, 1496])
def test_a_table_large_enough_for_threads_keeps_each_finding_with_its_column(order, with_gaps):
    rng = np.random.default_rng(0)
    values = np.asarray(rng.normal(10, 1, (1500, 1500)), order=order)
    values[:, -1] = np.arange(1500) + 1
    values[:5, with_gaps] = np.nan
    values[5:9, [3, 1496]] = -9999
    values[9:12, [4, 1497]] = 9999
    prepared = pca_core.prepare(table_of(values))
    assert prepared.features == tuple(f"m{j}" for j in range(1499))
    assert_array_equal(prepared.matrix, values[12:, :-1])
