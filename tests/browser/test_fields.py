"""A field's analysis, by clicks alone."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import pca_core
from pca_core import Settings
from tests.browser.driving import click, open_tab, opened, select, settle, traces, upload


def test_counts_with_sample_information_take_three_clicks(browser, server, tmp_path):
    rng, treated = np.random.default_rng(0), np.arange(8) % 2
    means = np.exp(rng.normal(3, 2, (1200, 1)) + rng.normal(0, 0.5, (1200, 1)) * treated)
    names = [f"SRR{i}" for i in range(100, 108)]
    counts = pd.DataFrame(rng.poisson(means * rng.uniform(0.3, 3, 8)), columns=names)
    counts.rename("g{}".format).to_csv(path := tmp_path / "counts.csv", index_label="gene")
    sheet = pd.DataFrame({"dex": np.array(["control", "treated"])[treated], "id": names})[::-1]
    sheet.to_csv(samples := tmp_path / "samples.csv", index=False)

    upload(page := opened(browser, server), path)
    page.get_by_text("Add sample information").click()
    page.locator("[class*='st-key-annotations--'] input[type=file]").set_input_files(samples)
    expect(page.get_by_text("With samples.csv")).to_be_visible()
    click(page, "Transpose")
    click(page, "Treat as counts")
    recipe = Settings().changed(transpose=True, transform="log-cpm", top=500)
    ratios = pca_core.analyse_files(path, recipe).result.explained_variance_ratio
    assert np.allclose(
        [y for trace in traces(page, "scree")[:2] for y in trace["y"]][:3], ratios[:3]
    )
    open_tab(page, "Samples")
    expect(page.get_by_text("“dex” explains").first).to_contain_text("of PC1")

    page.get_by_text("Columns and rows").click()
    select(page, "dropped_levels", "dex=control")
    page.keyboard.press("Escape")
    assert len({t["name"]: t for t in traces(page, "scores")}["Supplementary rows"]["x"]) == 4
    click(page, "Remove")
    settle(page)
    expect(page.locator("#pca-facts")).to_contain_text("8 rows × 500 columns")
