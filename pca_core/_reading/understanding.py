"""From the cells as they were parsed to the table that was meant."""

from dataclasses import replace

from pca_core._reading import exports
from pca_core._reading.choices import Reading
from pca_core._reading.dashes import with_dashes
from pca_core._reading.first_row import with_first_row_doubt
from pca_core._reading.long import spread
from pca_core._reading.matrices import refuse_matrix
from pca_core._reading.scales import scored
from pca_core._reading.suffixes import with_limits, with_suffixes, with_unstated_limits
from pca_core._reading.table import Table
from pca_core._reading.totals import without_totals
from pca_core._reading.transposing import transposed
from pca_core.limits import Limits


def with_cells_read(table: Table, reading: Reading) -> Table:
    """Turns limits, suffixes and dashes into numbers. It works on one part of a stream, too."""
    if table.words.is_empty():
        return table
    decimal = (table.guesses and table.guesses.decimal) or "."
    if "limits" not in reading.literal:
        table = with_limits(table, decimal)
    if "suffixes" not in reading.literal:
        table = with_suffixes(table, decimal)
    return with_dashes(table, reading)


def reshaped(table: Table, reading: Reading, limits: Limits) -> Table:
    """The steps that need all the rows: known exports, scored answers, spreading and transposing."""
    table = exports.trimmed(table, reading)
    if len(table.words) and "limits" not in reading.literal:
        table = with_unstated_limits(table)
    if len(table.words) and "answers" not in reading.literal:
        table = scored(table)
    turn = table.samples_in_columns if reading.transpose is None else reading.transpose
    if not turn:
        return spread(table, reading, limits)
    limits.check_shape(len(table.names), table.n_rows, "Transposed, the table")
    # A row that totals the variables must go before it becomes a column. `understood` then removes
    # totals of the samples.
    return transposed(
        table
        if reading.keep_footer
        else replace(without_totals(table), doubts=table.doubts, set_aside=0)
    )


def understood(table: Table, reading: Reading, limits: Limits) -> Table:
    refuse_matrix(table)
    table = reshaped(with_cells_read(table, reading), reading, limits)
    table = table if reading.keep_footer else without_totals(table)
    return replace(with_first_row_doubt(table), reading=reading)
