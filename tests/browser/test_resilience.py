"""Slow lines, restarts, overlapping runs and reloads change no analysis."""

import threading
import time

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import pca_core
from pca_app.sharing import links
from pca_app.sharing.archive import pack
from pca_core import Settings
from tests.browser.driving import (
    Server,
    choose_source,
    click,
    headline,
    heard,
    open_page,
    open_tab,
    opened,
    paused,
    press_slider,
    select,
    settle,
    traces,
    upload,
)
from tests.browser.line import Line
from tests.helpers import SMALL, csv_bytes, planted

WINE = "3 of 13 components keep 66.5% of the variance"


def facts(page):
    return page.locator("#pca-facts")


def file_field(page):
    return page.get_by_test_id("stSidebar").locator("input[type=file]")


def test_a_cold_server_on_a_slow_line_shows_the_settings_in_force(browser, cold_server):
    with Line(cold_server, mbit=1.6, delay=0.15) as line:
        page = open_page(browser, line.url)
        scale = page.locator("[class*=st-key-scale--] input")
        expect(scale).to_be_attached(timeout=120_000)
        assert scale.input_value() == "Standardise"
        choose_source(page, "Upload")  # while the charts' script is still on its way
        expect(file_field(page)).to_be_attached(timeout=120_000)
        settle(page)
        expect(headline(page)).to_have_text(WINE)
        expect(facts(page)).to_contain_text("standardised")
        assert scale.input_value() == "Standardise"
        assert len(traces(page, "scree")[0]["x"]) == 3


def test_the_first_screen_is_light(browser, server):
    with Line(server) as line:
        opened(browser, line)
        assert line.carried["down"] < 3_500_000


def test_a_link_opened_after_a_restart_keeps_its_view(browser, cold_server):
    page = opened(browser, cold_server, height=1300)
    open_tab(page, "Samples")
    select(page, "y", "PC3")
    click(page, "More")
    expect(page.get_by_label("Group ellipses")).to_be_checked()
    page.get_by_text("Biplot arrows").click()
    select(page, "flipped", "PC1")
    link, drawn = page.url, traces(page, "scores")
    page.context.close()

    cold_server.restart()
    with Line(cold_server, mbit=20, delay=0.15) as line:
        page = open_page(browser, link.replace(cold_server.url, line.url), height=1300)
        settle(page)
        press_slider(page)
        heard(page, 4)
        click(page, "More")
        expect(page.get_by_label("Biplot arrows")).to_be_checked()
        expect(page.get_by_text("Arrows: loadings")).to_be_visible()
        assert traces(page, "scores") == drawn


def test_an_abandoned_load_does_not_overwrite_the_next_choice(browser, cold_server):
    page = opened(browser, cold_server)
    choose_source(page, "Generate")
    select(page, "recipe-kind", "Uniform noise")  # which has no components to show early
    for name, value in (("Rows", "3000"), ("Columns", "3000")):
        page.get_by_label(name, exact=True).fill(value)
        page.keyboard.press("Enter")
    page.wait_for_timeout(250)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "running")
    choose_source(page, "Example")
    select(page, "example", "Iris")
    cold_server.wait_until_idle()
    press_slider(page)
    heard(page, 3)
    expect(headline(page)).to_have_text("3 of 4 components keep 99.5% of the variance")
    choose_source(page, "Generate")
    expect(facts(page)).to_contain_text("3,000 rows × 3,000 columns")


def test_gestures_that_reach_the_server_together_all_count(browser, cold_server):
    page = opened(browser, cold_server)
    with paused(cold_server):
        page.locator("[class*=st-key-transform--] input").click()
        page.get_by_role("option", name="logarithms").click()
        page.get_by_role("slider").press("End")
        page.get_by_role("tab", name="Variables").click()
        page.locator("[class*=st-key-scale--] input").click()
        page.get_by_role("option", name="Centre only").click()
    heard(page, 13)
    expect(facts(page)).to_contain_text("log-transformed and centred only")
    expect(page.get_by_text("Every loading")).to_be_visible()


def test_a_connection_cut_during_an_upload_loses_nothing(browser, cold_server, tmp_path):
    (path := tmp_path / "long.csv").write_bytes(
        csv_bytes(planted(np.random.default_rng(0), 20_000, 9, [9]))
    )
    with Line(cold_server) as line:
        page = opened(browser, line)
        upload(page, SMALL / "clean.csv")
        press_slider(page)
        before, sent = headline(page).inner_text(), line.carried["up"]
        line.bytes_a_second = 200_000
        file_field(page).set_input_files(path)
        deadline = time.monotonic() + 30
        while line.carried["up"] < sent + 200_000:
            assert time.monotonic() < deadline
            page.wait_for_timeout(50)
        line.cut(seconds=2)
        line.bytes_a_second = float("inf")
        expect(page.get_by_label("Samples are in columns", exact=True)).to_be_enabled()
        settle(page)
        expect(page.locator("#pca-name")).to_have_text("clean.csv")
        expect(headline(page)).to_have_text(before)
        with page.expect_file_chooser() as chooser:
            page.get_by_test_id("stFileUploaderDropzone").get_by_role("button").last.click()
        chooser.value.set_files(path)
        expect(facts(page)).to_contain_text("20,000 rows × 9 columns, standardised")


def test_a_reload_keeps_an_upload_or_says_that_it_is_gone(browser):
    with Server() as server:
        page = opened(browser, server)
        upload(page, SMALL / "clean.csv")
        select(page, "scale", "Centre only")
        open_tab(page, "Variables")
        press_slider(page, "End")
        heard(page, 3)
        page.reload()
        heard(page, 3)
        expect(page.locator("#pca-name")).to_have_text("clean.csv")
        expect(facts(page)).to_contain_text("centred only")
        expect(page.get_by_text("Every loading")).to_be_visible()

        same_browser = page.context.new_page()
        same_browser.goto(page.url)
        settle(same_browser)
        expect(headline(same_browser)).to_have_text(WINE)

        server.restart()
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("“clean.csv” is gone")


def test_a_tab_that_was_cut_off_and_lost_its_file_to_others_is_told(browser, tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in ("mine", "second", "third")]
    for seed, path in enumerate(paths):
        pd.DataFrame(np.random.default_rng(seed).normal(size=(40_000, 10)).round(5)).to_csv(path)
    with Server(PCA_EXPLORER_CACHE_MB=12) as server, Line(server) as line:
        mine, second, third = (opened(browser, where) for where in (line, server, server))
        upload(mine, paths[0])
        upload(second, paths[1])
        back = threading.Event()
        threading.Thread(target=line.cut_until, args=(back,)).start()
        try:
            upload(third, paths[2])  # for which there is room only without mine
        finally:
            back.set()
        connection = "data-test-connection-state", "CONNECTED"
        expect(mine.get_by_test_id("stApp")).to_have_attribute(*connection, timeout=90_000)
        open_tab(mine, "Samples")
        expect(mine.get_by_role("alert")).to_contain_text("“mine.csv” is gone")
        expect(second.locator("#pca-name")).to_have_text("second.csv")


def test_a_recipients_changes_survive_a_reload(browser, server):
    table = pca_core.read(SMALL / "clean.csv")
    link = links.inline_link(server.url, pack(pca_core.Extract(table), Settings().changed(k=1)))
    settle(page := open_page(browser, link))
    select(page, "scale", "Centre only")
    press_slider(page)
    heard(page, 2)
    page.reload()
    heard(page, 2)
    expect(facts(page)).to_contain_text("centred only")
    assert page.url == link
    click(page, "Go back to that")
    expect(facts(page)).to_contain_text("standardised")


@pytest.mark.parametrize("pause", [0, 450], ids=["in flight", "after the redraw"])
def test_a_double_click_leaves_out_one_row(browser, server, pause):
    page = opened(browser, server, height=1300)
    open_tab(page, "Samples")
    click(page, "Outliers", "radio")
    click(page, "Leave out and refit")
    page.get_by_role("button", name="Leave out and refit").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(pause)
    settle(page)
    expect(facts(page)).to_contain_text("176 rows")


def test_refusals_in_the_roles_table_are_seen_and_do_not_stick(browser, server):
    page = opened(browser, server)
    choose_source(page, "Upload")
    frame = pd.read_csv(SMALL / "clean.csv").assign(site=[*"xyxyxyxy"])
    page.locator("input[type=file]").set_input_files(
        {"name": "sites.csv", "mimeType": "text/csv", "buffer": csv_bytes(frame)}
    )
    expect(page.locator("#pca-name")).to_have_text("sites.csv")
    open_tab(page, "Data")
    grid = page.get_by_test_id("stDataFrame").first

    def assign(row, role):
        grid.evaluate("e => e.scrollIntoView({block: 'center'})")
        place = {"x": 30, "y": 50 + 30 * row}
        for step in (grid.hover, grid.click):
            page.wait_for_timeout(300)  # the grid is a canvas, with nothing else to wait for
            step(position=place)
        for key in ("ArrowRight", "Enter"):
            page.wait_for_timeout(300)
            page.keyboard.press(key)
        page.get_by_role("option", name=role).click()
        settle(page)

    for _ in range(3):
        assign(3, "measurement")
        expect(page.get_by_role("alert")).to_contain_text("holds no numbers")
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        expect(grid.get_by_test_id("glide-cell-1-3")).to_have_text("annotation")
    for row, columns in ((0, "2 columns"), (1, "1 column")):
        assign(row, "left out")
        expect(facts(page)).to_contain_text(f"8 rows × {columns}")
    assign(0, "measurement")
    expect(facts(page)).to_contain_text("8 rows × 2 columns")


def test_an_oversize_paste_names_the_limit(browser, server):
    page = opened(browser, server)
    choose_source(page, "Upload")
    page.get_by_text("Or paste cells").click()
    page.get_by_label("Cells from a spreadsheet").evaluate(
        """box => {
            const {set} = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, 'value');
            set.call(box, '1.5\\t2\\n'.repeat(9e5));
            box.dispatchEvent(new Event('input', {bubbles: true}));
        }"""
    )
    expect(page.get_by_role("alert")).to_contain_text("the limit is 5,000,000 characters")
