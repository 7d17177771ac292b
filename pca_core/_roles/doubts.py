"""Questions about measurements whose name or whose values, but not both, suggest something else.

A threshold here only decides whether the user is asked, so each is a rule of thumb.
"""

import re
from collections.abc import Iterator

import numpy as np

from pca_core._reading.names import DATE
from pca_core._reading.transposing import samples_in_columns
from pca_core._roles.codes import doubtful_codes
from pca_core._roles.columns import Columns
from pca_core._roles.evidence import Column, Evidence
from pca_core._types import Floats, Mask
from pca_core.messages import Add, Answer, Doubt, counted, listed, shortened

# The smallest design that shows a pattern is two groups of three.
_LEAST_GROUP = 3
_FEWEST_CELLS = 2 * _LEAST_GROUP


def label_doubts(table: Evidence, columns: Columns) -> Iterator[Doubt]:
    """One for each measurement that may be an identifier or a class code."""
    for j in columns.measured[table.worth_a_look[columns.measured]].tolist():
        column = table.column(j)
        if len(column.cells) >= _FEWEST_CELLS and any(hint(column) for hint in _LABEL_HINTS):
            answer = Answer(
                "It is a label", {"roles": Add(((column.title, "annotation"),))}, "Without it"
            )
            ask = f"Is “{shortened(column.title, 40)}” a label?"
            yield Doubt(f"label:{column.title}", ask, (answer,), "It is a measurement")


def _named_as_one(column: Column) -> bool:
    """It is named like an identifier or a year, but its values did not confirm that."""
    name = column.name
    as_identifier = column.named_as_identifier and (column.distinct or name.words.endswith("id"))
    return as_identifier or (column.whole and name.words in ("year", "yr", "model year"))


def _is_yes_no_item(column: Column) -> bool:
    """A 0/1 column is a measurement, unless it is at an edge and the only one of small codes."""
    return column.high <= 1 and not (column.at_an_edge and column.table.small_whole.sum() == 1)


def _codes_by_design(column: Column) -> bool:
    """Consecutive codes that stand in blocks or recur equally often were assigned, not measured."""
    consecutive = (
        column.whole and column.high - column.low == column.levels - 1 and column.low in (0, 1)
    )
    designed = column.recurs_evenly(_LEAST_GROUP) or (
        column.in_blocks and column.repeats.min() >= _LEAST_GROUP
    )
    # With fewer than three other columns, little would be left to analyse.
    dispensable = (column.table.present > 0).sum() >= 4
    return bool(consecutive and designed and dispensable and not _is_yes_no_item(column))


def _codes_at_an_edge(column: Column) -> bool:
    """A handful of codes in the first or last column, beside continuous ones, may be classes."""
    few = column.stands_out_as_codes and column.levels <= 6 and not _is_yes_no_item(column)
    return few and column.at_an_edge and column.table.n_continuous >= 3


def _serial_numbers(column: Column) -> bool:
    """Whole numbers that never repeat, and that count the rows or all have the same many digits."""
    table, profile = column.table, column.table.profile
    if not (column.whole and column.levels == len(column.cells)):
        return False
    gapless = column.high - column.low == profile.rows - 1 and table.permutations.sum() <= 1
    # A counter that has lost rows still rises, and uses over half of the numbers in its range.
    rising = profile.falls[column.position] == 0 and column.high - column.low < 2 * profile.rows
    same_length = column.low >= 1000 and column.same_length
    # Long numbers are measurements if another column is within a factor of ten of them.
    like_others = (
        (table.codes.low > column.low / 10) & (table.codes.high < 10 * column.high)
    ).sum() > 1
    # Several counters one after another, or one with a few rows out of order.
    nearly_counts = profile.unit_steps[column.position] >= 0.6 * profile.rows
    # Identifiers stand first, second or last. Nine digits are suspect anywhere.
    placed = column.position <= 1 or column.at_an_edge or column.low >= 1e8
    return bool(gapless or rising or nearly_counts or (same_length and placed and not like_others))


def _few_long_numbers(column: Column) -> bool:
    """Up to a dozen long numbers, five rows each on average: years or site numbers, perhaps.

    If all are multiples of 5, or they differ in length, they are likelier doses.
    """
    few = column.whole and column.low > 100 and column.levels <= min(12, len(column.cells) / 5)
    return bool(few and (column.cells % 5 != 0).any() and column.same_length)


_LABEL_HINTS = (
    _named_as_one,
    _codes_by_design,
    _codes_at_an_edge,
    _serial_numbers,
    _few_long_numbers,
)


def code_doubts(table: Evidence, columns: Columns) -> Iterator[Doubt]:
    """One for each value that may be a code, and one for zeros."""
    measured = columns.measured
    codes, counts = (part[:, measured] for part in doubtful_codes(table.profile, table.codes))
    if table.is_count_matrix:  # among so many columns, some end in a 97 or a 999 by chance
        codes[(codes > 0) & (counts == 1)] = np.nan
    for code in np.unique(codes[~np.isnan(codes)]).tolist():
        where = measured[(codes == code).any(axis=0)].tolist()
        cells = counted(int(counts[codes == code].sum()), "cell")
        yield _code_doubt(code, [columns.names[j] for j in where], f" ({cells})")
    candidates = measured[table.codes.low[measured] == 0]
    zeros = candidates[_zeros_stand_apart(table.head.values[:, candidates])].tolist()
    # If zeros stand apart in most columns that start at 0, the question covers the whole file.
    # If they do in only a few of many (under half, and under ten), that is put down to chance.
    if len(zeros) > max(3, len(candidates) / 2):
        yield _code_doubt(0, None)
    elif zeros and 2 * len(zeros) >= min(len(candidates), 20):
        yield _code_doubt(0, [columns.names[j] for j in zeros])


def _zeros_stand_apart(values: Floats) -> Mask:
    """The columns with a minority of zeros, and a wide gap between those and the least other value.

    Wide is 10,000, as among an instrument's intensities. Given 20 values to take deciles from, it
    is also half the range between the outer deciles, if that is more than small counts leave.
    """
    if len(values) < 4:
        return np.zeros(values.shape[1], bool)
    positive = np.sort(np.where(values > 0, values, np.inf), axis=0)
    count, columns = np.isfinite(positive).sum(axis=0), np.arange(values.shape[1])
    least, low, high = (
        positive[0],
        positive[count // 10, columns],
        positive[count * 9 // 10 - 1, columns],
    )
    zeros = (values == 0).sum(axis=0)
    with np.errstate(invalid="ignore"):
        apart = (least >= 1e4) | (
            (least >= 10) & (least > 0.5 * (high - low)) & (count >= 20) & (high > low)
        )
    return np.asarray((zeros > 0) & (count > zeros) & (count >= 3) & apart)


def _code_doubt(code: float, names: list[str] | None, count: str = "") -> Doubt:
    text = f"{code:.10g}" if float(f"{code:.10g}") == code else repr(code)
    codes = tuple(f"{name}={text}" for name in names) if names else (text,)
    answer = Answer("It means missing", {"code": Add(codes)}, "Then")
    ask = f"Does {text}{f' in {listed(names, 2)}' if names else ''} mean “missing”{count}?"
    return Doubt(f"code:{text}", ask, (answer,), "It is a value")


def orientation_doubts(table: Evidence, columns: Columns) -> Iterator[Doubt]:
    """Asks whether the samples are in columns, if the rows look like variables."""
    head, labels = table.head, columns.with_role("row label")
    if (
        head.reading.transpose is not None
        or head.samples_in_columns
        or len(columns.measured) < 3
        or head.n_rows < 3
    ):
        return
    # Samples have names such as ctrl1 and ctrl2, which differ in a number that is not a year.
    stems = {re.sub(r"\d+", "", name) for name in columns.features}
    numbered = 2 * len(stems) <= len(columns.features) and not all(
        n[:2] in ("19", "20") for n in columns.features
    )
    first = table.column(0)
    if (
        _is_an_axis(first)
        and (numbered or first.name.suggests("axis"))
        and first.name.words != "time"
    ):
        yield samples_in_columns(
            f"“{shortened(first.title, 40)}” looks like the axis of a spectrum."
        )
        return
    named = labels and not table.column(labels[0]).text.str.contains(DATE).all()
    if not (named and numbered and len(columns.measured) >= 4):
        return
    # Variables differ in size far more than samples do. On a log scale, and on up to 100 columns,
    # this compares the variance between the rows with that within them.
    sizes = np.log1p(np.abs(head.values[:, columns.measured[:: 1 + len(columns.measured) // 100]]))
    sizes = sizes[~np.isnan(sizes).any(axis=1)]
    if len(sizes) >= 3 and sizes.mean(axis=1).var() > 2 * sizes.var(axis=1).mean():
        yield samples_in_columns("The rows differ as variables do.")


def _is_an_axis(column: Column) -> bool:
    """Many values that move one way in nearly even steps, and are no row counter or calendar.

    A short run may be a series of doses. Steps may vary by a fifth, because an instrument's axis is
    rounded and seldom quite linear.
    """
    steps = np.diff(column.cells)
    if (
        len(steps) < 15
        or (column.counts_up and column.low <= 1)
        or column.name.suggests("year")
        or column.name.suggests("date")
    ):
        return False
    return bool(
        ((steps > 0).all() or (steps < 0).all())
        and (column.name.suggests("axis") or np.ptp(steps) < 0.2 * np.abs(steps).mean())
    )
