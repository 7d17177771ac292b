"""featureCounts: a gene a line, with its place in the genome before the counts."""

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import Note

_START = ("Geneid", "Chr", "Start", "End", "Strand", "Length")


def trim(table: Table, reading: Reading) -> Table | None:
    if table.names[: len(_START)] != _START:
        return None
    counts = table.keep_columns([0, *range(len(_START), len(table.names))])
    return counts.turned(Note("Read as featureCounts output, without the genes' coordinates."))
