"""The charts and the lesson, as a browser draws and saves them."""

import struct
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    click,
    download,
    open_tab,
    opened,
    paused,
    press_slider,
    select,
    settle,
    upload,
)
from tests.helpers import csv_bytes, planted

# Each label's box and leader, where its mark is, and where all marks are. In the drawing's pixels.
LABELS = """svg => {
    return [...svg.querySelectorAll('.annotation')].map(note => {
        const text = note.querySelector('text'), line = note.querySelector('.annotation-arrow-g path');
        const {left, top, right, bottom} = text.getBoundingClientRect();
        const ends = line && [0, line.getTotalLength()]
            .map(at => line.getPointAtLength(at).matrixTransform(line.getScreenCTM())).map(p => [p.x, p.y]);
        return {text: text.textContent, box: [left, top + 1, right, bottom - 1], leader: ends};
    });
}"""
MARKS = """chart => {
    const {xaxis, yaxis} = chart._fullLayout, {left, top} = chart.getBoundingClientRect();
    const at = (axis, value) => axis._offset + axis.d2p(value);
    return chart._fullData.filter(t => t.hovertext).flatMap(t => [...t.hovertext].map((name, i) =>
        [name.split(':')[0], left + at(xaxis, t.x[i]), top + at(yaxis, t.y[i])]));
}"""


def seeded_table(folder, seed, rows, columns):
    rng = np.random.default_rng(seed)

    def names(count, letters):
        return [f"{''.join(rng.choice([*letters], rng.integers(2, 8)))}_{i}" for i in range(count)]

    frame = pd.DataFrame(planted(rng, rows, columns, [12, 6]).round(3))
    frame.columns = names(columns, "abcdeilmw")
    frame = frame.assign(name=names(rows, "ABWMaeit"), site=rng.choice(["north", "south"], rows))
    (path := folder / f"seed{seed}.csv").write_bytes(csv_bytes(frame))
    return path


def gap(box, point):
    return np.hypot(*np.maximum(np.subtract(box[:2], point), np.subtract(point, box[2:])).clip(0))


def assert_apart(labels):
    for a, b in combinations(labels, 2):
        overlap = np.minimum(a["box"][2:], b["box"][2:]) - np.maximum(a["box"][:2], b["box"][:2])
        assert (overlap <= 0.5).any(), (a, b)


def assert_labels_belong(page, key, count):
    chart = page.locator(f".st-key-{key} .js-plotly-plot")
    labels, marks = chart.evaluate(LABELS), {name: xy for name, *xy in chart.evaluate(MARKS)}
    assert len(labels) == count
    assert_apart(labels)
    for label in labels:
        if label["leader"]:
            start, end = label["leader"]
            assert gap(label["box"], start) < 5, label
            assert np.hypot(*np.subtract(end, marks[label["text"]])) < 4, label
        else:
            assert min(marks, key=lambda name: gap(label["box"], marks[name])) == label["text"], (
                label,
                marks,
            )


@pytest.mark.parametrize(
    ("seed", "rows", "columns", "width"),
    [(0, 12, 8, 1366), (1, 35, 16, 1366), (2, 24, 12, 1000), (3, 14, 9, 390)],
)
def test_labels_do_not_overlap_and_belong_to_their_marks(
    browser, server, tmp_path, seed, rows, columns, width
):
    upload(page := opened(browser, server), seeded_table(tmp_path, seed, rows, columns))
    page.set_viewport_size({"width": width, "height": 900})
    settle(page)
    open_tab(page, "Variables")
    assert_labels_belong(page, "circle", columns)
    open_tab(page, "Samples")
    assert_labels_belong(page, "scores", rows)
    if seed == 0:
        click(page, "More")
        page.get_by_text("Biplot arrows").click()
        settle(page)
        assert_labels_belong(page, "scores", rows + columns)


def test_each_tabs_main_chart_is_in_view_with_the_slider(browser, server):
    page = opened(browser, server)
    for tab in ("Samples", "Variables", "How many?", "Derivation", "Variance"):
        open_tab(page, tab)
        expect(page.locator(".js-plotly-plot").first).to_be_in_viewport(ratio=1)
        page.mouse.wheel(0, 500)
        expect(page.get_by_role("slider").first).to_be_in_viewport(ratio=1)
        page.get_by_test_id("stMain").evaluate("e => e.scrollTo(0, 0)")
    expect(page.locator("th", has_text="scikit-learn")).to_be_in_viewport(ratio=1)


def test_a_chart_saved_from_a_dark_page_is_white_large_and_true_vectors(browser, server, tmp_path):
    page = opened(browser, server, color_scheme="dark")
    upload(page, seeded_table(tmp_path, 1, 35, 16))
    for tab, titles in (("Variables", ["Loadings", "Correlation circle"]), ("Samples", ["Scores"])):
        open_tab(page, tab)
        click(page, "Download")
        for title in titles:
            svg = download(page, f"{title} as SVG").read_text(encoding="utf-8")
            assert "<image" not in svg
            assert "fill: rgb(255, 255, 255); fill-opacity: 1" in svg[:800]
            (viewer := page.context.new_page()).set_content(svg)
            assert_apart(viewer.locator("svg").evaluate(LABELS))
            assert "rgb(230, 235, 240)" not in svg  # the dark page's text
            png = download(page, f"{title} as PNG").read_bytes()
            assert struct.unpack(">I", png[16:20])[0] >= 2099
        page.keyboard.press("Escape")
    click(page, "More")
    select(page, "z", "PC3")
    page.keyboard.press("Escape")
    click(page, "Download")
    assert download(page, "Scores as PNG").read_bytes().startswith(b"\x89PNG")
    expect(page.get_by_role("button", name="Scores as SVG")).to_have_count(0)


def test_picked_points_are_named_keep_the_zoom_and_can_be_left_out(browser, server, tmp_path):
    upload(page := opened(browser, server), seeded_table(tmp_path, 0, 90, 6))
    open_tab(page, "Samples")
    chart = page.locator(".st-key-scores .js-plotly-plot")

    def drag(tool, start, end):
        chart.hover()
        chart.get_by_label(tool, exact=True).click()
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=5)
        page.mouse.up()
        settle(page)

    def rows():
        return {name: xy for name, *xy in chart.evaluate(MARKS) if "Centre" not in name}

    x, y = np.median(list(rows().values()), axis=0)
    drag("Zoom", (x - 90, y - 70), (x + 90, y + 70))
    zoomed = rows()
    name = min(zoomed, key=lambda name: gap([x, y, x, y], zoomed[name]))
    page.mouse.click(*zoomed[name], delay=100)
    expect(page.get_by_text(f"Picked: “{name}”")).to_be_visible()
    settle(page)
    expect(chart.get_by_text(name, exact=True).first).to_be_visible()
    assert np.allclose(rows()[name], zoomed[name], atol=2)

    boxes = ([x - r, y - r, x + r, y + r] for r in range(90, 130))
    # No point may lie so near the edge that rounding decides.
    box = next(
        b
        for b in boxes
        if all(abs(np.abs([px - x, py - y]).max() - (b[2] - x)) > 2 for px, py in rows().values())
    )
    inside = sum(gap(box, xy) == 0 for xy in rows().values())
    drag("Box Select", box[:2], box[2:])
    click(page, "Leave out and refit")
    assert inside > 3
    expect(page.locator("#pca-facts")).to_contain_text(f"{90 - inside} rows")
    click(page, "Undo")
    expect(page.locator("#pca-facts")).to_contain_text("90 rows")


def test_the_axis_turns_without_the_server_and_the_three_tables_follow_k(browser, server):
    page = opened(browser, server)
    open_tab(page, "Derivation")
    chart = page.locator(".st-key-turning .js-plotly-plot")
    rail = chart.locator(".slider-rail-touch-rect").bounding_box()
    with paused(server):
        page.mouse.click(rail["x"] + 10 + (rail["width"] - 20) * 9 / 35, rail["y"] + 8, delay=100)
        expect(chart).to_contain_text("Kept 1.79 + lost 0.21 = 2.00: this is PC1")
        chart.page.wait_for_function(
            "c => Math.abs(c._fullData[3].x[1] - c._fullData[3].y[1]) < 1e-4",
            arg=chart.element_handle(),
        )
    press_slider(page)
    expect(page.locator(".st-key-split")).to_contain_text("rank-4 part73.6%")


@pytest.mark.parametrize("example", ["Worked example", "Wine"])
def test_the_snippets_run_as_copied_and_print_what_the_tables_show(
    browser, server, tmp_path, example
):
    page = opened(browser, server, permissions=["clipboard-read", "clipboard-write"])
    select(page, "example", example)
    open_tab(page, "Derivation")
    for fold in page.get_by_text("formulas and NumPy").all():
        fold.click()
        settle(page)
    blocks = []
    for button in page.locator(".pca-copy").all():
        button.click()
        blocks.append(page.evaluate("navigator.clipboard.readText()"))
    if example == "Wine":
        download(page, "table.csv").rename(tmp_path / "table.csv")

    tables = page.locator(".pca-table").evaluate_all(
        "ts => ts.map(t => [...t.tBodies[0].rows].map(r => [...r.cells].slice(1).map(c => +c.textContent)))"
    )
    # A route prints one column of its table.
    shown = np.concatenate([np.ravel(t, "C" if i < 4 else "F") for i, t in enumerate(tables)])
    for between in ("", "import pandas; X = pandas.DataFrame(X)"):
        pasted = "\n".join([blocks[0], between, *blocks[1:], ""])
        ran = subprocess.run(
            [sys.executable, "-i"],
            input=pasted,
            text=True,
            capture_output=True,
            cwd=tmp_path,
            timeout=60,
        )
        assert "Error" not in ran.stderr
        printed = ran.stdout.replace("[", " ").replace("]", " ").split()
        assert list(map(float, printed)) == shown.tolist()


def test_on_a_phone_no_number_is_cut_and_the_way_to_the_data_has_a_name(browser, server):
    page = opened(browser, server, width=390)
    button = page.get_by_test_id("stExpandSidebarButton")
    assert "Data" in button.evaluate("e => getComputedStyle(e, '::after').content")
    button.click()
    select(page, "example", "Worked example")
    for table in page.locator(".pca-scroll").all():
        assert table.evaluate("e => e.scrollWidth <= e.clientWidth")
    expect(page.locator(".pca-table").nth(1).locator("tr").last).to_contain_text("PC500")
    k, target = (label.bounding_box() for label in page.locator(".pca-slider label").all())
    assert k["x"] + k["width"] + 30 < target["x"]
