"""Each column's role. A rule acts if the file declares it, the values prove it, or name and values agree.

What only one of them hints at stays a measurement, and is asked about in `doubts`.
"""

import re

import numpy as np
import polars as pl

from pca_core._reading.dates import are_years, are_yyyymmdd, ticks_per_second
from pca_core._reading.names import DATE
from pca_core._reading.table import Verdict
from pca_core._roles.evidence import Column, Evidence
from pca_core._types import EPS, Mask

# Judging a column of text takes a pass over all words, so those past this many are just left out.
_MOST_TEXTS = 200


def verdicts(table: Evidence) -> dict[int, Verdict]:
    """The role and reason of every column that is not a measurement."""
    names, declared = table.head.names, table.head.declared
    found = (
        {j: declared[name] for j, name in enumerate(names) if name in declared} if declared else {}
    )
    text, constant = _are_text(table), _are_constant(table)
    for j in np.flatnonzero(text | constant | table.worth_a_look).tolist():
        column = table.column(j)
        if j in found:
            continue
        if text[j]:
            found[j] = _text(column) if text[:j].sum() < _MOST_TEXTS else ("left out", "text")
        elif constant[j]:
            found[j] = "left out", "constant" if table.present[j] else "empty"
        elif verdict := next(filter(None, (rule(column) for rule in _RULES)), None):
            found[j] = verdict
    # A column is sparse if it is under half as full as the fullest measurement. Comparing it with
    # the number of rows would count rows that have no measurement at all.
    fullest = np.delete(table.present, list(found)).max(initial=0)
    sparse = np.flatnonzero(2 * table.present < fullest).tolist()
    found |= {j: ("left out", "mostly empty") for j in sparse if j not in found}

    # One column labels the rows: names for choice, then one that the file declares, then the first.
    labels = [j for j, (role, _) in found.items() if role == "row label"]
    best = min(
        labels, key=lambda j: (found[j][1] != "names", names[j] not in declared, j), default=None
    )
    return found | {j: ("left out", found[j][1]) for j in labels if j != best}


def _are_text(table: Evidence) -> Mask:
    """The columns with more than one word for every four numbers.

    One stray word never makes a column text. Nor do one or two words that recur among a majority
    of numbers, because they are likely marks for a missing value.
    """
    profile = table.profile
    text = (profile.words > np.maximum(1, profile.numbers // 4)) | (profile.words > 0) & (
        table.present < 2
    )
    for j in np.flatnonzero(text & (profile.numbers > profile.words)).tolist():
        text[j] = (
            table.head.words.filter(pl.col("column") == j, ~pl.col("mark"))["text"].n_unique() > 2
        )
    return np.asarray(text)


def _are_constant(table: Evidence) -> Mask:
    """The columns that vary by rounding at most, which scaling would blow up to a signal."""
    low, high = table.codes.low, table.codes.high
    with np.errstate(invalid="ignore", over="ignore"):
        size, span = np.maximum(np.abs(low), np.abs(high)), high - low
        # A computed sum is off by a few units in its last place.
        last_bits = (span <= 16 * EPS * size) & ~table.profile.whole
        # Rounded shares add up to nearly 1 or 100, and to only a few different values (see below).
        last_digits = np.any(
            [(low < one) & (one < high) & (span < 1e-5 * one) for one in (1, 100)], axis=0
        )
        # A difference of such sums is a tiny multiple of their last bit. A real measurement that
        # is as tiny has further bits below that.
        residue = (
            (size < 1e-12) & (np.mod(low * 2.0**56, 1) == 0) & (np.mod(high * 2.0**56, 1) == 0)
        )
    for j in np.flatnonzero(last_digits).tolist():
        last_digits[j] = table.column(j).levels <= 9
    return np.asarray(~(low < high) | last_bits | last_digits | residue)


def _text(column: Column) -> Verdict:
    cells = column.text
    levels = cells.n_unique()
    # Names may repeat more than identifiers do (`Column.distinct`): people and places share them.
    distinct = levels > 0.7 * len(cells) and levels > 1
    if levels == 1 and column.table.profile.rows == len(cells):
        return "left out", "constant"
    if 2 * cells.str.contains(DATE).sum() > len(cells):
        # Up to a dozen dates are the days of measuring, which are worth colouring by as batches.
        return (
            "row label" if distinct else "annotation" if levels <= 12 else "left out",
            "dates or times",
        )
    return ("row label", "names") if distinct else ("annotation", "text")


def _naming(column: Column, reason: str) -> Verdict:
    """An identifier labels the rows, or groups them if it repeats."""
    return "row label" if column.distinct else "annotation", reason


def _row_names(column: Column) -> Verdict | None:
    """R and pandas write their row names first, and leave that corner of the header empty."""
    head = column.table.head
    corner = column.unnamed and column.position == 0 and len(head.unnamed) < len(head.names)
    return ("row label", "row names") if corner and (column.whole or column.distinct) else None


def _identifier(column: Column) -> Verdict | None:
    """An identifier's name over whole numbers. Over fractions, a bare "ID" may be an inner diameter."""
    explicit = " " in column.name.words and column.name.words.endswith("id") and column.distinct
    # If the values repeat, they must be long or in blocks, or the name must end in "ID".
    agreeing = (
        column.distinct
        or column.name.words.endswith("id")
        or column.low >= 1000
        or column.in_blocks
    )
    if column.named_as_identifier and ((column.whole and agreeing) or explicit):
        return _naming(column, "identifier")
    return None


def _serial_number(column: Column) -> Verdict | None:
    """A word such as "subject" may head a count too, but a count neither runs in order nor repeats evenly."""
    if column.unnamed or not (column.whole and column.name.suggests("serial")):
        return None
    profile = column.table.profile
    # Up to five values are too often in order by chance.
    never_falls = profile.falls[column.position] == 0 and profile.rows > 5
    # These may be nitric oxide, a count and a price index, so only 1, 2, 3… proves them labels.
    thing = column.name.words not in ("no", "number", "index")
    if (
        column.table.permutations[column.position]
        or column.counts_up
        or (thing and (never_falls or column.distinct or column.recurs_evenly(2)))
    ):
        return _naming(column, "identifier")
    return None


def _row_counter(column: Column) -> Verdict | None:
    """1, 2, 3… down the table is no measurement, unless it is a ranking, an age, or the x beside a lone y."""
    table = column.table
    measured = table.permutations.sum() > 1 or re.search(
        r"rank|place|\b(age|time|dose)\b", column.name.words
    )
    if column.counts_up and column.low in (0, 1) and len(table.head.names) > 2 and not measured:
        return "row label", "row counter"
    return None


def _dates(column: Column) -> Verdict | None:
    """Eight digits that are all valid dates prove it. Seconds since 1970, or day numbers, need the name too."""
    low, high = column.low, column.high
    month, day = column.cells // 100 % 100, column.cells % 100
    written = column.whole and are_yyyymmdd(low, high)
    valid = written and ((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all()
    # Five digits are a spreadsheet's day numbers, and six are 202001 or 200131.
    short = 9_999 < low < high < 1e6 and "dat" in column.name.words
    counted = short or ticks_per_second(low, high) is not None
    # "Time to failure" is a duration.
    if valid or (counted and column.name.suggests("date") and " to " not in column.name.words):
        return "row label" if column.distinct else "left out", "dates or times"
    return None


def _calendar(column: Column) -> Verdict | None:
    """A year's name over years or a panel's waves, or a month's or day's over small whole numbers."""
    if column.whole and column.name.suggests("year") and are_years(column.low, column.high):
        named_as_amount = (
            re.search(r"\b(per|last|next|this|a)\b", column.name.words) or "/" in column.title
        )
        return None if named_as_amount else ("annotation", "calendar year")
    # A panel's waves recur evenly, but the last pass through them may be cut short.
    if column.whole and column.name.words in ("year", "yr") and column.recurs_evenly(3, slack=1):
        return "annotation", "calendar year"
    if column.whole and column.name.suggests("calendar") and 0 <= column.low < column.high <= 366:
        return "annotation", "calendar date"
    return None


def _class_code(column: Column) -> Verdict | None:
    """A group's name over a few whole numbers that each recur."""
    # As the last of several words it needs codes that start at 0 or 1: "AgeFirstSex" is an age.
    coded = " " not in column.name.words or column.low <= 1 or "code" in column.name.words
    # Groups have two rows each on average. Over 30 levels are likelier a count, unless in blocks.
    few = (
        coded
        and 2 * column.levels <= max(len(column.cells), 4)
        and (column.levels <= 30 or column.in_blocks)
    )
    return (
        ("annotation", "class code")
        if column.whole and few and column.name.suggests("group")
        else None
    )


def _unnamed_label(column: Column) -> Verdict | None:
    """With no header no name can agree, but published tables put their identifier and class at an edge."""
    if not (column.unnamed and column.whole and column.at_an_edge):
        return None
    # An identifier is long: over ten times any value in the other columns, and ten times 999.
    dwarfs_all = column.position == 0 and column.low > 10 * column.table.codes.high[1:].max(
        initial=999
    )
    if dwarfs_all and column.distinct:
        return "row label", "identifier"
    # Five levels or more may be a rating, unless the rows are sorted by them.
    if (
        column.stands_out_as_codes
        and column.table.n_continuous >= 2
        and (column.in_blocks or column.high - column.low <= 3)
    ):
        return "annotation", "class code"
    return None


# For a column of numbers that varies. The first rule that gives a verdict wins.
_RULES = (
    _row_names,
    _identifier,
    _row_counter,
    _serial_number,
    _dates,
    _calendar,
    _class_code,
    _unnamed_label,
)
