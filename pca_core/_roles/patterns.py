"""Short ways to name many columns: `A1:O5`, `900:1000` and `N*`."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from pca_core._reading.axis import numbered
from pca_core.messages import PCAError, listed


class Names:
    """A table's column names, to be looked up by name or by pattern."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def matching(self, pattern: str) -> list[int]:
        """The positions of the columns. A column's own name is never a pattern."""
        if pattern in self.position:
            return [self.position[pattern]]
        if not (found := self._range(pattern) or self._wildcard(pattern)):
            raise PCAError(
                f"There is no column {listed([pattern])}. The columns are {listed(self.names, 12)}."
            )
        return found

    def _range(self, pattern: str) -> list[int]:
        for colon in re.finditer(":", pattern):
            ends = pattern[: colon.start()].strip(), pattern[colon.end() :].strip()
            numbers = all(re.fullmatch(r"-?\d+(\.\d+)?", end) for end in ends)
            if numbers and (places := numbered(self.names)) is not None:
                low, high = sorted(map(float, ends))
                return np.flatnonzero((low <= places) & (places <= high)).tolist()
            if all(end in self.position for end in ends):
                first, last = sorted(self.position[end] for end in ends)
                return list(range(first, last + 1))
        return []

    def _wildcard(self, pattern: str) -> list[int]:
        """One star, for any text."""
        start, star, end = pattern.partition("*")
        return [
            j for j, n in enumerate(self.names) if star and n.startswith(start) and n.endswith(end)
        ]

    def shortcuts(self) -> list[str]:
        """Patterns worth offering: runs of numbered names, and starts that several names share.

        One or two columns are as quickly picked by name, and a menu has room for about 30.
        """
        runs = (list(run) for like, run in groupby(self.names, key=_is_numbered) if like)
        starts = Counter(
            re.split(r"(?<=[^\W_][\W_])|(?<=\D)(?=\d)", name)[0] for name in self.names
        )
        return [
            *(f"{run[0]}:{run[-1]}" for run in runs if 3 <= len(run) < len(self.names)),
            *(f"{start}*" for start, count in starts.items() if 3 <= count < len(self.names)),
        ][:30]


def _is_numbered(name: str) -> bool:
    return any(map(str.isdigit, name))
