"""Tables as an Excel workbook, made without a temporary file.

XlsxWriter either spools the rows to disk or holds hundreds of bytes for each cell. So it writes only
the workbook with its headings, and the rows go straight into the compressed archive.
"""

import io
import math
import re
from collections.abc import Callable, Iterator, Mapping
from html import escape
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import polars as pl
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_range

from pca_core.messages import report_progress

_ROWS, _COLUMNS, _CHARACTERS = 1_048_575, 16_384, 32_767
_TOO_LARGE = pl.DataFrame(schema=["This table is larger than a sheet can be. Use its CSV file."])
# What XML cannot hold is written as _x0001_, and so is the _ of text that already looks like that.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def workbook_bytes(tables: Mapping[str, pl.DataFrame]) -> bytes:
    """A sheet for each table. Text never becomes a formula."""
    sheets = {
        name: table if table.height <= _ROWS and table.width <= _COLUMNS else _TOO_LARGE
        for name, table in tables.items()
    }
    parts = {f"xl/worksheets/sheet{n}.xml": table for n, table in enumerate(sheets.values(), 1)}
    out = io.BytesIO()
    with ZipFile(_headings(sheets)) as empty, ZipFile(out, "w", ZIP_DEFLATED) as full:
        for name in empty.namelist():
            if (table := parts.get(name)) is None:
                full.writestr(name, empty.read(name))
                continue
            huge = 100 * table.height * table.width + table.estimated_size() > ZIP64_LIMIT
            with full.open(name, "w", force_zip64=huge) as part:
                part.writelines(map(str.encode, _filled(empty.read(name).decode(), table)))
    return out.getvalue()


def _headings(sheets: Mapping[str, pl.DataFrame]) -> io.BytesIO:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            sheet.set_column(0, 0, 24)
            sheet.set_column(1, table.width, 15)
            for column, heading in enumerate(table.columns):
                sheet.write_string(0, column, heading, bold)
    return out


def _filled(sheet: str, table: pl.DataFrame) -> Iterator[str]:
    """The XML of a sheet of headings, with the table's rows under them."""
    start, closing, end = sheet.partition("</sheetData>")
    extent = xl_range(0, 0, table.height, table.width - 1)
    yield re.sub(r'(?<=<dimension ref=")[^"]*', extent, start)
    letters = [xl_col_to_name(column) for column in range(table.width)]
    writers: list[Callable[..., str]] = [_number if t.is_numeric() else _text for t in table.dtypes]
    for row, values in enumerate(table.iter_rows(), 2):
        if row % 5000 == 0:
            report_progress("Writing the workbook", (row - 1) / table.height)
        cells = "".join(
            write(f"{letter}{row}", value)
            for write, letter, value in zip(writers, letters, values, strict=True)
            if value is not None
        )
        yield f'<row r="{row}">{cells}</row>'
    yield closing + end


def _number(place: str, value: float) -> str:
    return f'<c r="{place}"><v>{value:.16G}</v></c>' if math.isfinite(value) else ""


def _text(place: str, value: object) -> str:
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value)[:_CHARACTERS])
    inside = f'<t xml:space="preserve">{escape(text, quote=False)}</t>'
    return f'<c r="{place}" t="inlineStr"><is>{inside}</is></c>'
