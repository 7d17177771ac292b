"""A file on disk as parts that can be read one by one, here or on a cluster."""

import gzip
import io
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from pca_core._reading import format_of, frame_of, readable, undamaged
from pca_core._reading.choices import DecimalMark, Reading
from pca_core._reading.frames import ParquetPart, parquet_parts
from pca_core._reading.text import Opener, TextPart, file_opener, spool_to_memory, text_parts
from pca_core.limits import MB, Limits, NotStreamableError, needs_memory
from pca_core.messages import PCAError

type Part = TextPart | ParquetPart


def parts_of(path: Path, reading: Reading, folder: Path | None) -> Sequence[Part]:
    """`folder` takes a file that must be rewritten first. A cluster's workers share none."""
    source, spool = file_opener(path), partial(_spool, folder)
    with readable(path), source() as file:
        kind = format_of(file.read(16))
    with undamaged(kind):
        if kind == "Parquet":
            return parquet_parts(path, reading)
        if kind == "gzip":
            with gzip.open(path) as packed:
                source = spool(packed)  # type: ignore[arg-type]
        elif kind != "text":
            raise NotStreamableError(
                f"Only text and Parquet files can be streamed, and {path} is neither."
            )
        with source() as file:
            if frame_of(file):
                raise needs_memory("An ARFF or GEO file")
        return text_parts(source, reading, Limits(), spool)


def readings_for(paths: Sequence[Path], reading: Reading) -> list[Reading]:
    """One for each file. A file whose numbers read both ways takes the decimal mark that others show."""
    if len(paths) == 1 or reading.decimal:
        return [reading] * len(paths)
    shown = [_shown_decimal(path, reading) for path in paths]
    marks = set(shown) - {None}
    common = marks.pop() if len(marks) == 1 else None
    return [reading if own else replace(reading, decimal=common) for own in shown]


def _shown_decimal(path: Path, reading: Reading) -> DecimalMark | None:
    # Reading the file will tell what is wrong with it.
    with suppress(PCAError, OSError, EOFError), path.open("rb") as file:
        if file.seekable() and (kind := format_of(file.peek(16))) in ("text", "gzip"):
            unpacked = gzip.GzipFile(fileobj=file) if kind == "gzip" else file
            start = unpacked.read(MB).rpartition(b"\n")[0]
            parts = text_parts(lambda: io.BytesIO(start), reading, Limits(), spool_to_memory)
            return parts[0].layout.shown_decimal
    return None


def _spool(folder: Path | None, file: IO[bytes]) -> Opener:
    if folder is None:
        raise NotStreamableError(
            "Workers cannot share out a file that is gzipped, in UTF-16, or has lines that end in a "
            "carriage return alone. Save it as plain UTF-8 text or Parquet."
        )
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        shutil.copyfileobj(file, copy)
    return file_opener(Path(copy.name))
