"""Rows that sum up other rows. A label gets a row tested, but only its values get it left out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pca_core._reading.table import Table
from pca_core._reading.totals.ledger import Ledger
from pca_core._reading.totals.statistics import MOST_ROWS, statistics_rows
from pca_core._reading.totals.suspects import labels_of, named_as_statistics, tested_columns
from pca_core._types import Ints, Mask
from pca_core.messages import Add, Answer, Doubt, Note, counted, listed


def without_totals(table: Table) -> Table:
    """Leaves out the proved totals and statistics, and asks about rows that only look like them."""
    ledger = Ledger.of(table)
    proved = ledger.proved()
    keep = np.ones(table.n_rows, bool)
    keep[ledger.rows[proved]] = False
    labelled = _labelled_at_the_ends(table, ledger, proved)
    values = tested_columns(table)
    found = statistics_rows(
        values if keep.all() else values[keep], labelled[keep], ledger.precision
    )
    if len(found):
        keep[np.flatnonzero(keep)[found]] = False

    gone = np.flatnonzero(~keep)
    doubted = ledger.rows[ledger.doubted(~keep[ledger.rows])]
    # If over a fifth of the rows look like summaries, that is how this table names its samples.
    if 0 < len(doubted) <= 0.2 * table.n_rows:
        table = table.with_doubts(
            _doubt(labels_of(table, doubted), doubted + 1 - np.searchsorted(gone, doubted))
        )
    return (
        without_rows(table, gone).with_notes(totals_note(labels_of(table, gone)))
        if len(gone)
        else table
    )


def _labelled_at_the_ends(table: Table, ledger: Ledger, proved: Mask) -> Mask:
    """Rows named like a statistic, and all from a proved total near the end onwards."""
    labelled, count = np.zeros(table.n_rows, bool), table.n_rows
    labelled[ledger.rows[ledger.singly_labelled()]] = True
    if len(table.words):
        ends = np.r_[: min(MOST_ROWS, count), max(0, count - MOST_ROWS) : count]
        labelled[named_as_statistics(table, ends)] = True
    for row in ledger.rows[proved]:
        if count - row <= MOST_ROWS and 2 * row > count:
            labelled[row:] = True
    return labelled


def without_rows(table: Table, rows: Ints) -> Table:
    keep = np.ones(table.n_rows, bool)
    keep[rows] = False
    return replace(table.keep_rows(keep), set_aside=table.set_aside + len(rows))


def totals_note(labels: Sequence[str]) -> Note:
    quoted = f": {listed(labels, 3)}."
    text = f"Left out {counted(len(labels), 'row')} whose values sum up others{quoted}"
    return Note(text, "Read as data", {"keep_footer": True}, quoted)


def _doubt(labels: Sequence[str], numbers: Ints) -> Doubt:
    are, them, they_are = (
        ("Is the row", "it", "It is") if len(labels) == 1 else ("Are the rows", "them", "They are")
    )
    answer = Answer(
        f"Leave {them} out", {"dropped_rows": Add(tuple(numbers.tolist()))}, f"Without {them}"
    )
    return Doubt(
        "summaries",
        f"{are} {listed(labels, 3)} a summary of others?",
        (answer,),
        f"{they_are} data",
    )
