"""How a text file is laid out: its columns, where its rows start, and the notes on both."""

import re
from dataclasses import dataclass, replace
from itertools import chain

from pca_core._reading.choices import DecimalMark, Reading
from pca_core._reading.dialect import Dialect, Record, guess_dialect, lines_of
from pca_core._reading.header import (
    find_header,
    header_doubts,
    joined_names,
    sample_names,
    uncommented,
)
from pca_core._reading.numbers import Kind, guess_decimal, kind_of, shown_decimal
from pca_core._reading.sample import COLUMNS_JUDGED, Row, Sample
from pca_core._reading.table import Table, name_columns
from pca_core._reading.transposing import samples_in_columns
from pca_core.messages import Doubt, Note, PCAError, counted, listed, shortened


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
    shown_decimal: DecimalMark | None
    """The decimal mark, if the first rows leave no doubt of it."""


def find_layout(head: bytes, reading: Reading) -> Layout:
    lines = lines_of(head)
    dialect = guess_dialect(lines[(reading.header_row or 1) - 1 :], reading.separator)
    sample = Sample.of(lines, dialect)
    rows, numeric = sample.rows, sample.numeric
    if reading.header_row is None:
        header = (sample_names(sample) if reading.transpose else None) or find_header(sample)
    else:
        header = _on_line(rows, reading.header_row)
    if header:
        above, below = rows[: rows.index(header)], rows[rows.index(header) + 1 :]
    else:
        first = sample.first_data_row() if reading.header_row is None else 0
        above, below = rows[:first], rows[first:]
    labels = _label_rows(below, numeric) if header and not reading.transpose else []
    lines_above = max((row.line for row in (*above, header, *labels) if row), default=0)
    body = [row for row in sample.body if row.line > lines_above]

    names = _names(header, body, sample.fields, dialect)
    bands = _bands(above, header, names) if header else []
    if reading.transpose:
        table = replace(name_columns(names), bands=tuple(tuple(row.cells) for row in bands))
    else:
        stacked = [*(row.cells for row in bands), names, *(row.cells for row in labels)]
        table = name_columns(joined_names(stacked, len(bands), numeric))
        if table.names == name_columns(names).names:
            bands = []
        else:
            table, labels = (
                table.with_notes(Note(f"Joined {len(stacked)} header lines into names.")),
                [],
            )
    skipped = [row for row in above if row not in bands]
    notes = [
        *_skipped_note(skipped),
        *_header_note(header, lines_above, sample),
        *map(_label_note, labels),
    ]
    doubts = [
        *_another_table(skipped),
        *_group_lines(skipped[-1:], labels, numeric, reading),
    ]
    if reading.header_row is None:
        doubts += _misfit_header(header, sample) if header else header_doubts(sample)
    # About 1,500 cells, from evenly spaced rows, show the decimal mark. Each costs a few patterns.
    spread = below[len(labels) :: max(1, len(below) * len(numeric) // 1500)]
    columns = list(zip(*(row.at(numeric) for row in spread), strict=True))
    shown = shown_decimal(chain(*columns))
    known = reading.decimal or shown
    decimal, more = (known, []) if known else guess_decimal(columns, dialect.separator)
    line = header.line if header else 0
    guesses = replace(reading, separator=dialect.separator, decimal=decimal, header_row=line)
    table = replace(table.with_notes(*notes).with_doubts(*doubts, *more), guesses=guesses)
    as_text = _not_plain(body, decimal)
    return Layout(
        table,
        dialect,
        decimal,
        reading,
        lines_above,
        tuple(numeric),
        as_text,
        sample.fields,
        shown,
    )


def _on_line(rows: list[Row], line: int) -> Row | None:
    found = next((row for row in rows if row.line == line), None)
    if line and not found:
        raise PCAError(f"Line {line} cannot be the header: there is no text on it.")
    return found


def _not_plain(body: list[Row], decimal: str) -> tuple[int, ...]:
    """The columns to parse as text. A float would lose a leading zero, or a 16th digit."""
    plain = re.compile(rf"-?(?!0\d|\d{{16}})\d*[{decimal}]?\d*([eE][-+]?\d+)?")
    columns = zip(*(row.cells[:COLUMNS_JUDGED] for row in body), strict=True)
    return tuple(
        j
        for j, cells in enumerate(columns)
        if not all(plain.fullmatch(cell) or kind_of(cell) is Kind.MARK for cell in cells)
    )


def _label_rows(below: list[Row], numeric: list[int]) -> list[Row]:
    """Rows of units or labels between the header and the numbers: over two words to a number."""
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
    """How many cells there are up to the last that is not blank."""
    return next((j + 1 for j in reversed(range(len(cells))) if cells[j]), 0)


def _start_with_names(body: list[Row]) -> bool:
    """Whether the first cells are row names: words, or distinct numbers in order or in quotes."""
    cells = [row.cells[0] for row in body]
    if all(cell.isdecimal() for cell in cells):
        counting = cells == sorted(cells, key=int)
        return len(set(cells)) == len(cells) and (counting or all(row.quoted for row in body))
    return 2 * sum(kind_of(cell) is Kind.WORD for cell in cells) > len(cells)


def _bands(above: list[Row], header: Row, names: Record) -> list[Row]:
    """The lines right above the header that say something of several of its columns."""
    bands: list[Row] = []
    for row in reversed(above):
        nearest = (bands or [header])[0]
        if (
            row.line < nearest.line - 1
            or len(row.cells) != len(names)
            or row.comment
            or sum(map(bool, row.cells[1:])) < 2
        ):
            break
        bands.insert(0, row)
    return bands


def _skipped_note(above: list[Row]) -> list[Note]:
    if not above:
        return []
    title = shortened(" ".join(filter(None, above[0].cells)), 60)
    return [Note(f"Skipped {counted(len(above), 'line')} above the table, from “{title}”.")]


def _another_table(above: list[Row]) -> list[Doubt]:
    """Asks if three or more skipped lines start with several numbers. One or two may be settings."""
    if sum(row.count(Kind.NUMBER, list(range(8))) > 1 for row in above if not row.comment) <= 2:
        return []
    ask = (
        f"Is the table below line {above[-1].line} the one you mean? Above it is what looks like "
        "another table, which would need a file of its own."
    )
    return [Doubt("another table", ask, (), "Yes")]


def _header_note(header: Row | None, lines_above: int, sample: Sample) -> list[Note]:
    if header is None:
        line = next((row.line for row in sample.rows if row.line > lines_above), 1)
        text = "The first row is data, so the columns are named V1, V2, …"
        return [Note(text, "Use it as the header", {"header_row": line})]
    if 2 * header.count(Kind.NUMBER, sample.numeric) > len(sample.numeric):
        names = listed(
            [cell for cell in header.at(sample.numeric) if kind_of(cell) is Kind.NUMBER][:3]
        )
        text = f"The numbers on line {header.line} ({names}, …) name the columns."
        return [Note(text, "Read them as data", {"header_row": 0})]
    return []


def _misfit_header(header: Row, sample: Sample) -> list[Doubt]:
    given = _used(uncommented(header.cells) if header.comment else header.cells)
    ask = (
        f"Do the names stand over the right columns? The header has {given} names, but the rows "
        f"have {sample.fields} cells. A name that holds the separator needs quotes."
    )
    return [Doubt("names", ask, (), "Yes")] if given > sample.fields else []


def _label_note(row: Row) -> Note:
    examples = listed(filter(None, row.cells), 3)
    return Note(f"Skipped line {row.line}, which holds units or labels: {examples}.")


def _group_lines(
    above: list[Row], below: list[Row], numeric: list[int], reading: Reading
) -> list[Doubt]:
    """Asks whether the samples are in columns, if a named line sorts the columns into groups.

    That takes two groups of two at least. Lines of units, dates or Qualtrics' IDs repeat as well.
    """
    for row in (*below, *above):
        name, cells = row.cells[0], [cell for cell in row.cells[1:] if cell]
        grouping = name and 0 not in numeric and len(cells) >= max(4, 2 * len(set(cells)))
        if (
            grouping
            and reading.transpose is None
            and not re.search(r"(?i)unit|ImportId|date", name)
        ):
            return [
                samples_in_columns(
                    f"Line {row.line} (“{shortened(name, 40)}”) sorts them into groups."
                )
            ]
    return []
