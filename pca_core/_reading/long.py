"""A long table, with one value a line under two keys, is spread into rows and columns."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl

from pca_core._reading.choices import Reading
from pca_core._reading.names import DATE, Name
from pca_core._reading.table import WORDS, Table, name_columns
from pca_core._reading.totals import without_rows
from pca_core.limits import Limits
from pca_core.messages import Answer, Doubt, Note

# Two keys and a value, and perhaps a row counter, units, flags, and groups that go with a key.
_MOST_COLUMNS = 20
# A pair of keys that leaves most of its grid empty is one nested in the other. One that overfills
# it by more than a few lines typed twice does not tell the lines apart.
_LEAST_FILLED, _MOST_FILLED = 0.5, 1.1


def spread(table: Table, reading: Reading, limits: Limits) -> Table:
    """The table spread, with a question, or as it is. The smallest long one is 3 rows by 2 columns."""
    if reading.spread is False or not 3 <= len(table.names) <= _MOST_COLUMNS or table.n_rows < 6:
        return table
    start = table.values[:1000]
    # A row counter is neither a key nor the value, also if it has lost a few lines.
    counter = (np.diff(start, axis=0) == 1).mean(axis=0) > 0.9
    numeric = np.flatnonzero((np.fmin.reduce(start) < np.fmax.reduce(start)) & ~counter).tolist()
    keyless = reading.spread is None and not any(_is_key(table, j) for j in numeric)
    # Only the value and the two keys may be numbers. Three with no key's name are measurements.
    if not 1 <= len(numeric) <= 3 or (len(numeric) == 3 and keyless):
        return table
    texts = {j: table.text(j) for j in range(len(table.names))}
    levels = {j: text.drop_nulls().n_unique() for j, text in texts.items()}
    # A key's levels recur. It may be blank on two lines: one of units, and a total.
    keys = [
        j
        for j, text in texts.items()
        if 1 < levels[j] <= table.n_rows / 2 and text.null_count() <= 2
    ]
    for pair in combinations(keys, 2):
        values = set(numeric) - set(pair)
        filled = table.n_rows / (levels[pair[0]] * levels[pair[1]])
        if len(values) != 1 or not _LEAST_FILLED <= filled <= _MOST_FILLED:
            continue
        lines = pl.DataFrame(
            {"a": texts[pair[0]], "b": texts[pair[1]], "value": texts[min(values)]}
        )
        wanted = lines.select(
            pl.struct(pl.all()).is_first_distinct()
            & pl.col("a").is_not_null()
            & pl.col("b").is_not_null()
        ).to_series()
        if lines.filter(wanted).select("a", "b").is_duplicated().any():
            continue
        # The rows are the dates, or else the key with more levels; but two rows are too few.
        down, across = sorted(pair, key=lambda j: (not _is_dated(table, j), -levels[j]))
        if levels[down] < 3:
            down, across = across, down
        ask = f"a row for each “{table.names[down]}” and a column for each “{table.names[across]}”"
        if reading.spread is None and any(j in numeric and not _is_key(table, j) for j in pair):
            answer = Answer("Spread it", {"spread": True}, "Then")  # that key may be a measurement
            return table.with_doubts(
                Doubt("long", f"Should this long table have {ask}?", (answer,), "Leave it")
            )
        limits.check_shape(levels[down], levels[across], "Spread out, the table")
        note = Note(
            f"Spread the values of “{table.names[min(values)]}” into {ask}.",
            "Undo",
            {"spread": None if reading.spread else False},
        )
        whole = without_rows(table, np.flatnonzero(~wanted.to_numpy()))
        return _spread(whole, down, across, min(values)).with_notes(note)
    return table


def _is_dated(table: Table, column: int) -> bool:
    name = Name.of(table.names[column])
    return (
        name.suggests("year")
        or name.suggests("date")
        or bool(table.head(20).text(column).str.contains(DATE).all())
    )


def _is_key(table: Table, column: int) -> bool:
    """Whether the name of a column of numbers says that they only stand for something."""
    name = Name.of(table.names[column])
    return name.words != "time" and any(
        map(name.suggests, ("year", "date", "identifier", "serial", "group"))
    )


def _spread(table: Table, down: int, across: int, value: int) -> Table:
    texts = {j: table.text(j) for j in range(len(table.names))}

    def ranks(column: int) -> tuple[np.ndarray, np.ndarray]:
        """Each line's place among the key's sorted levels, and the first line of each level."""
        numbers = table.values[:, column]
        order = (
            (texts[column] if np.isnan(numbers).any() else pl.Series(numbers))
            .rank("dense")
            .to_numpy()
        )
        _, first, place = np.unique(order, return_index=True, return_inverse=True)
        return place, first

    (row, first_lines), (column, names) = ranks(down), ranks(across)
    # Other columns that say the same on all of a row's lines describe that row.
    about = [
        j
        for j in texts
        if j != across
        and texts[j].n_unique() > 1
        and texts[j].gather(first_lines[row]).equals(texts[j])
    ]
    about.sort(key=lambda j: j != down)
    values = np.full((len(first_lines), len(about) + len(names)), np.nan)
    values[:, : len(about)] = table.values[first_lines][:, about]
    values[row, len(about) + column] = table.values[:, value]
    lines = table.keep_columns(about).words.filter(pl.col("row").is_in(first_lines.tolist()))
    words = lines.with_columns(row=row[lines["row"].to_numpy()]).cast(WORDS)
    header = name_columns([*(table.names[j] for j in about), *texts[across].gather(names)])
    spread = replace(
        table, names=header.names, values=values, words=words, unnamed=header.unnamed, declared={}
    )
    return spread.declaring(header.names[:1], "row label", "the key of a long table")
