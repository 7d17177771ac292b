"""One visitor's work and files do not get in another's way."""

import gc
import os
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import streamlit as st

from pca_app import jobs, sources
from pca_app.cache import Cache
from pca_app.jobs import Jobs
from pca_app.page.host import host
from pca_app.page.session import Session
from pca_app.sharing import links
from pca_app.sharing.archive import pack
from pca_app.turns import need, turn
from pca_core import Limits, Settings
from pca_core._solver.threads import thread_count
from pca_core.datasets import Recipe
from pca_core.messages import report_progress
from tests.app.test_page import change, headline, set_value, state, upload, visit, words
from tests.helpers import csv_bytes, planted

LARGE = 10**9


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def collect():
    gc.unfreeze()
    gc.collect()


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

    until(lambda: collect() or analysed() is None)  # no open session keeps a table
    assert headline(change(first, k=4)).startswith("4 of 10")
    assert "first.csv" in words(first)


def test_only_the_same_bytes_share_results_and_they_are_held_once(monkeypatch):
    monkeypatch.setattr(sources, "_uploads", weakref.WeakValueDictionary())
    data = table(0)
    altered = data[:-2] + (b"1" if data[-2:-1] == b"0" else b"0") + data[-1:]
    first, again, other = (
        sources.upload(name, bytes(bytearray(content)))
        for name, content in [("Ann's", data), ("Bo's", data), ("Cy's", altered)]
    )
    assert first.key == again.key != other.key
    assert (again.name, again.data, other.data) == ("Bo's", data, altered)
    assert again.data is first.data
    assert sources.uploaded_bytes() == 2 * len(data)


def test_an_idle_server_frees_an_upload_that_was_alive_when_it_started(monkeypatch):
    from pca_app.page import host as hosting

    monkeypatch.setattr(hosting, "_FIRST_ROUND", 0)
    monkeypatch.setattr(hosting, "_NEXT_ROUND", 0.05)
    session = {"upload": sources.upload("first.csv", b"a,b\n1,5\n2,3")}
    session["itself"], held = session, weakref.ref(session["upload"])  # as in Streamlit's
    st.cache_resource.clear()
    host()
    del session
    until(lambda: held() is None)
    st.cache_resource.clear()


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


def test_a_closed_tab_gives_up_its_large_upload_and_an_open_one_does_not(small_host, monkeypatch):
    monkeypatch.setattr(sources, "_uploads", weakref.WeakValueDictionary())
    closed, still_open = (upload(visit({}), table(seed), f"{seed}.csv") for seed in (0, 1))
    gone = closed.session_state["session"]
    gc.freeze()  # as housekeeping may at any time
    monkeypatch.setattr(Session, "is_closed", property(lambda one: one is gone))
    assert "40,000 rows" in words(upload(visit({}), table(2)))
    assert host().state_of(gone.token) is None
    assert "1.csv" in words(change(still_open, k=4))


@pytest.mark.parametrize("is_closed", [True, False])
def test_the_last_large_result_makes_way_once_its_tab_is_closed(small_host, monkeypatch, is_closed):
    app = upload(visit({}), b"a,b\n1,5\n2,3\n4,9")
    key = (*state(app).shown.key, "large")
    host().cache.put(key, bytes(host().config.cache_bytes // 2))
    monkeypatch.setattr(Session, "is_closed", is_closed)
    host().make_room(host().config.cache_bytes)
    assert (host().cache.peek(key) is None) == is_closed


def test_a_run_that_is_cut_short_leaves_no_upload_with_streamlit(small_host, monkeypatch):
    app, data = set_value(visit({}), "button_group", "mode", "Upload"), b"a,b\n1,5\n2,3\n4,9"
    app.sidebar.file_uploader[0].set_value(("table.csv", data, "text/csv"))
    monkeypatch.setattr("pca_app.page.layout._load", lambda visitor: st.stop())
    app.run()
    assert state(app).requested.source.data == data
    assert app.session_state["session"].widgets["upload"].value.getvalue() == b""


def test_a_closed_tabs_upload_goes_when_its_hour_is_over(small_host, monkeypatch):
    apps = [upload(visit({}), b"a,b\n1,5\n2,3\n4,%d" % last) for last in (7, 8, 9)]
    expired, recent, still_open = (app.session_state["session"] for app in apps)
    held = [weakref.ref(one.state.shown.source) for one in (expired, recent, still_open)]
    monkeypatch.setattr(Session, "is_closed", property(lambda one: one is not still_open))
    for one in (expired, still_open):
        host().states.forget(one.token)
    host().forget_expired()
    until(lambda: collect() or held[0]() is None)
    assert held[1]() and held[2]()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a thread has no priority of its own")
def test_in_a_crowd_work_keeps_to_one_core_and_only_large_work_yields():
    def seen(size, crowded):
        with turn():
            need(size, crowded)
            return thread_count(), os.getpriority(os.PRIO_PROCESS, 0)

    def on_own_thread(*arguments):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(seen, *arguments).result()

    before = cores, priority = thread_count(), os.getpriority(os.PRIO_PROCESS, 0)
    assert on_own_thread(LARGE, False) == before
    assert on_own_thread(1000, True) == (1, priority)
    assert on_own_thread(LARGE, True) == (1, 19)
    assert (thread_count(), os.getpriority(os.PRIO_PROCESS, 0)) == (cores, priority)
