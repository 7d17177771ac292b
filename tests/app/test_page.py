"""The page's logic, without a browser."""

import html
import random
import re
import threading
import time
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from sklearn.decomposition import PCA
from streamlit.testing.v1 import AppTest

import pca_core
from pca_app.exports import exports
from pca_app.page.actions import Change
from pca_app.page.host import host
from pca_app.page.run import Run
from pca_app.sharing import links
from pca_app.sharing.archive import pack
from pca_core import datasets
from pca_core.settings import Measure, Tab, options
from tests.helpers import DATA, ROOT, SMALL, csv_bytes, planted, step_of

TABS = get_args(Tab.__value__)


@pytest.fixture
def app():
    st.cache_resource.clear()
    return run(AppTest.from_file(ROOT / "app.py", default_timeout=60))


def run(app):
    """The second run stands for the one that the browser's script asks for."""
    for _ in range(2):
        app.session_state["reading"] = True  # AppTest cannot open a fold
        app.run()
        assert not app.exception, "\n".join(app.exception[0].stack_trace) + app.exception[0].message
    return app


def words(app):
    return html.unescape(" ".join(element.proto.body for element in app.get("html")))


def headline(app):
    return re.search(r'id="pca-headline".*?>(.*?)<', words(app))[1]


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


def state(app):
    return app.session_state["session"].state


def change(app, **changes):
    """For the controls that AppTest cannot work: the slider, tabs and the table of roles."""
    app.session_state["session"].dispatch(Change(state(app).shown.table, changes))
    return run(app)


def visit(query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60)
    app.query_params.update(query)
    return run(app)


def test_the_address_is_a_working_link_for_public_data_and_empty_for_an_upload(app):
    set_value(app, "button_group", "mode", "Generate")
    set_value(app, "number_input", "recipe-seed", 7)
    change(app, k=5)
    assert headline(other := visit(app.query_params)) == headline(app)
    assert widget(other, "number_input", "recipe-seed").value == 7
    upload(app, (SMALL / "clean.csv").read_bytes())
    assert not app.query_params


@pytest.mark.parametrize("query", [{"s": "cut"}, {"share": "0" * 32}, {"share": "/etc/passwd"}])
def test_a_bad_link_gets_a_plain_message(query):
    assert "incomplete" in words(visit(query))


def test_bad_input_keeps_the_last_good_data_and_settings(app):
    upload(app, (SMALL / "clean.csv").read_bytes())
    change(app, k=2)
    for data, message in [(b"", "empty"), (b"\0\1\2", "binary"), (b"a,b\n1,2", "two rows")]:
        upload(app, data)
        assert message in words(app)
        assert headline(app) == "2 of 3 components keep 97.4% of the variance"


def test_a_damaged_link_leaves_the_controls_in_force():
    app = visit({"s": links.to_text(pack("iris", pca_core.Settings()))[:-32]})
    assert "incomplete" in words(app)
    assert "centred only" in words(set_value(app, "selectbox", "scale", "none"))


def test_an_upload_is_still_there_after_a_look_at_an_example(app):
    upload(app, (SMALL / "clean.csv").read_bytes())
    assert "of 13" in headline(set_value(app, "button_group", "mode", "Example"))
    assert "of 3" in headline(set_value(app, "button_group", "mode", "Upload"))


def test_a_refused_value_does_not_stay_in_its_control(app):
    set_value(app, "button_group", "mode", "Generate")
    for _ in range(3):
        set_value(app, "number_input", "recipe-rows", 10**9)
        assert "the limit is" in words(app)
        assert widget(app, "number_input", "recipe-rows").value == 200
    assert "300 rows" in words(set_value(app, "number_input", "recipe-rows", 300))


def test_a_failed_paste_keeps_its_text(app):
    set_value(app, "button_group", "mode", "Upload")
    for cells, kept in (("a\tb\n1\t2", "a\tb\n1\t2"), ("a\tb\n1\t2\n3\t7\n4\t1", "")):
        widget(app, "text_area", "paste").set_value(cells)
        next(button for button in app.button if button.label == "Analyse").click()
        assert widget(run(app), "text_area", "paste").value == kept
    assert "3 rows × 2 columns" in words(app)


@pytest.mark.parametrize("kind", ["xlsx", "xls"])
def test_a_sheet_that_fails_can_be_corrected_or_changed(app, kind):
    """The first sheet has the most numbers, but they are all the same."""
    upload(app, (DATA / f"three_sheets.{kind}").read_bytes())
    assert "Nothing varies" in words(app)
    assert "4 rows × 3 columns" in words(set_value(app, "selectbox", "sheet", "Good"))
    change(app, roles=(("a", "left out"),))
    assert "sheet “Stacked”" in words(set_value(app, "selectbox", "sheet", "Stacked"))
    assert "3 rows × 3 columns" in words(set_value(app, "number_input", "header_row", 7))
    assert "4 rows × 2 columns" in words(set_value(app, "selectbox", "sheet", "Good"))


def test_the_badge_and_the_check_tab_agree_on_a_check_that_another_visitor_ran(app):
    set_value(app, "button_group", "mode", "Generate")
    set_value(app, "number_input", "recipe-rows", 100_000)
    other = Run(replace(state(app), check_requested=state(app).shown.key), host())
    assert words(run(app)).lower().count("not checked") == 2
    summary = other.finished_check().summary
    assert words(run(app)).count(summary) == 2


def test_only_the_report_waits_for_a_slow_check(app):
    set_value(app, "button_group", "mode", "Generate")
    set_value(app, "number_input", "recipe-rows", 100_001)
    asked = Run(replace(state(app), check_requested=state(app).shown.key), host())
    offered = exports(asked.findings, asked.finished_check)
    assert [name for name, export in offered.items() if export.shows_check] == ["report.html"]
    assert asked.download(lambda _, check: check)() is None
    assert host().cache.peek(asked.key("check")) is None
    assert "matches" in asked.download(lambda _, check: check, with_check=True)().summary


def test_an_outdated_address_in_a_widgets_request_is_not_opened(app):
    before = dict(app.query_params)
    change(app, k=5)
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
    deadline = time.monotonic() + 60
    while "hecking against" in words(run(app)):
        assert time.monotonic() < deadline
    assert "✓ matches scikit-learn" in words(app)


def test_a_saved_analysis_shows_its_charts_and_says_that_it_has_no_rows(app):
    upload(app, (ROOT / "tests/data/shares/v1-analysis.pca").read_bytes())
    assert "the rows are not here" in words(app)
    for tab in TABS:
        needs_rows = "needs the rows" in words(change(app, tab=tab))
        assert needs_rows == (tab != "variables")
        assert bool(app.get("plotly_chart")) == (tab in ("check", "variables", "how_many"))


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
        *(
            (DATA / "cases" / name).read_bytes()
            for name in ("maxquant.txt", "code_near_the_data.csv")
        ),
        csv_bytes(labelled),
        csv_bytes(rng.normal(size=(6, 90))),
        csv_bytes(rng.normal(size=(90, 70))),
    ]


def expected_headline(choice, k):
    """By scikit-learn, from the source and settings alone: no cache of the page's is involved."""
    source, settings = choice.source, choice.settings
    X = pca_core.prepare(
        source.read(settings.reading, pca_core.Limits()), settings.preparation
    ).matrix
    power = {"standard": 1, "pareto": 0.5, "none": 0}[settings.preparation.scale]
    X = X / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1) ** power
    return min(X.shape), 100 * PCA(svd_solver="full").fit(X).explained_variance_ratio_[:k].sum()


def assert_controls_show_what_is_in_force(app):
    """Both the value on the server, and the default that a browser takes if it mounts one late."""
    now = state(app)
    page, choice = Run(now, host()), now.editing
    prepared = page.analysis.prepared
    reading = choice.settings.reading if now.rejected else prepared.table.guesses
    in_force = {
        **choice.settings.preparation,
        **vars(reading or choice.settings.reading),
        **vars(page.findings.view),
        **{
            f"recipe-{name}": value
            for name, value in getattr(choice.source.public, "__dict__", {}).items()
        },
        "transpose": bool((reading or choice.settings.reading).transpose),
        "fill_rank": getattr(
            step_of(page.analysis, "fill"), "rank", choice.settings.get("fill_rank")
        ),
        "across": page.findings.view.x,
        "rotate": page.findings.chosen.rotate,
        "window": getattr(
            step_of(page.analysis, "derivative"), "window", choice.settings.get("window")
        ),
        "z": page.findings.view.z or 0,
        "flipped": list(page.findings.view.flipped),
        "example": choice.source.public,
        "digits": now.digits > 4,
        "mode": now.mode,
    }
    controls = [*app.toggle, *app.selectbox, *app.multiselect, *app.button_group, *app.number_input]
    for control in (control for control in controls if name_of(control) not in ("odd", "compared")):
        expected, proto = in_force[name_of(control)], control.proto
        assert control.value == expected, control.key
        if control.type in ("toggle", "number_input"):
            assert proto.default == (expected or 0), control.key
        elif control.type == "selectbox":
            assert proto.default == (control.index or 0), control.key
        else:
            assert list(proto.default) == list(control.indices), control.key
    assert ("standardised" in words(app).partition("pca-facts")[2][:80]) == (
        now.shown.settings.get("scale") == "standard"
    )


@pytest.mark.parametrize("seed", range(4))
def test_controls_in_random_order_give_no_exception_and_no_stale_number(app, seed):
    rng, files = random.Random(seed), awkward_files()

    def some_roles():
        names = Run(state(app), host()).analysis.prepared.table.names
        role = rng.choice(["left out", "left out", "annotation", "row label", "measurement"])
        chosen = rng.choice([names, names[1:], rng.sample(names, 1)])
        change(app, roles=tuple((name, role) for name in chosen))

    def any_widget():
        widget = rng.choice(
            [
                *app.toggle,
                *app.selectbox,
                *app.button_group,
                *app.button,
                *app.number_input,
            ]
        )
        if widget.disabled:
            return
        if widget.type == "selectbox":
            choose = {
                "example": list(datasets.EXAMPLES),
                "x": [1],
                "y": [1],
                "measure": get_args(Measure.__value__),
                "transform": list(options()["transform"].choices),
                "scale": ["standard", "pareto", "none"],
            }
            if name_of(widget) in choose:
                widget.set_value(rng.choice(choose[name_of(widget)]))
        elif widget.type == "button_group":
            widget.set_value(
                rng.choice(
                    widget.options
                    if name_of(widget) == "mode"
                    else ["scores", "outliers", "losses", "new_rows"]
                )
            )
        elif widget.type == "number_input":
            widget.set_value(max(int(widget.min), rng.choice([1, 2, 3, 40])))
        else:
            widget.set_value(not widget.value)
        run(app)

    moves = [
        lambda: upload(app, rng.choice(files)),
        lambda: change(app, tab=rng.choice(TABS)),
        lambda: change(
            app, tab="samples", samples_view=rng.choice(["scores", "outliers", "losses"])
        ),
        lambda: change(
            app,
            k=60,
            x=rng.randint(1, 9),
            z=rng.choice([None, 3]),
            biplot=True,
            rotate=rng.choice(["varimax", "promax"]),
            flipped=(2,),
        ),
        lambda: change(app, missing=rng.choice(["auto", "drop", "impute"])),
        lambda: change(app, transpose=not state(app).shown.settings.reading.transpose),
        some_roles,
        *[any_widget] * 4,
    ]
    for _ in range(70):
        rng.choice(moves)()
        k, count, share = re.match(r"(\d+) of (\d+) .*?([\d.]+)%", headline(app)).groups()
        expected_count, expected_share = expected_headline(state(app).shown, int(k))
        assert (int(count), float(share)) == (
            expected_count,
            pytest.approx(expected_share, abs=0.1),
        )
        assert f'data-k="{k}"' in words(app)
        assert_controls_show_what_is_in_force(app)


def test_a_slow_table_shows_its_leading_components_and_then_the_rest(app, monkeypatch):
    monkeypatch.setattr("pca_core._pipeline.prepared._A_SECOND", 0)
    seen, completed = threading.Event(), pca_core.Analysis.completed
    monkeypatch.setattr(pca_core.Analysis, "completed", lambda a: seen.wait(60) and completed(a))
    values = planted(np.random.default_rng(0), 200, 60, [90, 40, 20])
    shares = PCA().fit(values / values.std(axis=0)).explained_variance_ratio_.cumsum()
    upload(app, csv_bytes(values))
    assert headline(app).startswith(f"2 of 60 components keep {shares[1]:.1%}")
    assert "finding the later components" in words(app)
    seen.set()
    deadline = time.monotonic() + 30
    while not headline(app).startswith(f"3 of 60 components keep {shares[2]:.1%}"):
        assert time.monotonic() < deadline
        run(app)
