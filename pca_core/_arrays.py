"""What the numerical code shares: the size of a block of work, and a count of leading passes."""

import numpy as np

from pca_core._types import Mask

# Large arrays are worked on a block at a time, so that the block and its temporaries stay in a
# core's cache. In float64 these are 1 MiB and half of that.
BLOCK_CELLS, SMALL_BLOCK_CELLS = 131_072, 65_536


def leading_run(passes: Mask) -> int:
    """How many pass before the first that fails."""
    return int(np.cumprod(passes).sum())
