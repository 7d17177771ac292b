"""Starts the app and drives it in Chromium. The benchmarks use this too."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SLIDERS_CHARTS = ["scree", "cumulative"]
expect.set_options(timeout=30_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until_up(url, process, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        try:
            return build_opener(ProxyHandler({})).open(url, timeout=2).close()
        except OSError:
            if process.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


class Server:
    """`pca-explorer`, or another command that serves a Streamlit app, on loopback."""

    def __init__(self, *command, cwd=None, **environment):
        self.command = command or (sys.executable, "-m", "pca_app")
        self.cwd, self.environment, self.port = cwd, environment, free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        settings = {"STREAMLIT_SERVER_PORT": self.port, "STREAMLIT_SERVER_HEADLESS": "true"}
        added = {name: str(value) for name, value in (settings | self.environment).items()}
        self.process = subprocess.Popen(
            self.command, cwd=self.cwd, env=os.environ | added, stdout=subprocess.DEVNULL
        )
        wait_until_up(f"{self.url}/_stcore/health", self.process)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait(60)

    def wait_until_idle(self, seconds=120):
        deadline = time.monotonic() + seconds
        while psutil.Process(self.process.pid).cpu_percent(0.5) > 20:
            assert time.monotonic() < deadline

    def restart(self):
        self.__exit__()
        self.__enter__()


@contextmanager
def paused(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"]
        )
        yield browser
        browser.close()


def open_page(browser, url, width=1366, height=768, **options):
    """A page in a context of its own, as another person's browser would be."""
    page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
    page.requests, page.errors = [], []
    page.on("request", lambda request: page.requests.append(request.url))
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.goto(url)
    return page


def settle(page, seconds=120):
    """Waits until the page has been idle for a moment, and fails on an exception in it."""
    page.wait_for_function(
        """() => {
            const app = document.querySelector('[data-testid=stApp]');
            if (document.querySelector('[data-testid=stException]')) return true;
            const idle = app?.dataset.testScriptState === 'notRunning'
                && document.querySelector('.js-plotly-plot, [role=tabpanel] :is(p, input)')
                && !document.querySelector('.stApp:has(#pca-headline):not(:has(.pca-slider[data-ready]))')
                && !document.querySelector('[data-testid=stSkeleton]')
                && !document.querySelector('.pca-resuming')
                && !/hecking against|Measuring the noise|finding the later/.test(app.innerText);
            window.idleFor = idle ? (window.idleFor ?? 0) + 1 : 0;
            if (window.idleFor < 9) return false;
            window.idleFor = 0;
            return true;
        }""",
        polling=50,
        timeout=1000 * seconds,
    )
    assert page.get_by_test_id("stException").count() == 0


def opened(browser, server, **options):
    page = open_page(browser, server.url, **options)
    settle(page)
    return page


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return Path(started.value.path())


def choose_source(page, name):
    page.get_by_test_id("stSidebar").get_by_text(name, exact=True).first.click()


def upload(page, path):
    choose_source(page, "Upload")
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(path)
    expect(page.locator("#pca-name")).to_have_text(path.name, timeout=120_000)
    settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def open_tab(page, name):
    click(page, name, "tab")


def select(page, key, option):
    settle(page)  # a change of data replaces the menu
    (field := page.locator(f"[class*='st-key-{key}--'] input")).scroll_into_view_if_needed()
    page.wait_for_timeout(100)  # scrolling closes a menu
    field.click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def press_slider(page, key="ArrowRight"):
    page.get_by_role("slider").first.press(key)
    settle(page)


def headline(page):
    return page.locator("#pca-headline")


def heard(page, k):
    """Waits until the server has drawn the page for this k."""
    expect(headline(page)).to_have_attribute("data-k", str(k))
    settle(page)


def traces(page, chart):
    """The chart's traces as drawn: name, x and y."""
    charts = page.locator(f".st-key-{chart} .js-plotly-plot")
    if chart in SLIDERS_CHARTS:  # by their place, which the report shares
        charts = page.locator(".js-plotly-plot").nth(SLIDERS_CHARTS.index(chart))
    expect(charts.locator(".pca-sketch")).to_have_count(0)
    return charts.evaluate(
        "c => c._fullData.map(t => ({name: t.name, x: [...t.x ?? []], y: [...t.y ?? []]}))"
    )
