"""Example tables, and seeded random ones.

Share links name these instead of carrying them, so their numbers must never change.
"""

from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Literal

import numpy as np

from pca_core._reading import read
from pca_core._reading.table import Table, name_columns
from pca_core.limits import Limits
from pca_core.messages import PCAError


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    credit: str
    scale: bool = True


_UCI = "UCI Machine Learning Repository, as shipped with scikit-learn."
EXAMPLES = {
    "wine": Example(
        "Wine",
        "Chemical analyses of 178 Italian wines from three cultivars.",
        f"M. Forina and others (PARVUS); {_UCI}",
    ),
    "iris": Example(
        "Iris", "Four lengths of 150 flowers from three species.", f"R. A. Fisher; {_UCI}"
    ),
    "breast_cancer": Example(
        "Breast cancer",
        "Shapes of cell nuclei in 569 breast masses.",
        f"W. H. Wolberg, W. N. Street and O. L. Mangasarian; {_UCI}",
    ),
    "digits": Example(
        "Handwritten digits",
        "1,797 pictures of 8 × 8 pixels.",
        f"E. Alpaydin; {_UCI}",
        scale=False,
    ),
    "worked": Example(
        "Worked example",
        "Five rows and eight columns, small enough to follow by hand.",
        "From Yang Zhang's article on explained variance in PCA.",
        scale=False,
    ),
}


def example(name: str) -> Table:
    if name not in EXAMPLES:
        raise PCAError(f"There is no example “{name}”. The examples are {', '.join(EXAMPLES)}.")
    return replace(read((files("pca_core") / "data" / f"{name}.csv").read_bytes()), guesses=None)


@dataclass(frozen=True)
class Recipe:
    rows: int = 200
    columns: int = 12
    kind: Literal["planted", "uniform"] = "planted"
    components: int = 3
    """How many are planted. Their spread falls evenly from 1 to 0.5 for a typical column."""
    noise: float = 0.5
    """The standard deviation of the Gaussian noise added to each planted cell."""
    seed: int = 0

    @property
    def most_components(self) -> int:
        return min(self.rows - 1, self.columns, 100)


def generate(recipe: Recipe | None = None, limits: Limits | None = None) -> Table:
    recipe = recipe or Recipe()
    n, p, k = recipe.rows, recipe.columns, recipe.components
    if n < 2 or p < 1 or k < 1 or not 0 <= recipe.seed < 2**32 or not 0 <= recipe.noise <= 1000:
        raise PCAError(
            "Generated data needs at least two rows, one column and one component, a noise level "
            "from 0 to 1,000, and a seed from 0 to 4,294,967,295."
        )
    (limits or Limits()).check_generated(n, p)
    # RandomState's stream is frozen for good; Generator's may change between NumPy releases.
    random = np.random.RandomState(recipe.seed)
    if recipe.kind == "uniform":
        values = random.random_sample((n, p))
    else:
        if not 1 <= k <= (most := recipe.most_components):
            raise PCAError(
                f"A table of {n:,} × {p:,} can have 1 to {most} planted components, not {k}."
            )
        axes, triangle = np.linalg.qr(random.standard_normal((p, k)))
        axes *= np.sign(np.diag(triangle))  # whichever signs this LAPACK chose
        values = (random.standard_normal((n, k)) * np.linspace(1, 0.5, k) * np.sqrt(p)) @ axes.T
        values += random.normal(0, recipe.noise, (n, p))
    return replace(name_columns([f"x{j}" for j in range(1, p + 1)]), values=values)
