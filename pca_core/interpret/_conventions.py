"""The same result, as other programs print it."""

import numpy as np
import pandas as pd

from pca_core._solver.decomposition import Decomposition
from pca_core.messages import PCAError


def other_tools(result: Decomposition, component: int = 1) -> pd.DataFrame:
    """One component as scikit-learn, R's prcomp and FactoMineR would print it.

    Parameters
    ----------
    result : Decomposition
        A fit that has its rows.
    component : int, default=1
        Numbered from 1.

    Returns
    -------
    DataFrame
        For each program: the eigenvalue, the first column's entry, the first row's score, and why
        they differ.

    Examples
    --------
    >>> from pca_core import analyse, datasets, interpret
    >>> iris = analyse(datasets.example("iris")).result
    >>> interpret.other_tools(iris)["Eigenvalue λ"].round(2).tolist()
    [2.92, 2.94, 2.92, 2.92]
    """
    if not 1 <= component <= result.n_components:
        raise PCAError(
            f"There is no component {component}: they run from 1 to {result.n_components}."
        )
    n, i = result.n_samples, component - 1
    variance, axis = result.explained_variance[i], result.components[i]
    score = float(result.centre(result.rows()[:1])[0] @ axis)
    more = n / (n - 1)
    facto_sign = -1 if axis.sum() < 0 else 1
    facto_variance = variance if result.scaled else variance / more
    stretch = np.sqrt(more) if result.scaled else 1.0
    loadings = (
        "Prints loadings (axes × √λ), not axes, signed so that they sum to a positive number."
    )
    rows = {
        "PCA Explorer": (
            variance,
            axis[0],
            score,
            "Divides by n − 1 throughout. Each axis has unit length, and its largest entry is positive.",
        ),
        "StandardScaler + scikit-learn" if result.scaled else "scikit-learn": (
            variance * stretch**2,
            axis[0],
            score * stretch,
            "StandardScaler divides by n, and PCA then by n − 1: λ is n/(n − 1) times larger, and "
            "scores the root of that."
            if result.scaled
            else "The same conventions, given the same prepared data.",
        ),
        "R prcomp": (
            variance,
            axis[0],
            score,
            "The same numbers, but it prints √λ (sdev), and any axis may have the opposite sign.",
        ),
        "FactoMineR": (
            facto_variance,
            facto_sign * axis[0] * np.sqrt(facto_variance),
            facto_sign * score * stretch,
            f"Divides by n throughout: {'scores are larger' if result.scaled else 'λ is smaller'}. {loadings}",
        ),
    }
    columns = pd.Index(["Eigenvalue λ", "First column's entry", "First row's score", "Why"])
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("Program")
