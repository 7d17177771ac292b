"""Rows that sum or average other rows. A label only makes a row a suspect; its values convict it.

The evidence is kept in a ledger, which adds up over the parts of a stream.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from pca_core._reading.table import Table
from pca_core._types import Floats, Ints, Mask
from pca_core.messages import Add, Answer, Doubt, Note, counted, listed

_SUMMARY = (
    r"(?i)(^|\W|sub|grand)(tota+l[se]?|sum(me|a)?|gesamt|all|overall|"
    r"mean|average|avg|mittelwert|moyenne)($|\W)"
)
_STATISTIC = (
    r"(?i)^\W*(min(imum)?|max(imum)?|median|n|count|r?sd|st\.? ?de?v?\w*|standard \w+|"
    r"sem?|cv|var(iance)?)\W*$"
)
# So many columns are proof enough, and keep the cost far below that of reading.
_COLUMNS = 12
# Subtotals with no label are looked for in a longer table only if its first rows have some.
_SEARCHED_ROWS = 3_000
# How many other suspects may stand among the rows that a subtotal covers.
_REACH = 4
# The chance, at most, that data fits so well: with a label, and with none.
_LABELLED, _UNLABELLED = 0.02, 1e-5


@dataclass(frozen=True, eq=False)
class Ledger:
    sizes: tuple[int, ...]
    """The rows in each part."""
    rows: Ints
    """The suspects' positions. The next five have an entry for each."""
    labels: tuple[str, ...]
    own: Floats
    """Its values in the chosen columns, then 0s and 1s for whether it has each, and whether it is not 0."""
    before: Floats
    """The sums of that over all earlier rows."""
    kinds: Ints
    """0 for no telling label, 1 for a summary's, 2 for another statistic's or one among numbers."""
    of_group: Mask
    """Whether it is known to sum up one level of another column."""
    whole: Floats
    grain: Floats
    """The last digit that each column shows."""
    spread: Floats

    @classmethod
    def of(cls, table: Table) -> "Ledger":
        values = table.values[:, :: max(1, math.ceil(len(table.names) / _COLUMNS))]
        kinds = _kinds(table)
        rows = np.union1d(np.flatnonzero(kinds), _unlabelled_suspects(values)).astype(np.intp)
        edges = np.union1d(rows, [0]).astype(np.intp)
        running = np.cumsum(_sums_between(values, edges), axis=0)
        before = np.vstack([np.zeros(running.shape[1]), running])[np.searchsorted(edges, rows)]
        some = values[:: 1 + len(values) // 100]
        ranked = np.sort(np.where(np.isnan(some), np.nan_to_num(some[:1]), some), axis=0)
        quarter = len(ranked) // 4
        spread = (
            2 * (ranked[-1 - quarter] - ranked[quarter]) if len(ranked) else np.zeros(some.shape[1])
        )
        grain = np.min(np.minimum(_last_digit(some), 1), axis=0, initial=1)
        ledger = cls(
            (len(values),),
            rows,
            _labels(table, rows),
            _with_counts(values[rows]),
            before,
            kinds[rows],
            np.zeros(len(rows), bool),
            running[-1],
            grain,
            spread,
        )
        return replace(ledger, of_group=ledger._group_summaries(table, values, kinds))

    def __add__(self, other: "Ledger") -> "Ledger":
        return Ledger(
            self.sizes + other.sizes,
            np.concatenate([self.rows, other.rows + sum(self.sizes)]),
            self.labels + other.labels,
            np.vstack([self.own, other.own]),
            np.vstack([self.before, other.before + self.whole]),
            np.concatenate([self.kinds, other.kinds]),
            np.concatenate([self.of_group, other.of_group]),
            self.whole + other.whole,
            np.minimum(self.grain, other.grain),
            np.maximum(self.spread, other.spread),
        )

    def proved(self) -> Mask:
        """Round by round, because a grand total fits only once the subtotals are gone."""
        proved, labelled = self._by_label(self.of_group), self.kinds > 0
        while len(proved):
            own = self.own * ~proved[:, None]
            taken = np.cumsum(self.own - own, axis=0)
            before, whole = self.before - taken + (self.own - own), self.whole - taken[-1]
            after = before + own
            others = [whole - own, whole - own[labelled].sum(axis=0) - own * ~labelled[:, None]]
            runs = [before, whole - after]
            for earlier, later in self._neighbours():
                runs += [before - after[earlier], before[later] - after]
            fits = self._fits(np.array(others), 1) | self._fits(
                np.array(runs), len(runs) * len(own)
            )
            found = self._by_label(proved | fits)
            if not (found & ~proved).any():
                break
            proved |= found
        # Minimum, SD and the like cannot be told from sums, but belong to the block that they touch.
        touching = np.diff(self.rows) == 1
        for _ in range(8):
            proved[1:] |= proved[:-1] & touching & (self.kinds[1:] == 2)
            proved[:-1] |= proved[1:] & touching & (self.kinds[:-1] == 2)
        return proved

    def _neighbours(self) -> Iterator[tuple[Ints, Ints]]:
        """For each suspect, others at which its run might start and end: near ones, and labelled ones."""
        places, labelled = np.arange(len(self.rows)), np.flatnonzero(self.kinds == 1)
        for reach in range(1, _REACH + 1):
            yield np.roll(places, reach), np.roll(places, -reach)
        if len(labelled):
            after = np.searchsorted(labelled, places, "right")
            yield labelled[np.searchsorted(labelled, places) - 1], labelled[after % len(labelled)]

    def _by_label(self, fitting: Mask) -> Mask:
        """If most rows with a label sum up nothing, it names a group, and the others fit by chance."""
        _, label, repeats = np.unique(self.labels, return_inverse=True, return_counts=True)
        mostly = np.bincount(label, fitting) > 0.5 * repeats
        return np.asarray(fitting & (mostly[label] | (self.kinds != 1)))

    def _fits(self, blocks: Floats, tries: int) -> Mask:
        """Whether each suspect holds the sums or means of a block, too closely for `tries` guesses."""
        (values, present, _), (sums, counts, nonzero) = (
            np.split(self.own, 3, -1),
            np.split(blocks, 3, -1),
        )
        labelled = self.kinds == 1
        # A row that equals one other and some zeros is a duplicate.
        telling = (present > 0) & (nonzero >= np.where(labelled, 2, 3)[:, None])
        counts, digit = np.maximum(counts, 1), _last_digit(values)
        # The total was rounded, and so was each row: their errors add up to 0.29 √n digits, times three.
        slack = (
            0.51 * digit
            + 0.87 * self.grain * np.sqrt(counts) * (self.grain < 1)
            + 1e-9 * np.abs(sums)
        )
        sum_miss, mean_miss = np.abs(values - sums), np.abs(values - sums / counts)
        as_sum = telling & (sum_miss <= slack)
        as_mean = (
            telling & ~as_sum & (mean_miss <= 0.51 * digit + 0.5 * self.grain * (self.grain < 1))
        )
        miss = np.where(as_sum, sum_miss, mean_miss)
        room = np.maximum(np.where(as_sum, np.abs(sums) / 2, self.spread), 1e-300)
        chance = (
            np.minimum(np.maximum(2 * miss, np.minimum(digit, np.maximum(self.grain, miss))), room)
            / room
        )
        # With no label, a row in the middle of a table may well lie at its centre.
        at_an_end = (self.rows == 0) | (self.rows == sum(self.sizes) - 1)
        means_count = labelled | (at_an_end & (tries == 1) & (as_mean == telling).all(axis=-1))
        as_mean &= means_count[..., None]
        evidence = (as_sum | as_mean) & (labelled[:, None] | (chance < 0.1))
        bound = np.where(
            labelled,
            _LABELLED / max(labelled.sum(), 1),
            _UNLABELLED / (sum(self.sizes) if tries > 1 else 1),
        )
        # Rates, years and codes do not add up, so some columns may miss.
        enough = (as_sum | as_mean).sum(axis=-1) >= np.where(labelled, 0.5, 0.7) * telling.sum(
            axis=-1
        )
        unlikely = np.where(evidence, chance, 1).prod(axis=-1) * tries < bound
        return np.asarray(
            (enough & unlikely & (evidence.sum(axis=-1) >= np.where(labelled, 1, 2))).any(axis=0)
        )

    def _group_summaries(self, table: Table, values: Floats, kinds: Ints) -> Mask:
        """Subtotals that stand apart from their rows are known by the group that they cover."""
        found = np.zeros(len(self.rows), bool)
        if not 0 < (kinds == 1).sum() <= 100:
            return found
        for column in table.words["column"].unique().sort().head(3):
            level = table.text(column).fill_null("").rank("dense").to_numpy() * (kinds == 0)
            if level.max() <= 200:
                for group in np.unique(level[level > 0]):
                    sums = _with_counts(values[level == group]).sum(axis=0)
                    found |= self._fits(sums[None, None], int(level.max()))
        return np.asarray(found & (self.kinds == 1))

    def findings(self, proved: Mask) -> tuple[list[Note], list[Doubt]]:
        """A note on the proved rows, and a doubt about those that only their label calls a total."""
        labels = np.array(self.labels, dtype=object)
        count = counted(int(proved.sum()), "row")
        text = f"Left out {count} whose values sum up others: {listed(labels[proved], 3)}."
        notes = [Note(text, "Read as data", {"keep_footer": True})] if proved.any() else []
        _, which, repeats = np.unique(labels, return_inverse=True, return_counts=True)
        doubted = ~proved & (self.kinds == 1) & (repeats[which] == 1)
        if not 0 < doubted.sum() <= 0.2 * sum(self.sizes):
            return notes, []
        numbers = (self.rows + 1 - np.cumsum(proved))[doubted].tolist()
        one = len(numbers) == 1
        answer = Answer(
            f"Leave {'it' if one else 'them'} out",
            {"dropped_rows": Add(tuple(numbers))},
            f"Without {'it' if one else 'them'}",
        )
        ask = f"{'Is the row' if one else 'Are the rows'} {listed(labels[doubted], 3)} a summary of others?"
        return notes, [Doubt("summaries", ask, (answer,), "It is data" if one else "They are data")]


def without_totals(table: Table) -> Table:
    ledger = Ledger.of(table)
    notes, doubts = ledger.findings(proved := ledger.proved())
    return without_rows(table, ledger.rows[proved]).with_notes(*notes).with_doubts(*doubts)


def without_rows(table: Table, rows: Ints) -> Table:
    keep = np.ones(table.n_rows, bool)
    keep[rows] = False
    return replace(table.keep_rows(keep), set_aside=table.set_aside + len(rows))


def _kinds(table: Table) -> Ints:
    kinds = np.zeros(table.n_rows, np.intp)
    if table.words.is_empty():
        return kinds
    first = table.words.filter(pl.col("column") == 0, ~pl.col("mark"))
    if 2 * len(first) < table.n_rows:
        kinds[first["row"].to_numpy()] = 2
    # One search over all the cells, since most have neither kind of word.
    labels = table.words.filter(
        pl.col("column") < 4, pl.col("text").str.contains(f"{_STATISTIC}|{_SUMMARY}")
    )
    named = labels.filter(pl.col("text").str.contains(_SUMMARY)).sort("column", "row")
    kinds[labels.filter(pl.col("text").str.contains(_STATISTIC))["row"].to_numpy()] = 2
    # The same word on line after line names a group.
    again = (pl.col("text") == pl.col("text").shift()) & (pl.col("row").diff() == 1)
    kinds[named.filter(~(again | again.shift(-1)).fill_null(False))["row"].to_numpy()] = 1
    return kinds


def _labels(table: Table, rows: Ints) -> tuple[str, ...]:
    words = table.words.filter(
        pl.col("column") < 4, pl.col("row").is_in(rows.tolist()), ~pl.col("mark")
    )
    texts = dict(
        words.sort("column").group_by("row").agg(pl.col("text").head(2).str.join(" ")).iter_rows()
    )
    return tuple(texts.get(row, "a row with no label") for row in rows.tolist())


def _unlabelled_suspects(values: Floats) -> Ints:
    """The ends, each column's largest row, and rows that sum a run above or below them."""
    if len(values) < 4:
        return np.empty(0, np.intp)
    start = np.nan_to_num(values[:_SEARCHED_ROWS])
    usable = np.flatnonzero((start >= 0).all(axis=0) & (np.median(start, axis=0) > 0))[-3:]
    found: list[Any] = [
        [0, len(values) - 1],
        [_largest(values[:, j]) for j in usable],
    ]
    if len(usable) > 1 and len(_run_sums(start[:, usable])):
        found.append(_run_sums(np.nan_to_num(values[:, usable]).clip(0)).tolist())
    return np.concatenate(found).astype(np.intp)


def _largest(column: Floats) -> int:
    place = column.argmax()
    return int(np.nanargmax(column) if np.isnan(column[place]) else place)


def _run_sums(values: Floats) -> Ints:
    found = []
    for step in (1, -1):
        cells = values[::step]
        before = np.cumsum(cells, axis=0) - cells
        # Roughly, to a hundredth: the ledger decides.
        first = np.searchsorted(before[:, -1], before[:, -1] - 1.01 * cells[:, -1])
        close = np.abs(before - before[first] - cells) <= 0.01 * cells
        found.append(
            np.flatnonzero((close.all(axis=1) & (np.arange(len(cells)) - first >= 3))[::step])
        )
    return np.union1d(*found).astype(np.intp)


def _with_counts(values: Floats) -> Floats:
    return np.hstack([np.nan_to_num(values), ~np.isnan(values), np.abs(values) > 0])


def _sums_between(values: Floats, edges: Ints) -> Floats:
    """`_with_counts`, summed from each edge to the next."""
    if len(values) == 0:
        return np.zeros((1, 3 * values.shape[1]))
    with np.errstate(over="ignore", invalid="ignore"):
        sums = np.array([np.add.reduceat(column, edges) for column in values.T]).T
        counts = np.tile(np.diff(edges, append=len(values))[:, None], sums.shape[1])
        for j in np.flatnonzero(np.isnan(sums).any(axis=0)):
            gaps = np.isnan(values[:, j])
            sums[:, j] = np.add.reduceat(np.where(gaps, 0, values[:, j]), edges)
            counts[:, j] -= np.add.reduceat(gaps, edges, dtype=np.intp)
        nonzero = np.array(
            [np.add.reduceat(np.abs(c) > 0, edges, dtype=np.intp) for c in values.T]
        ).T
    return np.hstack([sums, counts, nonzero])


def _last_digit(values: Floats) -> Floats:
    """The size of each value's last digit. Trailing zeros count as rounding, up to a hundredth of it."""
    sizes = np.minimum(np.abs(np.nan_to_num(values)), 1e100)
    digit = np.full(values.shape, 1e-7)
    for place in 10.0 ** np.arange(-6, 7):
        round_there = np.abs(sizes / place - np.rint(sizes / place)) < 1e-6
        digit[round_there & ((place <= 1) | (place <= 0.01 * sizes))] = place
    return digit
