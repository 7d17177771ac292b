"""A GEO series matrix: lines about the series and its samples, then a probe a line."""

import csv
from collections.abc import Callable
from dataclasses import replace

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import Note, PCAError

_ABOUT_SAMPLES = ("!Sample_title", "!Sample_source_name", "!Sample_characteristics")


def starts(text: bytes) -> bool:
    return text.startswith(b"!Series_")


def read(text: bytes, reading: Reading, parse: Callable[[bytes, Reading], Table]) -> Table:
    about, _, rest = text.partition(b"!series_matrix_table_begin")
    probes = rest.partition(b"!series_matrix_table_end")[0].strip()
    if b"\n" not in probes:
        raise PCAError(
            "This GEO series matrix describes its samples but holds no values. Use the series' "
            "supplementary file of counts."
        )
    table = parse(probes, replace(reading, separator="\t", header_row=1))
    bands = []
    for key, *cells in filter(
        None, csv.reader(about.decode(errors="replace").splitlines(), delimiter="\t")
    ):
        if key.startswith(_ABOUT_SAMPLES) and len(cells) == len(table.names) - 1:
            name = cells[0].partition(": ")[0]  # characteristics read "tissue: liver"
            if all(cell.startswith(f"{name}: ") for cell in cells):
                bands.append((name, *(cell.partition(": ")[2] for cell in cells)))
            else:
                bands.append((key.removeprefix("!Sample_"), *cells))
    return replace(table, bands=tuple(bands)).turned(Note("Read as a GEO series matrix."))
