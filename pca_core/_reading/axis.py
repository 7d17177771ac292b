"""Column names that are places on an axis, as wavelengths are."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from pca_core._types import Floats

_NUMBERED = re.compile(r"(\D*?)((?:^-)?\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?)(.*)")
# Fewer columns are better read one by one than as a curve.
_FEWEST = 8
# Larger numbers are accessions, such as GSM1275862.
_LARGEST = 1e5


def numbered(names: Sequence[str]) -> Floats | None:
    """The number in each name, if two in three differ only in that; NaN for the others."""
    # Up to 200 names decide, which spares most wide tables a match for each of theirs.
    some = [_NUMBERED.fullmatch(name) for name in names[:: 1 + len(names) // 200]]
    forms = Counter((match[1], match[3]) for match in some if match)
    if not forms or 3 * max(forms.values()) < 2 * len(some):
        return None
    form = forms.most_common(1)[0][0]
    return np.array(
        [
            float(match[2].replace(",", ".")) if match and match.group(1, 3) == form else np.nan
            for match in map(_NUMBERED.fullmatch, names)
        ]
    )


def axis_of(names: Sequence[str]) -> Floats | None:
    """As `numbered`, but None if the numbers only count or identify, as in V1 or ENSG00000000003."""
    middle = _NUMBERED.fullmatch(names[len(names) // 2]) if len(names) >= _FEWEST else None
    if not middle or re.match(r"0\d", middle[2]) or (places := numbered(names)) is None:
        return None
    known = np.sort(places[~np.isnan(places)])
    steps = np.diff(known)
    if len(known) < _FEWEST or known[-1] >= _LARGEST or not steps.all():
        return None
    # Steps of one only count if they start low or are few: Q101 to Q125 are items, but X400 to
    # X700 are nanometres.
    counting = np.median(steps) == 1 and (known[0] < 100 or len(known) < 60)
    # An axis may skip a point (a step of two), and have a few bands cut out of it.
    even = np.mean(steps < 2.5 * np.median(steps)) > 0.9
    return places if not middle[1] or (even and not counting) else None


def curve_of(names: Sequence[str]) -> Floats | None:
    """Each column's place, if all of them lie on one axis."""
    places = axis_of(names)
    return None if places is None or np.isnan(places).any() else places
