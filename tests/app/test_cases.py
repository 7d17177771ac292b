"""One made-up file for each kind of table that is easy to misread, through the command."""

import json

import pytest

from pca_app.cli import main
from tests.helpers import DATA

CASES = json.loads((DATA / "cases" / "expected.json").read_bytes())


@pytest.mark.parametrize("name", CASES)
def test_the_table_that_was_meant(name, capsys):
    expected = CASES[name]

    def fit(*options):
        status = main(["fit", str(DATA / "cases" / name), "--json", *expected["options"], *options])
        out, err = capsys.readouterr()
        return json.loads(out) if status == 0 else err

    def is_right(found):
        ratios = expected["ratio_standardized"]
        shape = found["n_samples"], len(found["features"])
        return shape == (expected["n_samples"], expected["n_features"]) and (
            found["explained_variance_ratio"][: len(ratios)] == pytest.approx(ratios)
        )

    found = fit()
    if "refusal" in expected["right_by"]:
        assert "correlation matrix" in found
        return
    answered = [
        (question["text"], fit(*answer["options"]))
        for question in found["questions"][:3]
        for answer in question["answers"]
    ]
    for text, after in answered:
        assert text.partition("?")[0] not in [
            q["text"].partition("?")[0] for q in after["questions"]
        ]
        assert after["notes"] != found["notes"]
    by_answer = "an answer" in expected["right_by"] and any(
        is_right(after) for _, after in answered
    )
    assert is_right(found) or by_answer, found
