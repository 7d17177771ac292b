"""A file on disk as parts that can be read one by one, here or on a cluster."""

import gzip
import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import IO

from pca_core._reading import format_of, readable, undamaged
from pca_core._reading.choices import Reading
from pca_core._reading.frames import ParquetPart, parquet_parts
from pca_core._reading.text import Opener, TextPart, file_opener, text_parts
from pca_core.limits import Limits, NotStreamableError

Part = TextPart | ParquetPart


def parts_of(path: Path, reading: Reading, folder: Path | None) -> Sequence[Part]:
    """`folder` takes a file that must be rewritten first. A cluster's workers share none."""
    source, spool = file_opener(path), partial(_spool, folder)
    with readable(path), source() as file:
        kind = format_of(file.read(8))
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
        return text_parts(source, reading, Limits(), spool)


def _spool(folder: Path | None, file: IO[bytes]) -> Opener:
    if folder is None:
        raise NotStreamableError(
            "Workers cannot share out a file that is gzipped, in UTF-16, or has lines that end in a "
            "carriage return alone. Save it as plain UTF-8 text or Parquet."
        )
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        shutil.copyfileobj(file, copy)
    return file_opener(Path(copy.name))
