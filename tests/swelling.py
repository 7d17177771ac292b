"""Small files that stand for gigabytes. The load benchmark uploads them too."""

import gzip
import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

_ROWS = 1_000_000


def _zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return out.getvalue()


def ods(down, across):
    """Three rows of two numbers, and a stray one so far below and to the right."""

    def cell(number):
        return f'<table:table-cell office:value-type="float" office:value="{number}"/>'

    def row(cells, more=""):
        return f"<table:table-row{more}>{cells}</table:table-row>"

    rows = "".join(row(cell(a) + cell(b)) for a, b in ((1, 5), (2, 3), (4, 9)))
    rows += row("<table:table-cell/>", f' table:number-rows-repeated="{down}"')
    rows += row(f'<table:table-cell table:number-columns-repeated="{across}"/>{cell(1)}')
    space = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<office:document-content xmlns:office="{space}:office:1.0" xmlns:table="{space}:table:1.0">'
        f'<office:body><office:spreadsheet><table:table table:name="Data">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return _zipped(
        {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


def xlsx():
    """A stray cell whose place is in single quotes, as XML allows."""
    cells = "".join(
        f"<row r='{row}'><c r='{column}{row}'><v>1</v></c></row>"
        for column, row in (("A", 1), ("CZZ", 30_000))
    )
    return _zipped(
        {
            "_rels/.rels": "<Relationships><Relationship Id='a' Target='xl/workbook.xml' Type='http://"
            "schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument'/></Relationships>",
            "xl/workbook.xml": "<workbook xmlns:r='r'><sheets><sheet name='Data' sheetId='1' r:id='a'/>"
            "</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": "<Relationships><Relationship Id='a' Type='worksheet' "
            "Target='worksheets/sheet1.xml'/></Relationships>",
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
        }
    )


def _parquet(piece, pieces, **options):
    """Two columns of numbers beside so many copies of `piece`."""
    steps = np.arange(len(piece))
    part = pa.table({"a": steps % 7 * 1.5, "b": steps % 11 * 2.5, "other": piece})
    with pq.ParquetWriter(
        out := io.BytesIO(), part.schema, compression="zstd", **options
    ) as writer:
        for _ in range(pieces):
            writer.write_table(part)
    return out.getvalue()


def repeated_text():
    text = pa.DictionaryArray.from_arrays(np.zeros(_ROWS, np.int32), ["long " * 400])
    return _parquet(text, 1, store_schema=False)


def text_that_repeats_its_start():
    encodings = {"other": "DELTA_BYTE_ARRAY"}
    text = pa.array(["long " * 4000] * 1000)
    return _parquet(text, 100, use_dictionary=False, column_encoding=encodings)


def lists():
    piece = pa.FixedSizeListArray.from_arrays(np.zeros(2_000_000), 20_000).cast(
        pa.list_(pa.float64())
    )
    return _parquet(piece, 100)


def packed_numbers():
    return gzip.compress(b"1,2\n" * 10_000_000, 6) * 50


def packed_words():
    """Within the limit on cells, but each word takes several times a number's memory."""
    lines = b"1,2," + b"word," * 47 + b"end\n3,7," + b"more," * 47 + b"end\n"
    return gzip.compress(lines * 99_000, 6)


SWELLING = {
    "far.ods": lambda: ods(90_000, 1_000),
    "farthest.ods": lambda: ods(1_000_000, 16_000),
    "far.xlsx": xlsx,
    "repeated.parquet": repeated_text,
    "prefixes.parquet": text_that_repeats_its_start,
    "lists.parquet": lists,
    "numbers.csv.gz": packed_numbers,
    "words.csv.gz": packed_words,
}
