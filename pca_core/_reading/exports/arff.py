"""Weka's ARFF: a line that declares each column, then the rows."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import replace

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import PCAError

_ATTRIBUTE = re.compile(
    r"""^\s*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(\S)""", re.IGNORECASE | re.MULTILINE
)


def starts(text: bytes) -> bool:
    return re.match(rb"(?i)(\s*%.*\n)*+\s*@relation", text) is not None


def read(text: bytes, reading: Reading, parse: Callable[[bytes, Reading], Table]) -> Table:
    head, *rest = re.split(r"(?im)^\s*@data\s*$", text.decode(errors="replace"), maxsplit=1)
    lines = [
        line for line in "".join(rest).splitlines() if line.strip() and not line.startswith("%")
    ]
    if not lines or lines[0].startswith("{"):
        raise PCAError(
            "This ARFF file has no rows, or has them in the sparse form. Save it as CSV."
        )
    attributes = _ATTRIBUTE.findall(head)
    out = io.StringIO()
    # ARFF allows either quote, and a file keeps to one, which its first lines show.
    rows = csv.reader(
        lines,
        quotechar="'" if "'" in "".join(lines[:99]) else '"',
        escapechar="\\",
        skipinitialspace=True,
    )
    csv.writer(out).writerows([[name.strip("'\"") for name, _ in attributes], *rows])
    table = parse(
        out.getvalue().encode(), replace(reading, separator=",", header_row=1, encoding="utf_8")
    )
    nominal = (
        name for name, (_, kind) in zip(table.names, attributes, strict=False) if kind == "{"
    )
    return table.declaring(nominal, "annotation", "declared as categories")
