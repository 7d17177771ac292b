"""Tables in, numbers out: exact principal component analysis, and the reading of messy files.

`pca_core.interpret` explains a fit, and `pca_core.estimator` offers it to scikit-learn. They are
imported on request, because they load pandas, SciPy and scikit-learn.
"""

from pca_core._components.adequacy import Adequacy, adequacy
from pca_core._components.basis import Basis, refusal_to_rotate, rotated
from pca_core._components.supplementary import Association, explanations
from pca_core._noise.suggest import Suggestion, noise_allowance, suggest_k
from pca_core._pipeline.analysis import Analysis, RowlessAnalysis, TableAnalysis
from pca_core._pipeline.annotating import sample_sheet
from pca_core._pipeline.files import analyse_files
from pca_core._pipeline.memory import analyse, prepare
from pca_core._pipeline.prepared import Extract, Prepared
from pca_core._pipeline.questions import Question
from pca_core._reading import read
from pca_core._reading.sheets import sheet_names
from pca_core._reading.table import Table
from pca_core._solver.decomposition import Decomposition, component_names
from pca_core._solver.fit import fit
from pca_core._solver.threads import one_core
from pca_core._types import Floats, Ints, Mask
from pca_core.limits import Limits
from pca_core.messages import Answer, Note, PCAError
from pca_core.settings import Preparation, Reading, Settings, View

__version__ = "0.2.0"

__all__ = [
    "Adequacy",
    "Analysis",
    "Answer",
    "Association",
    "Basis",
    "Decomposition",
    "Extract",
    "Floats",
    "Ints",
    "Limits",
    "Mask",
    "Note",
    "PCAError",
    "Preparation",
    "Prepared",
    "Question",
    "Reading",
    "RowlessAnalysis",
    "Settings",
    "Suggestion",
    "Table",
    "TableAnalysis",
    "View",
    "adequacy",
    "analyse",
    "analyse_files",
    "component_names",
    "explanations",
    "fit",
    "noise_allowance",
    "one_core",
    "prepare",
    "read",
    "refusal_to_rotate",
    "rotated",
    "sample_sheet",
    "sheet_names",
    "suggest_k",
]
