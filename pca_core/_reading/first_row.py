"""A first row that describes the columns in numbers, as a lab's detection limits do."""

import numpy as np

from pca_core._reading.sample import COLUMNS_JUDGED
from pca_core._reading.table import Table
from pca_core.messages import Add, Answer, Doubt

# In a smaller table, a sample is too often the lowest in every column by chance.
_FEWEST_ROWS, _FEWEST_COLUMNS = 6, 3
# Enough for a median, at a cost that does not grow with the table.
_ROWS_JUDGED = 200
# A column or two, such as a depth or a pH, may have no limit or lie near it.
_LEAST_SHARE = 0.8


def with_first_row_doubt(table: Table) -> Table:
    """Asks about a labelled first row that is far below the others. A real sample can be, too."""
    under_a_header = len(table.unnamed) < len(table.names) and not (
        table.guesses and table.guesses.transpose
    )
    labelled = table.n_rows >= _FEWEST_ROWS and np.isnan(table.values[0, :1]).any()
    if not (under_a_header and labelled and _is_far_below(table)):
        return table
    answer = Answer("Leave it out", {"dropped_rows": Add((1,))}, "Without it")
    ask = "Is the first row a sample? It lies far below the others, as detection limits do."
    return table.with_doubts(Doubt("header", ask, (answer,), "It is a sample"))


def _is_far_below(table: Table) -> bool:
    values = table.values[:_ROWS_JUDGED, :COLUMNS_JUDGED]
    values = values[:, (values[0] > 0) & (values[1:] > 0).any(axis=0)]
    first, rest = values[0], np.sort(values[1:], axis=0)  # gaps sort last
    if len(first) < _FEWEST_COLUMNS:
        return False
    least, median = rest[0], rest[(~np.isnan(rest)).sum(axis=0) // 2, np.arange(len(first))]
    low = first < median / 2
    if low.mean() < _LEAST_SHARE:
        return False
    # Where the samples are numbered, a label with no digit is a second sign. Otherwise the row must
    # be further below the least value, as a ratio, than that is below the median.
    numbered = table.head(_ROWS_JUDGED).text(0).str.contains(r"\d")
    if not numbered[0] and numbered[1:].all() and numbered[1:].any():
        return True
    with np.errstate(all="ignore"):
        apart = low & (first < least * np.minimum(0.5, least / median))
    return bool(apart.mean() >= _LEAST_SHARE)
