"""The steps from the chosen columns to the matrix that is decomposed. See docs/development.md."""

from pca_core._steps.codes import Codes
from pca_core._steps.constants import Constants
from pca_core._steps.fill import Fill
from pca_core._steps.gaps import Gaps
from pca_core._steps.logarithm import Logarithm
from pca_core._steps.rows import RowsLeftOut
from pca_core._steps.scale import Scale
from pca_core._steps.step import Option, Step
from pca_core._steps.summaries import Summaries

# In the order in which they run. Those that select come first.
STEPS: list[type[Step]] = [
    Summaries,
    Codes,
    RowsLeftOut,
    Gaps,
    Constants,
    Logarithm,
    Fill,
    Scale,
]


def options() -> dict[str, Option]:
    return {option.name: option for step in STEPS for option in step.options}
