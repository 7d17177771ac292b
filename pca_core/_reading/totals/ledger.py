"""The evidence on totals and subtotals, in a form that adds up over the parts of a stream."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_core._reading.table import Table
from pca_core._reading.totals.fit import Precision, sums_up, tallied
from pca_core._reading.totals.suspects import (
    labels_of,
    summary_words,
    tested_columns,
    unlabelled_suspects,
)
from pca_core._solver.threads import slices
from pca_core._types import Floats, Ints, Mask

# How many other suspects may stand among the rows that a subtotal covers.
_REACH = 4
# Each level of a column is tried against each labelled row, so both are bounded.
_MOST_GROUPS = 200
# Every part of a stream adds suspects. Testing this many at a time takes a few megabytes.
_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Ledger:
    """The rows that may be totals (the suspects), with running sums to test them against.

    The sum of any run between two suspects is a difference of those, so no other row is kept.
    """

    sizes: tuple[int, ...]
    """The rows in each part."""
    rows: Ints
    """The suspects' positions. The next five have an entry for each."""
    labels: tuple[str, ...]
    words: tuple[str, ...]
    """The cell that calls it a summary, or nothing."""
    own: Floats
    """Its values, as `tallied` gives them."""
    before: Floats
    """The sums of that over all earlier rows."""
    of_group: Mask
    """Whether it is known to sum up one level of another column."""
    whole: Floats
    """The tallies summed over all rows."""
    precision: Precision

    @classmethod
    def of(cls, table: Table) -> Ledger:
        values, words = tested_columns(table), summary_words(table)
        labelled = np.zeros(len(values), bool)
        labelled[list(words)] = True
        rows = np.union1d(np.flatnonzero(labelled), unlabelled_suspects(values)).astype(np.intp)
        edges = np.union1d(rows, [0]).astype(np.intp)
        running = np.cumsum(_sums_between(values, edges), axis=0)
        before = np.vstack([np.zeros(running.shape[1]), running])[np.searchsorted(edges, rows)]
        own, precision = tallied(values[rows]), Precision.of(values)
        of_group = np.zeros(len(rows), bool)
        if 0 < labelled.sum() <= _MOST_GROUPS:
            for groups in _group_sums(table, values, labelled):
                of_group |= labelled[rows] & sums_up(
                    own, groups[:, None], labelled[rows], precision, len(groups)
                )
        return cls(
            (len(values),),
            rows,
            labels_of(table, rows),
            tuple(words.get(row, "") for row in rows.tolist()),
            own,
            before,
            of_group,
            running[-1],
            precision,
        )

    def __add__(self, other: Ledger) -> Ledger:
        return Ledger(
            self.sizes + other.sizes,
            np.concatenate([self.rows, other.rows + sum(self.sizes)]),
            self.labels + other.labels,
            self.words + other.words,
            np.vstack([self.own, other.own]),
            np.vstack([self.before, other.before + self.whole]),
            np.concatenate([self.of_group, other.of_group]),
            self.whole + other.whole,
            self.precision + other.precision,
        )

    @cached_property
    def labelled(self) -> Mask:
        return np.array(list(map(bool, self.words)), bool)

    def proved(self) -> Mask:
        """Which suspects are totals. It repeats, as a grand total fits only without the subtotals."""
        proved, labelled = np.zeros(len(self.rows), bool), self.labelled
        while len(proved):
            own = self.own * ~proved[:, None]
            taken = np.cumsum(self.own - own, axis=0)
            before, whole = self.before - taken + (self.own - own), self.whole - taken[-1]
            after = before + own
            others = [whole - own, whole - own[labelled].sum(axis=0) - own * ~labelled[:, None]]
            at_an_end = (self.rows == 0) | (self.rows == sum(self.sizes) - 1)
            fits = sums_up(self.own, np.array(others), labelled, self.precision, 1, at_an_end)
            fits |= self._fit_a_run(before, after, whole)
            if not ((found := self._by_label(proved | fits | self.of_group)) & ~proved).any():
                break
            proved |= found
        return proved

    def singly_labelled(self) -> Mask:
        """The suspects with a summary's label that no other row has."""
        _, label, repeats = np.unique(self.words, return_inverse=True, return_counts=True)
        return np.asarray(self.labelled & (repeats[label] == 1))

    def doubted(self, proved: Mask) -> Mask:
        """Rows that only their label calls a total, or that are nearly as large as all others together."""
        (values, present, _), (sums, _, nonzero) = (
            np.split(self.own, 3, -1),
            np.split(self.whole - self.own[proved].sum(axis=0), 3),
        )
        # Among fewer than ten values, an ordinary one can be a third of the sum.
        telling = (present > 0) & (nonzero >= 10) & (sums > 0)
        # A total is half of a column that includes it, or a third if subtotals are there too. It
        # must be so in three columns and in most of them, since rates and codes do not add up.
        share = values / np.where(telling, sums, 1)
        towering = (telling & (share > 0.3) & (share < 0.6)).sum(axis=1) >= np.maximum(
            3, 0.7 * telling.sum(axis=1)
        )
        return np.asarray(~proved & (self.singly_labelled() | towering))

    def _fit_a_run(self, before: Floats, after: Floats, whole: Floats) -> Mask:
        """Which suspects sum up a run of rows directly above or below them.

        The arguments are the sums of the rows before each suspect, of those up to it, and of all.
        """
        fits, neighbours = [], list(self._neighbours())
        # A suspect with no label was picked because it fits, so every row counts as a try.
        picks = np.where(self.labelled, len(self.rows), sum(self.sizes))
        for some in slices(len(self.rows), _AT_ONCE):
            runs = [before[some], whole - after[some]]
            for earlier, later in neighbours:
                runs += [before[some] - after[earlier[some]], before[later[some]] - after[some]]
            own, labelled, tries = self.own[some], self.labelled[some], len(runs) * picks[some]
            fits.append(sums_up(own, np.array(runs), labelled, self.precision, tries))
        return np.concatenate(fits)

    def _neighbours(self) -> Iterator[tuple[Ints, Ints]]:
        """For each suspect, others at which its run might start and end: near ones, and labelled ones."""
        places, labelled = np.arange(len(self.rows)), np.flatnonzero(self.labelled)
        for reach in range(1, _REACH + 1):
            yield np.roll(places, reach), np.roll(places, -reach)
        if len(labelled):
            after = np.searchsorted(labelled, places, "right")
            yield labelled[np.searchsorted(labelled, places) - 1], labelled[after % len(labelled)]

    def _by_label(self, fitting: Mask) -> Mask:
        """If most rows with a label sum up nothing, it names a group, and the others fit by chance."""
        _, label, repeats = np.unique(self.words, return_inverse=True, return_counts=True)
        mostly = np.bincount(label, fitting) > 0.5 * repeats
        return np.asarray(fitting & (mostly[label] | ~self.labelled))


def _group_sums(table: Table, values: Floats, labelled: Mask) -> Iterator[Floats]:
    """For subtotals that stand apart from their rows: the tallies of each level of the first texts."""
    for column in table.words["column"].unique().sort().head(3):
        level = table.text(column).fill_null("").rank("dense").to_numpy()[~labelled]
        if len(level) and level.max() <= _MOST_GROUPS:
            yield np.array(
                [np.bincount(level, part) for part in tallied(values[~labelled]).T], float
            ).T


def _sums_between(values: Floats, edges: Ints) -> Floats:
    """The tallies, summed from each edge to the next, without a copy of all the rows."""
    if len(values) == 0:
        return np.zeros((1, 3 * values.shape[1]))
    with np.errstate(over="ignore", invalid="ignore"):
        sums = np.array([np.add.reduceat(column, edges) for column in values.T]).T
        counts = np.tile(np.diff(edges, append=len(values))[:, None], sums.shape[1])
        for j in np.flatnonzero(np.isnan(sums).any(axis=0)):
            gaps = np.isnan(values[:, j])
            sums[:, j] = np.add.reduceat(np.where(gaps, 0, values[:, j]), edges)
            counts[:, j] -= np.add.reduceat(gaps, edges, dtype=np.intp)
        zeros = np.array(
            [np.diff(np.searchsorted(np.flatnonzero(c == 0), [*edges, len(c)])) for c in values.T]
        ).T
    return np.hstack([sums, counts, counts - zeros])
