"""The first lines of a text file, and which of them look like rows of data."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from pca_core._reading.dialect import Dialect, Record
from pca_core._reading.numbers import Kind, digits_of, kind_of
from pca_core.messages import PCAError

# The layout is judged cell by cell in Python, so only on the first columns of a wide table.
COLUMNS_JUDGED = 120


def is_comment(cell: str) -> bool:
    return cell.startswith(("#", "//")) and kind_of(cell) is Kind.WORD


@dataclass(frozen=True)
class Row:
    line: int
    cells: Record
    quoted: bool = False
    """Whether its first cell stood in quotes."""

    def at(self, columns: list[int]) -> Record:
        return [self.cells[j] if j < len(self.cells) else "" for j in columns]

    def count(self, kind: Kind, columns: list[int]) -> int:
        kinds = self.kinds
        return [kinds[j] if j < len(kinds) else Kind.BLANK for j in columns].count(kind)

    @cached_property
    def kinds(self) -> list[Kind]:
        return list(map(kind_of, self.cells[:COLUMNS_JUDGED]))

    @property
    def comment(self) -> bool:
        return is_comment(self.cells[0])


@dataclass(frozen=True)
class Sample:
    rows: list[Row]
    """Every line that is not blank."""
    body: list[Row]
    """Typical rows of data, all of one width."""
    fields: int
    numeric: list[int]
    """Those of the first columns that hold numbers."""

    @classmethod
    def of(cls, lines: list[str], dialect: Dialect) -> Sample:
        rows = [
            Row(line, cells, lines[line - 1].startswith('"'))
            for line, cells in dialect.records(lines)
            if any(cells)
        ]
        if not rows:
            raise PCAError("The file is empty: it has no cells.")
        body = _body(rows)
        fields = len(body[0].cells)
        kinds = zip(*(row.kinds for row in body), strict=True)
        numeric = [j for j, of in enumerate(kinds) if of.count(Kind.NUMBER) > of.count(Kind.WORD)]
        return cls(rows, body, fields, numeric)

    def first_data_row(self) -> int:
        """Its place among `rows`; their count if there is none."""
        index = next((i for i, row in enumerate(self.rows) if self._is_data(row)), len(self.rows))
        while index and self._is_gappy_data(self.rows[index - 1]):
            index -= 1
        return index

    def _is_data(self, row: Row) -> bool:
        numeric = self.numeric
        mostly_numbers = 2 * row.count(Kind.NUMBER, numeric) > len(numeric)
        whole = len(row.cells) >= self.fields - 1 and row.count(Kind.BLANK, numeric) == 0
        return (
            mostly_numbers
            and (whole or self._is_gappy_data(row))
            and not (row.comment and 0 in numeric)
        )

    def _is_gappy_data(self, row: Row) -> bool:
        wordless = row.count(Kind.WORD, self.numeric) == 0
        return (
            len(row.cells) >= self.fields and wordless and row.count(Kind.NUMBER, self.numeric) > 0
        )


def _body(rows: list[Row]) -> list[Row]:
    """Typical rows, taken from the last lines with numbers because titles and settings come first."""
    with_numbers: list[Row] = []
    for row in reversed(rows):
        if len(with_numbers) < 40 and any(map(digits_of, row.cells[:COLUMNS_JUDGED])):
            with_numbers.insert(0, row)
    candidates = [row for row in with_numbers if not row.comment] or with_numbers or rows
    # Weighing by width keeps a few long rows ahead of many `name, value` lines above them.
    widths = Counter(len(row.cells) for row in candidates[-15:])
    width = max(widths, key=lambda w: (widths[w] * (w if widths[w] > 1 else 1), w))
    return [row for row in candidates if len(row.cells) == width]
