"""A text file as parts that can be parsed apart: on threads, in a stream, or on a cluster."""

import codecs
import io
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, TypeAlias

import charset_normalizer
import numpy as np

from pca_core._reading.choices import SEPARATORS, Reading
from pca_core._reading.delimited import parse_part
from pca_core._reading.layout import Layout, find_layout
from pca_core._reading.table import Table
from pca_core.limits import MB, Limits
from pca_core.messages import PCAError

Opener: TypeAlias = Callable[[], IO[bytes]]

# Parts this small reuse the allocator's memory, which is far quicker than touching fresh pages.
PART_BYTES = 6 * MB
_LONGEST_LINE = 16 * MB


@dataclass(frozen=True)
class TextPart:
    open: Opener
    layout: Layout
    encoding: str | None
    start: int
    stop: int
    first: bool
    last: bool

    def table(self) -> Table:
        with self.open() as file:
            file.seek(self.start)
            data = file.read(self.stop - self.start)
        text = _as_utf8(data, self.encoding or _encoding_of(data))
        return parse_part(text, self.layout, self.first, self.last)


def text_parts(
    source: Opener,
    reading: Reading,
    limits: Limits,
    spool: Callable[[IO[bytes]], Opener],
) -> list[TextPart]:
    """`spool` keeps a copy of a file that must be rewritten before it can be cut into lines."""
    if reading.separator not in (None, *SEPARATORS) and len(str(reading.separator).encode()) != 1:
        raise PCAError(f"The separator must be one plain character, not “{reading.separator}”.")
    head = _head(source, reading)
    encoding = named = reading.encoding or _encoding_of(head)
    text = _as_utf8(head, encoding)
    if b"\0" in text.rstrip(b"\0"):  # data loggers pad the end
        raise PCAError(
            "The file holds binary data, not a table. CSV and other text, Excel, ODS, Parquet and "
            ".npy files can be read; for UTF-16 with no byte-order mark, choose the encoding."
        )
    if b"\0" in head or (b"\r" in text and text.count(b"\r") > text.count(b"\r\n")):
        with io.TextIOWrapper(source(), encoding) as lines:
            source, encoding = spool(_Encoded(lines)), "utf_8"  # type: ignore[arg-type]
        head = _head(source, reading)
        text = _as_utf8(head, encoding)
    line = max(text.split(b"\n"), key=len)
    if (cells := 1 + max(map(line.count, (b",", b";", b"\t", b"|", b" ")))) > 10 * limits.columns:
        limits.check_shape(1, cells)  # before millions of cells become Python strings
    layout = find_layout(text.rstrip(b"\0"), reading)
    guesses = replace(layout.header.guesses or reading, encoding=named)
    layout = replace(layout, header=replace(layout.header, guesses=guesses))

    lines_read = head.splitlines(keepends=True)
    start = sum(map(len, lines_read[: layout.lines_above]))
    size = int(np.clip(1200 * len(lines_read[-1]), PART_BYTES, 64 * MB))
    with source() as file:
        ranges = list(_ranges(file, layout, start, size))
    # A file whose first lines are plain ASCII can still turn out to be Windows-1252.
    known = None if reading.encoding is None and head.isascii() else encoding
    return [
        TextPart(source, layout, known, a, b, a == start, b == ranges[-1][1]) for a, b in ranges
    ]


def _encoding_of(data: bytes) -> str:
    # The lenient threshold lets through tables that are mostly signs, such as prices in euros.
    candidates = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(data, cp_isolation=candidates, threshold=0.9)
    if not matches:
        raise PCAError(
            "The file is binary, or text in an encoding other than UTF-8, UTF-16 and Windows-1252. "
            "If it is a table, choose its encoding, or save it as “CSV UTF-8”."
        )
    return min((match.encoding for match in matches), key=candidates.index)


def _as_utf8(data: bytes, encoding: str) -> bytes:
    try:
        text = data if encoding == "utf_8" and data.isascii() else data.decode(encoding).encode()
    except (LookupError, UnicodeError) as error:
        raise PCAError(f"The file cannot be read as “{encoding}”: {error}.") from error
    return text.removeprefix(codecs.BOM_UTF8)


class _Encoded:
    """A text file, read as UTF-8 bytes."""

    def __init__(self, lines: IO[str]) -> None:
        self.lines = lines

    def read(self, size: int = -1) -> bytes:
        return self.lines.read(size).encode()


def file_opener(path: Path) -> Opener:
    return partial(_open, path)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def spool_to_memory(file: IO[bytes]) -> Opener:
    copy = io.BytesIO()
    shutil.copyfileobj(file, copy)
    data = copy.getvalue()
    return lambda: io.BytesIO(data)


def _head(source: Opener, reading: Reading) -> bytes:
    """Enough whole lines to judge a file by, however wide it is."""
    with source() as file:
        lines: list[bytes] = []
        above = reading.header_row or 0
        while len(lines) < above + 8 or (len(lines) < above + 400 and file.tell() < 64_000):
            lines.append(file.readline(_LONGEST_LINE))
            if not lines[-1].endswith(b"\n"):
                break
        rest_of_newline = b"\0" if file.read(1) == b"\0" and file.tell() % 2 == 0 else b""  # UTF-16
    return b"".join(lines) + rest_of_newline


def most_rows(part: TextPart) -> int:
    """The lines below the header, in the whole file that `part` belongs to."""
    lines, last = 0, b"\n"
    with part.open() as file:
        for chunk in iter(lambda: file.read(MB), b""):
            lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            last = chunk[-1:]
    return lines + (last != b"\n") - part.layout.lines_above


def _ranges(file: IO[bytes], layout: Layout, start: int, size: int) -> Iterator[tuple[int, int]]:
    """Byte ranges of about `size` that each hold whole rows. The last is never a mere footer."""
    end = file.seek(0, 2)
    separator = layout.dialect.separator[0].encode()
    while end - start > 1.5 * size:
        file.seek(start + size)
        file.readline()
        for line in islice(iter(file.readline, b""), 200):
            if _ends_a_row(line, separator, layout.fields):
                break
        if file.tell() == end:
            break
        yield start, file.tell()
        start = file.tell()
    yield start, end


def _ends_a_row(line: bytes, separator: bytes, fields: int) -> bool:
    """Whether `line` surely does not end inside a quoted cell, judged without the lines before."""
    if line.count(b'"') % 2 == 0:
        return line.count(separator) >= fields - 1
    before, _, after = line.rpartition(b'"')
    return before[-1:] not in (b"", b'"', separator) and after[:1] in (separator, b"\r", b"\n")
