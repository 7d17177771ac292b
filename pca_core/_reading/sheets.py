"""Excel and ODS workbooks. A sheet becomes CSV, so that one set of rules finds its table."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass
from itertools import islice
from statistics import median
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pca_core._reading.capping import capped
from pca_core._reading.numbers import TWO_WAYS, digits_of
from pca_core._reading.sheet_xml import Merge, SheetXml, sheets_in
from pca_core.limits import Limits
from pca_core.messages import Note, PCAError, counted, listed

WORKBOOK = rb"PK\x03\x04|\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    name: str
    text: bytes
    notes: tuple[Note, ...]
    all_names: tuple[str, ...]


def read_sheet(data: bytes, wanted: str | None, limits: Limits) -> Sheet:
    """The wanted sheet, or else the one with the most numbers."""
    about = sheets_in(data, limits) if data.startswith(b"PK") else {}
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None and wanted not in names:
        raise PCAError(f"The workbook has no sheet “{wanted}”. It has {listed(names, 10)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    loaded: dict[str, CalamineSheet] = {}

    def numbers_in(name: str) -> float:
        """A sheet is loaded as a full rectangle, so one with a far-off cell is judged by its XML."""
        xml = about.get(name, SheetXml())
        if xml.rows * xml.columns > limits.cells:
            return xml.cells
        loaded[name] = book.get_sheet_by_name(name, load_merged_cells=not about)
        return _numbers_in(loaded[name])

    name = max([wanted] if wanted is not None else visible or names, key=numbers_in)
    xml = about.get(name, SheetXml())
    limits.check_shape(xml.rows, xml.columns, f"The sheet “{name}”")
    sheet = loaded[name]
    limits.check_shape(sheet.height, sheet.width, f"The sheet “{name}”")
    rows = sheet.to_python(skip_empty_area=False) if sheet.height else []
    _fill_merged(rows, xml.merges if about else sheet.merged_cell_ranges)
    _match_percentages(rows)
    out, first = io.StringIO(), (sheet.start or (0, 0))[1]
    writer = csv.writer(out, lineterminator="\n")
    for row in rows:
        writer.writerow(map(_text, row[first:]))
        limits.check_unpacked(out.tell())  # one stored string can fill any number of cells
    notes = [f"Read the sheet “{name}”, which has the most numbers."] * (
        len(names) > 1 and not wanted
    )
    if xml.unsaved_formulas:
        notes.append(
            f"{counted(xml.unsaved_formulas, 'formula')} with no saved value read as empty. Open "
            "the workbook in a spreadsheet program and save it, to have them calculated."
        )
    if xml.hidden_rows:
        notes.append(
            f"The sheet hides {counted(xml.hidden_rows, 'row')}; hidden rows are read like the others."
        )
    return Sheet(name, out.getvalue().encode(), tuple(map(Note, notes)), tuple(names))


def sheet_names(data: bytes, limits: Limits | None = None) -> list[str]:
    """The sheets of a workbook.

    Parameters
    ----------
    data : bytes
        A file's content.
    limits : Limits, optional
        How much is accepted.

    Returns
    -------
    list of str
        Empty for any other file, and for a workbook that is damaged or past the limits.

    Examples
    --------
    >>> import pca_core
    >>> pca_core.sheet_names(b"a,b\\n1,2")
    []
    """
    if not re.match(WORKBOOK, data):
        return []
    try:
        return capped(_names, data, limits=limits or Limits())
    except CalamineError, PCAError, RuntimeError, zipfile.BadZipFile:
        return []


def _names(data: bytes, limits: Limits) -> list[str]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    return CalamineWorkbook.from_filelike(io.BytesIO(data)).sheet_names


def _numbers_in(sheet: CalamineSheet) -> float:
    """An estimate, from the first rows. A stray cell far away adds nothing to it."""
    if not sheet.height:
        return 0
    top = (sheet.start or (0, 0))[0]
    rows = list(islice(sheet.iter_rows(), top + 100))[top:]
    numbers = [
        sum(digits_of(_text(cell).strip()) is not None for cell in row[:200]) for row in rows
    ]
    last = sum(numbers[-10:]) / 10 * (sheet.height - len(rows))
    wide = sheet.width / 200 if sheet.width > 200 and any(row[199] != "" for row in rows) else 1
    return (sum(numbers) + last) * wide


def _fill_merged(rows: list[list[Any]], merges: list[Merge]) -> None:
    """A merged cell stands for every cell that it covers, unless it is a title, alone on its line."""
    for (top, left), (bottom, right) in merges:
        if top < len(rows) and left < len(rows[top]) and sum(cell != "" for cell in rows[top]) > 1:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _match_percentages(rows: list[list[Any]]) -> None:
    """A cell formatted as 62% holds 0.62, so "12%" typed beside it is 0.12; beside 62 it is 12."""
    typed = [
        (row, j)
        for row in rows
        for j, cell in enumerate(row)
        if type(cell) is str and cell.endswith("%")
    ]
    for column in {j for _, j in typed}:
        stored = [
            abs(row[column]) for row in rows if type(row[column]) in (int, float) and row[column]
        ]
        shares = [
            (row, float(match[1].replace(",", ".")))
            for row, j in typed
            if j == column and (match := re.fullmatch(r"\s*(-?\d+(?:[.,]\d+)?) ?%", row[j]))
        ]
        if stored and shares and median(abs(share) for _, share in shares) > 10 * median(stored):
            for row, share in shares:
                row[column] = share / 100


def _text(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A stored number is never in doubt, whatever the text cells around it look like.
    return text + "0" if text[-4:-3] == "." and re.match(TWO_WAYS, text.lstrip("-")) else text
