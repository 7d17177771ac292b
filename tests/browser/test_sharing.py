import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    Server,
    choose_source,
    click,
    open_page,
    open_tab,
    press_slider,
    select,
    settle,
    traces,
    upload,
)
from tests.helpers import SMALL, csv_bytes, planted


def on_show(page):
    settle(page)
    expect(page.get_by_role("tab", name="Samples")).to_have_attribute("aria-selected", "true")
    drawn = [trace for trace in traces(page, "scores") if trace["x"][0] == trace["x"][0]]
    numbers = np.concatenate([trace["x"] + trace["y"] for trace in drawn])
    return (
        page.locator("#pca-headline").inner_text(),
        [t["name"] for t in drawn],
        numbers.round(5).tolist(),
    )


def arrange(page):
    select(page, "scale", "Pareto")
    settle(page)
    press_slider(page)
    open_tab(page, "Samples")
    select(page, "y", "PC3")
    return on_show(page)


@pytest.mark.parametrize(
    ("rows", "kind"), [(40, "?s="), (2000, "?share=")], ids=["in the link", "stored"]
)
def test_a_link_outlives_the_server(browser, tmp_path, rows, kind):
    rng, store = np.random.default_rng(0), tmp_path / "store"
    frame = pd.DataFrame(planted(rng, rows, 6, [20, 9]).round(3)).mask(rng.random((rows, 6)) < 0.05)
    (path := tmp_path / "mine.csv").write_bytes(
        csv_bytes(frame.assign(site=rng.choice(["x", "y"], rows)))
    )
    with Server(PCA_EXPLORER_STORE=store) as server:
        page = open_page(browser, server.url)
        upload(page, path)
        sent = arrange(page)
        click(page, "Share")
        expect(page.get_by_text("work only on this computer")).to_be_visible()
        assert "?" not in page.url
        assert not store.exists()
        click(page, "Create link")
        link, *deletion = page.get_by_test_id("stCode").all_inner_texts()
        assert kind in link
        page.keyboard.press("Escape")
        press_slider(page)
        click(page, "Share")
        expect(page.get_by_text("Earlier links")).to_be_visible()
        expect(page.get_by_text("Link to send")).to_have_count(0)
        page.context.close()

        if not deletion:
            shutil.rmtree(store, ignore_errors=True)
        server.restart()
        recipient = open_page(browser, link)
        assert on_show(recipient) == sent
        press_slider(recipient)
        assert on_show(open_page(browser, link)) == sent
        for creators_link in deletion:
            click(creator := open_page(browser, creators_link), "Delete the share")
            expect(creator.get_by_text("The share was deleted")).to_be_visible()
            assert "delete" not in creator.url
            assert list(store.iterdir()) == []
            expect(open_page(browser, link).get_by_role("alert")).to_contain_text("was deleted")


def test_the_address_bar_of_generated_data_is_a_link(browser, server):
    page = open_page(browser, server.url, permissions=["clipboard-read", "clipboard-write"])
    choose_source(page, "Generate")
    expect(page.locator("#pca-name")).to_have_text("Generated data")
    sent = arrange(page)
    click(page, "Share")
    click(page, "Copy")
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    assert on_show(open_page(browser, page.url)) == sent


def test_each_card_tells_of_its_own_link(browser, tmp_path):
    with Server(PCA_EXPLORER_STORE=(store := tmp_path / "store")) as server:
        page = open_page(browser, server.url, height=1000)
        upload(page, SMALL / "id_column.csv")
        click(page, "Share")
        select(page, "link-extras", "sample_id")
        page.get_by_text("Also include").click()  # closes the list
        click(page, "Create link")
        menu = page.get_by_test_id("stPopoverBody")
        expect(menu).to_contain_text(
            "It holds the names and every value of the 3 analysed columns for 8 rows, "
            "and “sample_id”. It never expires"
        )
        assert "delete" not in menu.inner_text().lower()

        menu.get_by_role("button", name="Clear all").click()
        expect(menu).to_contain_text(
            "will see the names and every value of the 3 analysed columns for 8 rows, and no label"
        )
        expect(menu.get_by_text("Link to send")).to_have_count(0)

        menu.get_by_text("Stored on the server").click()
        settle(page)
        page.get_by_role("button", name="Create link").dblclick()
        expect(menu).to_contain_text("Save this second link")
        first = menu.get_by_test_id("stCode").first.inner_text()
        click(page, "Delete…")
        assert len(list(store.iterdir())) == 1
        click(page, "Delete the share")
        expect(page.get_by_role("alert")).to_contain_text("The share was deleted")
        assert list(store.iterdir()) == []

        page.keyboard.press("Escape")
        settle(page)
        click(page, "Share")
        click(page, "Create link")
        assert menu.get_by_test_id("stCode").first.inner_text() != first
