"""The row and column labels of the frames."""

import pandas as pd
import polars as pl

from pca_core._solver.decomposition import Decomposition, component_names


def features(result: Decomposition) -> pd.Index:
    names = result.feature_names or range(result.n_features)
    return pd.Index(list(names), name="Column", tupleize_cols=False)


def samples(result: Decomposition) -> pd.Index:
    names = result.sample_names
    if isinstance(names, pl.Series):
        names = names.to_pandas()
    index: pd.Index = pd.RangeIndex(result.n_samples) if names is None else pd.Index(names)
    return index


def components(count: int) -> pd.Index:
    return pd.Index(component_names(count), name="Component")
