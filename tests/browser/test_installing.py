"""The command, installed outside the checkout, serves the page with its theme."""

import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import pca_core
from tests.browser.driving import Server, open_page, settle
from tests.helpers import ROOT, SMALL

UV = os.environ.get("UV") or shutil.which("uv")


@pytest.mark.skipif(not UV, reason="uv is not on PATH")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_elsewhere(browser, tmp_path, origin):
    def uv(*words):
        command = [UV, "--quiet", "--no-config", *map(str, words)]
        subprocess.run(command, cwd=tmp_path, check=True, timeout=600)

    if origin == "wheel":
        uv("build", "--wheel", "--out-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
        assert package.name.startswith(f"pca_explorer-{pca_core.__version__}-")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git repository")
    uv("venv", "--python", sys.executable, "venv")
    uv("pip", "install", "--python", "venv", package)

    command = shutil.which("pca-explorer", path=next((tmp_path / "venv").glob("[bS]*")))
    with Server(command, SMALL / "clean.csv", cwd=tmp_path) as server:
        page = open_page(browser, server.url)
        settle(page)
        expect(page.locator("#pca-name")).to_have_text("clean.csv")
        expect(page.get_by_test_id("stSidebar")).to_have_css(
            "background-color", "rgb(243, 246, 249)"
        )
        expect(page.get_by_text("500MB per file")).to_be_visible()
