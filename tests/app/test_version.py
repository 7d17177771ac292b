import shutil
import subprocess
import sys

import pytest

import pca_core
from pca_app.cli import main
from tests.helpers import ROOT


def python(*words, cwd=ROOT):
    command = [sys.executable, *words]
    return subprocess.check_output(command, cwd=cwd, text=True, timeout=120)


@pytest.mark.parametrize("words", [["--version"], ["fit", "--version"]])
def test_the_command_tells_its_version(words, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words)
    assert stop.value.code == 0
    assert capsys.readouterr().out == f"pca-explorer {pca_core.__version__}\n"


def test_a_clone_tells_its_own_version_and_not_the_installed_one(tmp_path):
    for package in ("pca_app", "pca_core"):
        shutil.copytree(ROOT / package, tmp_path / package)
    source = tmp_path / "pca_core/__init__.py"
    source.write_text(source.read_text().replace(pca_core.__version__, "9.8.7"))
    assert python("-m", "pca_app", "--version", cwd=tmp_path) == "pca-explorer 9.8.7\n"


def test_help_does_not_wait_for_the_library():
    report = "import atexit, sys; atexit.register(lambda: print('pca_core' in sys.modules))"
    said = python("-c", f"{report}; from pca_app.cli import main; main(['--help'])")
    assert "--version" in said
    assert said.endswith("False\n")
