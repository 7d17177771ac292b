"""Where the table starts in a text file: its header, and what stands above and below that."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from pca_core._reading.dialect import Dialect, Record, guess_dialect, lines_of
from pca_core._reading.numbers import Kind, digits_of, guess_decimal, kind_of
from pca_core._table import Table, name_columns
from pca_core.messages import Note, PCAError, counted, listed, shortened
from pca_core.settings import Reading

_COLUMNS_JUDGED = 120


@dataclass(frozen=True)
class Layout:
    header: Table
    """The columns, with no rows yet."""
    dialect: Dialect
    decimal: str
    reading: Reading
    """The choices that the user made."""
    lines_above: int
    """How many lines come before the rows."""
    numeric: tuple[int, ...]
    """Those of the first columns that hold numbers."""
    as_text: tuple[int, ...]
    """Columns that hold more than plain numbers."""
    fields: int
    """How many cells a whole row has."""


@dataclass(frozen=True)
class _Row:
    line: int
    cells: Record

    def at(self, columns: list[int]) -> Record:
        return [self.cells[j] if j < len(self.cells) else "" for j in columns]

    def count(self, kind: Kind, columns: list[int]) -> int:
        return sum(kind_of(cell) is kind for cell in self.at(columns))

    @property
    def comment(self) -> bool:
        return is_comment(self.cells[0])


def is_comment(cell: str) -> bool:
    return cell.startswith(("#", "//")) and kind_of(cell) is Kind.WORD


def find_layout(head: bytes, reading: Reading) -> Layout:
    lines = lines_of(head)
    dialect = guess_dialect(lines, reading.separator)
    rows = [_Row(line, cells) for line, cells in dialect.records(lines) if any(cells)]
    if not rows:
        raise PCAError("The file is empty: it has no cells.")
    body = _body(rows)
    fields = len(body[0].cells)
    judged = range(min(fields, _COLUMNS_JUDGED))
    kinds = [Counter(kind_of(row.cells[j]) for row in body) for j in judged]
    numeric = [j for j in judged if kinds[j][Kind.NUMBER] > kinds[j][Kind.WORD]]

    if reading.header_row is None:
        header = _find_header(rows, body, numeric)
    else:
        header = next((row for row in rows if row.line == reading.header_row), None)
        if header is None and reading.header_row:
            raise PCAError(
                f"Line {reading.header_row} cannot be the header: there is no text on it."
            )
    if header is None:
        first = _first_data_row(rows, numeric, fields) if reading.header_row is None else 0
        above, below = rows[:first], rows[first:]
        lines_above = above[-1].line if above else 0
    else:
        above, below = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
        lines_above = header.line
    labels = [] if header is None or reading.transpose else _label_rows(below, numeric)
    lines_above = labels[-1].line if labels else lines_above
    body = [row for row in body if row.line > lines_above]

    table = name_columns(_names(header, body, fields, dialect))
    notes = _notes(header, above, labels, numeric)
    decimal: str | None = reading.decimal
    if decimal is None:
        spread = below[len(labels) :: max(1, len(below) * len(numeric) // 1500)]
        decimal, doubt = guess_decimal(
            (c for r in spread for c in r.at(numeric)), dialect.separator
        )
        notes += [doubt] if doubt else []
    guesses = replace(
        reading,
        separator=dialect.separator,
        decimal="," if decimal == "," else ".",
        header_row=header.line if header else 0,
    )
    plain = re.compile(rf"-?(?!0\d|\d{{16}})\d*[{decimal}]?\d*([eE][-+]?\d+)?")
    as_text = [
        j
        for j in judged
        if not all(plain.fullmatch(r.cells[j]) or kind_of(r.cells[j]) is Kind.MARK for r in body)
    ]
    return Layout(
        header=replace(table.with_notes(*notes), guesses=guesses),
        dialect=dialect,
        decimal=decimal,
        reading=reading,
        lines_above=lines_above,
        numeric=tuple(numeric),
        as_text=tuple(as_text),
        fields=fields,
    )


def _body(rows: list[_Row]) -> list[_Row]:
    """Typical rows of data, all of one width."""
    with_numbers: list[_Row] = []
    for row in reversed(rows):
        if len(with_numbers) < 40 and any(map(digits_of, row.cells[:_COLUMNS_JUDGED])):
            with_numbers.insert(0, row)
    candidates = [row for row in with_numbers if not row.comment] or with_numbers or rows
    # Weighing by width keeps a few long rows ahead of many `name, value` lines above them.
    widths = Counter(len(row.cells) for row in candidates[-15:])
    width = max(widths, key=lambda w: widths[w] * (w if widths[w] > 1 else 1) + w / 1e6)
    return [row for row in candidates if len(row.cells) == width]


def _first_data_row(rows: list[_Row], numeric: list[int], fields: int) -> int:
    def is_data(row: _Row) -> bool:
        mostly_numbers = 2 * row.count(Kind.NUMBER, numeric) > len(numeric)
        whole = len(row.cells) >= fields - 1 and row.count(Kind.BLANK, numeric) == 0
        gappy = len(row.cells) >= fields and row.count(Kind.WORD, numeric) == 0
        return mostly_numbers and (whole or gappy) and not (row.comment and 0 in numeric)

    index = next((i for i, row in enumerate(rows) if is_data(row)), len(rows))
    # Rows with too many gaps to be recognised belong to the data all the same.
    while (
        index and len(rows[index - 1].cells) >= fields and _is_gappy_data(rows[index - 1], numeric)
    ):
        index -= 1
    return index


def _is_gappy_data(row: _Row, numeric: list[int]) -> bool:
    return row.count(Kind.WORD, numeric) == 0 and row.count(Kind.NUMBER, numeric) > 0


def _find_header(rows: list[_Row], body: list[_Row], numeric: list[int]) -> _Row | None:
    if not numeric:
        return rows[0]
    fields = len(body[0].cells)
    first = _first_data_row(rows, numeric, fields)

    def names_in(row: _Row) -> int:
        cells = ["", *row.cells] if len(row.cells) == fields - 1 and 0 not in numeric else row.cells
        names = _Row(row.line, cells).at(numeric)
        worded = any(kind_of(name) is Kind.WORD for name in names)
        enough = 2 * sum(map(bool, names)) > len(numeric)
        return len(set(names) - {""}) if worded and enough else 0

    # `name, value` lines can pass for data in a narrow table; a header after a gap outranks them.
    for index in range(first + 1, min(first + 30, len(rows) - 2)):
        row = rows[index]
        after_gap = row.line > rows[index - 1].line + 1
        if (
            after_gap
            and 2 * index < len(rows) + 4
            and row.count(Kind.WORD, numeric) == len(numeric)
        ):
            repeated = any(row.cells == earlier.cells for earlier in rows[:index])
            if not repeated and len(row.cells) == fields and len(numeric) <= 2:
                return row

    group: list[_Row] = []
    for row in reversed(rows[:first]):
        if group and (row.line < group[0].line - 1 or not names_in(row)):
            break
        if names_in(row):
            group.insert(0, row)
    named = bool(group) and group[-1].line == rows[min(first, len(rows) - 1)].line - 1
    named = named and max(map(names_in, group)) == len(numeric)
    numbered = not named and first < len(rows) and _names_are_numbers(rows[first], body, numeric)
    if not group or (numbered and max(map(names_in, group)) < len(numeric)):
        return rows[first] if numbered else None
    # Of a title, a band of group names, the names and their units, the names are the first row
    # of the right width that tells the most columns apart.
    best = max(group, key=lambda r: (not r.comment, names_in(r), -abs(len(r.cells) - fields)))
    if numbered and best.line < rows[first].line - 1 and len(best.cells) < fields:
        return rows[first]
    return None if best.comment and len(_uncommented(best.cells)) != fields else best


def _names_are_numbers(row: _Row, body: list[_Row], numeric: list[int]) -> bool:
    """Whether a first row of numbers (years, wavelengths, sample codes) names the columns."""
    rest = [other for other in body if other.line > row.line]
    if len(rest) < 2:
        return False
    if not row.cells[0] and all(other.cells[0] for other in rest) and 0 not in numeric:
        return True  # the empty corner above row names
    columns = [j for j in numeric if kind_of(row.at([j])[0]) is Kind.NUMBER]
    names = [_rough_value(cell) for cell in row.at(columns)]
    if len(columns) < 2 or len(set(names)) < len(names):
        return False
    below = [[_rough_value(r.cells[j]) for r in rest if digits_of(r.cells[j])] for j in columns]
    pairs = [(name, values) for name, values in zip(names, below, strict=True) if values]
    far = sum(abs(name - (max(v) + min(v)) / 2) > 2 * (max(v) - min(v)) for name, v in pairs)
    whole = all(name.is_integer() for name in names)
    whole_above_fractions = (
        sum(not any(x.is_integer() for x in v) for _, v in pairs) if whole else 0
    )
    steps = [round(b - a, 6) for a, b in pairwise(names)]
    ordered = min(steps) > 0 or max(steps) < 0
    even = len(set(steps)) == 1 and len(steps) > 1
    years = whole and all(1800 <= name <= 2100 for name in names)
    worded = row.count(Kind.WORD, numeric) > 0
    rows_alike = sum(_evenly_spaced(other.at(columns)) for other in rest)
    return (
        (far == len(pairs) and len(rest) >= 4 and (whole or ordered))
        or (ordered and (worded or years) and (far > 0 or worded or whole_above_fractions > 0))
        or (even and not rows_alike and (len(steps) > 5 or far > 0 or whole_above_fractions > 1))
        or (even and whole and names[0] == 0 and any(not x.is_integer() for x in below[0]))
        or whole_above_fractions >= max(4, 0.9 * len(pairs))
    )


def _evenly_spaced(cells: Record) -> bool:
    return len({round(b - a, 6) for a, b in pairwise(map(_rough_value, cells))}) == 1


def _rough_value(cell: str) -> float:
    """Near enough to compare a row with the rest, before the decimal mark is known."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return float(re.sub(r"\D", "", cell)[:18] or 0)


def _label_rows(below: list[_Row], numeric: list[int]) -> list[_Row]:
    """Rows of units or labels between the header and the numbers."""
    for index, row in enumerate(below):
        if row.count(Kind.WORD, numeric) <= 2 * row.count(Kind.NUMBER, numeric):
            return below[:index]
    return []


def _uncommented(cells: Record) -> Record:
    first = cells[0].lstrip("#/ ")
    return [first, *cells[1:]] if first else cells[1:]


def _names(header: _Row | None, body: list[_Row], fields: int, dialect: Dialect) -> Record:
    if header is None:
        return [""] * fields
    names = header.cells
    if (names[0] == "#" and len(names) > fields) or names[0].startswith("# "):
        names = _uncommented(names)
    used = max((_used(row.cells) for row in body), default=0)
    if len(names) == used - 1 and _are_row_names([row.cells[0] for row in body]):
        names = ["", *names]  # R leaves out the name of its row names
    elif len(names) < used or (dialect.spaced and len(names) > used > 0):
        raise PCAError(
            f"The header on line {header.line} has {counted(len(names), 'name')}, but the rows have "
            f"{counted(used, 'cell')} when split at “{dialect.separator}”. If that "
            "character also stands inside names or numbers, save the file with tabs or "
            "semicolons; or choose the separator or header row."
        )
    return names + [""] * (fields - len(names))


def _used(cells: Record) -> int:
    return next((j + 1 for j in reversed(range(len(cells))) if cells[j]), 0)


def _are_row_names(cells: Record) -> bool:
    if all(cell.isdigit() for cell in cells):
        return len(set(cells)) == len(cells) and cells == sorted(cells, key=int)
    return 2 * sum(kind_of(cell) is Kind.WORD for cell in cells) > len(cells)


def _notes(
    header: _Row | None, above: list[_Row], labels: list[_Row], numeric: list[int]
) -> list[Note]:
    notes = []
    if above:
        title = shortened(" ".join(filter(None, above[0].cells)), 60)
        notes.append(
            Note(f"Skipped {counted(len(above), 'line')} above the table, from “{title}”.")
        )
    if header is None:
        line = above[-1].line + 1 if above else 1
        text = "The first row is data, so the columns are named V1, V2, …"
        notes.append(Note(text, "Use it as the header", {"header_row": line}))
    elif 2 * header.count(Kind.NUMBER, numeric) > len(numeric):
        text = (
            f"The numbers on line {header.line} ({listed(header.at(numeric), 3)}) name the columns."
        )
        notes.append(Note(text, "Read them as data", {"header_row": 0}))
    for row in labels:
        cells = [cell for cell in row.cells[1:] if cell]
        if (
            len(cells) >= 4
            and 2 * len(set(cells)) <= len(cells)
            and 0 not in numeric
            and row.cells[0]
        ):
            text = (
                f"Line {row.line} (“{shortened(row.cells[0], 40)}”) sorts the columns into groups and "
                "was skipped. If the samples are in columns, transpose the table."
            )
            notes.append(Note(text, "Transpose", {"transpose": True}, prominent=True))
        else:
            examples = listed(filter(None, row.cells), 3)
            notes.append(Note(f"Skipped line {row.line}, which holds units or labels: {examples}."))
    return notes
