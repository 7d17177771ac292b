"""Each transform against its definition, and the other ways to choose rows and columns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import savgol_filter

import pca_core
from pca_core import PCAError, Preparation, Settings, interpret
from tests.helpers import analysed, csv_bytes, notes_of, planted


def positive(rows=40, columns=30, names=None):
    values = np.exp(planted(np.random.default_rng(0), rows, columns, [40, 9]) / 3).round(5)
    return pd.DataFrame(values, columns=names or [str(900 + 2 * j) for j in range(columns)])


def matrix(frame, **choices):
    return pca_core.analyse(frame, Preparation(**choices)).prepared.matrix


DEFINITIONS = {
    "log": np.log2,
    "log-cpm": lambda X: np.log2(1e6 * X / X.sum(1, keepdims=True) + 1),
    "clr": lambda X: np.log(X) - np.log(X).mean(1, keepdims=True),
    "snv": lambda X: (X - X.mean(1, keepdims=True)) / X.std(1, ddof=1, keepdims=True),
    "first-derivative": lambda X: savgol_filter(X, 11, 2, deriv=1),
    "second-derivative": lambda X: savgol_filter(X, 11, 2, deriv=2),
    "changes": lambda X: np.diff(X, axis=0),
    "returns": lambda X: np.diff(np.log(X), axis=0),
}


@pytest.mark.parametrize("name", DEFINITIONS)
@pytest.mark.parametrize("shape", [(40, 11), (12, 300), (30_000, 20)], ids=str)
def test_a_transform_is_its_definition(name, shape):
    frame = positive(*shape)
    assert_allclose(matrix(frame, transform=name), DEFINITIONS[name](frame.to_numpy()), atol=1e-10)


@pytest.mark.parametrize("name", ["log-cpm", "clr", "snv", "first-derivative"])
def test_a_constant_column_still_counts_towards_its_row(name):
    frame = positive().assign(**{"920": 3.0})
    expected = DEFINITIONS[name](frame.to_numpy()[1:])
    assert_allclose(matrix(frame, transform=name, dropped_rows=[1]), expected, atol=1e-10)


def test_a_total_at_the_edge_is_no_part():
    frame = positive(columns=4, names=list("abcd"))
    assert_allclose(
        matrix(frame.assign(total=100), transform="clr"), matrix(frame, transform="clr")
    )


def test_a_sum_of_the_parts_is_no_part_and_no_part_is_taken_for_a_total():
    frame = positive(columns=6, names=list("abcdef"))
    found = pca_core.analyse(
        frame.assign(Total=frame.sum(axis=1).round(3)), Preparation(transform="clr")
    )
    assert (found.features, found.questions) == (list("abcdef"), [])


def test_a_derivative_stops_at_one_column_left_out_under_any_spelling_of_the_axis():
    frame = positive(names=[f"{980 + 2 * j:e}" for j in range(30)])
    found = matrix(frame, transform="first-derivative", roles=[(frame.columns[14], "left out")])
    bands = frame.iloc[:, :14], frame.iloc[:, 15:]
    assert_allclose(found, np.hstack([savgol_filter(b, 11, 2, deriv=1) for b in bands]), atol=1e-12)


def test_a_transform_starts_with_its_scaling_unless_one_is_given():
    assert Preparation(transform="snv").scale == "none"
    assert Preparation(transform="snv", scale=True).scale == "standard"
    assert Settings().changed(transform="clr").changed(top=5).get("scale") == "none"
    assert Settings().changed(transform="clr").changed(transform="none") == Settings()
    assert Settings().changed(scale=False).changed(log=True).preparation == Preparation(
        transform="log", scale=False
    )


def test_zeros_among_parts_are_replaced_and_the_note_says_how():
    counts = analysed("a,b,c\n0,4,8\n5,2,9\n7,1,30\n", transform="clr")
    assert_allclose(counts.prepared.matrix[0], DEFINITIONS["clr"](np.array([[0.5, 4, 8]]))[0])
    assert "half a count" in notes_of(counts)
    shares = analysed("a,b,c\n0,.4,.6\n.1,.2,.7\n.3,.1,.6\n", transform="clr")
    assert_allclose(shares.prepared.matrix[0], DEFINITIONS["clr"](np.array([[0.05, 0.4, 0.6]]))[0])


def test_a_gap_in_a_major_part_does_not_shift_its_row():
    frame = positive(200, 6, list("abcdef")) * [1e4, 1, 1, 1, 1, 1]
    gappy = frame.assign(a=frame["a"].mask(frame.index % 4 == 0))
    difference = matrix(gappy, transform="clr") - matrix(frame, transform="clr")
    assert np.abs(difference[:, 1:]).max() < 0.4  # leaving it out of the mean would give 1.5


def test_a_derivative_follows_the_axis_and_stops_at_a_band_that_was_cut_out():
    frame = positive(columns=60)
    shuffled = frame.sample(frac=1, axis=1, random_state=0)
    expected = pd.DataFrame(savgol_filter(frame, 7, 2, deriv=1), columns=frame.columns)
    assert_allclose(
        matrix(shuffled, transform="first-derivative", window=7),
        expected[shuffled.columns],
        atol=1e-12,
    )
    bands = frame.iloc[:, :20], frame.iloc[:, 35:]
    found = matrix(frame, transform="second-derivative", columns=["900:938", "970:2000"])
    assert_allclose(found, np.hstack([savgol_filter(b, 11, 2, deriv=2) for b in bands]), atol=1e-12)


@pytest.mark.parametrize("name", ["snv", "second-derivative"])
def test_columns_beside_the_wavelengths_become_annotations(name):
    frame = positive()
    found = pca_core.analyse(frame.assign(fat=frame["900"] * 7), Preparation(transform=name))
    assert found.annotation_names == ["fat"]
    assert_allclose(found.prepared.matrix, matrix(frame, transform=name))


@pytest.mark.parametrize(
    ("frame", "choices", "reason"),
    [
        (positive() - 1, {"transform": "log-cpm"}, "negative values in “900”"),
        (positive() - 1, {"transform": "clr"}, "negative values in “900”"),
        (positive().round(), {"transform": "returns"}, "zeros or negative"),
        (positive().mul(np.arange(40), axis=0), {"transform": "log-cpm"}, "1 row are all zero"),
        (positive().mul(np.arange(40), axis=0), {"transform": "snv"}, "the same in 1 row"),
        (positive(columns=2), {"transform": "snv"}, "three columns"),
        (positive(columns=9), {"transform": "first-derivative"}, "window of 11"),
        (positive(), {"transform": "first-derivative", "window": 4}, "odd number"),
        (
            positive(40, 13, list("abcdefghijklm")),
            {"transform": "first-derivative"},
            "along an axis",
        ),
        (positive(), {"top": 0}, "At least one"),
        (positive(), {"transform": "sqrt"}, "must be one of"),
        (positive(), {"columns": ["1:5"]}, "no column “1:5”"),
        (positive(), {"dropped_levels": ["900=x"]}, "No row has"),
        (positive(), {"dropped_levels": ["site"]}, "a column's name"),
        (
            positive().assign(day=["2020-01-01", "2020-01-02"] * 20),
            {"transform": "changes"},
            "repeat",
        ),
    ],
)
def test_what_does_not_suit_is_refused_with_the_reason(frame, choices, reason):
    with pytest.raises(PCAError, match=reason):
        pca_core.analyse(frame, Preparation(**choices))


DAYS, MONTHS = (pd.date_range("1999-11-01", periods=40, freq=step) for step in ("D", "MS"))
QUARTERS, HOURS = (pd.date_range("1999-10-01", periods=40, freq=step) for step in ("QS", "5h"))


@pytest.mark.parametrize(
    "dates",
    [
        *(
            {"Date": DAYS.strftime(form)}
            for form in (
                "%Y-%m-%d",
                "%d/%m/%Y",
                "%m/%d/%Y",
                "%d.%m.%y",
                "%d-%b-%y",
                "%b %d, %Y",
                "%Y%m%d",
            )
        ),
        *(
            {"Date": MONTHS.strftime(form)}
            for form in ("%Y-%m", "%b %Y", "%d/%m/%Y", "%m/%d/%Y", "%YM%m", "%Y%m")
        ),
        {"Date": [f"{day.year} Q{day.quarter}" for day in QUARTERS]},
        {"when": HOURS.strftime("%Y-%m-%dT%H:%M:%S")},
        {"when": HOURS.strftime("%m/%d/%Y %I:%M %p")},
        {"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H:%M")},
        {"timestamp": HOURS.as_unit("s").astype(int)},
        {"Year": np.arange(1980, 2020)},
        {"Year": 2000 + np.arange(40) / 52},
        {"Date": pd.date_range("1967-06-01", periods=40, freq="MS").strftime("%b-%y")},
        {"Date": DAYS.strftime("%y-%m-%d")},
        {"Date": MONTHS.strftime("%m/%Y")},
        {"Date": [f"Q{day.quarter} {day.year}" for day in QUARTERS]},
        {"Year": MONTHS.year, "Month": MONTHS.strftime("%b")},
        {"Year": QUARTERS.year, "Quarter": [f"Q{day.quarter}" for day in QUARTERS]},
        {"Year": [2001] * 20 + [2002] * 20, "Week": [*range(33, 53), *range(1, 21)]},
        {"Date": HOURS.strftime("%Y-%m-%d"), "Hour": HOURS.hour},
        {"year": MONTHS.year, "month": MONTHS.month},
    ],
    ids=lambda dates: " ".join(str(column[1]) for column in dates.values()),
)
def test_changes_run_from_the_oldest_row_whatever_the_files_order(dates):
    levels = positive(columns=3, names=list("abc"))
    newest_first = pd.concat([pd.DataFrame(dates), levels], axis=1)[::-1]
    found = analysed(csv_bytes(newest_first), transform="changes", columns=list("abc"))
    assert_allclose(found.prepared.matrix, levels.diff()[:0:-1], atol=1e-12)
    assert "ordered by date" in found.method


def test_no_change_spans_a_row_that_was_left_out_but_one_may_span_a_holiday():
    rows = enumerate(["1,5", "2,3", ",", "8,4", "20,9", "21,7"], 1)
    text = "day,a,b\n" + "".join(f"2020-01-0{day},{cells}\n" for day, cells in rows)
    found = analysed(text, transform="changes", dropped_rows=(5,))
    assert found.prepared.matrix.tolist() == [[1, -2], [6, 1], [1, -2]]
    assert found.n_rows == 6


def test_top_keeps_the_most_variable_after_the_transform_in_any_order():
    frame = positive(names=[f"g{j}" for j in range(30)])
    frame = frame.assign(twin=frame["g7"])
    logged = pd.DataFrame(DEFINITIONS["log-cpm"](frame.to_numpy()), columns=frame.columns).var()
    count = int((logged > logged["g7"] + 1e-9).sum()) + 1
    for table in (frame, frame.iloc[::-1, ::-1]):
        found = pca_core.analyse(table, Preparation(transform="log-cpm", top=count))
        assert set(found.features) == set(logged.drop("twin").nlargest(count).index)


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({"columns": ["A2:B1"]}, "A2 A3 B1"),
        ({"columns": ["B*", "age"]}, "B1 B2 age"),
        ({"columns": ["a:b"]}, "a:b"),
        ({"supplementary": ["A*", "a:b"]}, "B1 B2 age"),
        ({"columns": ["A1:B2"], "roles": [("*2", "left out")]}, "A1 A3 B1"),
    ],
)
def test_columns_by_range_start_or_exception(choices, expected):
    frame = positive(40, 7, ["A1", "A2", "A3", "B1", "B2", "age", "a:b"])
    frame.insert(2, "note", ["x", "y"] * 20)
    assert pca_core.analyse(frame, Preparation(**choices)).features == expected.split()


def test_rows_of_a_level_are_left_out_and_then_placed_as_supplementary():
    frame = positive(columns=4, names=list("abcd")).assign(site=["n", "s", "QC", "s"] * 10)
    found = pca_core.analyse(frame, Preparation(transform="log", dropped_levels=["site=QC"]))
    alone = pca_core.analyse(frame[frame["site"] != "QC"], Preparation(transform="log"))
    assert_allclose(found.result.explained_variance, alone.result.explained_variance)
    assert_allclose(interpret.supplementary_rows(found).rows, np.log2(frame.iloc[2::4, :4]))
