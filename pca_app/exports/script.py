"""A script that reproduces the result with pandas and scikit-learn, and the table that it reads."""

import io
import zipfile

import polars as pl

from pca_app.exports.tables import csv_bytes
from pca_app.findings import Findings

# No name or cell of the user's goes into the script: they are all in data.csv.
_SCRIPT = '''\
"""Reproduces a PCA Explorer result. Needs pandas and scikit-learn.

data.csv holds the rows and columns that were analysed{state}.
"""

from pathlib import Path

import pandas as pd
from sklearn.decomposition import PCA

X = pd.read_csv(Path(__file__).with_name("data.csv"), index_col=0)
X = X - X.mean()
{scaling}
k = {k}
pca = PCA(svd_solver="full").fit(X)  # the default solver is not exact
{flipping}names = [f"PC{{i + 1}}" for i in range(pca.n_components_)]

variance = pd.DataFrame(
    {{
        "Singular value": pca.singular_values_,
        "Variance": pca.explained_variance_,
        "Ratio": pca.explained_variance_ratio_,
        "Cumulative ratio": pca.explained_variance_ratio_.cumsum(),
    }},
    index=names,
)
axes = pd.DataFrame(pca.components_[:k].T, index=X.columns, columns=names[:k])
loadings = axes * pca.explained_variance_[:k] ** 0.5
scores = X @ axes

print(variance, axes, scores, sep="\\n\\n")
'''


def script(findings: Findings) -> str:
    prepared = findings.analysis.prepared
    assert prepared is not None
    steps = {"taking logarithms": prepared.logarithm, "filling gaps": prepared.filled_cells}
    done = " and ".join(step for step, taken in steps.items() if taken)
    flipped = [number - 1 for number in findings.view.flipped]
    scaling = "X = X / X.std(ddof=1).replace(0, 1)  # n - 1, where StandardScaler divides by n\n"
    return _SCRIPT.format(
        state=f", after {done}" if done else "",
        scaling=scaling if prepared.scale else "",
        k=findings.k,
        flipping=f"pca.components_[{flipped}] *= -1  # the axes you flipped\n" if flipped else "",
    )


def script_archive(findings: Findings) -> bytes:
    prepared = findings.analysis.prepared
    assert prepared is not None
    label = prepared.labels.name
    labels = prepared.labels.rename(f"{label} (label)" if label in prepared.features else label)
    table = pl.DataFrame(prepared.matrix, list(prepared.features), orient="row").insert_column(
        0, labels
    )
    out = io.BytesIO()
    # Digits shrink by only half, and slowly, so a large table is stored as it is.
    method = zipfile.ZIP_DEFLATED if prepared.matrix.size < 1_000_000 else zipfile.ZIP_STORED
    with zipfile.ZipFile(out, "w", method, compresslevel=1) as archive:
        archive.writestr("reproduce.py", script(findings))
        archive.writestr("data.csv", csv_bytes(table))
    return out.getvalue()
