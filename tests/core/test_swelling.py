"""Under the limits for a 1 GB host, no file takes the command past its share of the memory."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

import pca_core
from pca_app.config import load_config
from pca_core.messages import progress_to
from tests.helpers import DATA, resident_mb
from tests.swelling import SWELLING, ods

LIMITS = load_config(50).limits
SMALL_HOST = {
    "PCA_EXPLORER_MAX_CELLS": LIMITS.cells,
    "PCA_EXPLORER_MAX_UNPACKED_MB": LIMITS.unpacked_mb,
    "PCA_EXPLORER_READING_MB": LIMITS.reading_mb,
}
READ = (
    "import sys, pca_core, pca_app.config as c\n"
    "try: pca_core.analyse(pca_core.read(sys.argv[1], limits=c.load_config(50).limits))\n"
    "except pca_core.PCAError as error: sys.exit(str(error))"
)


def watched(*command):
    """Its status and complaint, and the most megabytes that it and its children held together."""
    environment = os.environ | {name: str(value) for name, value in SMALL_HOST.items()}
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    peak, deadline = 0, time.monotonic() + 120
    with psutil.Popen([sys.executable, *command], env=environment, **pipes) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, resident_mb(process))
            if peak > 1500 or time.monotonic() > deadline:
                process.kill()
            time.sleep(0.005)
        return process.returncode, process.stderr.read(), peak


@pytest.mark.parametrize("name", SWELLING)
def test_a_file_that_swells_gets_a_result_or_a_message(name, tmp_path):
    (path := tmp_path / name).write_bytes(SWELLING[name]())
    status, complaint, peak = watched("-c", READ, path)
    assert (status == 0) == (name == "lists.parquet"), complaint
    assert status == 0 or "the limit" in complaint or "MB of memory" in complaint
    assert peak < 500


@pytest.mark.parametrize("name", ["far.ods", "far.xlsx", "repeated.parquet", "prefixes.parquet"])
def test_the_command_behaves_alike(name, tmp_path):
    (path := tmp_path / name).write_bytes(SWELLING[name]())
    status, complaint, peak = watched("-m", "pca_app", "fit", path)
    assert (status, complaint.count("\n")) == (2, 1)
    assert peak < 500


@pytest.mark.parametrize("name", ["three_sheets.xlsx", "three_sheets.xls", "cases/stata.dta"])
def test_a_child_reads_what_the_process_itself_would(name):
    data, reading = (DATA / name).read_bytes(), pca_core.Reading(sheet="Good")
    here, there = (pca_core.read(data, reading, limits) for limits in (None, LIMITS))
    assert (there.names, there.notes, there.values.tobytes()) == (
        here.names,
        here.notes,
        here.values.tobytes(),
    )
    assert pca_core.sheet_names(data, LIMITS) == list(here.sheets)


def test_a_childs_errors_arrive_whole():
    with pytest.raises(
        pca_core.PCAError, match=r"^The sheet .* the limit is 4\. Use fewer rows[^.]*\.$"
    ):
        pca_core.read(ods(1, 1), limits=replace(LIMITS, cells=4))
    with pytest.raises(pca_core.PCAError, match="workbook file is damaged"):
        pca_core.read(ods(1, 1)[:-30], limits=LIMITS)


def test_a_child_goes_when_its_work_is_abandoned():
    def abandon(*_):
        raise KeyboardInterrupt

    before = psutil.Process().children()
    with pytest.raises(KeyboardInterrupt), progress_to(abandon):
        pca_core.read(SWELLING["far.xlsx"](), limits=LIMITS)
    assert psutil.Process().children() == before
