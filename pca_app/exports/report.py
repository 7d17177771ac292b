"""One HTML file that works offline."""

from importlib.resources import files

import numpy as np
import pandas as pd
from jinja2 import Environment
from plotly.offline import get_plotlyjs

from pca_app.exports.methods import methods
from pca_app.figures import samples, slider, spectrum, variables
from pca_app.figures.style import config_for
from pca_app.findings import Findings
from pca_core import TableAnalysis, interpret
from pca_core.interpret import Check

_MOST_ROWS, _MOST_LOADINGS, _MOST_COMPONENTS = 30, 200, 10


def _table(frame: pd.DataFrame, rows: int = _MOST_ROWS) -> dict[str, object]:
    """Of a wide frame, the first columns and the last."""
    shown = frame.iloc[
        :rows, np.unique(np.r_[: min(frame.shape[1], _MOST_COMPONENTS), frame.shape[1] - 1])
    ]
    cells = [[f"{c:.6g}" if isinstance(c, float) else c for c in row] for row in shown.itertuples()]
    return {
        "head": [frame.index.name or "", *shown.columns],
        "rows": cells,
        "cut": shown.shape != frame.shape,
    }


def report(findings: Findings, check: Check | None) -> str:
    result, basis, title = findings.result, findings.basis, findings.loadings_title
    loadings = interpret.loadings(basis, findings.kept)
    form = ".2f" if result.scaled else ".3g"
    charts = [(spectrum.scree(findings), ""), (spectrum.cumulative(findings), "")]
    if has_rows := isinstance(findings.analysis, TableAnalysis):
        plot = samples.score_plot(findings)
        charts.append((plot.figure, plot.caption))
    charts.append((variables.by_column(findings, title, loadings, form), ""))
    charts.append((variables.correlation_circle(findings), ""))
    for chart, _ in charts:
        chart.update_layout(template="simple_white", font_family="system-ui, sans-serif")
    template = (files("pca_app") / "exports" / "report.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            findings=findings,
            has_rows=has_rows,
            slider=slider,
            plotly=get_plotlyjs(),
            charts=[
                (c.to_html(full_html=False, include_plotlyjs=False, config=config_for(c)), text)
                for c, text in charts
            ],
            sentences=interpret.describe(loadings.iloc[:, :_MOST_COMPONENTS]).tolist(),
            variance=_table(interpret.variance_table(result)),
            loadings=_table(interpret.loading_table(basis, findings.kept), _MOST_LOADINGS),
            rotation=None if basis.turn is None else _table(interpret.rotation_table(basis)),
            loadings_title=title,
            check=check,
            compared=_table(check.tables["Variance"]) if check else None,
            methods=methods(findings, check),
        )
    )
