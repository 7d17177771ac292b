"""Twenty visitors at once, on loopback, against the configuration for a 1 GB host.

Each uploads a table of its own, moves the slider and shares, round after round. Then they do the
same, at the same moments on a fresh server, beside one who uploads files that swell, and starts
large jobs and walks away from them. The slowest gestures are those that coincide, so only crowds
that keep one timetable can be compared.
"""

import multiprocessing
import os
import random
import re
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from itertools import accumulate, count, cycle, repeat
from pathlib import Path

import numpy as np
import psutil

from benchmarks import tables
from benchmarks.timing import bound
from benchmarks.visitor import Visitor, uploader
from pca_app.sharing import links
from pca_app.sharing.archive import pack
from pca_core import Settings
from pca_core.datasets import Recipe
from tests.browser.driving import Server
from tests.helpers import resident_mb
from tests.swelling import SWELLING

VISITORS, ROUNDS = 20, 4
APP = Path(__file__).parent.parent / "app.py"
# Between a visitor's gestures, in seconds.
THINKING = 2, 6


def own_table(visitor, turn):
    """A file that no other visitor or round has, and its cumulative ratios by NumPy."""
    shape = 5_000 + 100 * visitor + turn, 12 + visitor
    frame = tables.frame(shape, seed=1 + 100 * visitor + turn)
    values = np.linalg.eigvalsh(np.corrcoef(frame.to_numpy().T))[::-1]
    return frame.write_csv().encode(), frame.height, values.cumsum() / values.sum()


def timetable(seed):
    """The moments of one visitor's gestures, from now on."""
    think, start = random.Random(seed), time.perf_counter()
    return (start + wait for wait in accumulate(think.uniform(*THINKING) for _ in count()))


def visit(visitor, own_tables, moments, times):
    @contextmanager
    def timed(what):
        time.sleep(max(0, next(moments) - time.perf_counter()))
        start = time.perf_counter()
        yield
        times[what].append(time.perf_counter() - start)

    for data, rows, ratios in own_tables:
        own = {
            k: (f"{rows:,} rows", f"{k} of {len(ratios)} components keep {ratios[k - 1]:.1%}")
            for k in (3, 5)
        }
        with timed("Upload, until it is checked"):
            visitor.upload("mine.csv", data).wait_for(*own[3], "✓ matches")
        with timed("A move of k, on the server"):
            visitor.move_slider(5).wait_for(*own[5])
        with timed("A stored link"):
            visitor.set("Share", bool_value=True).wait_for("Anyone with the link")
            visitor.click("Create link").wait_for(*own[5], "Link to send")
        visitor.set("Share", bool_value=False).wait_for()


def trouble(url, swelling, large, done):
    """Returns how many times it sent a file and left a job.

    It stands for another computer, so it has a process of its own, which yields the cores.
    """
    os.nice(19)
    rounds = 0
    for seed, (name, data) in zip(count(), cycle(swelling.items())):
        if done.is_set():
            break
        uploader(url).upload(name, data).wait_for(re.escape(name)).close()
        if seed % 2:
            recipe = Recipe(3_000, 3_000, "uniform", seed=seed)
            leaving = Visitor(url, f"s={links.to_text(pack(recipe, Settings()))}")
        else:
            leaving = uploader(url).upload("large.csv", large + b"\n" * seed)
        time.sleep(1)
        leaving.close()
        rounds += 1
    return rounds


@contextmanager
def troublemaker(url):
    """At work within the block. Afterwards the future that it gives has its rounds."""
    swelling = {name: make() for name, make in SWELLING.items()}
    large = tables.frame((2_000, 2_000)).write_csv().encode()
    fresh = multiprocessing.get_context("spawn")
    with fresh.Manager() as shared, ProcessPoolExecutor(1, fresh) as pool:
        done = shared.Event()
        pool.submit(own_table, 0, 0).result()  # so that its imports are done
        try:
            yield pool.submit(trouble, url, swelling, large, done)
        finally:
            done.set()


def crowd(company):
    """Each gesture's times, the peak of memory, and what the context `company(url)` gives."""
    own = [[own_table(n, turn) for turn in range(ROUNDS)] for n in range(VISITORS)]
    times = defaultdict(list)
    with server_with_peak() as (server, peak):
        first, *visitors = [uploader(server.url) for _ in range(1 + VISITORS)]
        # An untimed round, or the server's imports would be the slowest gestures of both crowds.
        visit(first, [own_table(0, ROUNDS)], repeat(0), defaultdict(list))
        first.close()
        with company(server.url) as given, ThreadPoolExecutor(VISITORS) as pool:
            list(pool.map(visit, visitors, own, map(timetable, range(VISITORS)), repeat(times)))
        for visitor in visitors:
            visitor.close()
    return times, peak[0], given


@contextmanager
def server_with_peak():
    """The second is a list of the most megabytes that it and its children have held together."""
    command, peak, done = (sys.executable, "-m", "streamlit", "run", APP), [0], threading.Event()
    store = tempfile.mkdtemp(dir=tables.folder())
    with Server(*command, PCA_EXPLORER_STORE=store, STREAMLIT_LOGGER_LEVEL="error") as server:
        process = psutil.Process(server.process.pid)

        def watch():
            while not done.wait(0.02):
                with suppress(psutil.Error):
                    peak[0] = max(peak[0], resident_mb(process))

        threading.Thread(target=watch, daemon=True).start()
        yield server, peak
        done.set()


def five_large_uploads():
    with server_with_peak() as (server, peak):
        visitors = [uploader(server.url) for _ in range(5)]
        for seed, visitor in enumerate(visitors):
            data = tables.frame((76_000, 50), seed).write_csv().encode()
            visitor.upload("large.csv", data).wait_for("76,000 rows", "3 of 50")
        for visitor in visitors:
            visitor.move_slider(4).wait_for("76,000 rows", "4 of 50")
            visitor.close()
    return peak[0]


def main():
    calm, _, _ = crowd(nullcontext)
    troubled, peak, rounds = crowd(troublemaker)
    print("\n## Load\n\n| Case | Alone | Beside the troublemaker | Ratio | Target |")
    print("|---|--:|--:|--:|---|")
    for what in calm:
        for name, measure in (("median", np.median), ("slowest", np.max)):
            before, after = measure(calm[what]), measure(troubled[what])
            verdict = f"at most 2, {'met' if after <= 2 * before else 'MISSED'}"
            print(
                f"| {what}, {name} | {before:.2g} s | {after:.2g} s | {after / before:.2f} | {verdict} |"
            )
    bound(
        f"Peak memory, with {rounds.result()} swelling files and as many abandoned jobs",
        peak,
        1000,
        "MB",
    )
    bound("Peak memory, five visitors with 36 MB each", five_large_uploads(), 1000, "MB")
