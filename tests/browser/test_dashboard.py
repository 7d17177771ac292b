import sys

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    Server,
    choose_source,
    click,
    download,
    headline,
    heard,
    open_tab,
    opened,
    paused,
    press_slider,
    select,
    settle,
    traces,
    upload,
)
from tests.helpers import DATA, REAL, ROOT, SMALL, csv_bytes, load_json, needs_real_files

TABS = ["Samples", "Variables", "How many?", "Derivation", "Data", "Variance & check"]


def test_the_first_screen_needs_no_scrolling(browser, server):
    page = opened(browser, server)
    expect(page.locator("#pca-headline")).to_have_text(
        "3 of 13 components keep 66.5% of the variance"
    )
    expect(page.locator("#pca-facts")).to_contain_text("✓ matches scikit-learn")
    expect(page.get_by_role("tab", name="Data")).to_be_in_viewport(ratio=1)


def test_slow_work_moves_nothing_and_covers_no_button(browser):
    with Server() as server:
        page = opened(browser, server)
        choose_source(page, "Generate")
        select(page, "recipe-kind", "Uniform noise")  # which has no components to show early
        for name in ("Columns", "Rows"):
            settle(page)
            before = headline(page).bounding_box()
            page.get_by_label(name, exact=True).fill("5000")
            page.keyboard.press("Enter")
        page.wait_for_function(
            "document.querySelector('.pca-working')?.checkVisibility({visibilityProperty: true})"
        )
        with paused(server):
            expect(page.get_by_text("Reading and decomposing")).to_be_visible()
            assert headline(page).bounding_box() == before
            expect(page.get_by_test_id("stStatusWidgetRunningIcon")).to_be_attached()
            expect(page.get_by_test_id("stStatusWidget")).to_be_hidden()
        expect(page.locator(".pca-working:visible")).to_have_count(0, timeout=120_000)


def test_a_phone_needs_no_sideways_scrolling(browser, server):
    page = opened(browser, server, width=390)
    for tab in TABS:
        open_tab(page, tab)
        assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")


@pytest.mark.parametrize(
    "path",
    [pytest.param(REAL / "USArrests.csv", marks=needs_real_files), SMALL / "decimal_comma.csv"],
    ids=lambda path: path.name,
)
def test_upload_then_move_the_slider(browser, server, path):
    ratios = load_json(path.with_name("expected.json"))[path.name]["ratio_standardized"]
    page = opened(browser, server)
    upload(page, path)
    for k in (2, 3):
        press_slider(page)
        kept, rest, _ = traces(page, "scree")
        assert (kept["y"], rest["y"]) == (pytest.approx(ratios[:k]), pytest.approx(ratios[k:]))
        marker = traces(page, "cumulative")[-1]
        assert (marker["x"], marker["y"]) == ([k], pytest.approx([sum(ratios[:k])]))
    expect(page.locator("#pca-facts")).to_contain_text("✓ matches scikit-learn")


def test_the_slider_shows_k_when_only_its_range_changes(browser, server):
    page = opened(browser, server)
    choose_source(page, "Generate")
    expect(page.locator("#pca-headline")).to_contain_text("3 of 12")
    settle(page)
    expect(page.get_by_role("slider")).to_have_value("3")


def test_quick_key_presses_over_a_slow_connection_all_count(browser, server):
    page = opened(browser, server)
    page.evaluate(
        """() => {
            const send = WebSocket.prototype.send;
            WebSocket.prototype.send = function (data) { setTimeout(() => send.call(this, data), 250); };
        }"""
    )
    for _ in range(5):
        page.get_by_role("slider").press("ArrowRight")
        page.wait_for_timeout(300)
    heard(page, 8)
    expect(page.locator("#pca-headline")).to_contain_text("8 of 13")
    expect(page.get_by_role("slider")).to_have_value("8")


def test_pasted_cells_and_a_changed_role(browser, server):
    page = opened(browser, server, height=1200)
    choose_source(page, "Upload")
    page.get_by_text("Or paste cells").click()
    page.get_by_label("Cells from a spreadsheet").fill(
        (SMALL / "id_column.csv").read_text().replace(",", "\t")
    )
    click(page, "Analyse")
    expect(page.locator("#pca-facts")).to_contain_text("8 rows × 3 columns")
    open_tab(page, "Data")
    grid = page.get_by_test_id("stDataFrame").first
    grid.dblclick(position={"x": grid.bounding_box()["width"] / 2, "y": 80})
    page.get_by_role("option", name="annotation").click()
    expect(page.locator("#pca-facts")).to_contain_text("8 rows × 2 columns")
    click(page, "Undo")
    expect(page.locator("#pca-facts")).to_contain_text("8 rows × 3 columns")


def test_the_reading_options_open_on_a_click_and_for_a_refused_file(browser, server, tmp_path):
    page = opened(browser, server)
    upload(page, SMALL / "clean.csv")
    expect(page.get_by_text("Also means missing")).to_have_count(0)
    page.get_by_text("How the file is read").click()
    select(page, "encoding", "Western")
    expect(page.get_by_role("button", name="Guess everything again")).to_be_visible()

    page = opened(browser, server)
    (path := tmp_path / "long.csv").write_bytes("длина,масса\n1,5\n2,3\n4,9\n".encode("cp1251"))
    choose_source(page, "Upload")
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text("Also means missing")).to_be_visible()
    select(page, "encoding", "Cyrillic")
    expect(page.locator("#pca-facts")).to_contain_text("3 rows × 2 columns")


def test_an_outlier_is_left_out_and_the_results_are_taken_away(browser, server, tmp_path):
    frame = pd.read_csv(ROOT / "pca_core/data/iris.csv").assign(id=range(501, 651))
    frame.iloc[20, 1] = 34
    (path := tmp_path / "flowers.csv").write_bytes(csv_bytes(frame, sep=";", decimal=","))
    page = opened(browser, server)
    upload(page, path)
    open_tab(page, "Samples")
    click(page, "Outliers", "radio")
    click(page, "Leave out and refit")
    expect(page.locator("#pca-facts")).to_contain_text("149 rows")

    click(page, "Download")
    scores = pd.read_csv(download(page, "Scores (CSV)"))
    assert set(frame["id"]) - set(scores["id"]) == {521}
    page.keyboard.press("Escape")
    expect(page.get_by_text("Left out last: “521”")).to_be_visible()
    click(page, "Undo")
    expect(page.locator("#pca-facts")).to_contain_text("150 rows")


def test_hostile_names_stay_text_and_cause_no_request(browser, server, tmp_path):
    frame = pd.read_csv(SMALL / "hostile_names.csv")
    frame['<a href="x.png">![y](x.png)</a>'] = ["<img src=x.png>", "![z](x.png) %{x}"] * 4
    frame["[n](x.png)"] = [f"<img src=x.png>![{i}](x.png)" for i in range(8)]
    frame["![k](x.png)"] = 1
    (path := tmp_path / "![f](x.png)<img src=x.png>.csv").write_bytes(csv_bytes(frame))
    page = opened(browser, server)
    upload(page, path)
    planted = "[src*='x.png'], [href*='x.png'], a[*|href*='x.png']"

    def assert_inert():
        assert page.evaluate("s => document.querySelectorAll(s).length", planted) == 0

    for tab in TABS:
        open_tab(page, tab)
        assert_inert()
    open_tab(page, "Samples")
    for view in ("Outliers", "What k loses", "New rows"):
        click(page, view, "radio")
        assert_inert()
    page.locator("[class*=st-key-second--] input[type=file]").set_input_files(path)
    expect(page.get_by_text("of 8 new rows flagged")).to_be_visible()
    click(page, "Remove")
    expect(page.locator("[class*=st-key-second--]")).to_be_visible()
    open_tab(page, "Variables")
    select(page, "measure", "Contributions")
    expect(page.locator(".st-key-heatmap").get_by_text("<b>c</b>")).to_be_visible()
    click(page, "Share")
    assert_inert()
    page.keyboard.press("Escape")
    click(page, "Download")
    report = download(page, "Report").rename(tmp_path / "report.html")

    page.goto(report.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator("th", has_text="<b>c</b>")).to_be_visible()
    assert_inert()
    assert not page.errors
    allowed = (server.url, f"blob:{server.url}", "data:", report.as_uri())
    assert [url for url in page.requests if "x.png" in url or not url.startswith(allowed)] == []


def test_streamlit_run_is_as_private_as_the_command(browser, server, tmp_path):
    with Server(sys.executable, "-m", "streamlit", "run", ROOT / "app.py", cwd=tmp_path) as direct:
        page = opened(browser, direct)
        assert all(
            url.startswith((direct.url, f"blob:{direct.url}", "data:")) for url in page.requests
        )
        for running in (direct, server):
            sockets = psutil.Process(running.process.pid).net_connections()
            assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}


def test_an_answer_becomes_a_decision_that_can_be_undone(browser, server):
    page = opened(browser, server)
    upload(page, DATA / "cases" / "code_in_blocks.csv")
    question = page.get_by_text("Is “Gen” a label? Without it PC1 is")
    expect(question).to_be_in_viewport()
    open_tab(page, "Data")
    for answer, columns in (("It is a label", 4), ("It is a measurement", 5)):
        click(page, answer)
        expect(page.locator("#pca-facts")).to_contain_text(
            f"45 rows × {columns} columns, standardised · ✓"
        )
        expect(question).to_have_count(0)
        click(page, "Undo")
        expect(question).to_be_visible()
