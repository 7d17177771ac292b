"""Numbers such as -999 that stand for a missing value."""

from dataclasses import dataclass

import numpy as np

from pca_core._preparing.profile import NINES, Extreme, Profile
from pca_core._types import Floats, Ints, Mask


@dataclass(frozen=True)
class Codes:
    value: Floats
    """A row for each end of the range, with NaN where a column has no code there."""
    count: Ints
    low: Floats
    """Each column's least and greatest value, codes aside."""
    high: Floats


def find_codes(profile: Profile, keep: bool) -> Codes:
    low, high = profile.low, profile.high
    found = np.array([_coded(low, high, 1), _coded(high, low, -1)]) & (not keep)
    return Codes(
        np.where(found, [low.value, -high.value], np.nan),
        (found * [low.count, high.count]).sum(axis=0),
        np.where(found[0], low.rest, low.value),
        -np.where(found[1], high.rest, high.value),
    )


def _coded(end: Extreme, other: Extreme, sign: int) -> Mask:
    """Where the value at one end is a code: repeated, and far outside the rest."""
    code = sign * end.value
    with np.errstate(invalid="ignore"):
        gap, spread = end.rest - end.value, -other.rest - end.rest
    possible = (end.count > 0) & (sign * code < 0)
    nines, repeated = np.isin(code, NINES), end.count > 1
    if sign > 0:
        # A negative code among values that are never negative needs less distance.
        one_sided = end.rest >= 0
        sure = repeated & (gap > np.where(one_sided, 1, 3) * spread)
        sure |= nines & (code <= -99) & (gap > 10 * spread)
        sure |= nines & (code <= -999) & repeated & one_sided
        likely = one_sided | (gap > spread)
    else:
        sure = repeated & (gap > 10 * spread) | nines & (code >= 999) & (gap > 50 * spread)
        likely = (gap > 3 * spread) & (code >= 999)
    sure &= possible & (spread > 0)
    # A code that is unmistakable in one column is the file's code in the others.
    return np.asarray(sure | possible & likely & np.isin(code, code[sure]))
