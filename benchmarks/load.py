"""Twenty visitors at once, on loopback, against the configuration for a 1 GB host.

Each uploads a table of its own, moves the slider and shares, round after round.
"""

import sys
import time
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import expect

from benchmarks import tables
from benchmarks.timing import peak_mb
from tests.browser.driving import Server, choose_source, chromium, open_page

VISITORS, MOST_ROUNDS, MOST_SECONDS = 20, 8, 240
APP = Path(__file__).parent.parent / "app.py"
PATIENCE = {"timeout": 120_000}


def own_table(visitor, turn):
    """A file that no other visitor or round has, and its cumulative ratios by NumPy."""
    frame = tables.frame(
        (10_000 + 100 * visitor + turn, 12 + visitor), seed=1 + 100 * visitor + turn
    )
    frame.write_csv(path := tables.folder() / f"visitor-{visitor}.csv")
    values = np.linalg.eigvalsh(np.corrcoef(frame.to_numpy().T))[::-1]
    return path, frame.height, values.cumsum() / values.sum()


def one_round(pages, turn):
    """Every visitor takes each step before any is waited for, so that the server has all at once."""
    own = [own_table(visitor, turn) for visitor in range(len(pages))]

    def expect_own_numbers(k):
        for page, (_, rows, ratios) in zip(pages, own, strict=True):
            headline = f"{k} of {len(ratios)} components keep {ratios[k - 1]:.1%} of the variance"
            expect(page.locator("#pca-facts")).to_contain_text(f"{rows:,} rows", **PATIENCE)
            expect(page.locator("#pca-headline")).to_have_text(headline, **PATIENCE)
            expect(page.locator("#pca-facts")).to_contain_text("✓ matches", **PATIENCE)

    for page, (path, _, _) in zip(pages, own, strict=True):
        page.locator("input[type=file]").set_input_files(path)
    expect_own_numbers(3)
    for k in (4, 5):
        for page in pages:
            page.get_by_role("slider").press("ArrowRight")
        expect_own_numbers(k)
    for name in ("Share", "Create link"):
        for page in pages:
            page.get_by_role("button", name=name).click(**PATIENCE)
    for page in pages:
        expect(page.get_by_text("Link to send")).to_have_count(1, **PATIENCE)
        page.keyboard.press("Escape")
        assert not page.errors
        assert page.get_by_test_id("stException").count() == 0


def main():
    print("\n## Load\n")
    command = sys.executable, "-m", "streamlit", "run", APP
    with (
        Server(
            *command, PCA_EXPLORER_STORE=tables.folder() / "store", STREAMLIT_LOGGER_LEVEL="error"
        ) as server,
        chromium() as browser,
    ):
        pages = []
        for _ in range(VISITORS):
            pages.append(open_page(browser, server.url))
            choose_source(pages[-1], "Upload")
        deadline = time.monotonic() + MOST_SECONDS
        for turn in range(MOST_ROUNDS):
            one_round(pages, turn)
            held = psutil.Process(server.process.pid).memory_info().rss / 1e6
            print(
                f"Round {turn + 1}: all saw their own numbers; the server holds {held:.0f} MB",
                flush=True,
            )
            if time.monotonic() > deadline:
                break
        peak = peak_mb(server.process.pid)
        print(f"Peak: {peak:.0f} MB")
        assert peak < 1000
