"""Where a text file can be cut between rows, although a quoted cell may hold line breaks."""

import re
from collections.abc import Iterator
from typing import IO

from pca_core.limits import MB

# No quoted cell is taken to be longer than this.
_LOOK_AHEAD = MB // 4


def ranges(file: IO[bytes], separator: bytes, start: int, size: int) -> Iterator[tuple[int, int]]:
    """Byte ranges of about `size` that each hold whole rows.

    A short remainder joins the range before it, so that the last holds the whole footer.
    """
    end = file.seek(0, 2)
    while end - start > 1.5 * size:
        file.seek(start + size)
        border = start + size + len(file.readline())
        border += _to_next_row(b"\n" + file.read(_LOOK_AHEAD) + file.readline(), separator)
        if end - border < size / 4:
            break
        yield start, border
        start = border
    yield start, end


def _to_next_row(text: bytes, separator: bytes) -> int:
    """How far past the line break that `text` starts with a row is sure to start.

    The line break may be inside a quoted cell. Quotes within a cell are doubled, so a single one
    beside a separator opens or closes a cell. That is a known place outside quotes, from which the
    row can be followed to its end.
    """
    if b'"' not in text:
        return 0
    edge = re.escape(separator) + rb"\r\n"
    lone = re.search(rb'(?<=[%s])(?="[^%s"])|(?<=[^%s"])"(?=[%s])' % ((edge,) * 4), text)
    if lone is None:
        return 0
    rest_of_row = re.compile(rb'(?:(?<=[%s])"(?:[^"]|"")*+"|[^\n])*+\n' % edge).match(
        text, lone.end()
    )
    return rest_of_row.end() - 1 if rest_of_row else 0
