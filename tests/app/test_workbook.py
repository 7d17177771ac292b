import io
import tempfile
import tracemalloc

import numpy as np
import openpyxl
import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from pca_app.exports.workbook import workbook_bytes

TEXTS = ["=2+2", "{=A1}", " a & <b> ", "</sheetData>", "two\nlines", "é😀", "\x01\r", "_x0041_"]


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_cells_come_back_as_they_were(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    numbers = [1.5, -2e-300, 3e20, 0.1234567890123456, 0, None, float("nan"), float("inf")]
    table = pl.DataFrame({"=name": TEXTS, "x": numbers, "n": range(8)}, strict=False)
    data = workbook_bytes({"Empty": table.clear(), "Full": table})

    read = CalamineWorkbook.from_filelike(io.BytesIO(data))
    rows = read.get_sheet_by_name("Full").to_python()
    assert list(zip(*rows, strict=True)) == [
        ("=name", *TEXTS),
        ("x", *numbers[:5], "", "", ""),
        ("n", *range(8)),
    ]
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    assert [sheet.calculate_dimension() for sheet in book] == ["A1:C1", "A1:C9"]
    assert {row[0].data_type for row in book["Full"].iter_rows()} == {"s"}
    assert book["Full"]["A1"].font.bold


def test_a_table_too_large_for_a_sheet_points_to_its_csv():
    data = workbook_bytes({"Scores": pl.DataFrame({"x": np.zeros(2**20)})})
    ((words,),) = openpyxl.load_workbook(io.BytesIO(data))["Scores"].values
    assert "Use its CSV file" in words


def test_memory_is_little_more_than_the_file():
    table = pl.DataFrame(np.random.default_rng(0).normal(size=(10_000, 10)))
    tracemalloc.start()
    try:
        size = len(workbook_bytes({"Scores": table}))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3 * size
