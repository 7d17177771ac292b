"""Annotations beside the components, which they had no part in."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pca_core._types import Floats

# A weaker annotation gets no sentence, so that the few that are shown are worth reading.
_WORTH_TELLING = 0.3


@dataclass(frozen=True, eq=False)
class Association:
    """How one annotation goes with the components.

    Attributes
    ----------
    shares : ndarray of shape (k,)
        Of each component's variance, what the annotation explains: r² for numbers, η² for groups.
    chance : float
        What an unrelated annotation would explain on average.
    correlations : ndarray of shape (k,), or None
        With each component; None for groups.
    groups : list of str
        Empty for numbers.
    centres : ndarray of shape (n_groups, k)
        The mean scores of each group.

    Examples
    --------
    >>> from pca_core import Basis, analyse, datasets
    >>> iris = analyse(datasets.example("iris"))
    >>> species = iris.associations(Basis(iris.result), 2)["species"]
    >>> species.groups, species.shares.round(2).tolist()
    (['setosa', 'versicolor', 'virginica'], [0.93, 0.17])
    """

    shares: Floats
    chance: float
    correlations: Floats | None
    groups: list[str]
    centres: Floats

    @property
    def beyond_chance(self) -> Floats:
        """The shares, adjusted as R² is, because many groups explain much by chance alone.

        The divisor stays above zero when every row is a group of its own.
        """
        return (self.shares - self.chance) / (1.0001 - self.chance)


def association(scores: Floats, annotation: pl.Series) -> Association | None:
    """Over the rows that have the annotation, if there are two."""
    if annotation.has_nulls():
        scores, annotation = scores[annotation.is_not_null().to_numpy()], annotation.drop_nulls()
    if len(scores) < 2:
        return None
    mean, freedom = scores.mean(axis=0), len(scores) - 1
    centred = scores - mean
    total = np.einsum("ij,ij->j", centred, centred)
    total = np.where(total > 0, total, np.inf)
    if annotation.dtype.is_numeric():
        x = annotation.cast(pl.Float64).to_numpy()
        x = x - x.mean()
        r = x @ centred / np.sqrt(total) / (np.linalg.norm(x) or np.inf)
        return Association(r**2, 1 / freedom, r, [], scores[:0])
    levels = annotation.unique().sort()
    groups = annotation.cast(pl.Enum(levels)).to_physical().to_numpy()
    sizes = np.bincount(groups)
    means = np.array([np.bincount(groups, column) for column in centred.T]).T / sizes[:, None]
    return Association(
        sizes @ means**2 / total, (len(levels) - 1) / freedom, None, levels.to_list(), means + mean
    )


def explanations(found: dict[str, Association], components: list[str]) -> list[str]:
    """A sentence for each component that an annotation explains much of.

    Parameters
    ----------
    found : dict of Association
        By the annotation's name, as `Analysis.associations` gives them.
    components : list of str
        The components' names.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from pca_core import Basis, analyse, datasets, explanations
    >>> iris = analyse(datasets.example("iris"))
    >>> explanations(iris.associations(Basis(iris.result), 2), ["PC1", "PC2"])
    ['“species” explains 93% of PC1.']
    """
    sentences = []
    for i, component in enumerate(components if found else ()):
        name = max(found, key=lambda name: found[name].beyond_chance[i])
        if (best := found[name]).beyond_chance[i] > _WORTH_TELLING:
            r = "" if best.correlations is None else f" (r = {best.correlations[i]:.3f})"
            sentences.append(f"“{name}” explains {best.shares[i]:.0%} of {component}{r}.")
    return sentences
