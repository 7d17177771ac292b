"""A BIOM table as text: a taxon a line, and perhaps its taxonomy in the last column."""

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import Note


def trim(table: Table, reading: Reading) -> Table | None:
    if table.names[0].lstrip("# ") not in ("OTU ID", "OTUID"):
        return None
    return table.turned(Note("Read as a BIOM table."))
