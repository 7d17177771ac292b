import os
import sys

import pytest

from tests.browser.driving import CHROMIUM, Server, chromium
from tests.helpers import ROOT


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        assert not os.environ.get("CI"), "browser tests must run in CI, but Chromium is not on PATH"
        pytest.skip("Chromium is not on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with Server(PCA_EXPLORER_STORE=tmp_path_factory.mktemp("store")) as server:
        yield server


@pytest.fixture(params=["true", "false"], ids=["fastReruns on", "fastReruns off"])
def cold_server(request):
    """A plain `streamlit run app.py`, as on Community Cloud, that nobody has visited."""
    command = sys.executable, "-m", "streamlit", "run", ROOT / "app.py"
    with Server(*command, STREAMLIT_RUNNER_FAST_RERUNS=request.param) as server:
        yield server


@pytest.fixture(autouse=True)
def close_pages(browser):
    yield
    for context in browser.contexts:
        context.close()
