"""A row is a total when its values prove it, and never on its label alone."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pca_core
from pca_app.findings import Findings
from tests.helpers import analysed, csv_bytes, questions_of

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.normal(50, 9, (24, 4)).round(2), columns=list("pqrs"))
ROWS.insert(0, "zone", np.repeat(["North", "South", "West"], 8))
GROUPS = [group for _, group in ROWS.groupby("zone")]


def summary(label, rows=ROWS, how="sum", digits=2):
    return pd.DataFrame([{"zone": label, **rows[list("pqrs")].agg(how).round(digits)}])


def interleaved(make, step=1):
    return [part for group in GROUPS for part in (group, make(group))[::step]]


WITH_TOTALS = {
    "in the middle, in another language": [ROWS[:5], summary("Yhteensä"), ROWS[5:]],
    "rounded, on top": [summary("Everyone", digits=0), ROWS],
    "a mean with no label": [ROWS, summary(None, how="mean")],
    "a block of statistics": [
        ROWS,
        *(summary(how.title(), how=how) for how in ("mean", "std", "min", "max", "sum")),
    ],
    "subtotals and their total": [*interleaved(lambda g: summary("Subtotal", g)), summary("Total")],
    "subtotals named like their group": interleaved(lambda g: summary(g["zone"].iloc[0], g)),
    "subtotals above their rows": interleaved(lambda g: summary(g["zone"].iloc[0].upper(), g), -1),
    "means of groups": interleaved(lambda g: summary("Mean", g, "mean")),
    "subtotals at the end": [ROWS, *(summary(f"{g['zone'].iloc[0]} total", g) for g in GROUPS)],
}


@pytest.mark.parametrize("route", ["text", "frame", "stream"])
@pytest.mark.parametrize("kind", WITH_TOTALS)
def test_totals_are_left_out_and_counted(kind, route, tmp_path):
    frame = pd.concat(WITH_TOTALS[kind], ignore_index=True)
    (path := tmp_path / "t.csv").write_bytes(csv_bytes(frame))
    limits = pca_core.Limits(cells=10 if route == "stream" else 10**6)
    if route == "stream" and "statistics" in kind:  # quantiles need all the rows at once
        with pytest.raises(pca_core.PCAError, match="look like summaries"):
            pca_core.analyse_files(path, limits=limits)
        return
    found = (
        pca_core.analyse(frame) if route == "frame" else pca_core.analyse_files(path, limits=limits)
    )
    expected = pca_core.fit(ROWS[list("pqrs")], scale=True)
    assert found.result.explained_variance == pytest.approx(expected.explained_variance)
    count = len(frame) - len(ROWS)
    assert f"{count} total or cut-off row" in Findings("", found, pca_core.View(), None).facts[-1]
    assert analysed(csv_bytes(frame), keep_footer=True).n_rows == len(frame)


def test_subtotals_that_span_the_parts_of_a_stream(tmp_path, monkeypatch):
    monkeypatch.setattr("pca_core._reading.text.PART_BYTES", 2_000)
    rows = pd.DataFrame(RNG.normal(50, 9, (9000, 4)).round(2), columns=list("pqrs")).assign(
        zone="x"
    )
    thirds = [rows[start : start + 3000] for start in (0, 3000, 6000)]
    frame = pd.concat(
        [*(p for g in thirds for p in (g, summary("Subtotal", g))), summary("", rows)]
    )
    (path := tmp_path / "t.csv").write_bytes(csv_bytes(frame[["zone", *"pqrs"]]))
    assert pca_core.analyse_files(path, limits=pca_core.Limits(cells=10)).result.n_samples == 9000


def test_statistics_are_known_by_their_values_in_any_language():
    frame = pd.concat([ROWS, summary("Promedio", how="mean"), summary("Desv.", how="std")])
    assert_array_equal(analysed(csv_bytes(frame)).prepared.matrix, ROWS[list("pqrs")])


def test_a_row_beside_a_total_stays_whatever_it_is_called():
    frame = pd.concat([ROWS.assign(zone=[*ROWS["zone"][:-1], "Max"]), summary("Total")])
    assert_array_equal(analysed(csv_bytes(frame)).prepared.matrix, ROWS[list("pqrs")])


def test_a_last_row_at_the_mean_of_most_columns_is_a_sample():
    rows = pd.DataFrame(np.random.default_rng(1).normal(50, 9, (40, 6)).round(2))
    rows.loc[40] = rows.mean().round(2) + np.array([0, 0, 0, 0, 0, 4])
    assert pca_core.read(csv_bytes(rows.add_prefix("v"))).n_rows == 41


def test_a_label_alone_only_raises_the_question():
    frame = pd.concat([ROWS, summary("Total").assign(p=900.5, q=3000, r=700, s=2000)])
    found = analysed(data := csv_bytes(frame))
    assert "Is the row “Total” a summary" in questions_of(found)
    assert found.result.n_samples == 25
    answered = analysed(data, **found.questions[0].answers[0].changes)
    assert_array_equal(answered.prepared.matrix, ROWS[list("pqrs")])


@pytest.mark.parametrize("seed", range(100))
def test_no_row_of_ordinary_data_is_taken_for_a_total(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(5, 400), rng.integers(2, 9)
    sizes = rng.lognormal(3, 2, (shape[0], 1))
    for values in (
        rng.poisson(2, shape),
        rng.integers(1, 6, shape),
        (sizes * rng.uniform(1, 1.2, shape)).round(),
    ):
        frame = pd.DataFrame(values).assign(kind=rng.choice(["Good", "Average", "All"], shape[0]))
        assert pca_core.read(csv_bytes(frame.iloc[:, ::-1])).n_rows == shape[0]


def test_an_empty_column_needs_no_warning_filter_which_another_thread_could_undo(monkeypatch):
    data = csv_bytes(pd.concat([ROWS, summary(None, how="mean")]).assign(empty=np.nan))
    with monkeypatch.context() as patch:
        patch.setattr(warnings, "simplefilter", lambda *_, **__: None)
        assert pca_core.read(data).n_rows == len(ROWS)
