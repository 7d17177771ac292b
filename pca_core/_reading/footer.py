"""What follows the data: footnotes, summaries, and a last line that was cut off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pca_core._reading.dialect import Record
from pca_core._reading.layout import Layout
from pca_core._reading.numbers import Kind, kind_of
from pca_core._reading.sample import is_comment
from pca_core.messages import Note, counted, listed

TOTAL = r"(?i)^(?:grand |column |sub-? ?|zwischen)?(?:totals?|totale|totaal|summe|gesamt)(?: ?\(.*\))?\W*$"
_SUMMARY = re.compile(
    TOTAL
    + r"|^(sum|mean|average|avg|mittelwert|moyenne|median|std\.? ?dev\w*|standard deviation)\W*$"
)
# These can be names too, so they count only beside one of the above.
_STATISTIC = re.compile(r"(?i)\W*(min(imum)?|max(imum)?|n|count|r?sd|std|sem?|cv|var(iance)?)\W*")
_MOST_LINES, _MOST_SUMMARIES = 200, 8


@dataclass(frozen=True)
class _Line:
    start: int
    text: str
    cells: Record

    @property
    def label(self) -> str:
        return next(filter(None, self.cells), "")


def cut_footer(text: bytes, layout: Layout) -> tuple[bytes, list[Note]]:
    """`text` without the lines at its end that are not rows of data."""
    if layout.reading.keep_footer or not layout.numeric:
        return text, []
    end, lines, cut = len(text), _backwards(text, layout), list[_Line]()
    ahead = list(islice(lines, _MOST_SUMMARIES + 1))
    while ahead and len(cut) < _MOST_LINES:
        count = 1 if not ahead[0].label or _is_no_row(ahead[0].cells, layout) else _summaries(ahead)
        if count == 0:
            break
        end = ahead[count - 1].start
        cut += [line for line in ahead[:count] if line.label]
        ahead = [*ahead[count:], *islice(lines, count)]
    return (text[:end], [left_out_note([line.text for line in cut[::-1]])]) if cut else (text, [])


def left_out_note(lines: list[str]) -> Note:
    return Note(
        f"Left out {counted(len(lines), 'line')} (a note, a total or a cut-off row): {listed(lines, 3)}.",
        "Read as data",
        {"keep_footer": True},
    )


def _backwards(text: bytes, layout: Layout) -> Iterator[_Line]:
    position = len(text)
    while position > 0:
        start = text.rfind(b"\n", 0, position - 1) + 1
        line, position = text[start:position].decode(errors="replace"), start
        if line.count('"') % 2 and not line.startswith('"') and line.endswith("\n"):
            return  # the end of a cell that spans lines
        yield _Line(start, line.strip(), next(layout.dialect.records([line]))[1])


def _summaries(last: list[_Line]) -> int:
    """How many of the last lines are a block of summaries: set apart, or all labelled as such."""
    labels = [line.label for line in last]
    labelled = [bool(_SUMMARY.match(label) or _STATISTIC.fullmatch(label)) for label in labels]
    sizes = [[*labelled, False].index(False), labels.index("") if "" in labels else 0]
    blocks = [size for size in sizes if 2 * sum(labelled[:size]) >= size]
    return max((size for size in blocks if any(map(_SUMMARY.match, labels[:size]))), default=0)


def _is_no_row(cells: Record, layout: Layout) -> bool:
    if len(cells) <= max(layout.numeric[-1], layout.fields - 2):
        return True
    kinds = [kind_of(cells[j]) for j in layout.numeric]
    if layout.numeric[0] == 0 and is_comment(cells[0]):
        return True
    if Kind.WORD not in kinds:
        return set(kinds) == {Kind.BLANK} and sum(map(bool, cells)) == 1
    if Kind.BLANK not in kinds:  # when transposed, a full row of words is an annotation
        return Kind.NUMBER not in kinds and not layout.reading.transpose
    return Kind.NUMBER not in kinds or kinds[0] is Kind.WORD
