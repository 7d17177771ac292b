"""Explained variance by several routes. The NumPy lines that are shown are the lines that run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pca_core._solver.decomposition import Decomposition, component_names
from pca_core._types import Floats
from pca_core.interpret._labels import components, features, samples

MOST_ROWS, MOST_COLUMNS, MOST_COMPONENTS = 2_000, 100, 10


@dataclass(frozen=True)
class Route:
    name: str
    formula: str
    """LaTeX."""
    code: str
    """Assigns `value`, after the set-up lines."""


_SCALING = {
    "standard": "Xc = Xc / Xc.std(axis=0, ddof=1)\n",
    "pareto": "Xc = Xc / np.sqrt(Xc.std(axis=0, ddof=1))\n",
    "none": "",
}
_PIECES = "pieces = [s[i] * np.outer(U[:, i], Vt[i]) for i in range(k)]\n"
ROUTES = {
    "Explained variance": (
        Route(
            "From singular values", r"\lambda_i = \frac{s_i^2}{n-1}", "value = s[:k] ** 2 / (n - 1)"
        ),
        Route(
            "Variance of the scores",
            r"\lambda_i = \operatorname{Var}(X_c v_i)",
            "scores = Xc @ Vt[:k].T\nvalue = scores.var(axis=0, ddof=1)",
        ),
        Route(
            "From the rank-one piece",
            r"\lambda_i = \frac{\lVert u_i s_i v_i^\top \rVert^2}{n-1}",
            _PIECES + "value = [(P**2).sum() / (n - 1) for P in pieces]",
        ),
    ),
    "Ratio": (
        Route(
            "From eigenvalues",
            r"r_i = \frac{\lambda_i}{\sum_j \lambda_j}",
            "lam = np.linalg.eigvalsh(Xc.T @ Xc / (n - 1))[::-1]\nvalue = lam[:k] / lam.sum()",
        ),
        Route(
            "From singular values",
            r"r_i = \frac{s_i^2}{\sum_j s_j^2}",
            "value = s[:k] ** 2 / (s**2).sum()",
        ),
        Route(
            "From the rank-one piece",
            r"r_i = \frac{\operatorname{Var}(u_i s_i v_i^\top)}{\operatorname{Var}(X_c)}",
            _PIECES
            + "total = Xc.var(axis=0, ddof=1).sum()\n"
            + "value = [P.var(axis=0, ddof=1).sum() / total for P in pieces]",
        ),
    ),
    "Cumulative ratio": (
        Route(
            "Running sum", r"R_k = \sum_{i \le k} r_i", "value = np.cumsum(s**2 / (s**2).sum())[:k]"
        ),
        Route(
            "From the reconstruction",
            r"R_k = \frac{\lVert U_k S_k V_k^\top \rVert^2}{\lVert X_c \rVert^2}",
            "rebuilt = [U[:, :i] * s[:i] @ Vt[:i] for i in range(1, k + 1)]\n"
            "value = [(R**2).sum() / (Xc**2).sum() for R in rebuilt]",
        ),
    ),
}


@dataclass(frozen=True, eq=False)
class Derivation:
    setup: str
    """The lines that come before every route, given the table `X`."""
    centred: pd.DataFrame
    u: pd.DataFrame
    s: Floats
    vt: pd.DataFrame
    values: dict[str, pd.DataFrame]
    """For each quantity, a column for each of its routes."""
    routes: dict[str, tuple[Route, ...]]
    whole: bool
    """False when a large table was cut down to a sample of its rows and columns."""

    def disagreement(self, quantity: str) -> float:
        """The largest difference between routes, relative to the largest value."""
        values = self.values[quantity].to_numpy()
        return float(np.ptp(values, axis=1).max() / values.max())


def derive(result: Decomposition, k: int) -> Derivation:
    """Every route to the first `k` variances, ratios and cumulative ratios (ten at most)."""
    rows = np.arange(0, result.n_samples, -(-result.n_samples // MOST_ROWS))
    columns = np.flatnonzero(result.varying)[:MOST_COLUMNS]
    X = result.rows()[np.ix_(rows, columns)].astype(np.float64)
    if not (varies := np.ptp(X, axis=0) > 0).any():  # the sample missed the few rows that differ
        rows = np.union1d(rows, [np.abs(result.rows()[:, columns[0]] - X[0, 0]).argmax()])
        X = result.rows()[np.ix_(rows, columns)].astype(np.float64)
        varies = np.ptp(X, axis=0) > 0
    X, columns = X[:, varies], columns[varies]
    k = min(k, *X.shape, MOST_COMPONENTS)
    setup = (
        f"import numpy as np\n\nn, k = len(X), {k}\nXc = X - X.mean(axis=0)\n"
        + _SCALING[result.scaling]
        + "U, s, Vt = np.linalg.svd(Xc, full_matrices=False)"
    )
    known = _run(setup, {"X": X})
    values = {
        quantity: pd.DataFrame(
            {r.name: _run(r.code, known)["value"] for r in routes}, components(k)
        )
        for quantity, routes in ROUTES.items()
    }
    # An SVD leaves the signs open; these are the ones the rest of the page shows.
    signs = np.where(
        np.einsum("ij,ij->i", known["Vt"][:k], result.components[:k, columns]) < 0, -1, 1
    )
    index, names, kept = samples(result)[rows], features(result)[columns], component_names(k)
    return Derivation(
        setup,
        pd.DataFrame(known["Xc"], index, names),
        pd.DataFrame(known["U"][:, :k] * signs, index, kept),
        known["s"],
        pd.DataFrame(known["Vt"][:k] * signs[:, None], kept, names),
        values,
        ROUTES,
        whole=X.shape == (result.n_samples, result.varying.sum()),
    )


def _run(code: str, given: dict[str, Any]) -> dict[str, Any]:
    names = dict(given)
    exec(code, names)  # only ever the constant lines above
    return names
