"""From the bytes of a file, whatever its name, to a Table."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Literal

import polars as pl
from python_calamine import CalamineError

from pca_core._reading.choices import Reading
from pca_core._reading.frames import read_npy, read_parquet
from pca_core._reading.sheets import sheet_as_csv
from pca_core._reading.table import Table, stack
from pca_core._reading.text import (
    Opener,
    TextPart,
    file_opener,
    most_rows,
    spool_to_memory,
    text_parts,
)
from pca_core._reading.transposing import transposed
from pca_core._solver.threads import overlapped
from pca_core.limits import MB, Limits
from pca_core.messages import Note, PCAError

Format = Literal["text", "gzip", "workbook", "Parquet", "NumPy"]

_SIGNATURES: dict[bytes, Format] = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "Parquet",
    b"PAR1\x00": "Parquet",
    b"\x93NUMPY": "NumPy",
}


def format_of(start: bytes) -> Format:
    return next((kind for magic, kind in _SIGNATURES.items() if start.startswith(magic)), "text")


def read(
    source: bytes | str | PathLike[str],
    reading: Reading | None = None,
    limits: Limits | None = None,
) -> Table:
    """The table in a file, given its content or its path."""
    reading, limits = reading or Reading(), limits or Limits()
    opener: Opener
    if isinstance(source, bytes):
        opener = _opener(source)
    else:
        opener = file_opener(Path(source))
        with readable(path := Path(source)), path.open("rb") as file:
            if file.seekable():
                limits.check_unpacked(file.seek(0, 2))
            else:  # a pipe can be read only once
                opener = spool_to_memory(file)
    if _format(opener) == "gzip":
        with undamaged("gzip"):
            opener = _unpacked(opener, limits)
    with undamaged(kind := _format(opener)), opener() as file:
        if kind in _BINARY_READERS:
            table = _BINARY_READERS[kind](file.read(), reading, limits)
        else:
            table = _read_text(opener, reading, limits)
    if not reading.transpose:
        return table
    limits.check_shape(len(table.names), table.n_rows, "Transposed, the table")
    return transposed(table)


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PCAError(f"Cannot open {path}: {error.strerror or error}.") from error


@contextmanager
def undamaged(kind: Format) -> Iterator[None]:
    """Turns the many ways in which libraries reject a file into one plain message."""
    try:
        yield
    except PCAError:
        raise
    except (
        CalamineError,
        EOFError,
        OSError,
        RuntimeError,
        SyntaxError,
        TokenError,
        ValueError,
        pl.exceptions.PanicException,
        pl.exceptions.PolarsError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        reason = str(error).partition("\n")[0][:120]
        raise PCAError(
            f"This {kind} file is damaged, cut off or locked ({reason}). Save or copy it again."
        ) from error


def _opener(data: bytes) -> Opener:
    return partial(io.BytesIO, data)


def _format(opener: Opener) -> Format:
    with opener() as file:
        return format_of(file.read(8))


def _unpacked(opener: Opener, limits: Limits) -> Opener:
    with opener() as packed, gzip.open(packed) as file:
        if len(data := file.read(64 * MB)) == 64 * MB:
            # Measuring first keeps a small file that unpacks to gigabytes from taking the memory.
            while file.read(16 * MB):
                limits.check_unpacked(file.tell())
            file.seek(0)
            data = file.read()
    limits.check_unpacked(len(data))
    return _opener(data)


def _read_workbook(data: bytes, reading: Reading, limits: Limits) -> Table:
    text, sheet, sheets = sheet_as_csv(data, reading.sheet, limits)
    reading = replace(reading, encoding="utf_8")
    table = _read_text(_opener(text), replace(reading, separator=","), limits)
    if len(table.names) == 1:  # whole lines of a CSV file, pasted into one column
        lines = "\n".join([table.names[0], *table.text(0).fill_null("")])
        split = _read_text(_opener(lines.encode()), reading, limits) if len(table.words) else table
        table = split if len(split.names) > 1 else table
    if len(sheets) > 1 and reading.sheet is None:
        table = table.with_notes(Note(f"Read the sheet “{sheet}”, which has the most numbers."))
    guesses = replace(table.guesses or reading, sheet=sheet, separator=None, encoding=None)
    return replace(table, guesses=guesses, sheets=tuple(sheets))


def _read_text(source: Opener, reading: Reading, limits: Limits) -> Table:
    parts = text_parts(source, reading, limits, spool_to_memory)
    rows = most_rows(parts[0])
    limits.check_shape(rows, len(parts[0].layout.header.names))
    return stack(overlapped(TextPart.table, parts, "Reading the file"), rows)


_BINARY_READERS = {"workbook": _read_workbook, "Parquet": read_parquet, "NumPy": read_npy}
