"""Every step behind a tab, a download or a share, as a multiple of reading the file with pandas."""

import time

import pandas as pd

import pca_core
from benchmarks import tables
from benchmarks.timing import best_times
from pca_app.exports import exports
from pca_app.figures import circle, outliers, scores, variables
from pca_app.findings import Findings
from pca_app.sharing.archive import unpack
from pca_app.sharing.links import pack_findings
from pca_core import interpret

CASES = {
    "small": (tables.SMALL, 0),
    "tall": (tables.TALL, 0),
    "wide": (tables.WIDE, 0),
    "gappy": ((20_000, 50), 0.1),
    "10 × tall": ((1_999_000, 50), 0),
    "5 × wide": ((200, 100_000), 0),
    "10 × gappy": (tables.TALL, 0.1),
}


def steps(path):
    """Yields each step's name once it has run."""
    table = pca_core.read(path)
    yield "read"
    analysis = pca_core.analyse(table)
    result, settings = analysis.result, pca_core.Settings().changed(k=3, biplot=True)
    yield "prepare and fit"
    findings = Findings("", analysis, settings.view, pca_core.suggest_k(result))
    yield "suggest k"
    scores.score_plot(findings)
    yield "score plot"
    outliers.outlier_map(interpret.outliers(result, 3))
    yield "outliers"
    variables.heatmap("", interpret.varimax(result, 3))
    circle.correlation_circle(findings)
    interpret.reconstruction_error(result, 3)
    yield "variables"
    interpret.rules(result)
    if result.n_samples >= 5 * result.n_features:
        interpret.ratio_intervals(result, 3)
    yield "rules and intervals"
    interpret.derive(result, 5)
    yield "derivation"
    interpret.check(result)
    yield "check"
    archive = pack_findings(findings)
    yield "share"
    unpack(archive, pca_core.Limits())
    yield "open a share"
    for name, export in exports(findings, lambda: None).items():
        export.make()
        if name not in ("variance.csv", "axes.csv", "loadings.csv"):
            yield name


def main():
    list(steps(tables.csv_file(tables.SMALL)))  # imports
    columns = {}
    for case, (shape, gaps) in CASES.items():
        path = tables.csv_file(shape, 0, gaps)
        (unit,) = best_times(lambda path=path: pd.read_csv(path), rounds=2)
        column = columns[case] = {"`read_csv`, the unit": f"{unit:.2g} s"}
        start = time.perf_counter()
        for step in steps(path):
            column[step] = f"{(time.perf_counter() - start) / unit:.2f}"
            start = time.perf_counter()
    print(f"\n## Each feature\n\n| Step | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for step in columns["small"]:
        print(f"| {step} | {' | '.join(column[step] for column in columns.values())} |")
