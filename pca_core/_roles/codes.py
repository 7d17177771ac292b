"""Numbers such as -999 that stand for a missing value."""

from dataclasses import dataclass

import numpy as np

from pca_core._roles.extremes import DEPTH, Extreme, well_known
from pca_core._roles.profile import Profile
from pca_core._types import Floats, Ints, Mask

# Rating scales run to 10 at most. With fewer answers a level, a gap in one may be chance.
_TOP_OF_SCALE, _ANSWERS_A_LEVEL = 10, 4


@dataclass(frozen=True)
class Codes:
    values: Floats
    """A column of codes for each column of the table, padded with NaN."""
    count: Ints
    """How many cells of each column hold a code."""
    low: Floats
    """Each column's least and greatest value, codes aside."""
    high: Floats


def find_codes(profile: Profile, keep: bool) -> Codes:
    """The codes that the values prove; none if the user chose to `keep` them as values."""
    values, counts, ends = [], [], []
    for end, other in ((profile.low, profile.high), (profile.high, profile.low)):
        depth = _depth(_proved(_Candidates.of(end, other, profile))) * (not keep)
        found = np.arange(DEPTH + 1)[:, None] < depth
        values.append(np.where(found, end.sign * end.values, np.nan))
        counts.append((found * end.counts).sum(axis=0))
        ends.append(end.sign * np.take_along_axis(end.values, depth[None], axis=0)[0])
    return Codes(np.vstack(values), counts[0] + counts[1], ends[0], ends[1])


def doubtful_codes(profile: Profile, known: Codes) -> tuple[Floats, Ints]:
    """Values that look like codes and stand apart, but may be real; and how often each occurs."""
    values, counts = [], []
    for end, other in ((profile.low, profile.high), (profile.high, profile.low)):
        found = _Candidates.of(end, other, profile)
        # How many times the range of the other values a candidate must lie from them. The less
        # it looks like a code (well known and repeated, only repeated, single), the further.
        ranges = np.where(found.repeated, np.where(well_known(found.codes), 0.5, 1), 3)
        # A 9 or a -1 is too near for that. It is suspect only beside a rating scale, with unused
        # levels in between: one if it recurs, else three. A column from 0 is likelier a count.
        small = (
            found.off_the_scale & (found.gap >= np.where(found.repeated, 2, 4)) & (known.low != 0)
        )
        apart = found.possible & np.where(
            _is_small(found.codes), small, found.gap > ranges * found.spread
        )
        doubtful = (np.arange(DEPTH)[:, None] < _depth(apart)) & ~(
            found.codes[:, None] == known.values
        ).any(axis=1)
        values.append(np.where(doubtful, found.codes, np.nan))
        counts.append(end.counts[:DEPTH])
    return np.vstack(values), np.vstack(counts)


@dataclass(frozen=True)
class _Candidates:
    """The outermost values at one end of each column, compared with the values further in.

    Each array has a row for each of the `DEPTH` outermost values, and a column for each column.
    """

    codes: Floats
    possible: Mask
    """A usual code, at the end that suits its sign, in a column whose other values vary."""
    repeated: Mask
    """It and the values beyond it fill more than one cell."""
    gap: Floats
    """The distance to the next value further in."""
    spread: Floats
    """The range of the values further in."""
    impossible_sign: Mask
    """A negative value among others that never are."""
    off_the_scale: Mask
    """The others are a rating scale: a few whole numbers, with many answers each."""

    @classmethod
    def of(cls, end: Extreme, other: Extreme, profile: Profile) -> _Candidates:
        codes, rest = end.sign * end.values[:DEPTH], end.values[1:]
        far_side = -np.max(other.values, axis=0, initial=-np.inf, where=np.isfinite(other.values))
        with np.errstate(invalid="ignore"):
            gap = rest - end.values[:DEPTH]
            # The other end may hold codes too, so the range ends at its first value that is none.
            # If that leaves no range, it ends at the outermost value there.
            spread = np.where(far_side > rest, far_side, -other.values[0]) - rest
            possible = (
                (end.counts[:DEPTH] > 0) & (end.sign * codes < 0) & np.isfinite(rest) & (spread > 0)
            )
        scale = (
            profile.whole
            & (np.abs(rest) <= _TOP_OF_SCALE)
            & (spread <= _TOP_OF_SCALE)
            & (profile.numbers >= _ANSWERS_A_LEVEL * (spread + 1))
        )
        repeated = np.cumsum(end.counts[:DEPTH], axis=0) > 1
        return cls(codes, possible, repeated, gap, spread, (codes < 0) & (rest >= 0), scale)


def _proved(found: _Candidates) -> Mask:
    """Which candidates are codes beyond doubt.

    A gap is measured in ranges of the other values. The multiples are judgements, set high because
    a wrong verdict deletes data, while a missed code is still asked about. The more readily a value
    could be real, the larger its multiple.
    """
    size, gap, spread = np.abs(found.codes), found.gap, found.spread
    known, hundreds = well_known(found.codes), np.isin(size, range(100, 1001, 100))
    # A real outlier seldom lands on a usual code, and still less often twice.
    far = (gap > 10 * spread) & ((found.repeated & ~hundreds) | (known & (found.codes < 0)))
    # A single positive one, such as 999, may be the tail of a skewed column.
    far |= known & (size >= 999) & (gap > 50 * spread)
    # Small counts look like a rating scale but have a tail, so a high code must be further off.
    off_scale = found.off_the_scale & (gap > np.where(found.impossible_sign, 1, 5) * spread)
    # A recurring negative code in a column that is otherwise never negative.
    negative = found.impossible_sign & found.repeated & ~hundreds & ((size >= 999) | (gap > spread))
    # A round loss such as -200 can be real, but not again and again in several columns.
    apart = found.possible & found.repeated & hundreds & (gap > 3 * spread)
    values, columns = np.unique(found.codes[apart], return_counts=True)
    sure = (
        found.possible
        & ~_is_small(found.codes)
        & (far | off_scale | negative | (apart & np.isin(found.codes, values[columns > 1])))
    )
    # A code that is unmistakable in one column is the file's code in the others.
    likely = np.where(
        found.codes < 0, found.impossible_sign | (gap > spread), (gap > 3 * spread) & (size >= 999)
    )
    return np.asarray(sure | (found.possible & likely & np.isin(found.codes, found.codes[sure])))


def _is_small(codes: Floats) -> Mask:
    """These are real values so often that they are only ever asked about."""
    return np.isin(codes, (-1, 9))


def _depth(codes: Mask) -> Ints:
    """How many of the values at one end are codes: all that lie beyond one are too."""
    return np.asarray((codes * np.arange(1, DEPTH + 1)[:, None]).max(axis=0))
