"""Tables in, numbers out: exact principal component analysis, and the reading of messy files.

`pca_core.interpret` explains a fit, and `pca_core.estimator` offers it to scikit-learn. They are
imported on request, because they load pandas, SciPy and scikit-learn.
"""

from pca_core._analysis import Analysis, analyse
from pca_core._decomposition import Decomposition, component_names
from pca_core._files import analyse_files
from pca_core._fit import fit
from pca_core._preparing import Prepared, prepare
from pca_core._reading import read
from pca_core._reading.sheets import sheet_names
from pca_core._suggest import Suggestion, suggest_k
from pca_core._table import Table
from pca_core._types import Floats, Ints, Mask
from pca_core.limits import Limits
from pca_core.messages import Note, PCAError
from pca_core.settings import Preparation, Reading, Settings, View

__all__ = [
    "Analysis",
    "Decomposition",
    "Floats",
    "Ints",
    "Limits",
    "Mask",
    "Note",
    "PCAError",
    "Preparation",
    "Prepared",
    "Reading",
    "Settings",
    "Suggestion",
    "Table",
    "View",
    "analyse",
    "analyse_files",
    "component_names",
    "fit",
    "prepare",
    "read",
    "sheet_names",
    "suggest_k",
]
