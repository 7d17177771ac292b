import json
import zlib
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pca_app import sources
from pca_app.exports import exports
from pca_app.sharing import links, numbers
from pca_app.sharing.archive import pack, unpack
from pca_core import Extract, Limits, PCAError, Preparation, Settings, View
from pca_core.datasets import Recipe
from tests.helpers import DATA, csv_bytes, findings_of, notes_of, opened, planted, table_of


def private_upload():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.exp(planted(rng, 40, 5, [9, 4])).round(3)).astype(object)
    frame = frame.mask(rng.random(frame.shape) < 0.08)
    frame.iloc[3, 1], frame.iloc[9, 0] = "refused-by-Ann", 424242.0
    frame = frame.assign(
        patient=[f"Person{i}" for i in range(40)],
        ward=rng.choice(["east", "west"], 40),
        illness=rng.choice(["gout", "flu"], 40),
        salary=rng.normal(size=40).round(2),
    )
    choices = {"log": True, "dropped_rows": (10,), "roles": (("salary", "left out"),)}
    view = {"k": 3, "tab": "samples", "colour": "ward", "flipped": (2,), "biplot": True}
    return sources.upload("secret.csv", csv_bytes(frame)), Settings().changed(**choices, **view)


@pytest.fixture(scope="module")
def shared():
    source, settings = private_upload()
    findings = findings_of(source, settings)
    return findings, links.pack_findings(findings, ["ward"])


def test_a_share_opens_to_the_same_numbers_and_view(shared):
    sent, archive = shared
    received = opened(links.from_text(links.to_text(archive)))
    assert received.view == sent.view
    assert_allclose(received.result.components, sent.result.components, atol=1e-12)
    ours, theirs = sent.analysis.prepared, received.analysis.prepared
    assert_allclose(theirs.matrix, ours.matrix, rtol=1e-12)
    assert_array_equal(theirs.row_numbers, ours.row_numbers)
    assert theirs.annotation("ward").equals(ours.annotation("ward"))


def test_a_share_holds_only_what_was_analysed_or_ticked(shared):
    body = zlib.decompress(shared[1][5:])
    assert b"east" in body
    for secret in (b"Person", b"patient", b"gout", b"illness", b"salary", b"Ann", b"secret"):
        assert secret not in body
    table = unpack(shared[1], Limits())[0].table
    assert table.values.shape == (39, 6)
    assert 424242 not in table.values


def test_numbers_travel_without_loss():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=50)
    columns = [
        noise,
        noise.round(2),
        (noise * 1e6).round(),
        noise * 1e300,
        noise * 1e-310,
        1e9 + noise.round(3),
    ]
    values = np.column_stack([*columns, np.append(noise[1:].round(1), np.pi)])
    values[rng.random(values.shape) < 0.1] = np.nan
    assert_array_equal(numbers.decode(numbers.encode(values), *values.shape), values)


def test_no_cut_or_edit_of_a_link_opens_to_other_data(shared):
    text = links.to_text(shared[1])
    cut = [text[:length] for length in range(0, len(text) - 1, 7)]
    edited = [text[:i] + "AB"[text[i] == "A"] + text[i + 1 :] for i in range(0, len(text) - 9, 5)]
    for wrong in (*cut, *edited, text + "AAAA", "é", "A" * 9000):
        with pytest.raises(PCAError, match=r"incomplete or was changed|newer|the limit"):
            unpack(links.from_text(wrong), Limits())


@pytest.mark.parametrize(
    ("part", "name", "value"),
    [
        ("view", "k", -1),
        ("view", "x", 0),
        ("view", "tab", "x"),
        ("view", "target", 7),
        ("preparation", "scale", "no"),
    ],
)
def test_a_link_rebuilt_with_impossible_settings_is_refused(part, name, value):
    archive = pack("iris", Settings())
    header = json.loads(zlib.decompress(archive[5:]))
    header[part] = {name: value}
    with pytest.raises(PCAError, match="was changed"):
        opened(archive[:5] + zlib.compress(json.dumps(header).encode() + b"\n"))


def test_a_link_obeys_the_pages_limits():
    with pytest.raises(PCAError, match="12,000,000,000 cells; the limit is 100,000,000"):
        opened(pack(Recipe(rows=10**9), Settings()))
    with pytest.raises(PCAError, match=r"2,000 cells .* the limit is 100"):
        opened(pack(Extract(table_of(np.zeros((1000, 2)))), Settings()), Limits(cells=100))
    with pytest.raises(PCAError, match="the limit is 1 MB"):
        opened(b"\x89PCA\x01" + zlib.compress(b" " * 6_000_000), Limits(unpacked_mb=1))


def test_a_link_stays_within_8_kb():
    def link(rows):
        values = np.random.default_rng(0).normal(50, 10, (rows, 10)).round(1)
        return links.inline_link("https://example.org", pack(Extract(table_of(values)), Settings()))

    assert len(link(400)) <= 8000
    assert link(600) is None


def test_a_recipient_learns_that_rows_were_left_out(shared):
    received = opened(shared[1])
    assert "1 row left out" in received.facts
    assert "1 observation was excluded by the analyst" in notes_of(received.analysis)


def test_a_report_shows_only_the_chosen_labels_and_annotations(shared):
    def body(extras):
        return (
            exports(shared[0], lambda: None, extras)["report.html"].make().partition(b"<body>")[2]
        )

    assert [word in body(["patient", "ward"]) for word in (b"Person7", b"east")] == [True, True]
    assert [word in body([]) for word in (b"Person7", b"east")] == [False, False]


def test_a_report_without_labels_quotes_no_row():
    text = csv_bytes(
        pd.DataFrame(planted(np.random.default_rng(0), 20, 3, [9])).assign(
            who=list(map("P{}".format, range(20)))
        )
    )
    found = findings_of(sources.upload("", text + b"1.5,Ann"), Settings())
    assert "Ann" in notes_of(found.showing(["who"]).analysis)
    assert "(a note or a cut-off row). " in notes_of(found.showing([]).analysis)


@pytest.mark.parametrize(
    "more", [{"view": {"later": 1}}, {"preparation": {"later": 1}}, {"example": "later"}]
)
def test_what_a_later_release_added_is_refused_and_not_passed_over(more):
    text = json.dumps({"example": "iris"} | more).encode()
    with pytest.raises(PCAError, match="newer"):
        opened(pack("iris", Settings())[:5] + zlib.compress(text + b"\n"))


def test_the_defaults_that_format_2_leaves_out_never_change():
    """A new field may join this file. None may leave it, or change."""
    now = {"preparation": dict(Preparation()), "view": asdict(View()), "recipe": asdict(Recipe())}
    assert json.loads(json.dumps(now)) == json.loads(
        (DATA / "shares/v2-defaults.json").read_bytes()
    )


def test_a_saved_analysis_in_format_1_keeps_the_steps_that_its_notes_name():
    found = opened((DATA / "shares/v1-analysis.pca").read_bytes())
    assert found.facts[0].endswith("log-transformed and standardised")
    assert "base-2 logarithms" in found.analysis.method
    assert "imputed by" in found.analysis.method
    assert opened(links.pack_saved(found)).analysis.method == found.analysis.method


FIXTURES = json.loads((DATA / "shares" / "expected.json").read_bytes())
# Format 1 stored these words where there are now ids.
IDS = {
    "Check": "check",
    "Samples": "samples",
    "Variables": "variables",
    "Derivation": "derivation",
    "Scores": "scores",
}


@pytest.mark.parametrize("name", FIXTURES)
def test_what_was_stored_in_any_format_still_opens(name):
    """These files are never regenerated. A new format adds its own."""
    data = (DATA / "shares" / name).read_bytes()
    found = opened(links.from_text(data.decode().strip()) if name.endswith(".link") else data)
    expected = FIXTURES[name]
    assert_allclose(found.result.explained_variance[:4], expected["variance"], rtol=1e-6)
    assert (found.result.n_samples, found.result.n_features) == tuple(expected["shape"])
    assert found.analysis.method == expected.get("method", found.analysis.method)
    view = {
        key: tuple(value) if isinstance(value, list) else IDS.get(value, value)
        for key, value in expected["view"].items()
    }
    if "varimax" in view:
        view["rotate"] = "varimax" if view.pop("varimax") else "none"
    assert found.view == replace(found.view, **view)
