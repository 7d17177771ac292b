"""Files that a known program wrote. Each says so itself, so nothing about them is a guess."""

from collections.abc import Callable

from pca_core._reading.choices import Reading
from pca_core._reading.exports import arff, biom, featurecounts, geo, htseq, maxquant, qualtrics
from pca_core._reading.table import Table

type Parse = Callable[[bytes, Reading], Table]

# Text that is no plain table, by a test of its start. Each has its table parsed by a `Parse`.
FRAMED = {arff.starts: arff.read, geo.starts: geo.read}

# Each returns the table without what is no measurement, or None if it is not of its kind.
_TABLES = (featurecounts.trim, htseq.trim, biom.trim, maxquant.trim, qualtrics.trim)


def trimmed(table: Table, reading: Reading) -> Table:
    return next(filter(None, (trim(table, reading) for trim in _TABLES)), table)
