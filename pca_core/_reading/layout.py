"""How a text file is laid out: its columns, where its rows start, and the notes on both."""

import re
from dataclasses import dataclass, replace

from pca_core._reading.choices import Reading
from pca_core._reading.dialect import Dialect, Record, guess_dialect, lines_of
from pca_core._reading.header import find_header, uncommented
from pca_core._reading.numbers import Kind, guess_decimal, kind_of
from pca_core._reading.sample import COLUMNS_JUDGED, Row, Sample
from pca_core._reading.table import Table, name_columns
from pca_core.messages import Note, PCAError, counted, listed, shortened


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


def find_layout(head: bytes, reading: Reading) -> Layout:
    lines = lines_of(head)
    dialect = guess_dialect(lines[(reading.header_row or 1) - 1 :], reading.separator)
    sample = Sample.of(lines, dialect)
    rows, numeric = sample.rows, sample.numeric
    header = (
        find_header(sample) if reading.header_row is None else _on_line(rows, reading.header_row)
    )
    if header:
        above, below = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
    else:
        first = sample.first_data_row() if reading.header_row is None else 0
        above, below = rows[:first], rows[first:]
    labels = _label_rows(below, numeric) if header and not reading.transpose else []
    lines_above = max((row.line for row in (*above, header, *labels) if row), default=0)
    body = [row for row in sample.body if row.line > lines_above]

    table = name_columns(_names(header, body, sample.fields, dialect))
    notes = [*_skipped_note(above), *_header_note(header, lines_above, sample)]
    notes += [_label_note(row, numeric) for row in labels]
    decimal = reading.decimal
    if decimal is None:
        spread = below[len(labels) :: max(1, len(below) * len(numeric) // 1500)]
        decimal, doubt = guess_decimal(
            (c for r in spread for c in r.at(numeric)), dialect.separator
        )
        notes += [doubt] if doubt else []
    line = header.line if header else 0
    guesses = replace(reading, separator=dialect.separator, decimal=decimal, header_row=line)
    table = replace(table.with_notes(*notes), guesses=guesses)
    as_text = _not_plain(body, decimal)
    return Layout(
        table, dialect, decimal, reading, lines_above, tuple(numeric), as_text, sample.fields
    )


def _on_line(rows: list[Row], line: int) -> Row | None:
    found = next((row for row in rows if row.line == line), None)
    if line and not found:
        raise PCAError(f"Line {line} cannot be the header: there is no text on it.")
    return found


def _not_plain(body: list[Row], decimal: str) -> tuple[int, ...]:
    plain = re.compile(rf"-?(?!0\d|\d{{16}})\d*[{decimal}]?\d*([eE][-+]?\d+)?")
    columns = zip(*(row.cells[:COLUMNS_JUDGED] for row in body), strict=True)
    return tuple(
        j
        for j, cells in enumerate(columns)
        if not all(plain.fullmatch(cell) or kind_of(cell) is Kind.MARK for cell in cells)
    )


def _label_rows(below: list[Row], numeric: list[int]) -> list[Row]:
    """Rows of units or labels between the header and the numbers."""
    for index, row in enumerate(below):
        if row.count(Kind.WORD, numeric) <= 2 * row.count(Kind.NUMBER, numeric):
            return below[:index]
    return []


def _names(header: Row | None, body: list[Row], fields: int, dialect: Dialect) -> Record:
    if header is None:
        return [""] * fields
    names = header.cells
    if (names[0] == "#" and len(names) > fields) or names[0].startswith("# "):
        names = uncommented(names)
    used = max((_used(row.cells) for row in body), default=0)
    if len(names) == used - 1 and _start_with_names(body):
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


def _start_with_names(body: list[Row]) -> bool:
    cells = [row.cells[0] for row in body]
    if all(cell.isdecimal() for cell in cells):
        counting = cells == sorted(cells, key=int)
        return len(set(cells)) == len(cells) and (counting or all(row.quoted for row in body))
    return 2 * sum(kind_of(cell) is Kind.WORD for cell in cells) > len(cells)


def _skipped_note(above: list[Row]) -> list[Note]:
    if not above:
        return []
    title = shortened(" ".join(filter(None, above[0].cells)), 60)
    text = f"Skipped {counted(len(above), 'line')} above the table, from “{title}”."
    tabular = (
        sum(row.count(Kind.NUMBER, list(range(8))) > 1 for row in above if not row.comment) > 2
    )
    return [Note(text + " They look like another table." * tabular, prominent=tabular)]


def _header_note(header: Row | None, lines_above: int, sample: Sample) -> list[Note]:
    if header is None:
        line = next((row.line for row in sample.rows if row.line > lines_above), 1)
        text = "The first row is data, so the columns are named V1, V2, …"
        return [Note(text, "Use it as the header", {"header_row": line})]
    if 2 * header.count(Kind.NUMBER, sample.numeric) > len(sample.numeric):
        names = listed(header.at(sample.numeric[:3]))
        text = f"The numbers on line {header.line} ({names}, …) name the columns."
        return [Note(text, "Read them as data", {"header_row": 0})]
    if (
        names_given := _used(uncommented(header.cells) if header.comment else header.cells)
    ) > sample.fields:
        text = (
            f"The header has {names_given} names, but the rows have {sample.fields} cells. If a name "
            "holds the separator, the names after it stand over the wrong columns."
        )
        return [Note(text, prominent=True)]
    return []


def _label_note(row: Row, numeric: list[int]) -> Note:
    name, cells = row.cells[0], [cell for cell in row.cells[1:] if cell]
    if name and 0 not in numeric and len(cells) >= max(4, 2 * len(set(cells))):
        text = (
            f"Line {row.line} (“{shortened(name, 40)}”) sorts the columns into groups and was "
            "skipped. If the samples are in columns, transpose the table."
        )
        return Note(text, "Transpose", {"transpose": True}, prominent=True)
    examples = listed(filter(None, row.cells), 3)
    return Note(f"Skipped line {row.line}, which holds units or labels: {examples}.")
