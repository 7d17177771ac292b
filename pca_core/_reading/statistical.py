"""SPSS and Stata files. Their missing codes become gaps, and their labelled codes groups."""

import io
import re
from collections import Counter

import polars as pl

from pca_core._reading.choices import Reading
from pca_core._reading.frames import from_columns
from pca_core._reading.table import Table
from pca_core.limits import Limits

SPSS = rb"\$FL[23]"
STATA = rb"<stata_dta>|[n-s][\x01\x02]\x01\x00"


def read_statistical(data: bytes, reading: Reading, limits: Limits) -> Table:
    import pyreadstat

    read = pyreadstat.read_sav if re.match(SPSS, data) else pyreadstat.read_dta
    try:
        about = read(io.BytesIO(data), metadataonly=True, output_format="dict")[1]
        limits.check_shape(about.number_rows or 1, about.number_columns or 1)
        frame = pl.DataFrame(read(io.BytesIO(data), output_format="dict")[0], strict=False)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error
    labels = about.variable_value_labels
    uses = Counter(repr(levels) for levels in labels.values())

    def is_group(column: pl.Series) -> bool:
        """Items of a questionnaire are labelled too, but share their labels or are declared ordered."""
        levels = labels.get(column.name, {})
        shared = uses[repr(levels)] >= 3
        ordered = about.variable_measure.get(column.name) == "ordinal"
        return bool(levels) and not (shared or ordered) and set(column) - {None} <= levels.keys()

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
