"""HTSeq: a gene a line, then counters of the reads that no gene got."""

import numpy as np
import polars as pl

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import Note, counted

_COUNTER = r"^(__[a-z_Q]+|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)$"


def trim(table: Table, reading: Reading) -> Table | None:
    if not table.words["text"].str.ends_with("no_feature").any():
        return None
    names = table.words.filter(pl.col("column") == 0)
    counters = names.filter(pl.col("text").str.contains(_COUNTER))["row"].to_numpy()
    if len(counters) == 0:
        return None
    genes = table.keep_rows(~np.isin(np.arange(table.n_rows), counters))
    return genes.turned(
        Note(f"Read as HTSeq output, without its {counted(len(counters), 'counter')}.")
    )
