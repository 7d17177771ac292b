"""The result tables, as CSV and as a workbook. Text in them never becomes a formula."""

import io
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import polars as pl

from pca_app.exports.workbook import workbook_bytes
from pca_app.findings import Findings
from pca_core import TableAnalysis, interpret

# A spreadsheet runs a cell that starts like this, unless it is only a signed number.
_FORMULA, _NUMBER = r"^\s*[=+\-@\t\r]", r"^[-+][0-9.]+([eE][-+]?[0-9]+)?$"


def table_makers(findings: Findings) -> dict[str, Callable[[], pl.DataFrame]]:
    """The variance of every component; all else is of the kept ones."""
    basis, k, rotated = findings.basis, findings.kept, findings.view.rotate != "none"
    loadings = interpret.loading_table if rotated else interpret.loadings
    makers = {
        "Variance": lambda: _flat(interpret.variance_table(findings.result)),
        "Axes": lambda: _flat(interpret.axes(basis, k)),
        "Loadings": lambda: _flat(loadings(basis, k)),
    }
    if rotated:
        makers["Rotation"] = lambda: _flat(interpret.rotation_table(basis))
    if isinstance(findings.analysis, TableAnalysis):
        makers |= {"Scores": lambda: _scores(findings), "Outliers": lambda: _outliers(findings)}
        if findings.analysis.annotation_names:
            makers["Annotations"] = lambda: _flat(
                interpret.supplementary_table(findings.associations(k), basis.names(slice(k)))
            )
        if len(findings.analysis.prepared.cells.supplementary):
            makers["Supplementary"] = lambda: _supplementary(findings)
    return makers


def _flat(frame: pd.DataFrame) -> pl.DataFrame:
    return pl.from_pandas(frame.reset_index())


def _labelled(labels: Iterable[tuple[str, pl.Series]], table: pl.DataFrame) -> pl.DataFrame:
    taken, columns = set(table.columns), []
    for name, column in labels:
        while name in taken:
            name += " (label)"
        taken.add(name)
        columns.append(column.rename(name))
    return pl.DataFrame([*columns, *table])


def _scored(findings: Findings, rows: Any) -> pl.DataFrame:
    kept = slice(findings.kept)
    return pl.DataFrame(findings.basis.scores(rows, kept), findings.basis.names(kept), orient="row")


def _scores(findings: Findings) -> pl.DataFrame:
    prepared = findings.analysis.with_rows().prepared
    annotations = (
        (name, prepared.annotation(name)) for name in prepared.columns.named("annotation")
    )
    return _labelled(
        [(prepared.labels.name, prepared.labels), *annotations], _scored(findings, prepared.matrix)
    )


def _supplementary(findings: Findings) -> pl.DataFrame:
    found = interpret.supplementary_rows(findings.analysis)
    if found is None:  # each of them has gaps
        return _scored(findings, findings.result.rows()[:0])
    return _other_scores(findings, found.rows)


def _other_scores(findings: Findings, rows: pd.DataFrame) -> pl.DataFrame:
    labels = str(rows.index.name), pl.Series(rows.index.tolist())
    return _labelled([labels], _scored(findings, rows))


def new_rows_csv(findings: Findings, rows: pd.DataFrame, found: interpret.Outliers) -> bytes:
    scores = _other_scores(findings, rows.rename_axis("Row"))
    return csv_bytes(scores.hstack(pl.from_pandas(found.table)))


def _outliers(findings: Findings) -> pl.DataFrame:
    result, labels = findings.result, findings.analysis.with_rows().prepared.labels
    table = interpret.outliers(result, min(findings.k, result.rank)).table
    return _labelled([(labels.name, labels)], pl.from_pandas(table[["T²", "Q", "Over limit"]]))


def _inert(text: pl.Series) -> pl.Series:
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return ("'" + text).zip_with(risky.fill_null(False), text)


def csv_bytes(table: pl.DataFrame) -> bytes:
    """With a byte-order mark, without which Excel garbles accents."""
    out = io.BytesIO()
    # The names are written as a row of data, because making them inert can make two alike.
    names = _inert(pl.Series(table.columns)).to_frame().transpose()
    names.write_csv(out, include_header=False, include_bom=True)
    # And the columns lose theirs, because Polars takes one such as ^g$ for a pattern.
    columns = enumerate(column.rename("") for column in table.get_columns())
    safe = pl.DataFrame({str(j): _inert(c) if c.dtype == pl.String else c for j, c in columns})
    safe.write_csv(out, include_header=False)
    return out.getvalue()


def as_csv(make: Callable[[], pl.DataFrame]) -> bytes:
    return csv_bytes(make())


def workbook(findings: Findings) -> bytes:
    return workbook_bytes({name: make() for name, make in table_makers(findings).items()})
