"""What follows the data and is no row: footnotes, and a last line that was cut off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from pca_core._reading.dialect import Record
from pca_core._reading.layout import Layout
from pca_core._reading.numbers import Kind, kind_of
from pca_core._reading.sample import is_comment
from pca_core.messages import Note, counted, listed

# Far more than notes take. It bounds the lines that are parsed one by one in Python.
_MOST_LINES = 200


@dataclass(frozen=True)
class _Line:
    start: int
    text: str
    cells: Record


def cut_footer(text: bytes, layout: Layout) -> tuple[bytes, list[Note], int]:
    """`text` without the lines at its end that are not rows, and how many of them held numbers."""
    if layout.reading.keep_footer or not layout.numeric:
        return text, [], 0
    last = islice(_backwards(text, layout), _MOST_LINES)
    lines = list(
        takewhile(lambda line: not any(line.cells) or _is_no_row(line.cells, layout), last)
    )
    if not (cut := [line for line in reversed(lines) if any(line.cells)]):
        return text, [], 0
    quoted = f": {listed((line.text for line in cut), 3)}."
    words = f"Left out {counted(len(cut), 'line')} at the end (a note or a cut-off row){quoted}"
    rows = sum(any(kind_of(cell) is Kind.NUMBER for cell in line.cells) for line in cut)
    return (
        text[: lines[-1].start],
        [Note(words, "Read as data", {"keep_footer": True}, quoted)],
        rows,
    )


def _backwards(text: bytes, layout: Layout) -> Iterator[_Line]:
    position = len(text)
    while position > 0:
        start = text.rfind(b"\n", 0, position - 1) + 1
        line, position = text[start:position].decode(errors="replace"), start
        if line.count('"') % 2 and re.match(
            rf'(?:[^"]|"")*+"(?:{re.escape(layout.dialect.separator)}|\s*$)', line
        ):
            return  # the end of a cell that spans lines
        yield _Line(start, line.strip(), next(layout.dialect.records([line]))[1])


def _is_no_row(cells: Record, layout: Layout) -> bool:
    """Whether a line is too short, a comment, a lone cell, or words where the numbers belong."""
    if len(cells) <= max(layout.numeric[-1], layout.fields - 2):
        return True
    kinds = [kind_of(cells[j]) for j in layout.numeric]
    if layout.numeric[0] == 0 and is_comment(cells[0]):
        return True
    if Kind.WORD not in kinds:
        return set(kinds) == {Kind.BLANK} and sum(map(bool, cells)) == 1
    if Kind.BLANK not in kinds:  # when transposed, a full row of words is an annotation
        return Kind.NUMBER not in kinds and not layout.reading.transpose
    return Kind.NUMBER not in kinds or (kinds[0] is Kind.WORD and kinds.count(Kind.NUMBER) < 2)
