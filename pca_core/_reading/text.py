"""A text file as parts that can be parsed apart: on threads, in a stream, or on a cluster."""

import codecs
import io
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

import charset_normalizer
import numpy as np

from pca_core._reading.borders import ranges
from pca_core._reading.choices import SEPARATORS, Reading
from pca_core._reading.delimited import parse_part
from pca_core._reading.layout import Layout, find_layout
from pca_core._reading.table import Table, stack
from pca_core._solver.threads import in_threads, overlapped
from pca_core.limits import MB, WORD_CELLS, Limits
from pca_core.messages import Note, PCAError

type Opener = Callable[[], IO[bytes]]

# Parts this small reuse the allocator's memory, which is far quicker than touching fresh pages.
PART_BYTES = 6 * MB
# What such a part usually holds. Parsing takes memory by the cell, so one of short cells is cut again.
_PART_CELLS = 700_000
_LONGEST_LINE = 16 * MB
_NAMES = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
# A stream that is plain ASCII for half a gigabyte is taken for UTF-8, and not read twice.
_PIECE, _MOST_PIECES = 2**16, 2**13


@dataclass(frozen=True)
class TextPart:
    open: Opener
    layout: Layout
    encoding: str
    start: int
    stop: int
    first: bool
    last: bool

    def start_of_file(self) -> bytes:
        with self.open() as file:
            return file.read(self.stop)

    def most_rows(self) -> int:
        """Its lines, some of which may be blank or inside a quoted cell."""
        lines, chunk = 0, b"\n"
        with self.open() as file:
            file.seek(self.start)
            for start in range(self.start, self.stop, MB):
                chunk = file.read(min(MB, self.stop - start))
                lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
        return lines + (not chunk.endswith(b"\n"))

    def table(self) -> Table:
        with self.open() as file:
            file.seek(self.start)
            data = file.read(self.stop - self.start)
        return parse_part(_as_utf8(data, self.encoding), self.layout, self.first, self.last)


def text_parts(
    source: Opener,
    reading: Reading,
    limits: Limits,
    spool: Callable[[IO[bytes]], Opener],
) -> list[TextPart]:
    """`spool` keeps a copy of a file that must be rewritten before it can be cut into lines."""
    if reading.separator not in (None, *SEPARATORS) and len(str(reading.separator).encode()) != 1:
        raise PCAError(f"The separator must be one plain character, not “{reading.separator}”.")
    encoding = named = reading.encoding or _encoding_of(source)
    if _is_wide(encoding) or _ends_lines_oddly(_head(source, reading)):
        with io.TextIOWrapper(source(), encoding) as lines, _decoding(encoding):
            source, encoding = spool(_Encoded(lines)), "utf_8"  # type: ignore[arg-type]
    head = _head(source, reading)
    text = _as_utf8(head, encoding)
    if b"\0" in text.rstrip(b"\0"):  # data loggers pad the end
        raise PCAError(
            "The file holds binary data, not a table. CSV and other text, Excel, ODS, Parquet, SPSS, "
            "Stata and .npy files can be read; for UTF-16 with no byte-order mark, choose the encoding."
        )
    line = max(text.split(b"\n"), key=len)
    if (cells := 1 + max(map(line.count, (b",", b";", b"\t", b"|", b" ")))) > 10 * limits.columns:
        limits.check_shape(1, cells)  # before millions of cells become Python strings
    layout = find_layout(text.rstrip(b"\0"), reading)
    guesses = replace(layout.header.guesses or reading, encoding=named)
    notes = (
        [Note(f"Read the text as {_NAMES[named]}.")]
        if named != "utf_8" and not reading.encoding
        else []
    )
    layout = replace(layout, header=replace(layout.header.with_notes(*notes), guesses=guesses))

    lines_read = head.splitlines(keepends=True)
    start = sum(map(len, lines_read[: layout.lines_above]))
    size = int(np.clip(40 * len(lines_read[-1]), PART_BYTES, 64 * MB))
    return _cut(TextPart(source, layout, encoding, start, 0, True, True), size)


def _cut(first: TextPart, size: int) -> list[TextPart]:
    """All from the start of `first` on, in parts of about `size` bytes."""
    with first.open() as file:
        found = list(ranges(file, first.layout.dialect.separator[0].encode(), first.start, size))
    if max(b - a for a, b in found) > 2 * size + _LONGEST_LINE:
        raise PCAError(
            f"The file has a line of over {_LONGEST_LINE / MB:.0f} MB. Check that it is a table, "
            "and that each quote is closed."
        )
    return [
        replace(first, start=a, stop=b, first=a == first.start, last=b == found[-1][1])
        for a, b in found
    ]


def table_of(parts: list[TextPart], limits: Limits) -> Table:
    """All their rows in memory, if they are within the limits."""
    rows, width = in_threads(TextPart.most_rows, parts), len(parts[0].layout.header.names)
    limits.check_shape(sum(rows), width)
    weight = width + (WORD_CELLS - 1) * len(parts[0].layout.as_text)
    if (crowding := max(rows) * weight / _PART_CELLS) > 1.5:
        parts = _cut(parts[0], int(max(part.stop - part.start for part in parts) / crowding) + 1)

    def tables() -> Iterator[Table]:
        words = done = 0
        for table in overlapped(TextPart.table, parts, "Reading the file"):
            words, done = words + len(table.words), done + table.n_rows
            # A file on course for twice the limit is refused without waiting for it to get there.
            limits.check_words(max(words, words * sum(rows) // (2 * done or sum(rows) or 1)))
            yield table

    return stack(tables(), sum(rows))


def _encoding_of(source: Opener) -> str:
    """Judged by the first lines that are more than ASCII, which all the candidates agree on."""
    with source() as file:
        pieces = islice(iter(lambda: file.read(_PIECE), b""), _MOST_PIECES)
        telling = next((piece for piece in pieces if not piece.isascii()), None)
        if telling is None:
            return "utf_8"
        # With the rest of a UTF-8 character.
        telling += re.sub(rb"(?s)[^\x80-\xbf].*", b"", file.read(3))
    # The lenient threshold lets through tables that are mostly signs, such as prices in euros.
    matches = charset_normalizer.from_bytes(telling, cp_isolation=list(_NAMES), threshold=0.9)
    if not matches:
        raise PCAError(
            "The file is binary, or text in an encoding other than UTF-8, UTF-16 and Windows-1252. "
            "If it is a table, choose its encoding, or save it as “CSV UTF-8”."
        )
    return min((match.encoding for match in matches), key=list(_NAMES).index)


@contextmanager
def _decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, UnicodeError) as error:
        raise PCAError(
            f"The file cannot be read as “{encoding}” ({error}). Choose its encoding."
        ) from error


def _as_utf8(data: bytes, encoding: str) -> bytes:
    with _decoding(encoding):
        text = data if encoding == "utf_8" and data.isascii() else data.decode(encoding).encode()
    return text.removeprefix(codecs.BOM_UTF8)


def _is_wide(encoding: str) -> bool:
    """Whether a line break takes several bytes, so that the file cannot be cut at one."""
    with _decoding(encoding):
        return b"\0" in "\n".encode(encoding)


def _ends_lines_oddly(head: bytes) -> bool:
    return head.count(b"\r") > head.count(b"\r\n")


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
    return b"".join(lines)
