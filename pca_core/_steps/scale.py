"""Centring and scaling.

The solver does both as it goes, which saves a copy of the table. So the cells pass unchanged, and
the means and divisors are in the `Decomposition`, whose `transform` applies them to new rows.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pca_core._solver.scaling import SYNONYMS, Scaling
from pca_core._steps.step import Given, Option, Step


class _Words(NamedTuple):
    choice: str
    adjective: str
    method: str
    code: str


_WORDS = {
    "standard": _Words(
        "Standardise",
        "standardised",
        "and scaled to unit variance",
        "X = X / X.std(ddof=1).replace(0, 1)  # n - 1, where StandardScaler divides by n\n",
    ),
    "pareto": _Words(
        "Pareto",
        "Pareto-scaled",
        "and Pareto-scaled (divided by the square root of their standard deviation)",
        "X = X / X.std(ddof=1).replace(0, 1) ** 0.5\n",
    ),
    "none": _Words("Centre only", "centred only", "but not scaled", ""),
}

SCALE = Option(
    "scale",
    "standard",
    "Scaling",
    "Standardising gives every column the same weight, whatever its unit. Pareto divides by the "
    "root of the standard deviation, so that large columns keep some of their lead.",
    {value: words.choice for value, words in _WORDS.items()},
    SYNONYMS,
    {"--no-scale": "none"},
    always_shown=True,
)


@dataclass(frozen=True, eq=False)
class Scale(Step):
    id = "scale"
    options = (SCALE,)

    scaling: Scaling

    @classmethod
    def fitted(cls, survey: Any, given: Given) -> Self:
        return cls(given.choices["scale"])

    def adjective(self) -> str:
        return _WORDS[self.scaling].adjective

    def method(self) -> str:
        return f"Variables were centred {_WORDS[self.scaling].method}; variances use the divisor n − 1."

    def code(self) -> str:
        return _WORDS[self.scaling].code
