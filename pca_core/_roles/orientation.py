"""When to offer the transpose."""

import re

import numpy as np

from pca_core._reading.table import Table
from pca_core._types import Floats
from pca_core.messages import Note


def offer_transpose(
    table: Table, features: tuple[str, ...], values: Floats, named: bool
) -> list[Note]:
    """A suggestion, if named rows look like variables and the columns like repeats of each other."""
    decided = any("transpose" in note.changes for note in table.notes)
    if decided or not named or len(features) < 4 or len(values) < 3:
        return []
    sample = values[:: 1 + len(values) // 500, :: 1 + values.shape[1] // 100]
    stems = {re.sub(r"\d+", "", name) for name in features}
    coded = 2 * len(stems) <= len(features) and not all(
        name[:2] in ("19", "20") for name in features
    )
    # Variables differ from each other far more than samples do.
    sizes = np.log1p(np.abs(sample))
    between_rows, within_rows = sizes.mean(axis=1).var(), sizes.var(axis=1).mean()
    if not (coded and between_rows > 2 * within_rows):
        return []
    text = "The columns look like samples and the rows like variables. If so, transpose the table."
    return [Note(text, "Transpose", {"transpose": True}, prominent=True)]
