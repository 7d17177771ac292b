"""One HTML file that works offline."""

from importlib.resources import files

import pandas as pd
from jinja2 import Environment
from plotly.offline import get_plotlyjs

from pca_app.figures import samples, slider, spectrum, variables
from pca_app.figures.style import config_for
from pca_app.findings import Findings
from pca_core import TableAnalysis, interpret
from pca_core.interpret import Check
from pca_core.messages import counted, percent

_MOST_ROWS, _MOST_COMPONENTS = 30, 10


def methods(findings: Findings, check: Check | None) -> str:
    """A paragraph for a paper."""
    analysis, result, k = findings.analysis, findings.result, findings.k
    sentences = [
        f"Principal component analysis was performed with PCA Explorer on "
        f"{counted(result.n_samples, 'observation')} of {counted(result.n_features, 'variable')}."
    ]
    if analysis.n_rows > result.n_samples:
        sentences.append(f"The table had {analysis.n_rows:,} observations.")
    sentences.append(analysis.method)
    if suggestion := findings.suggestion:
        rule = (
            "Horn's parallel analysis (95th percentile)"
            if result.scaled
            else f"The {suggestion.rule}"
        )
        sentences.append(f"{rule} indicated {counted(suggestion.k, 'component')}.")
    sentences.append(
        f"We retained {counted(k, 'component')}, explaining "
        f"{percent(result.cumulative_ratio[k - 1])} of the total variance."
    )
    if findings.view.varimax:
        sentences.append("Their loadings were varimax-rotated with Kaiser normalisation.")
    if check and check.passed:
        sentences.append(
            "The decomposition agreed with scikit-learn's full SVD within rounding error."
        )
    return " ".join(sentences)


def _table(frame: pd.DataFrame) -> dict[str, object]:
    shown = frame.iloc[:_MOST_ROWS, :_MOST_COMPONENTS]
    rows = [[f"{c:.6g}" if isinstance(c, float) else c for c in row] for row in shown.itertuples()]
    return {
        "head": [frame.index.name or "", *shown.columns],
        "rows": rows,
        "cut": shown.shape != frame.shape,
    }


def report(findings: Findings, check: Check | None) -> str:
    result, k = findings.result, findings.k
    rotate = interpret.varimax if findings.view.varimax else interpret.loadings
    loadings = rotate(result, k)
    title = "Varimax loadings" if findings.view.varimax else "Loadings (axes × √λ)"
    charts = [(spectrum.scree(findings), ""), (spectrum.cumulative(findings), "")]
    if has_rows := isinstance(findings.analysis, TableAnalysis):
        plot = samples.score_plot(findings)
        charts.append((plot.figure, plot.caption))
    charts.append((variables.heatmap(title, loadings), ""))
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
            loadings=_table(loadings),
            loadings_title=title,
            check=check,
            compared=_table(check.tables["Variance"]) if check else None,
            methods=methods(findings, check),
        )
    )
