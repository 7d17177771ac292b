"""The page's logic, without a browser."""

import html
import random
import re

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from sklearn.decomposition import PCA
from streamlit.testing.v1 import AppTest

import pca_core
from pca_app.sharing import links
from pca_app.sharing.archive import pack
from pca_app.sources import File
from pca_core import datasets
from tests.helpers import ROOT, SMALL, csv_bytes, planted

TABS = ["Check", "Samples", "Variables", "How many?", "Derivation", "Data"]


@pytest.fixture
def app():
    st.cache_resource.clear()
    return run(AppTest.from_file(ROOT / "app.py", default_timeout=60))


def run(app):
    """A callback may redraw only part of the page; the second run shows all of it."""
    for _ in range(2):
        app.run()
        assert not app.exception, "\n".join(app.exception[0].stack_trace) + app.exception[0].message
    return app


def words(app):
    return html.unescape(" ".join(element.proto.body for element in app.get("html")))


def headline(app):
    return re.search(r'id="pca-headline">(.*?)<', words(app))[1]


def name_of(element):
    return (element.key or "").partition("--")[0]


def widget(app, kind, name):
    return next(element for element in getattr(app, kind) if name_of(element) == name)


def set_value(app, kind, key, value):
    widget(app, kind, key).set_value(value)
    return run(app)


def upload(app, data, name="table.csv"):
    set_value(app, "button_group", "mode", "Upload")
    app.sidebar.file_uploader[0].set_value((name, data, "text/csv"))
    return run(app)


def change(app, **changes):
    """For the controls that AppTest cannot work: tabs and the table of roles."""
    app.session_state["session"].change(**changes)
    return run(app)


def test_the_slider_and_the_target_update_each_other(app):
    assert headline(app) == "3 of 13 components keep 66.5% of the variance"
    set_value(app, "slider", "k", 5)
    assert widget(app, "number_input", "target").value == 80.2
    set_value(app, "number_input", "target", 90.0)
    assert widget(app, "slider", "k").value == 8
    assert headline(app) == "8 of 13 components keep 92.0% of the variance"


def test_the_address_is_a_working_link_for_public_data_and_empty_for_an_upload(app):
    set_value(app, "button_group", "mode", "Generate")
    set_value(app, "number_input", "recipe-seed", 7)
    set_value(app, "slider", "k", 5)
    other = AppTest.from_file(ROOT / "app.py", default_timeout=60)
    other.query_params.update(app.query_params)
    assert headline(run(other)) == headline(app)
    assert widget(other, "number_input", "recipe-seed").value == 7
    upload(app, (SMALL / "clean.csv").read_bytes())
    assert not app.query_params


@pytest.mark.parametrize("query", [{"s": "cut"}, {"share": "0" * 32}, {"share": "/etc/passwd"}])
def test_a_bad_link_gets_a_plain_message(app, query):
    app.query_params.clear()
    app.query_params.update(query)
    assert "incomplete" in words(run(app))


def test_bad_input_keeps_the_last_good_data_and_settings(app):
    upload(app, (SMALL / "clean.csv").read_bytes())
    set_value(app, "slider", "k", 2)
    for data, message in [(b"", "empty"), (b"\0\1\2", "binary"), (b"a,b\n1,2", "two rows")]:
        upload(app, data)
        assert message in words(app)
        assert headline(app) == "2 of 3 components keep 97.4% of the variance"


def test_a_damaged_link_leaves_the_controls_in_force(app):
    app.query_params["s"] = links.to_text(pack("iris", pca_core.Settings()))[:-32]
    assert "incomplete" in words(run(app))
    assert "centred only" in words(set_value(app, "toggle", "scale", False))


def test_an_upload_is_still_there_after_the_browsers_back_button(app):
    before = dict(app.query_params)
    upload(app, (SMALL / "clean.csv").read_bytes())
    app.query_params.update(before)
    assert "of 13" in headline(run(app))
    assert "of 3" in headline(set_value(app, "button_group", "mode", "Upload"))


def test_an_outdated_address_in_a_widgets_request_is_not_opened(app):
    before = dict(app.query_params)
    set_value(app, "slider", "k", 5)
    app.query_params.update(before)
    assert headline(set_value(app, "button_group", "mode", "Upload")).startswith("5 of 13")
    assert app.sidebar.file_uploader


def test_a_refused_file_can_be_read_with_another_option(app):
    upload(app, "длина,масса\n1,5\n2,3\n4,9\n".encode("cp1251"))
    assert "choose its encoding" in words(app)
    set_value(app, "selectbox", "encoding", "cp1251")
    assert "3 rows × 2 columns" in words(app)


def test_a_large_table_is_checked_only_on_request(app):
    set_value(app, "button_group", "mode", "Generate")
    set_value(app, "number_input", "recipe-rows", 100_000)
    assert "not checked" in words(app)
    assert "matches scikit-learn" not in words(app)
    next(button for button in app.button if button.label == "Run the check").click()
    while "hecking against" in words(run(app)):
        pass
    assert "✓ matches scikit-learn" in words(app)


def test_a_saved_analysis_shows_its_charts_and_says_that_it_has_no_rows(app):
    upload(app, (ROOT / "tests/data/shares/v1-analysis.pca").read_bytes())
    assert "the rows are not here" in words(app)
    for tab in TABS:
        needs_rows = "needs the rows" in words(change(app, tab=tab))
        assert needs_rows == (tab != "Variables")
        assert len(app.get("plotly_chart")) >= 2


def awkward_files():
    rng = np.random.default_rng(0)
    gappy = pd.DataFrame(np.exp(planted(rng, 30, 5, [9]))).mask(rng.random((30, 5)) < 0.15)
    labelled = gappy.assign(name=[f"n{i}" for i in range(30)], group=rng.choice([*"abc", None], 30))
    tiny = [
        b"a,b\n1,5\n2,3\n",
        b"a\n1.5\n2\n7\n",
        b"a,b,c\n1,2,3\n2,4,6\n4,8,12\n7,14,21\n",
        b"x,y\n",
    ]
    return [
        *tiny,
        csv_bytes(labelled),
        csv_bytes(rng.normal(size=(6, 90))),
        csv_bytes(rng.normal(size=(90, 70))),
    ]


def expected_headline(state, k):
    """By scikit-learn, from the source and settings alone: no cache of the page's is involved."""
    source, settings = state.source, state.settings
    if isinstance(source, File):
        table = pca_core.read(source.data, settings.reading)
    else:
        table = datasets.example(source) if isinstance(source, str) else datasets.generate(source)
    X = pca_core.prepare(table, settings.preparation).matrix
    if settings.preparation.scale:
        X = X / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    return min(X.shape), 100 * PCA(svd_solver="full").fit(X).explained_variance_ratio_[:k].sum()


@pytest.mark.parametrize("seed", range(4))
def test_controls_in_random_order_give_no_exception_and_no_stale_number(app, seed):
    rng, files = random.Random(seed), awkward_files()

    def some_roles():
        names = app.session_state["session"].analysis().prepared.table.names
        role = rng.choice(["left out", "left out", "annotation", "row label", "measurement"])
        chosen = rng.choice([names, names[1:], rng.sample(names, 1)])
        change(app, roles=tuple((name, role) for name in chosen))

    def any_widget():
        widget = rng.choice(
            [
                *app.toggle,
                *app.slider,
                *app.selectbox,
                *app.button_group,
                *app.button,
                *app.number_input,
            ]
        )
        if widget.disabled:
            return
        if widget.type == "slider":
            widget.set_value(rng.choice([1, int(widget.max), rng.randint(1, int(widget.max))]))
        elif widget.type == "selectbox":
            choose = {
                "example": list(datasets.EXAMPLES),
                "x": [1],
                "y": [1],
                "measure": widget.options,
            }
            if name_of(widget) in choose:
                widget.set_value(rng.choice(choose[name_of(widget)]))
        elif widget.type == "button_group":
            widget.set_value(rng.choice(widget.options))
        elif widget.type == "number_input":
            widget.set_value(
                type(widget.min)(max(widget.min, rng.choice([1, 2, 3, 40])))
                if name_of(widget) == "target"
                else max(int(widget.min), rng.choice([1, 2, 3, 40]))
            )
        else:
            widget.set_value(not widget.value)
        run(app)

    moves = [
        lambda: upload(app, rng.choice(files)),
        lambda: change(app, tab=rng.choice(TABS)),
        lambda: change(
            app, tab="Samples", samples_view=rng.choice(["Scores", "Outliers", "What k loses"])
        ),
        lambda: change(
            app,
            k=60,
            x=rng.randint(1, 9),
            z=rng.choice([None, 3]),
            biplot=True,
            varimax=True,
            flipped=(2,),
        ),
        lambda: change(app, missing=rng.choice(["auto", "drop", "impute"])),
        lambda: change(app, transpose=not app.session_state["session"].settings.reading.transpose),
        some_roles,
        *[any_widget] * 4,
    ]
    for _ in range(70):
        rng.choice(moves)()
        k, count, share = re.match(r"(\d+) of (\d+) .*?([\d.]+)%", headline(app)).groups()
        expected_count, expected_share = expected_headline(app.session_state["session"], int(k))
        assert (int(count), float(share)) == (
            expected_count,
            pytest.approx(expected_share, abs=0.1),
        )
        assert [slider.value for slider in app.slider] == [int(k)] * (expected_count > 1)
