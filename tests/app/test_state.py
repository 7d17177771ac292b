"""The page's actions, with no Streamlit."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from pca_app.page.actions import (
    Change,
    Edit,
    Loaded,
    Open,
    Refused,
    Regenerate,
    Resume,
    Switch,
    Tell,
    apply,
)
from pca_app.page.state import Choice, State
from pca_app.sources import Example, upload
from pca_core import Settings
from pca_core.messages import Add, Remove
from tests.helpers import ROOT

FILE, OTHER = upload("a.csv", b"a"), upload("b.csv", b"b")
IRIS = Example("iris")
WINE = State().shown.table


def leave_out(row):
    return Change(WINE, {"dropped_rows": Add((row,))})


def after(*actions, state=State()):  # noqa: B008
    """`...` stands for the end of whatever is being loaded."""
    for action in actions:
        state = apply(state, Loaded(state.requested.key) if action is ... else action)
    return state


@pytest.mark.parametrize("late", [Loaded(Choice.of(FILE).key), Refused(Choice.of(FILE).key, "no")])
@pytest.mark.parametrize(
    "moving_on", [Switch("Example"), Switch("Generate"), Open(IRIS), Open(OTHER)]
)
def test_a_late_result_changes_nothing(moving_on, late):
    for state in (after(Open(FILE), moving_on), after(Open(FILE), moving_on, ...)):
        assert apply(state, late) == state


@pytest.mark.parametrize(
    "action",
    [
        leave_out(17),
        Change(WINE, {"dropped_rows": Remove((3,))}),
        Change(WINE, {"roles": Add((("ash", "left out"),))}),
        Edit({"log": True}),
    ],
)
def test_a_repeated_action_changes_nothing_more(action):
    start = after(leave_out(3), leave_out(4), ...)
    once = after(action, ..., state=start).shown
    assert once != start.shown
    assert after(action, action, ..., state=start).shown == once
    assert after(action, ..., action, state=start).editing == once


@pytest.mark.parametrize("action", [leave_out(17), Change(WINE, {"k": 9}), Regenerate("rows", 9)])
def test_an_action_for_other_data_changes_nothing(action):
    iris = after(Open(IRIS), ...)
    assert apply(iris, action) == iris
    assert after(Open(IRIS), action, ...).shown == iris.shown


def test_changes_made_during_a_load_all_count():
    state = after(Edit({"log": True}), Change(WINE, {"k": 7}), leave_out(1), leave_out(2), ...)
    assert state.shown.settings == Settings().changed(log=True, k=7, dropped_rows=(1, 2))


def test_the_open_tab_survives_other_data_but_yields_to_a_link():
    start = after(Change(WINE, {"tab": "data", "k": 9}))
    for action in (Open(IRIS), Open(FILE), Switch("Generate")):
        view = after(action, ..., state=start).shown.settings.view
        assert (view.tab, view.k) == ("data", None)
    assert after(Open(IRIS, Settings()), ..., state=start).shown.settings.view.tab == "check"


def test_a_file_left_during_its_load_is_there_on_return():
    assert after(Open(FILE), Switch("Example"), ..., Switch("Upload"), ...).shown.source == FILE
    state = after(Open(OTHER), ..., Open(FILE), Switch("Example"), ..., Switch("Upload"), ...)
    assert state.shown.source == FILE


def test_a_reload_resumes_a_file_only_at_its_own_address_and_not_past_a_dead_link():
    earlier = after(Open(FILE), ..., Edit({"scale": False}), ...)
    assert after(Resume(earlier, same_address=True)) == earlier
    assert after(Tell("deleted"), Resume(earlier, same_address=True)).shown == State().shown
    elsewhere = after(Open(IRIS), ..., Resume(earlier, same_address=False))
    assert elsewhere.shown.source == IRIS
    assert after(Switch("Upload"), ..., state=elsewhere).shown == earlier.shown


def test_the_actions_need_no_streamlit():
    code = "import sys, pca_app.page.actions; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_no_module_of_the_app_imports_itself_by_way_of_others():
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "pca_app").rglob("*.py")
    }
    imports = {
        module: {
            f"{node.module}.{name.name}" if f"{node.module}.{name.name}" in paths else node.module
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.ImportFrom)
            for name in node.names
        }
        for module, path in paths.items()
    }
    assert set(TopologicalSorter(imports).static_order()) >= set(paths)
