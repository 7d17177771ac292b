"""A stream or a cluster gives what memory gives."""

import gzip
import json
import os
import subprocess
import sys
import threading
import time

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from numpy.testing import assert_allclose

import pca_core
from pca_app.cli import main
from pca_core import Limits, PCAError, Settings
from tests.browser.driving import free_port
from tests.core.test_accuracy import with_spectrum
from tests.helpers import csv_bytes

N = 12_000
TINY = Limits(cells=10)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr("pca_core._reading.text.PART_BYTES", 30_000)
    monkeypatch.setattr("pca_core._reading.frames._PART_CELLS", 10_000)


@pytest.fixture
def messy():
    """What decides several roles comes only late."""
    rng, row = np.random.default_rng(0), np.arange(N)
    frame = pd.DataFrame(
        1e8 + rng.normal(size=(N, 3)) @ rng.normal(size=(3, 3)), columns=list("abc")
    )
    return frame.assign(
        n=row,
        late=np.where(row < 9000, 0, rng.normal(size=N)),
        coded=np.where((row > 11_000) & (row % 50 == 0), -999, rng.normal(size=N)),
        fading=np.where(row < 4000, rng.normal(size=N), np.nan),
        kind=rng.choice(["x", "y"], N),
        only_in_gappy_rows=np.where(row == 11_050, 2.5, 1.5),
    )


def assert_same(streamed, in_memory, rtol=1e-9):
    assert isinstance(streamed, pca_core.RowlessAnalysis)
    assert isinstance(in_memory, pca_core.TableAnalysis)
    for name in ("features", "left_out", "n_rows"):
        assert getattr(streamed, name) == getattr(in_memory, name)
    assert streamed.result.n_samples == in_memory.result.n_samples
    assert_allclose(streamed.result.explained_variance, in_memory.result.explained_variance, rtol)
    assert_allclose(streamed.result.components, in_memory.result.components, atol=1e-7)


FORMS = {
    "csv": csv_bytes,
    "european": lambda f: b"Title\n\n" + csv_bytes(f, sep=";", decimal=",", na_rep="?") + b"\nNote",
    "gzip": lambda f: gzip.compress(csv_bytes(f), 1),
    "utf-16": lambda f: csv_bytes(f).decode().encode("utf-16"),
    "parquet": lambda f: f.to_parquet(index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_past_the_limit_is_streamed_by_the_same_rules(tmp_path, messy, form):
    (path := tmp_path / "table").write_bytes(FORMS[form](messy))
    streamed = pca_core.analyse_files([path], limits=TINY)
    assert streamed.features == ["a", "b", "c", "late", "coded"]
    assert_same(streamed, pca_core.analyse_files([path]))


def test_files_are_matched_by_column_name(tmp_path, messy):
    paths = [tmp_path / name for name in ("1.csv", "2.parquet", "whole.csv")]
    messy[:5000].to_csv(paths[0], index=False)
    messy.iloc[5000:, ::-1].to_parquet(paths[1], index=False)
    messy.to_csv(paths[2], index=False)
    assert_same(pca_core.analyse_files(paths[:2], limits=TINY), pca_core.analyse_files(paths[2:]))
    assert_same(pca_core.analyse_files(paths[2:], limits=TINY), pca_core.analyse_files(paths[:2]))


def test_small_eigenvalues_survive_streaming(tmp_path):
    values = np.logspace(0, -8, 6)
    (path := tmp_path / "t.csv").write_bytes(
        csv_bytes(with_spectrum(np.random.default_rng(0), N, 6, values))
    )
    streamed = pca_core.analyse_files([path], Settings().changed(scale=False), TINY)
    assert_allclose(streamed.result.singular_values, values, rtol=1e-8)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"transpose": True}, "Transposing"),
        ({"dropped_rows": (3,)}, "single rows"),
        ({"missing": "impute"}, "Filling"),
    ],
)
def test_what_cannot_be_streamed_is_refused(tmp_path, messy, changes, message):
    (path := tmp_path / "t.csv").write_bytes(csv_bytes(messy))
    with pytest.raises(PCAError, match=f"the limit is 10.*{message}.*cannot be streamed"):
        pca_core.analyse_files([path], Settings().changed(**changes), TINY)


def test_a_large_file_that_needs_memory_gets_it_while_within_the_limits(
    tmp_path, messy, monkeypatch
):
    monkeypatch.setattr("pca_core._pipeline.files.STREAM_ABOVE", 0)
    (path := tmp_path / "t.csv").write_bytes(csv_bytes(messy))
    assert isinstance(pca_core.analyse_files([path]), pca_core.RowlessAnalysis)
    assert pca_core.analyse_files([path], Settings().changed(missing="impute")).result.filled.any()


@pytest.fixture
def cluster(tmp_path):
    address = f"tcp://127.0.0.1:{free_port()}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = ["scheduler", "--port", address.rpartition(":")[2], *local]
    worker = [
        "worker",
        address,
        "--no-nanny",
        "--nthreads",
        "1",
        "--local-directory",
        str(tmp_path),
        *local,
    ]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *words], stderr=subprocess.DEVNULL)
        for words in (scheduler, worker, worker)
    ]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait(60)


def test_two_workers_match_memory_even_when_one_is_killed(cluster, tmp_path, messy, capsys):
    client, workers = cluster
    X = messy[list("abc")]
    expected = pca_core.fit(X).explained_variance
    assert_allclose(
        pca_core.fit(da.from_array(X.to_numpy(), (1000, 2))).explained_variance, expected, 1e-9
    )
    assert_allclose(
        pca_core.fit(dd.from_pandas(X, npartitions=5)).explained_variance, expected, 1e-9
    )

    (path := tmp_path / "t.csv").write_bytes(csv_bytes(messy))
    command = ["fit", str(path), "--json", "--scheduler", client.scheduler.address]
    in_memory = pca_core.analyse_files([path]).result.explained_variance
    assert main(command) == 0
    assert_allclose(json.loads(capsys.readouterr().out)["explained_variance"], in_memory, 1e-9)

    victim, log = workers[0], tmp_path / "blocks"

    def slowly(block):
        with log.open("a") as file:
            print(os.getpid(), file=file)
        time.sleep(0.05)
        return block

    def kill_midway():
        for _ in range(3000):
            if log.exists() and log.read_text().split().count(str(victim.pid)) >= 5:
                return victim.kill()
            time.sleep(0.01)
        return None

    killer = threading.Thread(target=kill_midway)
    killer.start()
    blocks = da.from_array(X.to_numpy(), (300, 3)).map_blocks(slowly, meta=np.empty((0, 0)))
    result = pca_core.fit(blocks)
    assert victim.poll() is not None
    killer.join(60)
    assert_allclose(result.explained_variance, expected, 1e-9)
    assert main(command) == 0
