"""`pca-explorer fit` as a whole process, beside the equivalent script."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil

from benchmarks import tables
from benchmarks.timing import best_times, bound, heading, peak_mb, row

OURS = [sys.executable, "-m", "pca_app", "fit"]
PEER = [sys.executable, Path(__file__).with_name("peer_script.py")]


def run(*words):
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def seconds_and_memory(*words):
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(words, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, peak_mb(process.pid))
        time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


def main():
    heading("The command")
    for shape in (tables.SMALL, tables.TALL, tables.WIDE):
        path = tables.csv_file(shape)
        row(
            tables.name(shape), *best_times(partial(run, *OURS, path), partial(run, *PEER, path)), 2
        )

    header, rows = tables.csv_file(tables.TALL).read_bytes().split(b"\n", 1)
    path, measured = tables.folder() / "long.csv", []
    for size in (400e6, 4e9):
        with path.open("wb") as file:
            file.write(header + b"\n")
            while file.tell() < size:
                file.write(
                    rows[: rows.index(b"\n", min(len(rows) - 1, int(size) - file.tell())) + 1]
                )
        measured.append(seconds_and_memory(*OURS, path, "--no-scale"))
    (_, shorter), (seconds, memory) = measured
    peer_seconds, _ = seconds_and_memory(*PEER, path, "--chunked")
    path.unlink()
    row("4 GB, against chunked `IncrementalPCA`", seconds, peer_seconds, 2)
    bound("4 GB, peak memory", memory, 500, "MB")
    row("4 GB, peak memory against ours on 400 MB", memory, shorter, 1 / 1.2, "MB")
