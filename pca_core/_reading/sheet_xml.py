"""What a workbook's XML tells of each sheet, and its reader does not."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from pca_core.limits import MB, Limits
from pca_core.messages import PCAError

type Merge = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first and last cell, counted from 0."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_HOLDS = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class SheetXml:
    rows: int = 0
    columns: int = 0
    cells: int = 0
    hidden_rows: int = 0
    unsaved_formulas: int = 0
    merges: list[Merge] = field(default_factory=list)


def sheets_in(data: bytes, limits: Limits) -> dict[str, SheetXml]:
    """By name. Empty for a kind of workbook that is not XML."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()
        if "content.xml" not in members and not any(m.startswith("xl/") for m in members):
            what = "a Word document" if "word/document.xml" in members else "a zip archive"
            raise PCAError(
                f"This is {what}, not a workbook. Take the table out of it, and use that."
            )
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        if "content.xml" in members:
            found = _ods(archive.read("content.xml"))
            for name, sheet in found.items():  # its reader loads them all
                limits.check_shape(sheet.rows, sheet.columns, f"The sheet “{name}”")
            return found
        if "xl/workbook.xml" not in members:
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {
            link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links
        }
        return {
            sheet.get("name", ""): _xlsx(archive.read(paths[link]))
            for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(
                ".//{*}sheet"
            )
            for key, link in sheet.items()
            if key.endswith("}id")
        }


def _xlsx(xml: bytes) -> SheetXml:
    letters = re.findall(rb' r="([A-Z]+)\d+"[^>/]*>', xml)
    rows = re.findall(rb'row r="(\d+)"[^>/]*>', xml)
    merges = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"', xml)
    return SheetXml(
        max(map(int, rows), default=0),
        max(map(_number, set(letters)), default=0),
        len(letters),
        len(re.findall(rb'<row [^>]*hidden="(?:1|true)"', xml)),
        len(re.findall(rb"</f>(?:<v ?/>|<v></v>)?</c>", xml))
        - len(re.findall(rb't="str"><f[^/]*</f><v ?(?:/>|></v>)', xml)),
        [((int(r) - 1, _number(c) - 1), (int(r2) - 1, _number(c2) - 1)) for c, r, c2, r2 in merges],
    )


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _ods(xml: bytes) -> dict[str, SheetXml]:
    # Parsing a large one only to learn its extent would take longer than reading it.
    if len(xml) > MB and not re.search(rb"-spanned=|:visibility=|:formula=", xml):
        return {"": SheetXml()}
    found = {}
    for table in ElementTree.fromstring(xml).iter(f"{_TABLE}table"):
        sheet = found[table.get(f"{_TABLE}name", "")] = SheetXml()
        top = 0
        for row in table.iter(f"{_TABLE}table-row"):
            left, height = 0, int(row.get(f"{_TABLE}number-rows-repeated", 1))
            sheet.hidden_rows += height * (row.get(f"{_TABLE}visibility", "visible") != "visible")
            for cell in row:
                down, across = (
                    int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns")
                )
                if down * across > 1:
                    sheet.merges.append(((top, left), (top + down - 1, left + across - 1)))
                sheet.unsaved_formulas += f"{_TABLE}formula" in cell.attrib and len(cell) == 0
                left += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if _HOLDS in cell.attrib:
                    sheet.rows, sheet.columns = top + height, max(sheet.columns, left)
            top += height
    return found
