"""Array aliases used throughout the package."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Mask = NDArray[np.bool_]

EPS = float(np.finfo(np.float64).eps)
