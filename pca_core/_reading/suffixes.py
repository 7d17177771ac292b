"""Numbers with something attached: a limit, a unit, a status letter or a word for thousands."""

from dataclasses import replace

import numpy as np
import polars as pl

from pca_core._reading.numbers import numbers_in
from pca_core._reading.table import Table
from pca_core._types import Floats
from pca_core.messages import Add, Answer, Doubt, Note, listed, shortened

_NUMBER = r"[-+−]?[0-9](?:[0-9.,' ]*[0-9])?"
_BEYOND = r"^([<≤>≥])=? ?([0-9.,]+(?:[eE][-+]?[0-9]+)?)$"
_UNDETECTED = r"(?i)^(<? ?lo[dq]|b\.?d\.?l?\.?)$"
_SUFFIXED = rf"^[$€£]?({_NUMBER})( ?)([^\s0-9.,][^\s]{{0,9}})$"
_BASE = (
    r"[pnµμumcdkMG]?(?:g|m|l|L|s|mol|M|Hz|Pa|V|A|W|Wh|J|N|cal|bar|Ω|S|U|B)[23²³]?|min|h|d|yrs?|ha"
)
_UNIT = rf"^(?:°[CF]?|K|pp[mb]|lbs?|oz|in|ft|mi|mph|psi|[br]pm|mmHg|dB|IU|(?:{_BASE})(?:/(?:{_BASE}))*)$"
# Eurostat's flags, letters of significance, and footnote marks.
_FLAG = r"^(?:[a-fnprsuz]{1,3}|\*{1,3}|[†‡]|\([a-z]\))$"
_POWERS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9, "T": 1e12}
# "3B" is as good a name for a well as it is three billion. "3.5B" and "$3B" are no names.
_LIKE_A_NAME = r"^[0-9]+[A-Z]$"
# As with any column of numbers, a stray word or two does not make it text.
_LEAST_SHARE = 0.9
# Amounts seldom skip two whole powers of ten on their way up.
_MOST_JUMP = 100

_COLUMN, _SUFFIX = pl.col("column"), pl.col("suffix")


def _marks_among_numbers(table: Table, pattern: str) -> pl.DataFrame:
    """The matching marks in columns of numbers. Elsewhere "<18" is a group and "BD" a country."""
    cells = table.marks(pattern)
    if cells.is_empty():
        return cells
    columns = cells["column"].unique().to_numpy()
    plain = (~np.isnan(table.values[:, columns])).sum(axis=0)
    numeric = plain > table.word_counts()[columns]
    return cells.filter(_COLUMN.is_in(columns[numeric].tolist()))


def with_limits(table: Table, decimal: str) -> Table:
    """A value under a limit is low, not unknown, and half the limit is the usual stand-in."""
    if (cells := _marks_among_numbers(table, _BEYOND)).is_empty():
        return table
    limits = numbers_in(cells.with_columns(pl.col("text").str.extract(_BEYOND, 2)), decimal)
    below = cells["text"].str.contains("^[<≤]").to_numpy()
    return table.rewriting(cells, np.where(below, limits / 2, limits), "limits")


def with_unstated_limits(table: Table) -> Table:
    """For "<LOD" the file gives no limit, but it lies below the least value that was detected."""
    if (cells := _marks_among_numbers(table, _UNDETECTED)).is_empty():
        return table
    least = np.fmin.reduce(np.where(table.values > 0, table.values, np.nan))
    names = listed(table.names[j] for j in cells["column"].unique().sort())
    text = f"Read cells such as “{cells['text'][0]}” as half the column's least value, in {names}."
    table = table.with_numbers(cells, least[cells["column"].to_numpy()] / 2)
    return table.with_notes(Note(text, "Read as missing", {"literal": Add(("limits",))}))


def with_suffixes(table: Table, decimal: str) -> Table:
    """Reads columns of numbers that carry one unit, flags, or letters for powers of a thousand."""
    words = table.words.filter(~pl.col("mark"))
    cells = words.filter(pl.col("text").str.contains(_SUFFIXED)) if len(words) else words
    if cells.is_empty():
        return table
    digits, space, suffix = (pl.col("text").str.extract(_SUFFIXED, group) for group in (1, 2, 3))
    cells = cells.with_columns(digits=digits, apart=space == " ", suffix=suffix)
    # After a space, a K or an M is kelvin or molar, unless the column has other suffixes too.
    is_power = _SUFFIX.is_in(list(_POWERS)) & (
        ~pl.col("apart") | (_SUFFIX.n_unique().over(_COLUMN) > 1)
    )
    # Letters stuck to a whole number make a name, as in "12a".
    loose = (
        pl.col("apart") | pl.col("digits").str.contains("[.,]") | ~_SUFFIX.str.contains("^[a-zA]")
    )
    is_flag = _SUFFIX.str.contains(_FLAG) & loose
    is_unit = _SUFFIX.str.contains(_UNIT) & ~is_power & (loose | (_SUFFIX != "A"))
    # "s" and "d" are flags, unless they stand beside a unit that is nothing else.
    is_unit &= ~is_flag | (is_unit & ~is_flag).any().over(_COLUMN)
    cells = cells.with_columns(
        power=pl.when(is_power).then(_SUFFIX.replace_strict(_POWERS, default=1.0)).otherwise(1.0),
        unit=pl.when(is_unit).then(_SUFFIX),
    ).filter(is_power | is_flag | is_unit)

    found = cells.group_by(_COLUMN).agg(
        pl.len(),
        levels=pl.col("text").n_unique(),
        units=pl.col("unit").drop_nulls().n_unique(),
        like_names=((pl.col("power") > 1) & pl.col("text").str.contains(_LIKE_A_NAME)).sum(),
    )
    column, count, levels, units, like_names = found.to_numpy().astype(np.intp).T
    plain = (~np.isnan(table.values[:, column])).sum(axis=0)
    worded = table.word_counts()[column]
    # A few values that each recur, such as a control and three doses, name groups.
    groups = (plain == 0) & (levels <= 4) & (count >= 3 * levels)
    numeric = (plain + count >= _LEAST_SHARE * (plain + worded)) & ~groups
    mixed = [table.names[j] for j in column[numeric & (units > 1)]]
    table = table.declaring(mixed, "left out", "numbers in several units; convert them to one")
    cells = cells.filter(_COLUMN.is_in(column[numeric & (units <= 1)].tolist()))
    values = numbers_in(cells.with_columns(text="digits"), decimal) * cells["power"].to_numpy()
    sure = np.ones(len(cells), bool)
    for j in sorted(column[numeric & (like_names == count)].tolist()):
        own = (cells["column"] == j).to_numpy()
        if _stand_apart(values[own], table.values[:, j]):
            table = _kept_as_labels(table, j, cells.filter(own), values[own])
            sure[own] = False
    return table.rewriting(cells.filter(sure), values[sure], "suffixes")


def _stand_apart(lettered: Floats, column: Floats) -> bool:
    """Whether the plain numbers fail to vouch for them: 3K goes with 950, but 3B does not go with 12."""
    plain = np.abs(column[~np.isnan(column)])
    return len(lettered) > len(plain) or bool(lettered.min() > _MOST_JUMP * plain.max())


def _kept_as_labels(table: Table, column: int, cells: pl.DataFrame, numbers: Floats) -> Table:
    """The cells keep their text and get their numbers too, so that the role alone picks one."""
    name, (letter, power) = table.names[column], cells.select("suffix", "power").row(0)
    answer = Answer("It holds numbers", {"roles": Add(((name, "measurement"),))}, "With it")
    ask = f"Does “{shortened(name, 40)}” hold numbers, with {letter} for {power:,.0f}?"
    table = replace(table.with_numbers(cells, numbers), words=table.words)
    distinct = cells["text"].is_unique().all()
    table = table.declaring([name], "row label" if distinct else "annotation", "numbered names")
    return table.with_doubts(Doubt(f"suffix:{name}", ask, (answer,), "It holds labels"))
