"""What the charts hold, before a browser draws them. Where labels land is tested in the browser."""

import zlib

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

import pca_core
from pca_app import sources
from pca_app.exports import exports
from pca_app.figures import circle, lesson, scores, variables
from pca_app.figures.cloud import Cloud
from pca_app.figures.names import short_names
from pca_app.figures.style import GREY
from pca_app.figures.tables import as_html
from pca_app.sharing import links
from pca_core import Settings, interpret
from tests.helpers import analysed, csv_bytes, findings_of, notes_of, planted


def found(frame, **changes):
    return findings_of(sources.upload("t.csv", csv_bytes(frame)), Settings().changed(**changes))


def table(rows, columns=6, **more):
    values = planted(np.random.default_rng(0), rows, columns, [30, 9]).round(4)
    return pd.DataFrame(values).assign(name=[f"plot{i}" for i in range(rows)], **more)


def texts(figure):
    return {note.text for note in figure.layout.annotations}


def test_few_rows_are_all_named_and_of_many_the_odd_and_the_picked():
    assert texts(scores.score_plot(found(table(25)))) == {f"plot{i}" for i in range(25)}
    many = table(400)
    many.iloc[7, :6] = 12 * many.iloc[:, :6].abs().mean() * np.sign(many.iloc[:, :6].corr()[0])
    named = texts(scores.score_plot(found(many, marked=(100,))))
    assert {"plot7", "plot99"} <= named
    assert len(named) < 6
    assert texts(scores.score_plot(found(many, marked=(100,), point_labels=False))) == {"plot99"}


@pytest.mark.parametrize("width", [350, 640])
def test_both_axes_have_one_scale_however_weak_the_second_component(width):
    values = planted(np.random.default_rng(0), 80, 5, [4000])
    layout = scores.score_plot(found(values, scale="none"), width).layout
    across = np.ptp(layout.xaxis.range) / (width - layout.margin.l - layout.margin.r)
    up = np.ptp(layout.yaxis.range) / (layout.height - layout.margin.t - layout.margin.b)
    assert (layout.yaxis.scaleanchor, across) == ("x", pytest.approx(up))


@pytest.mark.parametrize(
    ("count", "last"), [(12, "day 12"), (13, "day 13"), (20, "8 others, pooled")]
)
def test_groups_stay_distinct_or_are_pooled_in_grey(count, last):
    days = [f"day {day}" for day in range(1, count + 1) for _ in range(30 - day)]
    frame = table(len(days), day=days, site=np.resize([*"abc"], len(days)))
    figure = scores.score_plot(found(frame, colour="day", shape="site"))
    keys = [trace for trace in figure.data if trace.showlegend]
    assert [key.name for key in keys[-5:]] == [keys[-5].name, last, "a", "b", "c"]
    assert [key.name for key in keys[:12]] == [f"day {day}" for day in range(1, 13)]
    assert len({key.marker.color for key in keys[:12]} - {GREY}) == 12
    drawn = next(trace for trace in figure.data if trace.customdata)
    assert drawn.marker.symbol[:4] == ("circle", "square", "diamond", "circle")


def test_a_thinned_plot_says_so_and_a_lasso_takes_the_rows_that_are_not_drawn():
    findings = found(table(9000))
    assert "of 9,000 rows drawn" in scores.score_plot(findings).layout.title.subtitle.text
    x, y = interpret.scores(findings.result, 2).to_numpy().T
    triangle = np.array([[0.0, 0], [2, 0], [0, 2]])
    inside = np.flatnonzero((x > 0) & (y > 0) & (x + y < 2)) + 1
    assert Cloud(findings).rows_within(triangle).tolist() == inside.tolist()


@pytest.mark.parametrize("length", [13, 24])
@pytest.mark.parametrize(
    "pattern",
    [
        "Concentration of metabolite {} in plasma (µmol/L)",
        "Concentration of metabolite in the plasma of day {}",
        "{} is the first part of a name that runs on",
        "x" * 90 + "{}" + "y" * 90,
    ],
)
def test_long_names_that_share_a_start_stay_distinguishable(pattern, length):
    names = [pattern.format(n) for n in (*range(1, 13), "alanine", "alanine 2")]
    short = short_names(names, length)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= length + 4


def test_the_heatmap_has_all_rows_of_a_small_table_and_those_that_the_sentences_name():
    for columns in (50, 400):
        findings = found(table(60, columns), k=10)
        figure = variables.by_column(findings, "", interpret.cos2(findings.basis, 10))
        shown = set(figure.layout.yaxis.ticktext)
        sentences = " ".join(interpret.describe(variables.described_loadings(findings)))
        assert {name for name in findings.analysis.features if f"“{name}”" in sentences} <= shown
        assert (len(shown) == columns) == (columns == 50)
    zero = variables.heatmap("", pd.DataFrame({"PC1": [0.9, -0.001]}, ["a" * 99, "b"]))
    assert zero.data[1].text == ("0.90", "0.00")
    assert zero.data[0].hovertext[0] == "a" * 99 + "<br>PC1: 0.9"


@pytest.mark.parametrize("width", [350, 500, 570])
def test_the_circle_names_every_column_of_wine(width):
    findings = findings_of(sources.Example("wine"), Settings())
    assert len(circle.correlation_circle(findings, width).layout.annotations) == 13


def test_rows_are_called_by_their_labels_unless_those_stay_behind():
    frame = table(60)
    frame.iloc[30, 0] = 99
    findings = found(frame, dropped_rows=(4,), k=2)
    assert "1 row: “plot3”" in notes_of(findings.analysis)
    report = exports(findings, lambda: None)["report.html"].make().decode()
    assert "flagged: “plot30”" in report
    bare = exports(findings, lambda: None, ())["report.html"].make().decode()
    assert "flagged: “Row 31”" in bare
    assert "plot3" not in bare.rpartition("</head>")[2]
    assert b"plot" not in zlib.decompress(links.pack_findings(findings)[5:])


def test_the_turning_axis_peaks_at_scikit_learns_first_component():
    findings = found(table(80), scale="none")
    turning = interpret.turning(findings.result)
    theirs = PCA().fit(turning.points)
    assert turning.kept.max() == pytest.approx(theirs.explained_variance_[0])
    assert turning.total == pytest.approx(theirs.explained_variance_.sum())
    figure = lesson.turning_axis(turning, narrow=False)
    for frame, step in zip(figure.frames, figure.layout.sliders[0].steps, strict=True):
        feet = np.column_stack([frame.data[2].x, frame.data[2].y])
        kept, lost = (part.var(axis=0, ddof=1).sum() for part in (feet, turning.points - feet))
        words = step.label.partition(":")[0].split()
        assert [float(words[i]) for i in (1, 4)] == pytest.approx([kept, lost], abs=0.11)
        assert float(words[1]) + float(words[4]) == pytest.approx(float(words[6]))


def test_the_three_tables_are_scikit_learns_reconstruction():
    values = planted(np.random.default_rng(0), 40, 9, [9, 4])
    whole, kept, remainder = interpret.split(pca_core.fit(values), 2)
    theirs = PCA(2, svd_solver="full").fit(values)
    rebuilt = theirs.inverse_transform(theirs.transform(values))
    assert np.allclose(whole, values - theirs.mean_)
    assert np.allclose(kept, rebuilt - theirs.mean_)
    assert np.allclose(remainder, values - rebuilt)


def test_uploaded_square_images_get_pictures_and_other_square_counts_do_not():
    digits = load_digits()
    large = np.kron(digits.images[:300], np.ones((2, 2))).reshape(300, -1)
    frame = pd.DataFrame(large).add_prefix("pixel").assign(label=digits.target[:300])
    before, after = interpret.pictures(analysed(csv_bytes(frame), scale="none"), 64)
    assert np.array_equal(before.reshape(10, -1), large[:10])
    assert np.allclose(after, before)
    rng = np.random.default_rng(0)
    for values in (rng.normal(size=(50, 100)), rng.normal(size=(50, 100)).cumsum(axis=1)):
        assert interpret.pictures(analysed(csv_bytes(values)), 3) is None


def test_tables_have_four_digits_and_escape_their_text():
    frame = pd.DataFrame({"<b>": [1234567.8, 0.5, 0.0], "Difference": [3.01e-32] * 3}, [*"<bc"])
    cells = as_html(frame).replace("</td>", "|").replace("<td>", "")
    assert "&lt;b&gt;" in cells
    assert all(row in cells for row in ("1,234,568|3.0e-32|", "0.5000|", ">0|"))


def test_time_across_leaves_the_circle_as_it_was():
    frame = table(40).assign(name=pd.date_range("2020-01-01", periods=40).strftime("%Y-%m-%d"))
    plain, timed = found(frame), found(frame, by_time=True, x=2, y=1)  # as the Across menu sets it
    assert timed.view.by_time
    assert scores.score_plot(timed).layout.yaxis.title.text.startswith("PC1")
    assert circle.correlation_circle(timed).to_json() == circle.correlation_circle(plain).to_json()
