"""One HTML file that works offline."""

from importlib.resources import files

import numpy as np
import pandas as pd
from jinja2 import Environment
from plotly.offline import get_plotlyjs

from pca_app.exports.methods import methods
from pca_app.figures import circle, scores, slider, spectrum, tables, variables
from pca_app.figures.style import PAPER, config_for
from pca_app.findings import Findings
from pca_core import TableAnalysis, interpret
from pca_core.interpret import Check

_MOST_ROWS, _MOST_LOADINGS, _MOST_COMPONENTS = 30, 200, 10
_DIGITS = 6


def _table(frame: pd.DataFrame, rows: int = _MOST_ROWS) -> dict[str, object]:
    """Of a wide frame, the first columns and the last."""
    columns = np.unique(np.r_[: min(frame.shape[1], _MOST_COMPONENTS), frame.shape[1] - 1])
    shown = frame.iloc[:rows, columns]
    return {"html": tables.as_html(shown, _DIGITS), "cut": shown.shape != frame.shape}


def report(findings: Findings, check: Check | None) -> str:
    result, basis, title = findings.result, findings.basis, findings.loadings_title
    loadings = interpret.loadings(basis, findings.kept)
    charts, outliers = [spectrum.scree(findings), spectrum.cumulative(findings)], None
    if has_rows := isinstance(findings.analysis, TableAnalysis):
        charts.append(scores.score_plot(findings))
        outliers = interpret.outliers(result, min(findings.k, result.rank))
    charts.append(circle.correlation_circle(findings))
    charts.append(variables.by_column(findings, title, loadings))
    for chart in charts:
        chart.update_layout(template=PAPER)
    template = (files("pca_app") / "exports" / "report.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            findings=findings,
            has_rows=has_rows,
            slider=slider,
            table_style=tables.STYLE,
            outliers=outliers,
            plotly=get_plotlyjs(),
            charts=[
                c.to_html(full_html=False, include_plotlyjs=False, config=config_for(c))
                for c in charts
            ],
            sentences=interpret.describe(variables.described_loadings(findings)).tolist(),
            variance=_table(interpret.variance_table(result)),
            loadings=_table(interpret.loading_table(basis, findings.kept), _MOST_LOADINGS),
            rotation=None if basis.turn is None else _table(interpret.rotation_table(basis)),
            loadings_title=title,
            check=check,
            compared=_table(check.tables["Variance"]) if check else None,
            methods=methods(findings, check),
        )
    )
