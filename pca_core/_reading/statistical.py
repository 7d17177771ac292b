"""SPSS and Stata files. Their missing codes become gaps, and their labelled codes groups."""

import io
import re
from collections import Counter

import polars as pl
lazy import pyreadstat

from pca_core._reading.capping import capped
from pca_core._reading.choices import Reading
from pca_core._reading.frames import from_columns
from pca_core._reading.scales import is_ordered
from pca_core._reading.table import Table
from pca_core.limits import Limits

SPSS = rb"\$FL[23]"
STATA = rb"<stata_dta>|[n-s][\x01\x02]\x01\x00"
_NO_ANSWER = re.compile(r"(?i)^(do ?n.?t know|refus|no answer|not applicable|missing|prefer not)")


def read_statistical(data: bytes, reading: Reading, limits: Limits) -> Table:
    return capped(_read, data, reading, limits=limits)


def _read(data: bytes, reading: Reading, limits: Limits) -> Table:
    read = pyreadstat.read_sav if re.match(SPSS, data) else pyreadstat.read_dta
    try:
        about = read(io.BytesIO(data), metadataonly=True, output_format="dict")[1]
        limits.check_shape(about.number_rows or 1, about.number_columns or 1)
        cells = read(io.BytesIO(data), output_format="dict")[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error
    labels = {name: dict(levels) for name, levels in about.variable_value_labels.items()}
    for name, levels in labels.items():
        for code in [code for code, label in levels.items() if _NO_ANSWER.search(label)]:
            cells[name] = [None if cell == code else cell for cell in cells[name]]
            del levels[code]
    frame, uses = pl.DataFrame(cells, strict=False), Counter(map(repr, labels.values()))

    def is_group(column: pl.Series) -> bool:
        """Items of a questionnaire are labelled too, but with ordered answers, or alike."""
        levels, measure = labels.get(column.name, {}), about.variable_measure.get(column.name)
        item = 2 * sum(map(is_ordered, levels.values())) > len(levels) > 2
        item |= measure == "ordinal" or (uses[repr(levels)] >= 3 and measure != "nominal")
        return bool(levels) and not item and set(column) - {None} <= levels.keys()

    groups = {column.name for column in frame if is_group(column)}
    columns = [
        pl.Series([labels[c.name].get(code) for code in c], dtype=pl.String)
        if c.name in groups
        else c
        for c in frame
    ]
    return from_columns(frame.columns, columns, reading).declaring(
        groups, "annotation", "labelled codes"
    )
