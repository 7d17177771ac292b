"""What follows the data: footnotes, totals, and a last line that was cut off."""

import re

from pca_core._reading.dialect import Record
from pca_core._reading.layout import Layout, is_comment
from pca_core._reading.numbers import Kind, kind_of
from pca_core.messages import Note, counted, listed

_TOTAL = re.compile(
    r"(?i)(grand |column )?(totals?|sum|summe|gesamt|totale?|totaal|mean|average|avg|mittelwert|"
    r"moyenne|median|std\.? ?dev\w*|standard deviation)\W*"
)
# These can be names too, so they count only below one of the above.
_STATISTIC = re.compile(r"(?i)(min(imum)?|max(imum)?|n|count|sd|std|sem?|cv|var(iance)?)\W*")
_MOST_LINES = 200


def cut_footer(text: bytes, layout: Layout) -> tuple[bytes, list[Note]]:
    """`text` without the lines at its end that are not rows of data."""
    if layout.reading.keep_footer or not layout.numeric:
        return text, []
    end = position = len(text)
    cut: list[str] = []
    pending: list[str] = []
    while position > 0 and len(cut) + len(pending) < _MOST_LINES:
        start = text.rfind(b"\n", 0, position - 1) + 1
        line = text[start:position].decode(errors="replace")
        position = start
        cells = next(layout.dialect.records([line]))[1]
        if not any(cells):
            continue
        if line.count('"') % 2 and not line.startswith('"') and line.endswith("\n"):
            break  # the end of a cell that spans lines
        label = next(cell for cell in cells if cell)
        if _TOTAL.fullmatch(label) or _is_no_row(cells, layout):
            cut, pending, end = [line.strip(), *pending, *cut], [], start
        elif _STATISTIC.fullmatch(label):
            pending.insert(0, line.strip())
        else:
            break
    if not cut:
        return text, []
    note = Note(
        f"Left out {counted(len(cut), 'line')} at the end (a note, a total or a cut-off row): "
        f"{listed(cut, 3)}.",
        "Read as data",
        {"keep_footer": True},
    )
    return text[:end], [note]


def _is_no_row(cells: Record, layout: Layout) -> bool:
    if len(cells) <= max(layout.numeric[-1], layout.fields - 2):
        return True
    kinds = [kind_of(cells[j]) for j in layout.numeric]
    if layout.numeric[0] == 0 and is_comment(cells[0]):
        return True
    if Kind.WORD in kinds:
        annotation = layout.reading.transpose and Kind.BLANK not in kinds
        return not annotation and (
            Kind.NUMBER not in kinds or (Kind.BLANK in kinds and kinds[0] is Kind.WORD)
        )
    return set(kinds) == {Kind.BLANK} and sum(map(bool, cells)) == 1
