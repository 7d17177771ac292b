"""Whether the correlations are worth reducing, by the two figures that survey research reports."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.special import chdtrc

from pca_core._solver.decomposition import Decomposition

# Both figures are meant for questionnaires, and their cost grows with the cube of the columns.
_MOST_COLUMNS = 500


@dataclass(frozen=True)
class Adequacy:
    """Two figures on whether the columns are correlated enough to be reduced.

    Attributes
    ----------
    kmo : float
        The Kaiser–Meyer–Olkin measure, from 0 to 1, in the form of Kaiser and Rice (1974).
    chi_square, p_value : float
        Bartlett's (1951) test that no two columns are correlated.
    freedom : int
        That test's degrees of freedom.
    sentence : str
        All of them, as a paper reports them.

    Examples
    --------
    >>> from pca_core import adequacy, analyse, datasets
    >>> iris = analyse(datasets.example("iris")).result
    >>> round(adequacy(iris).chi_square), adequacy(iris).freedom
    (707, 6)
    """

    kmo: float
    chi_square: float
    freedom: int

    @property
    def p_value(self) -> float:
        return float(chdtrc(self.freedom, self.chi_square))

    @property
    def sentence(self) -> str:
        p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        return (
            f"The Kaiser–Meyer–Olkin measure was {self.kmo:.3f}, and Bartlett's test of sphericity "
            f"gave χ²({self.freedom:,}) = {self.chi_square:,.1f}, {p}."
        )


def adequacy(result: Decomposition) -> Adequacy | None:
    """The Kaiser–Meyer–Olkin measure, and Bartlett's test of sphericity.

    Parameters
    ----------
    result : Decomposition
        A fit.

    Returns
    -------
    Adequacy or None
        None unless the fit is standardised, has 3 to 500 columns, and their correlation matrix
        has an inverse and is not the identity.

    Examples
    --------
    >>> from pca_core import adequacy, analyse, datasets
    >>> iris = analyse(datasets.example("iris")).result
    >>> round(adequacy(iris).kmo, 2)
    0.54
    """
    n, p, variance = result.n_samples, result.n_features, result.explained_variance
    if not (
        result.scaled and 3 <= p <= _MOST_COLUMNS and result.rank == p and variance[-1] > 1e-10
    ):
        return None
    axes, apart = result.components, ~np.eye(p, dtype=bool)
    inverse = axes.T / variance @ axes
    plain = ((axes.T * variance @ axes)[apart] ** 2).sum()
    partial = (inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)))[apart].sum()
    if not plain + partial > 1e-20:  # no correlation at all, as in a designed experiment
        return None
    chi_square = -(n - 1 - (2 * p + 5) / 6) * np.log(variance).sum()
    return Adequacy(float(plain / (plain + partial)), float(chi_square), p * (p - 1) // 2)
