"""The dashboard in Chromium, beside the app that people write today."""

import shutil
import sys
from pathlib import Path
from statistics import median

from benchmarks import tables
from benchmarks.timing import bound, heading, peak_mb, row
from tests.browser.driving import Server, choose_source, chromium, open_page, open_tab, settle
from tests.browser.line import Line

HERE = Path(__file__).parent
TABS = ["Variables", "How many?", "Derivation", "Data", "Variance & check", "Samples"]
SQUARE, LARGE = (1_000, 1_000), (4_000, 4_000)
STEPS = ["ArrowRight", "ArrowLeft"] * 3

# Milliseconds from the user's action until the charts that match are laid out with new numbers.
# (The peer's third chart may keep its numbers, so it is not waited for.)
WATCH = """([selector, count, event]) => {
    const charts = () => [...document.querySelectorAll(selector)].slice(0, count);
    const shown = c => c._fullData?.map(t => `${t.x} ${t.y}`).join('|');
    const numbers = c => c.querySelector('.trace, .hm') && (c.sketch?.innerHTML ?? shown(c));
    const before = charts().map(numbers);
    window.elapsed = new Promise(resolve => document.addEventListener(event, ({timeStamp}) => {
        const observer = new MutationObserver(() => {
            const now = charts().map(numbers);
            if (now.length < count || now.some((n, i) => !n || n === before[i])) return;
            observer.disconnect();
            document.body.getBoundingClientRect();
            resolve(performance.now() - timeStamp);
        });
        observer.observe(document.body, {childList: true, attributes: true, subtree: true});
    }, {once: true, capture: true}));
}"""
CHART = ".js-plotly-plot"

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


def server_for(ours):
    """The peer runs beside a copy of our config.toml, so it has every server option that we have."""
    if ours:
        return Server()
    shutil.copytree(HERE.parent / ".streamlit", tables.folder() / ".streamlit", dirs_exist_ok=True)
    script = shutil.copy(HERE / "peer_app.py", tables.folder())
    return Server(sys.executable, "-m", "streamlit", "run", script, "--server.maxUploadSize=500")


def timed(page, action, script, arguments=None):
    page.evaluate(script, arguments)
    action()
    seconds = page.evaluate("window.elapsed") / 1000
    settle(page)
    return seconds


def steps(page, ours, selector=CHART, count=2):
    """Each is timed from the event that moves it: a key's press for ours, its release for the peer's."""
    slider, watched = (
        page.get_by_role("slider").first,
        [selector, count, "keydown" if ours else "keyup"],
    )
    return [timed(page, lambda key=key: slider.press(key), WATCH, watched) for key in STEPS]


def uploaded(browser, url, path, ours):
    settle(page := open_page(browser, url))
    if ours:
        choose_source(page, "Upload")
        settle(page)
    field = page.locator("input[type=file]")
    return page, timed(page, lambda: field.set_input_files(path), WATCH, [CHART, 1, "change"])


def measure(browser, shape, ours):
    """Two visitors with a file each and a third far away, after one with a small file has warmed the server."""
    found = {"upload": []}
    with server_for(ours) as server, Line(server) as line:
        uploaded(browser, server.url, tables.csv_file(tables.SMALL, 9), ours)[0].context.close()
        for seed in range(2):
            page, seconds = uploaded(browser, server.url, tables.csv_file(shape, seed), ours)
            found["upload"].append(seconds)
            if seed == 0:
                if ours:
                    open_tab(page, "Samples")  # the peer has drawn its scores too
                    open_tab(page, "Variance")
                found["step"] = steps(page, ours)
                found["memory"] = peak_mb(server.process.pid)
            elif ours:
                for tab in TABS:
                    found[tab] = timed(page, page.get_by_role("tab", name=tab).click, WATCH_TAB)
                open_tab(page, "Variables")
                found["tab follows"] = steps(page, ours, f".st-key-heatmap {CHART}", 1)
            page.context.close()
        page, _ = uploaded(browser, line.url, tables.csv_file(shape, 0), ours)
        line.delay = 0.1
        found["far step"] = steps(page, ours)
        page.context.close()
    return found


def large_upload(browser, ours):
    """The median of five visitors, each with a file of their own and an idle server."""
    times = []
    with server_for(ours) as server:
        for path in (
            tables.csv_file(tables.SMALL, 9),
            *(tables.csv_file(LARGE, seed) for seed in range(5)),
        ):
            page, seconds = uploaded(browser, server.url, path, ours)
            times.append(seconds)
            page.context.close()
            server.wait_until_idle()
    return median(times[1:])


def first_visit(browser, ours):
    """Seconds to the first chart and megabytes by the end, for a new browser and a warm server."""
    with server_for(ours) as server, Line(server, mbit=4, delay=0.04) as line:
        settle(open_page(browser, server.url))
        page = browser.new_context().new_page()
        page.goto(line.url, wait_until="commit")
        drawn = "document.querySelector('.js-plotly-plot .trace') && performance.now()"
        seconds = page.wait_for_function(drawn, timeout=120_000).json_value() / 1000
        settle(page)
        for context in browser.contexts:
            context.close()
        return seconds, line.carried["down"] / 1e6


def main():
    heading("The page")
    with chromium() as browser:
        ours, peer = first_visit(browser, True), first_visit(browser, False)
        row("First visit at 4 Mbit/s, to its chart", ours[0], peer[0], 2)
        row("First visit, download", ours[1], peer[1], unit="MB")
        row(
            f"{tables.name(LARGE)}, upload to first chart",
            *(large_upload(browser, side) for side in (True, False)),
            3,
        )
        for shape, upload, memory in (
            (tables.SMALL, 1, None),
            (tables.TALL, 2, 2),
            (tables.WIDE, 2, None),
            (SQUARE, 2, None),
        ):
            ours, peer = measure(browser, shape, True), measure(browser, shape, False)
            name, slowest = tables.name(shape), max(TABS, key=ours.get)
            row(f"{name}, upload to first chart", max(ours["upload"]), max(peer["upload"]), upload)
            row(f"{name}, slider step, median", median(ours["step"]), median(peer["step"]))
            bound(f"{name}, slider step, slowest", max(ours["step"] + ours["far step"]), 0.02)
            row(
                f"{name}, slider step with 100 ms of delay",
                median(ours["far step"]),
                median(peer["far step"]),
                10,
            )
            row(
                f"{name}, slider to the Variables tab, against the peer's step",
                median(ours["tab follows"]),
                median(peer["step"]),
            )
            row(f"{name}, server's peak memory", ours["memory"], peer["memory"], memory, "MB")
            bound(f"{name}, slowest tab ({slowest})", ours[slowest], 1)
