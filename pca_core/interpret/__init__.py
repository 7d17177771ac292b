"""What a fit means, as labelled pandas frames."""

from pca_core.interpret._check import Check, check
from pca_core.interpret._conventions import other_tools
from pca_core.interpret._derivation import DATA_FILE, ROUNDING, Derivation, derive
from pca_core.interpret._lesson import Turning, pictures, split, turning
from pca_core.interpret._outliers import Outliers, outliers, row_breakdown
from pca_core.interpret._projection import Projection, project, supplementary_rows
from pca_core.interpret._samples import (
    associations,
    group_outline,
    sample_contributions,
    sample_cos2,
    scores,
    supplementary,
    supplementary_table,
    thin,
)
from pca_core.interpret._spectrum import close_pairs, horn, ratio_intervals, rules, variance_table
from pca_core.interpret._variables import (
    axes,
    contributions,
    correlations,
    cos2,
    describe,
    described,
    loading_table,
    loadings,
    reconstruction_error,
    rotation_table,
    varimax,
)

__all__ = [
    "DATA_FILE",
    "ROUNDING",
    "Check",
    "Derivation",
    "Outliers",
    "Projection",
    "Turning",
    "associations",
    "axes",
    "check",
    "close_pairs",
    "contributions",
    "correlations",
    "cos2",
    "derive",
    "describe",
    "described",
    "group_outline",
    "horn",
    "loading_table",
    "loadings",
    "other_tools",
    "outliers",
    "pictures",
    "project",
    "ratio_intervals",
    "reconstruction_error",
    "rotation_table",
    "row_breakdown",
    "rules",
    "sample_contributions",
    "sample_cos2",
    "scores",
    "split",
    "supplementary",
    "supplementary_rows",
    "supplementary_table",
    "thin",
    "turning",
    "variance_table",
    "varimax",
]
