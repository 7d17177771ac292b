"""The steps from the chosen columns to the matrix that is decomposed. See docs/development.md."""

from collections.abc import Mapping
from typing import Any

from pca_core._steps.codes import Codes
from pca_core._steps.constants import Constants
from pca_core._steps.fill import Fill
from pca_core._steps.gaps import Gaps
from pca_core._steps.levels import Levels
from pca_core._steps.rows import RowsLeftOut
from pca_core._steps.scale import Scale
from pca_core._steps.step import Option, Step
from pca_core._steps.summaries import Summaries
from pca_core._steps.top import Top
from pca_core._steps.transforms.changes import Changes
from pca_core._steps.transforms.compositions import LogParts, LogRatios
from pca_core._steps.transforms.counts import CountsPerMillion
from pca_core._steps.transforms.logarithm import Logarithm
from pca_core._steps.transforms.spectra import Derivative, NormalVariate

# In the order in which they run. Those that select come first, and those that need whole rows
# follow the filling.
STEPS: list[type[Step]] = [
    Summaries,
    Codes,
    Changes,
    RowsLeftOut,
    Levels,
    Gaps,
    Constants,
    Logarithm,
    CountsPerMillion,
    LogParts,
    Fill,
    LogRatios,
    NormalVariate,
    Derivative,
    Top,
    Scale,
]


def steps_for(choices: Mapping[str, Any]) -> list[type[Step]]:
    return [kind for kind in STEPS if kind.is_chosen(choices)]


def options() -> dict[str, Option]:
    return {option.name: option for step in STEPS for option in step.options}
