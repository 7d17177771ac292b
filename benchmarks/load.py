"""Twenty visitors at once, on loopback, against the configuration for a 1 GB host.

Each uploads a table of its own, moves the slider and shares, round after round. Then they do the
same beside one who uploads files that swell, and starts large jobs and walks away from them.
"""

import random
import re
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count, cycle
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


def visit(visitor, own_tables, seed, times):
    think = random.Random(seed)

    @contextmanager
    def timed(what):
        time.sleep(think.uniform(*THINKING))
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
    """Returns how many times it sent a file and left a job."""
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


def crowd(visitors, first_turn):
    turns, times = range(first_turn, first_turn + ROUNDS), defaultdict(list)
    own = [[own_table(n, turn) for turn in turns] for n in range(len(visitors))]
    with ThreadPoolExecutor(len(visitors)) as pool:
        list(pool.map(lambda n: visit(visitors[n], own[n], n, times), range(len(visitors))))
    return times


@contextmanager
def server_with_peak():
    """The second is a list of the most megabytes that it and its children have held together."""
    command, peak, done = (sys.executable, "-m", "streamlit", "run", APP), [0], threading.Event()
    store = tables.folder() / "store"
    with Server(*command, PCA_EXPLORER_STORE=store, STREAMLIT_LOGGER_LEVEL="error") as server:
        process = psutil.Process(server.process.pid)

        def watch():
            while not done.wait(0.02):
                with suppress(psutil.Error):
                    held = sum(p.memory_info().rss for p in [process, *process.children()])
                    peak[0] = max(peak[0], held / 1e6)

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
    swelling = {name: make() for name, make in SWELLING.items()}
    large, done = tables.frame((2_000, 2_000)).write_csv().encode(), threading.Event()
    with server_with_peak() as (server, peak), ThreadPoolExecutor(1) as pool:
        visitors = [uploader(server.url) for _ in range(VISITORS)]
        calm = crowd(visitors, 0)
        troubling = pool.submit(trouble, server.url, swelling, large, done)
        try:
            troubled = crowd(visitors, ROUNDS)
        finally:
            done.set()
        rounds = troubling.result()
        for visitor in visitors:
            visitor.close()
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
        f"Peak memory, with {rounds} swelling files and as many abandoned jobs", peak[0], 1000, "MB"
    )
    bound("Peak memory, five visitors with 36 MB each", five_large_uploads(), 1000, "MB")
