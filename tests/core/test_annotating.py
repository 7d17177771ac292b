"""Sample information from a second table."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pca_core
from pca_core import PCAError
from tests.helpers import csv_bytes, notes_of, planted, questions_of

NAMES = [f"S-{i}" for i in range(12)]
GROUPS = ["treated" if i % 3 else "control" for i in range(12)]


def table(names=NAMES):
    values = planted(np.random.default_rng(0), 12, 4, [9]).round(3)
    return pd.DataFrame(values, columns=list("abcd")).assign(sample=names)


def sheet(names=NAMES):
    columns = {"": range(1, 13), "dex": GROUPS, "library": names, "rin": np.arange(12) / 4 + 6}
    return pd.DataFrame(columns).sample(frac=1, random_state=1).assign(**{"": range(1, 13)})


def joined(frame, other):
    return pca_core.analyse(pca_core.read(csv_bytes(frame)), None, csv_bytes(other))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (NAMES, NAMES),
        ([name.replace("-", ".") for name in NAMES], [name.lower() for name in NAMES]),
        ([f"aligned/{name}.sorted.bam" for name in NAMES], NAMES),
        ([f"star/{name}/Aligned.sortedByCoord.out.bam" for name in NAMES], NAMES),
        ([f"WT.{i}.bam" for i in range(12)], [f"WT.{i}" for i in range(12)]),
        ([f"X{i}a" for i in range(12)], [f"{i}a" for i in range(12)]),
        (list(range(101, 113)), list(range(101, 113))),
    ],
)
def test_the_key_is_found_by_its_values_and_the_order_does_not_matter(ours, theirs):
    found = joined(table(ours), sheet(theirs))
    assert found.features == list("abcd")
    assert found.prepared.annotation("dex").to_list() == GROUPS
    assert_allclose(found.prepared.annotation("rin"), np.arange(12) / 4 + 6)


def test_a_name_does_not_take_the_line_of_one_that_differs_in_its_sign():
    names = [f"m{i // 2}_CD4{'+-'[i % 2]}" for i in range(12)]
    assert joined(table(names), sheet(names).drop(11)).prepared.annotation("dex")[-1] is None


@pytest.mark.parametrize("names", [NAMES, list(range(100, 160, 5))])
def test_two_row_counters_do_not_outweigh_names(names):
    frame = table(names)
    frame.insert(0, "", range(1, 13))
    other = sheet(names).drop(3).assign(**{"": range(1, 12)})
    assert joined(frame, other).prepared.annotation("dex").to_list()[4:] == GROUPS[4:]


def test_samples_that_do_not_match_are_named():
    found = joined(table(), sheet([*NAMES[:-1], "typo"]))
    assert found.result.n_samples == 12
    assert found.prepared.annotation("dex")[-1] is None
    assert "nothing on 1 row: “S-11”" in notes_of(found)
    assert "lacks 1 sample of the sample information: “typo”" in notes_of(found)
    assert "S-11" not in notes_of(found.showing([]))


def test_many_rows_may_share_a_line():
    other = pd.DataFrame({"id": ["p1", "p2", "p3"], "arm": ["x", "y", "x"]})
    found = joined(table(["p3", "p2", "p1"] * 4), other)
    assert found.prepared.annotation("arm").to_list() == ["x", "y", "x"] * 4


def test_names_that_stand_in_the_header_raise_the_question():
    turned = table().set_index("sample").T.rename_axis("gene").reset_index()
    assert "samples in the columns" in questions_of(joined(turned, sheet()))


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (sheet([f"other{i}" for i in range(12)]).iloc[:, 1:], "such as “S-0”"),
        (sheet([*NAMES[:-1], "S-0"]), "several different lines for “S-0”"),
        (pd.DataFrame(), "In the sample information"),
    ],
)
def test_what_cannot_be_joined_is_refused(other, reason):
    with pytest.raises(PCAError, match=reason):
        joined(table(), other)


@pytest.mark.parametrize(
    ("levels", "is_numeric"), [(3, False), (12, False), (13, True), (900, True)]
)
def test_numbers_or_groups_does_not_depend_on_the_first_rows(levels, is_numeric):
    income = np.sort(np.append(np.zeros(1100), np.arange(900) % levels))
    frame = pd.DataFrame(planted(np.random.default_rng(0), 2000, 3, [9])).assign(income=income)
    found = pca_core.analyse(frame, pca_core.Preparation(supplementary="income"))
    assert found.prepared.annotation("income").dtype.is_numeric() == is_numeric
