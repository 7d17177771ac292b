"""The three ways to scale a centred column."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from pca_core._types import Floats
from pca_core.messages import PCAError, listed

type Scaling = Literal["standard", "pareto", "none"]

# A column is divided by this power of its standard deviation.
POWERS: Mapping[Scaling, float] = {"standard": 1, "pareto": 0.5, "none": 0}
SYNONYMS: Mapping[Any, Scaling] = {True: "standard", False: "none"}


def scaling_of(scale: Any) -> Scaling:
    if isinstance(scale, str | int | np.bool_) and (found := SYNONYMS.get(scale, scale)) in POWERS:
        return found  # type: ignore[return-value]
    raise PCAError(f"scale is {scale!r}, but must be True, False or one of {listed(POWERS)}.")


def divisors(squares: Floats, count: int, scaling: Scaling) -> Floats:
    """For columns with these sums of centred squares. A constant column is left as it is."""
    spread = np.sqrt(np.maximum(squares, 0) / (count - 1))
    return np.where(squares > 0, spread ** POWERS[scaling], 1.0)
