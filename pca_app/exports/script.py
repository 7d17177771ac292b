"""A script that reproduces the result with pandas and scikit-learn, and the table that it reads."""

import io
import zipfile

import polars as pl

from pca_app.exports.tables import csv_bytes
from pca_app.findings import Findings

# No name or cell of the user's goes into the script: they are in the files beside it.
_SCRIPT = '''\
"""Reproduces a PCA Explorer result. Needs pandas and scikit-learn.

data.csv holds the analysed rows and columns, prepared as method.txt says up to the centring.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

X = pd.read_csv(Path(__file__).with_name("data.csv"), index_col=0)
X = X - X.mean()
{scaling}
k = {k}
pca = PCA(svd_solver="full").fit(X)  # the default solver is not exact

# An axis's sign is arbitrary. Its largest entry is made positive; a near-tie goes to the first.
for axis in pca.components_:
    axis *= 1 if axis[np.argmax(abs(axis) >= abs(axis).max() * (1 - 1e-8))] > 0 else -1
{flipping}
names = [f"PC{{i + 1}}" for i in range(pca.n_components_)]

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
{rotating}scores = X @ axes

print(variance, axes, scores, sep="\\n\\n")
'''

_VARIMAX = """
# Varimax with Kaiser normalisation, with the stopping rule of R's.
L = loadings.to_numpy()
unit = L / np.maximum(np.linalg.norm(L, axis=1, keepdims=True), 1e-300)
turn, criterion = np.eye(k), 0
for _ in range(1000):
    turned = unit @ turn
    u, s, vt = np.linalg.svd(unit.T @ (turned**3 - turned * (turned**2).mean(axis=0)))
    turn, previous, criterion = u @ vt, criterion, s.sum()
    if criterion <= previous * (1 + 1e-5):
        break
"""
_PROMAX = """
# Promax, of power 4.
turned = L @ turn / abs(L).max()
oblique = np.linalg.lstsq(turned, turned * abs(turned) ** 3, rcond=None)[0]
turn = turn @ oblique * np.linalg.norm(np.linalg.inv(oblique), axis=1)
"""
_ARRANGING = """
# The largest variance first, and each with a positive sum of loadings.
rotated_variance = np.diag(np.linalg.inv(turn.T @ turn) @ turn.T @ L.T @ L @ turn)
order = np.argsort(-rotated_variance)
turn, rotated_variance = turn[:, order], rotated_variance[order]
for column in turn.T:
    turned = L @ column
    column *= -1 if turned.sum() + 1e-8 * turned[abs(turned).argmax()] < 0 else 1
{flipping}
turn = pd.DataFrame(turn, names[:k], [f"RC{{i + 1}}" for i in range(k)])
loadings = loadings @ turn
# Weights for scores of unit variance.
axes = axes / pca.explained_variance_[:k] ** 0.5 @ pd.DataFrame(np.linalg.inv(turn).T, turn.index, turn.columns)
print(loadings, rotated_variance, sep="\\n\\n")
"""


def script(findings: Findings) -> str:
    flipped, method = [number - 1 for number in findings.view.flipped], findings.view.rotate
    flipping = (
        f"{'pca.components_[' if method == 'none' else 'turn[:, '}{flipped}] *= -1  # the axes you flipped\n"
        * bool(flipped)
    )
    rotating = _VARIMAX + _PROMAX * (method == "promax") + _ARRANGING.format(flipping=flipping)
    return _SCRIPT.format(
        scaling="".join(step.code() for step in findings.analysis.steps),
        k=findings.kept,
        flipping=flipping if method == "none" else "",
        rotating="" if method == "none" else rotating,
    )


def script_archive(findings: Findings) -> bytes:
    prepared = findings.analysis.with_rows().prepared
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
        archive.writestr("method.txt", findings.analysis.method + "\n")
        archive.writestr("data.csv", csv_bytes(table))
    return out.getvalue()
