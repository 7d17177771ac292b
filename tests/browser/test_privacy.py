"""The server contacts no other host, and puts no upload or download on disk."""

import os
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import numpy as np
import openpyxl
import pytest

from tests.browser.driving import Server, click, download, opened, upload
from tests.helpers import ROOT, csv_bytes, planted


def recorded(log, *words):
    return sys.executable, "-m", "tests.browser.recording", log, *words


def connect(server, origin):
    """The status that a page of this origin gets for its WebSocket."""
    headers = {
        "Origin": origin,
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status


def test_nothing_leaves_the_server(browser, tmp_path):
    log, temporary, path = tmp_path / "log", tmp_path / "temporary", tmp_path / "mine.csv"
    path.write_bytes(csv_bytes(planted(np.random.default_rng(0), 12_000, 6, [20, 9])))
    temporary.mkdir()
    with Server(*recorded(log, "pca_app"), cwd=ROOT, TMPDIR=temporary) as server:
        assert connect(server, "http://elsewhere.test") == 403
        assert connect(server, server.url) == 101
        page = opened(browser, server)
        assert "contacted" not in (before := log.read_text())
        untouched = temporary.stat().st_mtime_ns  # native code passes no audit hook

        upload(page, path)
        click(page, "Download")
        for name in ("Report (HTML)", "Scores (CSV)", "Python script", "Saved analysis"):
            assert download(page, name).stat().st_size
        with download(page, "All tables (Excel)").open("rb") as file:
            assert openpyxl.load_workbook(file, read_only=True)["Scores"].max_row == 12_001
    assert log.read_text() == before
    assert temporary.stat().st_mtime_ns == untouched


@pytest.mark.parametrize("visited", [True, False], ids=["visited", "the manual's exception"])
def test_the_plain_script_looks_nothing_up_once_it_has_run(browser, tmp_path, visited):
    command = recorded(log := tmp_path / "log", "streamlit", "run", "app.py")
    with Server(*command, cwd=ROOT) as server:
        if visited:
            opened(browser, server)
        assert connect(server, "http://elsewhere.test") == 403
    assert ("contacted" in log.read_text()) != visited


@pytest.mark.parametrize("ours", [True, False], ids=["our config", "Streamlit's defaults"])
def test_a_headless_start_on_every_interface_looks_nothing_up(tmp_path, ours):
    """Only Streamlit's greeting is run, so nothing listens."""
    greeting = (
        "from streamlit import net_util; from streamlit.web import bootstrap;"
        "net_util.get_internal_ip = net_util.get_external_ip = lambda: print('looked up');"
        "bootstrap._print_url(False)"
    )
    settings = {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0", "STREAMLIT_SERVER_HEADLESS": "true"}
    said = subprocess.check_output(
        [sys.executable, "-c", greeting],
        cwd=ROOT if ours else tmp_path,
        env=os.environ | settings,
        text=True,
        timeout=120,
    )
    assert ("looked up" in said) != ours
