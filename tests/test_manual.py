"""The manual's examples run, and so do those of the last release."""

import re
import shlex

import pytest

from pca_app.cli import main
from tests.helpers import DATA, ROOT


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "docs/library.md", DATA / "released_examples.md"],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "pca_core").symlink_to(ROOT / "pca_core")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert blocks
    for block in blocks:
        exec(block, names)
    for command in re.findall(r"^uv run pca-explorer (fit .*)", text, re.MULTILINE):
        assert main(shlex.split(command)) == 0
