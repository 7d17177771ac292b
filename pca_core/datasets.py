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

__all__ = ["EXAMPLES", "Example", "Recipe", "example", "generate"]


@dataclass(frozen=True)
class Example:
    """What is said of a built-in table. `EXAMPLES` holds one for each name.

    Attributes
    ----------
    title, about, credit : str
        Its heading, a line on what it holds, and its source.
    scale : bool
        Whether the dashboard standardises it at first.

    Examples
    --------
    >>> from pca_core import datasets
    >>> datasets.EXAMPLES["digits"].title
    'Handwritten digits'
    """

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
    """A built-in table.

    Parameters
    ----------
    name : "wine", "iris", "breast_cancer", "digits" or "worked"

    Returns
    -------
    Table

    Examples
    --------
    >>> from pca_core import datasets
    >>> datasets.example("wine").n_rows
    178
    """
    if name not in EXAMPLES:
        raise PCAError(f"There is no example “{name}”. The examples are {', '.join(EXAMPLES)}.")
    return replace(read((files("pca_core") / "data" / f"{name}.csv").read_bytes()), guesses=None)


@dataclass(frozen=True)
class Recipe:
    """The size and structure of a random table.

    Parameters
    ----------
    rows, columns : int, default=200 and 12
    kind : "planted" or "uniform", default="planted"
        Components under Gaussian noise, or independent values between 0 and 1.
    components : int, default=3
        How many are planted. Their spread falls evenly from 1 to 0.5 for a typical column.
    noise : float, default=0.5
        The standard deviation of the Gaussian noise added to each planted cell.
    seed : int, default=0

    Examples
    --------
    >>> from pca_core import datasets
    >>> datasets.Recipe(rows=5, columns=8).most_components
    4
    """

    rows: int = 200
    columns: int = 12
    kind: Literal["planted", "uniform"] = "planted"
    components: int = 3
    noise: float = 0.5
    seed: int = 0

    @property
    def most_components(self) -> int:
        return min(self.rows - 1, self.columns, 100)


def generate(recipe: Recipe | None = None, limits: Limits | None = None) -> Table:
    """A random table, the same for the same recipe.

    Parameters
    ----------
    recipe : Recipe, default=None
        None is the default recipe.
    limits : Limits, default=None
        How large the table may be. None is the default limits.

    Returns
    -------
    Table

    Examples
    --------
    >>> from pca_core import datasets
    >>> table = datasets.generate(datasets.Recipe(rows=50, columns=3))
    >>> table.n_rows, table.names
    (50, ('x1', 'x2', 'x3'))
    """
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
