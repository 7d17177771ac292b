"""featureCounts: a gene a line, with its place in the genome before the counts."""

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import Note

_COORDINATES = {"chr", "start", "end", "strand", "length"}


def trim(table: Table, reading: Reading) -> Table | None:
    start = [name.lower() for name in table.names[:7]]
    if "geneid" not in start or not set(start) >= _COORDINATES:
        return None
    counts = table.keep_columns(
        [start.index("geneid"), *range(start.index("length") + 1, len(table.names))]
    )
    return counts.turned(Note("Read as featureCounts output, without the genes' coordinates."))
