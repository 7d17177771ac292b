"""Numbers such as -999 that stand for a missing value."""

from dataclasses import dataclass

import numpy as np

from pca_core._roles.extremes import DEPTH, Extreme, well_known
from pca_core._roles.profile import Profile
from pca_core._types import Floats, Ints


@dataclass(frozen=True)
class Codes:
    values: Floats
    """A column of codes for each column of the table, padded with NaN."""
    count: Ints
    low: Floats
    """Each column's least and greatest value, codes aside."""
    high: Floats


def find_codes(profile: Profile, keep: bool) -> Codes:
    values, counts, ends = [], [], []
    for end, other in ((profile.low, profile.high), (profile.high, profile.low)):
        depth = _depth(end, other) * (not keep)
        found = np.arange(DEPTH + 1)[:, None] < depth
        values.append(np.where(found, end.sign * end.values, np.nan))
        counts.append((found * end.counts).sum(axis=0))
        ends.append(end.sign * np.take_along_axis(end.values, depth[None], axis=0)[0])
    return Codes(np.vstack(values), counts[0] + counts[1], ends[0], ends[1])


def _depth(end: Extreme, other: Extreme) -> Ints:
    """How many of the values at one end are codes: repeated, and far outside the rest."""
    codes, rest = end.sign * end.values[:DEPTH], end.values[1:]
    far_side = -np.max(other.values, axis=0, initial=-np.inf, where=np.isfinite(other.values))
    with np.errstate(invalid="ignore"):
        gap = rest - end.values[:DEPTH]
        # Values near a code's size at the other end may be codes too, but smaller ones are data.
        spread = np.where(far_side > rest, far_side, -other.values[0]) - rest
    possible = (end.counts[:DEPTH] > 0) & (end.sign * codes < 0) & np.isfinite(rest)
    known, repeated = well_known(codes), np.cumsum(end.counts[:DEPTH], axis=0) > 1
    size = np.abs(codes)
    if end.sign > 0:
        # A negative code among values that are never negative needs less distance.
        one_sided = rest >= 0
        sure = repeated & (
            gap > np.where(one_sided & ~np.isin(size, range(100, 1001, 100)), 1, 3) * spread
        )
        sure |= known & ((gap > 10 * spread) | ((size >= 999) & repeated & one_sided))
        likely = one_sided | (gap > spread)
    else:
        sure = (repeated & (gap > 10 * spread)) | (known & (size >= 999) & (gap > 50 * spread))
        likely = (gap > 3 * spread) & (size >= 999)
    sure &= possible & (spread > 0)
    # A code that is unmistakable in one column is the file's code in the others.
    found = sure | (possible & likely & np.isin(codes, codes[sure]))
    return np.asarray((found * np.arange(1, DEPTH + 1)[:, None]).max(axis=0))
