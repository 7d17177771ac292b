"""The rows that are worth testing for being totals."""

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from pca_core._reading.table import Table
from pca_core._types import Floats, Ints

_SUMMARY = (
    r"(?i)(^|\W|sub|grand)(tota+l[se]?|sum(me|a)?|gesamt|all|overall|"
    r"mean|average|avg|mittelwert|moyenne)($|\W)"
)
_STATISTIC = r"(?i)\W*(median|min(imum)?|max(imum)?|sd|std)\W*"
# So many columns are proof enough, and keep the cost far below that of reading.
_COLUMNS = 12
# A row's label is looked for in this many first columns, where its keys and groups stand.
_LABEL_COLUMNS = 4
# A label on more rows than this names a group.
_MOST_ALIKE = 5_000
# Subtotals with no label are looked for in a longer table only if its first rows have some.
_SEARCHED_ROWS = 3_000


def tested_columns(table: Table) -> Floats:
    return table.values[:, :: max(1, math.ceil(len(table.names) / _COLUMNS))]


def summary_words(table: Table) -> dict[int, str]:
    """For each row with a word such as "Total" in one of its first cells, that cell."""
    if table.words.is_empty():
        return {}
    named = table.words.filter(
        pl.col("column") < _LABEL_COLUMNS, pl.col("text").str.contains(_SUMMARY)
    )
    return dict(
        named.filter(pl.len().over("text") <= _MOST_ALIKE).select("row", "text").iter_rows()
    )


def named_as_statistics(table: Table, rows: Ints) -> Ints:
    return rows[[bool(re.fullmatch(_STATISTIC, label)) for label in labels_of(table, rows)]]


def labels_of(table: Table, rows: Ints) -> tuple[str, ...]:
    """The first two words in each row's first cells."""
    words, found = table.words, defaultdict(list)
    wanted = np.flatnonzero(np.isin(words["row"].to_numpy(), rows, kind="table"))
    for row, column, text, mark in sorted(words[wanted].iter_rows()):
        if column < _LABEL_COLUMNS and not mark:
            found[row].append(text)
    return tuple(" ".join(found[row][:2]) or "a row with no label" for row in rows.tolist())


def unlabelled_suspects(values: Floats) -> Ints:
    """The ends, each column's largest row, and rows that sum a run above or below them."""
    if len(values) < 4:
        return np.empty(0, np.intp)
    start = np.nan_to_num(values[:_SEARCHED_ROWS])
    # A running sum can be searched only if it rises. Three such columns are enough to pick
    # suspects, and the last are the least likely to be identifiers.
    rising = (start >= 0).all(axis=0) & (2 * (start > 0).sum(axis=0) > len(start))
    usable = np.flatnonzero(rising)[-3:]
    found: list[Any] = [[0, len(values) - 1], [_largest(values[:, j]) for j in usable]]
    if len(usable) > 1 and len(_run_sums(start[:, usable])) > 1:
        found.append(_run_sums(np.nan_to_num(values[:, usable]).clip(0)))
    return np.concatenate(found).astype(np.intp)


def _largest(column: Floats) -> int:
    place = column.argmax()
    return int(np.nanargmax(column) if np.isnan(column[place]) else place)


def _run_sums(values: Floats) -> Ints:
    """The rows that equal the sum of two or more rows directly above or below them."""
    found = []
    for step in (1, -1):
        cells = values[::step]
        before = np.cumsum(cells, axis=0) - cells
        # Roughly, to a hundredth: the ledger decides.
        first = np.searchsorted(before[:, -1], before[:, -1] - 1.01 * cells[:, -1])
        close = np.abs(before - before[first] - cells) <= 0.01 * cells
        found.append(
            np.flatnonzero((close.all(axis=1) & (np.arange(len(cells)) - first >= 2))[::step])
        )
    return np.union1d(*found).astype(np.intp)
