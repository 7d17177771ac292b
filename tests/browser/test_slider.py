import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_wine

from tests.browser.driving import (
    click,
    download,
    headline,
    heard,
    open_page,
    open_tab,
    opened,
    paused,
    press_slider,
    traces,
    upload,
)
from tests.helpers import csv_bytes, planted


def ratios_of(values):
    variances = np.linalg.eigvalsh(np.corrcoef(values.T))[::-1]
    return variances / variances.sum()


WINE = ratios_of(load_wine().data)


def slider(page):
    return page.get_by_role("slider", name="Components (k)", exact=True)


def target(page):
    return page.get_by_label("Variance to keep")


def expect_k(page, k, ratios=WINE):
    share = ratios[:k].sum()
    expect(headline(page)).to_contain_text(f"{k} of {len(ratios)} component")
    expect(headline(page)).to_contain_text(f"{share:.1%}")
    expect(slider(page)).to_have_value(str(k))
    kept, rest = traces(page, "scree")[:2]
    assert (kept["x"][-1], kept["y"][-1]) == (k, pytest.approx(ratios[k - 1]))
    assert all(x > k for x in rest["x"])
    marker = traces(page, "cumulative")[-1]
    assert (marker["x"], marker["y"]) == ([k], pytest.approx([share]))


def drag(page, share):
    box = slider(page).bounding_box()
    page.mouse.move(box["x"] + 10, y := box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * share, y, steps=8)


def test_the_slider_works_while_the_server_is_paused_which_then_catches_up(browser, server):
    page = opened(browser, server)
    open_tab(page, "Samples")
    click(page, "What k loses", "radio")
    open_tab(page, "Variance")
    entries = page.evaluate("history.length")
    with paused(server):
        for k in (4, 5):
            slider(page).press("ArrowRight")
            expect_k(page, k)
            page.wait_for_timeout(400)
        drag(page, 0.5)
        expect_k(page, 7)  # before the button is released
        expect(target(page)).to_have_value(f"{100 * WINE[:7].sum():.1f}")
        page.mouse.up()
    heard(page, 7)
    expect(slider(page)).to_be_focused()
    open_tab(page, "Samples")
    expect(page.get_by_text("Rebuilding the table from 7 components")).to_be_visible()
    assert page.evaluate("history.length") == entries
    expect(headline(open_page(browser, page.url))).to_contain_text("7 of 13")


def test_the_charts_follow_within_the_step_and_do_not_jump_when_it_settles(browser, server):
    page = opened(browser, server)
    sketched = slider(page).evaluate(
        """range => {
            range.value = 9;
            range.dispatchEvent(new Event('input'));
            const [scree, cumulative] = [...document.querySelectorAll('.pca-sketch')]
                .map(layer => [...layer.querySelectorAll('path')].map(e => e.getBoundingClientRect()));
            return [scree[0], cumulative.pop()];
        }"""
    )
    heard(page, 9)
    last_bar = page.locator(".st-key-scree .trace.bars").first.locator(".point").last
    marker = page.locator(".st-key-cumulative .scatterlayer .point").last
    for box, drawn in zip(sketched, (last_bar, marker), strict=True):
        place = drawn.bounding_box()
        assert box["right"] == pytest.approx(place["x"] + place["width"] / 2, abs=1.5)
    assert not page.errors
    assert sketched[1]["y"] == pytest.approx(place["y"] + place["height"] / 2, abs=1.5)


def test_the_target_and_the_slider_follow_each_other(browser, server):
    page = opened(browser, server)
    target(page).clear()
    target(page).press_sequentially("99.5", delay=400)  # the server answers between the keys
    heard(page, 13)
    expect(target(page)).to_have_value("99.5")
    expect(target(page)).to_be_focused()
    open_tab(page, "How many?")
    expect(page.get_by_text("99.5% of the variance")).to_be_visible()
    open_tab(page, "Variance")
    expect(page.get_by_text("Target 99.5%")).to_be_visible()

    target(page).fill("90")
    expect_k(page, 8)
    drag(page, 0.25)
    page.mouse.up()
    heard(page, 4)
    expect(page.get_by_text("Target")).to_have_count(0)

    for k in range(1, 14):
        target(page).fill(f"{100 * WINE[:k].sum():.1f}")
        expect_k(page, k)
    target(page).fill("99.3")
    target(page).press("ArrowUp")
    expect(target(page)).to_have_value("100")

    open_tab(page, "How many?")
    click(page, "k = 3")
    open_tab(page, "Variance")
    expect_k(page, 3)


@pytest.mark.parametrize(("chart", "k"), [("scree", 12), ("cumulative", 2)])
def test_a_click_on_a_bar_or_point_sets_k(browser, server, chart, k):
    page = opened(browser, server)
    box = page.locator(f".st-key-{chart} .nsewdrag").bounding_box()
    page.mouse.click(box["x"] + box["width"] * (k - 0.4) / 13.2, box["y"] + 50, delay=80)
    heard(page, k)
    expect_k(page, k)
    click(page, "Suggested: 3")
    expect_k(page, 3)


def test_the_report_has_the_slider_offline(browser, server, tmp_path):
    values = planted(np.random.default_rng(0), 300, 150, [40, 20]).round(4)
    (path := tmp_path / "wide.csv").write_bytes(csv_bytes(values))
    page = opened(browser, server)
    upload(page, path)
    press_slider(page)
    expect_k(page, 3, ratios := ratios_of(values))
    click(page, "Download")
    report = download(page, "Report").rename(tmp_path / "report.html")
    page = open_page(browser, report.as_uri(), offline=True)
    expect_k(page, 3, ratios)
    slider(page).fill("97")
    expect_k(page, 97, ratios)
    assert (page.errors, page.requests) == ([], [report.as_uri()])
