"""One visitor's work and files do not get in another's way."""

import gc
import threading
import time
import weakref

import numpy as np
import pytest
import streamlit as st

from pca_app import jobs, sources
from pca_app.cache import Cache
from pca_app.jobs import Jobs
from pca_app.page.host import host
from pca_app.sharing import links
from pca_app.sharing.archive import pack
from pca_app.turns import need, turn
from pca_core import Limits, Settings
from pca_core.datasets import Recipe
from pca_core.messages import report_progress
from tests.app.test_page import change, headline, state, upload, visit, words
from tests.helpers import csv_bytes, planted

LARGE = 10**9


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def endless(started, ended):
    def work():
        try:
            with turn():
                need(LARGE)
                started.set()
                until(lambda: report_progress("Working", 0))
        finally:
            ended.set()

    return work


def test_slow_work_does_not_hold_up_its_caller():
    work, release = Jobs(Cache(10**6)), threading.Event()
    assert work.start("job", lambda: release.wait(30) and "done", "Ann") is None
    assert work.still_running(["job"], "Ann")
    release.set()
    until(lambda: not work.still_running(["job"], "Ann"))
    assert work.start("job", lambda: "again", "Ann") == "done"


def test_a_failure_reaches_the_visitor():
    work = Jobs(Cache(10**6))
    with pytest.raises(ZeroDivisionError):
        work.start("job", lambda: 1 / 0, "Ann", patience=30)


def test_work_goes_on_while_anyone_awaits_it_and_small_work_goes_past(monkeypatch):
    work, started, ended = Jobs(Cache(10**6)), threading.Event(), threading.Event()
    for visitor in ("Ann", "Bo"):
        work.start("first", endless(started, ended), visitor)
    assert started.wait(30)
    queued = [(threading.Event(), threading.Event()) for _ in range(5)]
    for key, events in enumerate(queued):
        work.start(key, endless(*events), "Ann")
    assert sources.Example("iris").load(Settings(), Limits(), Cache(10**8)).n_rows == 150

    work.abandon("Ann")
    assert all(gone.wait(30) and not begun.is_set() for begun, gone in queued)
    assert work.still_running(["first"], "Bo")
    monkeypatch.setattr(jobs, "_FORGOTTEN_SECONDS", 0.05)  # and Bo stops asking
    assert ended.wait(30)


@pytest.fixture
def small_host(monkeypatch):
    monkeypatch.setenv("PCA_EXPLORER_CACHE_MB", "12")
    st.cache_resource.clear()
    gc.collect()
    yield
    st.cache_resource.clear()


def table(seed):
    return csv_bytes(planted(np.random.default_rng(seed), 40_000, 10, [20, 9, 5]).round(5))


def test_uploads_count_against_the_budget_and_displace_no_other_visitors(small_host, monkeypatch):
    monkeypatch.setattr(sources, "_uploads", weakref.WeakValueDictionary())
    first = upload(visit({}), table(0), "first.csv")
    analysed = weakref.ref(host().cache.peek(state(first).shown.key).prepared.table.values)
    second, third = (upload(visit({}), table(seed)) for seed in (1, 2))
    assert "40,000 rows" in words(second)
    assert "no room just now" in words(third)
    assert "3 rows" in words(upload(third, b"a,b\n1,5\n2,3\n4,9"))

    until(lambda: gc.collect() < 0 or analysed() is None)  # no open session keeps a table
    assert headline(change(first, k=4)).startswith("4 of 10")
    assert "first.csv" in words(first)


def test_a_check_that_would_pass_the_budget_is_not_offered(small_host):
    app = visit({"s": links.to_text(pack(Recipe(100_000, 12), Settings()))})
    assert "too large for this server" in words(app)
    assert "Run the check" not in [button.label for button in app.button]


@pytest.mark.parametrize(("works", "k"), [(True, 2), (False, 3)])
def test_a_late_suggestion_moves_k_only_if_the_visitor_has_not_begun(works, k, monkeypatch):
    from pca_app.page import run

    st.cache_resource.clear()
    app, release, suggest = visit({}), threading.Event(), run.suggest_k
    monkeypatch.setattr(run, "suggest_k", lambda result: release.wait(30) and suggest(result))
    change(app, tab="samples")
    upload(app, csv_bytes(planted(np.random.default_rng(0), 300, 10, [30, 20, 10])))
    assert headline(app).startswith("2 of 10")
    if works:
        next(menu for menu in app.selectbox if menu.label == "Up").set_value(3)
        app.run()
    release.set()
    until(lambda: host().cache.peek((*state(app).shown.key, "suggestion")) or not app.run())
    assert headline(app.run()).startswith(f"{k} of 10")
