"""The set-ups of docs/hosting.md, taken from its code blocks and from the Dockerfile."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    CHROMIUM,
    Server,
    click,
    download,
    free_port,
    headline,
    heard,
    open_page,
    open_tab,
    opened,
    press_slider,
    settle,
    upload,
)
from tests.helpers import ROOT, SMALL, csv_bytes, planted

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
NAME = "pca.example.org"
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")


def manual(language):
    text = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
    (block,) = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    return block


def replaced(text, old, new):
    assert old in text
    return text.replace(old, new)


def edit(path, old, new):
    path.write_text(replaced(path.read_text(encoding="utf-8"), old, new), encoding="utf-8")


def instructions(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE, re.MULTILINE)


def image_command(name):
    (line,) = instructions(name)
    program, *words = json.loads(line[line.index("[") :])
    return Path(sys.executable).with_name(program), *words


@pytest.fixture
def source(tmp_path):
    """A copy of the files that the image holds."""
    (folder := tmp_path / "app").mkdir()
    for *names, target in map(str.split, instructions("COPY")):
        (folder / target).mkdir(exist_ok=True)
        for name in names:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, folder / target, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / name, folder / target)
    return folder


class Container(Server):
    """The image's command with its environment and these settings, but on loopback."""

    def __init__(self, source, *settings):
        pairs = (*shlex.split(" ".join(instructions("ENV"))), *settings)
        environment = dict(pair.split("=", 1) for pair in pairs)
        environment["STREAMLIT_SERVER_ADDRESS"] = "127.0.0.1"
        environment["PCA_EXPLORER_STORE"] = str(source.parent / "shares")
        super().__init__(*image_command("CMD"), cwd=source, **environment)
        self.url += f"/{environment.get('STREAMLIT_SERVER_BASE_URL_PATH', '')}".rstrip("/")

    def is_healthy(self):
        settings = os.environ | self.environment | {"STREAMLIT_SERVER_PORT": str(self.port)}
        check = image_command("HEALTHCHECK")
        done = subprocess.run(check, cwd=self.cwd, env=settings, capture_output=True, timeout=60)
        return done.returncode == 0


@contextmanager
def nginx(folder, port, behind):
    """The manual's configuration, with other ports and a certificate of its own."""
    folder.mkdir()
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, timeout=60)
    site = replaced(manual("nginx"), "listen 443", f"listen 127.0.0.1:{port}")
    site = replaced(site, "127.0.0.1:8501", f"127.0.0.1:{behind}")
    site = replaced(site, "/etc/ssl/pca", str(folder))
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    spools = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (config := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/log warn;"
        f"events {{}} http {{ {spools} {site} }}"
    )
    process = subprocess.Popen([NGINX, "-e", folder / "log", "-c", config])
    try:
        deadline = time.monotonic() + 30
        while not listens(port):
            assert process.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield
    finally:
        process.kill()
        process.wait(30)


def listens(port):
    with socket.socket() as probe:
        probe.settimeout(2)
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def visitor(browser):
    """Opens pages in a browser for which the manual's host name is this machine."""
    if not NGINX:
        assert not os.environ.get("CI"), "the proxy's test must run in CI, but nginx is absent"
        pytest.skip("nginx is not installed")
    rules = f"--host-resolver-rules=MAP {NAME} 127.0.0.1"
    named = browser.browser_type.launch(executable_path=CHROMIUM, args=[rules, "--no-proxy-server"])

    def visit(url):
        settle(page := open_page(named, url, ignore_https_errors=True))
        return page

    yield visit
    named.close()


def create_link(page):
    click(page, "Share")
    click(page, "Create link")
    link = page.get_by_test_id("stCode").first.inner_text()
    page.keyboard.press("Escape")
    return link


def test_the_image_behind_the_proxy(visitor, source, tmp_path):
    port, rng = free_port(), np.random.default_rng(0)
    public = f"https://{NAME}:{port}/pca/"
    words = shlex.split(replaced(manual("sh"), f"https://{NAME}/pca/", public))
    server = Container(source, *(words[i + 1] for i, word in enumerate(words) if word == "-e"))
    large, small = tmp_path / "large.csv", tmp_path / "small.csv"
    large.write_bytes(csv_bytes(planted(rng, 20_000, 6, [20, 9])))
    small.write_bytes(csv_bytes(planted(rng, 110, 6, [20, 9])))
    assert large.stat().st_size > 2**21

    with server, nginx(tmp_path / "nginx", port, server.port):
        assert server.is_healthy()
        visitor(server.url).close()  # the address that Docker publishes
        page = visitor(public)
        for path, kind in ((small, "?s="), (large, "?share=")):
            upload(page, path)
            press_slider(page)
            heard(page, 3)
            link = create_link(page)
            assert link.startswith(public + kind)
            recipient = visitor(link)
            assert headline(recipient).inner_text() == headline(page).inner_text()
        recipient.reload()
        heard(recipient, 3)
        click(recipient, "Download")
        scores = pd.read_csv(download(recipient, "Scores (CSV)"))
        assert scores.filter(like="PC").shape == (20_000, 3)
        assert page.errors == recipient.errors == []
        asked = [url for url in page.requests + recipient.requests if url.startswith("http")]
        assert [url for url in asked if not url.startswith(public.rstrip("/"))] == []
    assert "temporary file" not in (tmp_path / "nginx/log").read_text()
    assert not server.is_healthy()


def push(source):
    """Changes a module in use, a tab that needs that change, and the stylesheet."""
    with (source / "pca_app/page/run.py").open("a") as file:
        file.write("\nRun.news = 'Pushed'\n")
    with (source / "pca_app/page/tabs/data.py").open("a") as file:
        file.write(
            "\ndef draw(run):\n"
            "    import streamlit\n"
            "    from pca_app.page import host, state\n"
            "    assert isinstance(run.state, state.State) and isinstance(run.host, host.Host)\n"
            "    streamlit.markdown(run.news)\n"
        )
    with (source / "pca_app/page/style.css").open("a") as file:
        file.write("\n#pca-name { word-spacing: 7px; }\n")


def assert_is_new(page):
    expect(page.locator("#pca-name")).to_have_css("word-spacing", "7px")
    open_tab(page, "Data")
    expect(page.get_by_text("Pushed")).to_be_visible()


def plain(source):
    return Server(sys.executable, "-m", "streamlit", "run", "app.py", cwd=source)


def test_a_push_takes_effect_whole(browser, source):
    with plain(source) as server:
        reader, uploader = opened(browser, server), opened(browser, server)
        press_slider(reader)
        before = headline(reader).inner_text()
        upload(uploader, SMALL / "clean.csv")
        push(source)

        open_tab(reader, "Data")
        assert_is_new(reader)
        assert headline(reader).inner_text() == before
        open_tab(uploader, "Data")
        expect(uploader.get_by_role("alert")).to_contain_text("“clean.csv” is gone")
        upload(uploader, SMALL / "clean.csv")
        assert_is_new(uploader)
        assert_is_new(opened(browser, server))


def test_a_push_in_the_middle_of_a_run(browser, source):
    (source / "pca_app/page/tabs/samples.py").write_text(
        "import pathlib, time\n"
        "def draw(run):\n"
        "    pathlib.Path('running').touch()\n"
        "    deadline = time.monotonic() + 60\n"
        "    while not pathlib.Path('pushed').exists() and time.monotonic() < deadline:\n"
        "        time.sleep(0.05)\n"
        "    from pca_app.page.tabs import data\n"
        "    data.draw(run)\n"
    )
    with plain(source) as server:
        page = opened(browser, server)
        page.get_by_role("tab", name="Samples").click()
        deadline = time.monotonic() + 60
        while not (source / "running").exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        push(source)
        newcomer = open_page(browser, server.url)
        (source / "pushed").touch()
        for each in (newcomer, page):
            settle(each)
            assert_is_new(each)


def test_the_image_does_not_watch_its_files(browser, source):
    edit(source / "pca_app/updates.py", "os.scandir", "must_not_be_called")
    with Container(source) as server:
        assert server.is_healthy()
        opened(browser, server)


def test_the_settings_of_a_cloud_host(browser, source):
    secrets = manual("toml") + 'STREAMLIT_SERVER_MAX_UPLOAD_SIZE = "9"\n'
    (source / ".streamlit/secrets.toml").write_text(secrets)
    edit(source / ".streamlit/config.toml", "maxUploadSize = 50", "maxUploadSize = 20")
    with plain(source) as server:
        upload(page := opened(browser, server), SMALL / "clean.csv")
        expect(page.get_by_text("20MB per file")).to_be_visible()
        assert create_link(page).startswith("https://your-app.streamlit.app")
