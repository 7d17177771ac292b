"""The dashboard in Chromium, beside the app that people write today."""

import sys
import time
from pathlib import Path
from statistics import median

from benchmarks import tables
from benchmarks.timing import heading, peak_mb, row
from tests.browser.driving import Server, choose_source, chromium, open_page, settle

PEER = (
    *(sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("peer_app.py")),
    *(
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
        "--server.maxUploadSize=500",
    ),
)
TABS = ["Samples", "Variables", "How many?", "Derivation", "Data", "Check"]

# Milliseconds from the user's action until the first `count` charts are drawn with new numbers.
# (The peer's third chart may keep its numbers, so it is waited for only by its place in the queue.)
WATCH = """([count, event]) => {
    const charts = () => [...document.querySelectorAll('.js-plotly-plot')].slice(0, count);
    const numbers = c => c.querySelector('.trace') && c._fullData?.map(t => String(t.y)).join('|');
    const before = charts().map(numbers);
    window.elapsed = new Promise(resolve => document.addEventListener(event, () => {
        const start = performance.now();
        const look = () => {
            const now = charts().map(numbers);
            const done = now.length === count && now.every((n, i) => n && n !== before[i]);
            done ? resolve(performance.now() - start) : requestAnimationFrame(look);
        };
        look();
    }, {once: true, capture: true}));
}"""

# Milliseconds from a click on a tab until the last change that it makes to the page.
WATCH_TAB = """() => {
    window.elapsed = new Promise(resolve => document.addEventListener('pointerdown', () => {
        const start = performance.now();
        let last = start;
        const observer = new MutationObserver(() => { last = performance.now(); });
        observer.observe(document.querySelector('[data-testid=stMain]'), {childList: true, subtree: true});
        const timer = setInterval(() => {
            if (document.querySelector('[data-testid=stApp]').dataset.testScriptState !== 'notRunning')
                last = performance.now();
            if (performance.now() - last > 400) {
                clearInterval(timer);
                observer.disconnect();
                resolve(last - start);
            }
        }, 20);
    }, {once: true, capture: true}));
}"""


def timed(page, action, script, arguments=None):
    page.evaluate(script, arguments)
    action()
    seconds = page.evaluate("window.elapsed") / 1000
    settle(page)
    time.sleep(0.3)
    return seconds


def visit(browser, server, path, ours):
    page = open_page(browser, server.url)
    if ours:
        settle(page)
        choose_source(page, "Upload")
    field = page.locator("input[type=file]")
    field.wait_for(state="attached")
    time.sleep(1)
    times = {"upload": timed(page, lambda: field.set_input_files(path), WATCH, [1, "change"])}
    slider = page.get_by_role("slider").first
    moves = ["ArrowRight", "ArrowLeft"] * 3
    times["slider"] = median(
        timed(page, lambda key=key: slider.press(key), WATCH, [2, "keyup"]) for key in moves
    )
    times["memory"] = peak_mb(server.process.pid)
    for tab in TABS if ours else []:
        times[tab] = timed(page, page.get_by_role("tab", name=tab).click, WATCH_TAB)
    page.context.close()
    return times


def measure(browser, shape, ours):
    """Medians of three visitors with a file each, after one with a small file has warmed the server."""
    with Server(*(() if ours else PEER), cwd=tables.folder()) as server:
        visit(browser, server, tables.csv_file(tables.SMALL, 9), ours)
        visits = [visit(browser, server, tables.csv_file(shape, seed), ours) for seed in range(3)]
    return {name: median(times[name] for times in visits) for name in visits[0]} | {
        "memory": visits[0]["memory"]
    }


def main():
    heading("The page")
    with chromium() as browser:
        for shape, upload, slider, memory in (
            (tables.SMALL, 1, 2, None),
            (tables.TALL, 2, 10, 2),
            (tables.WIDE, 2, 10, None),
        ):
            ours, peer = measure(browser, shape, True), measure(browser, shape, False)
            name, slowest = tables.name(shape), max(TABS, key=ours.get)
            row(f"{name}, upload to first chart", ours["upload"], peer["upload"], upload)
            row(f"{name}, slider to charts", ours["slider"], peer["slider"], slider)
            row(f"{name}, server's peak memory", ours["memory"], peer["memory"], memory, "MB")
            row(
                f"{name}, slowest tab ({slowest}) against the peer's upload",
                ours[slowest],
                peer["upload"],
                1,
            )
