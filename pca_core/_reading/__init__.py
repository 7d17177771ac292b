"""From the bytes of a file, whatever its name, to a Table."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, Literal

import polars as pl
from python_calamine import CalamineError

from pca_core._reading.capping import capped
from pca_core._reading.choices import Reading
from pca_core._reading.dialect import lines_of
from pca_core._reading.exports import FRAMED, Parse
from pca_core._reading.frames import frame_cells, read_npy, read_parquet
from pca_core._reading.sheets import WORKBOOK, read_sheet
from pca_core._reading.statistical import SPSS, STATA, read_statistical
from pca_core._reading.table import Table
from pca_core._reading.text import (
    Opener,
    file_opener,
    spool_to_memory,
    table_of,
    text_parts,
)
from pca_core._reading.understanding import understood
from pca_core.limits import MB, Limits
from pca_core.messages import PCAError

type Format = Literal["text", "gzip", "workbook", "Parquet", "NumPy", "SPSS", "Stata"]

_SIGNATURES: dict[bytes, Format] = {
    rb"\x1f\x8b": "gzip",
    WORKBOOK: "workbook",
    rb"PAR1[\x15\x00]": "Parquet",
    rb"\x93NUMPY": "NumPy",
    SPSS: "SPSS",
    STATA: "Stata",
}
_NO_TABLES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|"
    rb"BM.{4}\0{4}|.{4}ftyp(hei|avi)|<svg": "a picture",
}
# What a different reading would change is measured on this much of a large file.
_SAMPLE_BYTES, _SAMPLE_LINES, _SAMPLE_CELLS = 2 * MB, 40, 300_000


# A packed file that is larger than this is measured before it is held: it may unpack to gigabytes.
_MEASURED_ABOVE = 16 * MB


def format_of(start: bytes) -> Format:
    for pattern, what in _NO_TABLES.items():
        if re.match(pattern, start, re.DOTALL):
            raise PCAError(
                f"This is {what}, not a table. Copy its numbers into a spreadsheet, or use "
                "the file that it was made from."
            )
    return next((kind for magic, kind in _SIGNATURES.items() if re.match(magic, start)), "text")


def read(
    source: bytes | str | PathLike[str],
    reading: Reading | None = None,
    limits: Limits | None = None,
) -> Table:
    """The table in a file of any format that is listed in docs/files.md.

    Parameters
    ----------
    source : bytes or path
        The file's content, or where it is.
    reading : Reading, optional
        Choices that override the guesses.
    limits : Limits, optional
        How much is accepted.

    Returns
    -------
    Table

    Examples
    --------
    >>> import pca_core
    >>> pca_core.read(b"mass;length\\n1,5;20\\n2,5;31").values.tolist()
    [[1.5, 20.0], [2.5, 31.0]]
    """
    reading, limits = reading or Reading(), limits or Limits()
    opener: Opener
    if isinstance(source, bytes):
        opener = _opener(source)
        limits.announce(len(source))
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
        if kind == "text":
            return _read_text(opener, reading, limits)
        if kind == "workbook":
            return _read_workbook(file.read(), reading, limits)
        return _from_typed(_TYPED_READERS[kind](file.read(), reading, limits), reading, limits)


def as_table(data: Any, reading: Reading | None = None) -> Table:
    """A Table as it is, or a pandas or Polars frame as the same cells in a file would be read."""
    if isinstance(data, Table):
        return data
    reading = reading or Reading()
    return _from_typed(frame_cells(data, reading), reading, Limits())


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
        KeyError,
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
        return format_of(file.read(16))


def _unpacked(opener: Opener, limits: Limits) -> Opener:
    with opener() as packed, gzip.open(packed) as file:
        data = file.read(_MEASURED_ABOVE)
        if len(data) == _MEASURED_ABOVE:
            while file.read(MB):
                limits.check_unpacked(file.tell())
            file.seek(0)
            data = file.read()
    limits.check_unpacked(len(data))
    return _opener(data)


def _from_typed(cells: Table, reading: Reading, limits: Limits) -> Table:
    start = cells.head(max(_SAMPLE_LINES, _SAMPLE_CELLS // max(len(cells.names), 1)))
    start = replace(start, values=start.values.copy())

    def reread(other: Reading) -> Table:
        return understood(replace(start, values=start.values.copy()), other, limits)

    return replace(understood(cells, reading, limits), reread=reread)


def _read_workbook(data: bytes, reading: Reading, limits: Limits) -> Table:
    sheet = capped(read_sheet, data, reading.sheet, limits=limits)
    fixed = {"encoding": "utf_8", "separator": ","}
    text = sheet.text
    # Whole lines of a CSV file may have been pasted into one column.
    lines = list(islice(csv.reader(lines_of(text[:MB])), 200))
    if all(len(cells) <= 1 for cells in lines) and all(
        re.search("[,;\t|]", cells[0]) for cells in lines[-3:-1] if cells
    ):
        text = "\n".join("".join(cells) for cells in csv.reader(lines_of(text))).encode()
        del fixed["separator"]
    try:
        table = _read_text(_opener(text), reading, limits, fixed)
    except PCAError as error:
        raise in_sheet(sheet.name, error) from None
    guesses = replace(table.guesses or reading, sheet=sheet.name, separator=None, encoding=None)
    return replace(
        table, notes=(*sheet.notes, *table.notes), guesses=guesses, sheets=sheet.all_names
    )


def in_sheet(name: str, error: PCAError) -> PCAError:
    return PCAError(f"In the sheet “{name}”: {error}")


def _read_text(
    source: Opener, reading: Reading, limits: Limits, fixed: Mapping[str, Any] = {}
) -> Table:
    """`fixed` holds choices that the source has already made."""

    def parse(source: Opener, reading: Reading) -> Table:
        return table_of(text_parts(source, reading, limits, spool_to_memory), limits)

    def table_in(source: Opener, reading: Reading) -> Table:
        given = replace(reading, **fixed)
        with source() as file:
            framed = frame_of(file)
            cells = (
                framed(file.read(), given, lambda text, r: parse(_opener(text), r))
                if framed
                else parse(source, given)
            )
        return understood(cells, reading, limits)

    table = table_in(source, reading)
    return replace(table, reread=partial(table_in, _opener(start_of(source))))


def frame_of(file: IO[bytes]) -> Callable[[bytes, Reading, Parse], Table] | None:
    """The reader for a text file that is no plain table."""
    start = file.read(MB // 10)
    file.seek(0)
    return next((read for starts, read in FRAMED.items() if starts(start)), None)


def start_of(source: Opener) -> bytes:
    with source() as file:
        start = file.read(_SAMPLE_BYTES) + file.readline()
        start += b"".join(islice(file, max(0, _SAMPLE_LINES - start.count(b"\n"))))
    cut_in_a_break = len(start) % 2 and start.startswith(b"\xff\xfe")  # UTF-16's is two bytes
    return start + b"\0" * cut_in_a_break


_TYPED_READERS = {
    "Parquet": read_parquet,
    "NumPy": read_npy,
    "SPSS": read_statistical,
    "Stata": read_statistical,
}
