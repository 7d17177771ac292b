"""Explained variance by several routes. The NumPy lines that are shown are the lines that run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pca_core._solver.decomposition import Decomposition, component_names
from pca_core._types import Floats, Ints
from pca_core.interpret._labels import components, features, samples

# The lines are written to be read, not to be fast: some make a whole table for each component.
MOST_ROWS, MOST_COLUMNS, MOST_COMPONENTS = 2_000, 100, 10


@dataclass(frozen=True)
class Route:
    name: str
    formula: str
    """LaTeX."""
    code: str
    """Assigns `value`, after the set-up lines."""

    @property
    def block(self) -> str:
        return f"{self.code}\nshow(value)"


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


# What is smaller than this share of a table's largest number is rounding.
ROUNDING = 1e-13
# Rows up to this many numbers fit a block that can still be read.
_MOST_INLINE = 120
DATA_FILE = "table.csv"
_START = """\
import numpy as np

def show(a):  # {digits} digits; mere rounding shows as 0
    a = np.where(np.abs(a) < {rounding:.0e} * np.abs(a).max(), 0.0, a)
    print(np.array2string(a, formatter={{"float": "{{:.{digits}g}}".format}}))

X = {table}"""
_CENTRING = """\
X = np.asarray(X, dtype=float)  # or a DataFrame
n, k = len(X), {k}  # components to print
Xc = X - X.mean(axis=0)
{scaling}show(Xc[:{rows}, :{columns}])"""
_SPLITTING = """\
U, s, Vt = np.linalg.svd(Xc, full_matrices=False)
# Signs are arbitrary: make the largest positive.
largest = np.abs(Vt).round(8).argmax(axis=1)
signs = np.sign(Vt[range(len(s)), largest])
{flipping}U, Vt = U * signs, Vt * signs[:, None]
show(U[:{rows}, :k])
show(s[:k])
show(Vt[:k, :{columns}])"""
# The corner of a table that is printed and shown.
_CORNER = {"rows": 5, "columns": 8}


@dataclass(frozen=True, eq=False)
class Derivation:
    """Explained variance step by step: the lines of NumPy, and the numbers that they print.

    Attributes
    ----------
    table : DataFrame
        The rows that the lines call `X`.
    centring, splitting : str
        The lines that give `centred`, and those that give `u`, `s` and `vt`.
    centred, u, vt : DataFrames
        The centred and scaled table, and the first k of its left and right singular vectors.
    s : ndarray
        All its singular values.
    values : dict of DataFrames
        For each quantity, a column for each of its `routes`.
    routes : dict of tuples of Route
        For each quantity, the ways to it: each with a name, a formula and its lines.
    whole : bool
        False when a large table was cut down to a sample of its rows and columns.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.derive(iris, 2).disagreement("Ratio") < 1e-12
    True
    """

    table: pd.DataFrame
    centring: str
    splitting: str
    centred: pd.DataFrame
    u: pd.DataFrame
    s: Floats
    vt: pd.DataFrame
    values: dict[str, pd.DataFrame]
    routes: dict[str, tuple[Route, ...]]
    whole: bool

    @property
    def is_inline(self) -> bool:
        """Whether the first lines hold the table. If not, they read it from `table.csv`."""
        return self.table.size <= _MOST_INLINE

    def start(self, digits: int = 4) -> str:
        """The first lines: they get the table, and define how numbers are printed."""
        rows = "".join(
            f"    [{', '.join(repr(cell).removesuffix('.0') for cell in row)}],\n"
            for row in self.table.to_numpy()[:_MOST_INLINE].tolist()
        )
        read = f'np.loadtxt("{DATA_FILE}", delimiter=",", ndmin=2)'
        table = f"[\n{rows}]" if self.is_inline else read
        return _START.format(table=table, digits=digits, rounding=ROUNDING)

    def corner(self, frame: pd.DataFrame, rows: bool = True, columns: bool = True) -> pd.DataFrame:
        """As much of `centred`, `u` or `vt` as the lines print."""
        return frame.iloc[
            : _CORNER["rows"] if rows else None, : _CORNER["columns"] if columns else None
        ]

    def disagreement(self, quantity: str) -> float:
        """The largest difference between routes, relative to the largest value."""
        values = self.values[quantity].to_numpy()
        return float(np.ptp(values, axis=1).max() / values.max())


def derive(result: Decomposition, k: int) -> Derivation:
    """Every route to the first variances, ratios and cumulative ratios.

    Parameters
    ----------
    result : Decomposition
        A fit that has its rows. Of more than 2,000 rows or 100 columns, a sample is used.
    k : int
        For how many components; at most ten, and none that has no variance.

    Returns
    -------
    Derivation

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.derive(iris, 2).values["Ratio"]["From eigenvalues"].round(4).tolist()
    [0.7296, 0.2285]
    """
    X, rows, columns = _sample(result)
    whole = X.shape == (result.n_samples, result.varying.sum())
    k = min(k, len(X) - 1, len(columns), result.rank, MOST_COMPONENTS)
    centring = _CENTRING.format(k=k, scaling=_SCALING[result.scaling], **_CORNER)
    centred = _run(centring, {"np": np, "X": X, "show": lambda _: None})
    known = _run(splitting := _SPLITTING.format(flipping="", **_CORNER), centred)
    agreement = np.einsum("ij,ij->i", known["Vt"][:k], result.components[:k, columns])
    if whole and (flipped := np.flatnonzero(agreement < 0).tolist()):
        flipping = f"signs[{flipped}] *= -1  # as on the rest of the page\n"
        known = _run(splitting := _SPLITTING.format(flipping=flipping, **_CORNER), centred)
    values = {
        quantity: pd.DataFrame(
            {r.name: _run(r.code, known)["value"] for r in routes}, components(k)
        )
        for quantity, routes in ROUTES.items()
    }
    index, names, kept = samples(result)[rows], features(result)[columns], component_names(k)
    return Derivation(
        pd.DataFrame(X, index, names),
        centring,
        splitting,
        pd.DataFrame(known["Xc"], index, names),
        pd.DataFrame(known["U"][:, :k], index, kept),
        known["s"],
        pd.DataFrame(known["Vt"][:k], kept, names),
        values,
        ROUTES,
        whole,
    )


def _sample(result: Decomposition) -> tuple[Floats, Ints, Ints]:
    """Cells in which every column varies, and the positions of their rows and columns."""
    rows = np.arange(0, result.n_samples, -(-result.n_samples // MOST_ROWS))
    columns = np.flatnonzero(result.varying)[:MOST_COLUMNS]
    X = result.rows()[np.ix_(rows, columns)].astype(np.float64)
    if not (varies := np.ptp(X, axis=0) > 0).any():  # the sample missed the few rows that differ
        rows = np.union1d(rows, [np.abs(result.rows()[:, columns[0]] - X[0, 0]).argmax()])
        X = result.rows()[np.ix_(rows, columns)].astype(np.float64)
        varies = np.ptp(X, axis=0) > 0
    return X[:, varies], rows, columns[varies]


def _run(code: str, given: dict[str, Any]) -> dict[str, Any]:
    names = dict(given)
    exec(code, names)  # only ever the constant lines above
    return names
