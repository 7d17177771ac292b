"""Annotations beside the components, which they had no part in."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pca_core._types import Floats


@dataclass(frozen=True, eq=False)
class Association:
    shares: Floats
    """Of each component's variance, what the annotation explains: r² or η²."""
    chance: float
    """What an unrelated one would."""
    correlations: Floats | None
    """For numbers."""
    groups: list[str]
    centres: Floats
    """The mean scores of each group."""

    @property
    def beyond_chance(self) -> Floats:
        """An annotation with many groups explains much by chance alone."""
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
    """A sentence for each component that an annotation explains much of."""
    sentences = []
    for i, component in enumerate(components if found else ()):
        name = max(found, key=lambda name: found[name].beyond_chance[i])
        if (best := found[name]).beyond_chance[i] > 0.3:
            r = "" if best.correlations is None else f" (r = {best.correlations[i]:.3f})"
            sentences.append(f"“{name}” explains {best.shares[i]:.0%} of {component}{r}.")
    return sentences
