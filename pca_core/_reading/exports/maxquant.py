"""MaxQuant's proteinGroups: a protein a line, and a block of columns for each kind of quantity."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import Answer, Doubt, Note, PCAError, counted, listed

# The most comparable between samples comes first.
_BLOCKS = (
    "LFQ intensity",
    "Reporter intensity corrected",
    "iBAQ",
    "Intensity",
    "MS/MS count",
    "Peptides",
)
_NO_PROTEIN = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")


def _columns_of(block: str, table: Table) -> list[int]:
    """A block has a column for each sample. "iBAQ peptides" describes the protein instead."""
    return [j for j, name in enumerate(table.names) if re.match(f"{block} (?!peptides$)", name)]


def trim(table: Table, reading: Reading) -> Table | None:
    if "Protein IDs" not in table.names:
        return None
    blocks = {block: found for block in _BLOCKS if len(found := _columns_of(block, table)) > 1}
    if not blocks:
        return None
    block = reading.block or next(iter(blocks))
    if block not in blocks:
        raise PCAError(f"There is no block “{block}”. The file has {listed(blocks, 9)}.")
    flags = [j for j, name in enumerate(table.names) if name in _NO_PROTEIN]
    flagged = table.words.filter(pl.col("column").is_in(flags), pl.col("text") == "+")
    proteins = table.keep_rows(~np.isin(np.arange(table.n_rows), flagged["row"].to_numpy()))
    chosen = proteins.keep_columns([table.names.index("Protein IDs"), *blocks[block]])
    chosen = replace(chosen, names=tuple(name.removeprefix(f"{block} ") for name in chosen.names))
    if reading.block is None and len(blocks) > 1:
        others = (
            Answer(other, {"block": other}, f"With {other}") for other in blocks if other != block
        )
        doubt = Doubt(
            "block",
            f"Which block holds the measurements? Now it is “{block}”.",
            tuple(others)[:3],
            block,
        )
        chosen = chosen.with_doubts(doubt)
    lost = table.n_rows - proteins.n_rows
    without = f", without {counted(lost, 'line')} flagged as a decoy or contaminant" * bool(lost)
    return chosen.turned(Note(f"Read as MaxQuant output: its block “{block}”{without}."))
