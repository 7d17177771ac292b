"""Excel and ODS workbooks. A sheet becomes CSV, so that one set of rules finds its table."""

import csv
import io
import re
import zipfile
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pca_core._reading.numbers import TWO_WAYS, digits_of
from pca_core.limits import MB, Limits
from pca_core.messages import PCAError, listed


def sheet_as_csv(data: bytes, wanted: str | None, limits: Limits) -> tuple[bytes, str, list[str]]:
    """The wanted sheet, or else the one with the most numbers; its name; and all the names."""
    if data.startswith(b"PK"):
        _check_archive(data, limits)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is not None and wanted not in names:
        raise PCAError(f"The workbook has no sheet “{wanted}”. It has {listed(names, 10)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    candidates = [wanted] if wanted is not None else visible or names
    sheet = max(
        (book.get_sheet_by_name(name, load_merged_cells=False) for name in candidates),
        key=_numbers_in,
    )
    limits.check_shape(sheet.height, sheet.width, "The sheet")
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in sheet.iter_rows() if sheet.height else ():
        writer.writerow(map(_text, row))
        limits.check_unpacked(out.tell())  # one stored string can fill any number of cells
    return out.getvalue().encode(), sheet.name, names


def sheet_names(data: bytes) -> list[str]:
    """The sheets of a workbook; none for any other file, or one too large to open unchecked."""
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > 50 * MB:
                    return []
        return CalamineWorkbook.from_filelike(io.BytesIO(data)).sheet_names
    except (CalamineError, zipfile.BadZipFile):
        return []


def _numbers_in(sheet: CalamineSheet) -> float:
    """An estimate, from the first rows."""
    rows = list(islice(sheet.iter_rows(), 100)) if sheet.height else []
    cells = [cell for row in rows for cell in row[:200]]
    numbers = sum(digits_of(_text(cell).strip()) is not None for cell in cells)
    return numbers / max(len(cells), 1) * sheet.height * sheet.width


def _text(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A stored number is never in doubt, whatever the text cells around it look like.
    return text + "0" if text[-4:-3] == "." and re.match(TWO_WAYS, text.lstrip("-")) else text


def _check_archive(data: bytes, limits: Limits) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can ask for gigabytes."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()
        if "content.xml" not in members and not any(m.startswith("xl/") for m in members):
            raise PCAError(
                "This is a zip archive but no workbook. Unpack it, and use the table in it."
            )
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, members):
            xml = archive.read(member)
            letters = set(re.findall(rb' r="([A-Z]+)\d+"[^>/]*>', xml))
            rows = re.findall(rb'row r="(\d+)"[^>/]*>', xml)
            last = max(letters, key=lambda name: (len(name), name), default=b"")
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            limits.check_shape(max(map(int, rows), default=0), columns, "A sheet")
