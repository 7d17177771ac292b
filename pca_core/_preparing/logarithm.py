"""The log transform, and when to offer it."""

from dataclasses import dataclass

import numpy as np

from pca_core._types import Floats
from pca_core.messages import Note, counted, listed


@dataclass(frozen=True)
class Logarithm:
    shift: Floats
    """What is added to each column first; NaN for a column that is left as it is."""

    @classmethod
    def for_(cls, values: Floats) -> "Logarithm":
        least = np.fmin.reduce(values, axis=0)
        shift = np.where(least < 0, np.nan, 0.0)
        if (zeros := least == 0).any():
            columns = values[:, zeros]
            if not (np.abs(columns - np.rint(columns)) > 0).any():
                # Counts all get the same 1, so that their columns stay comparable.
                whole = ~(np.abs(values - np.rint(values)) > 0).any(axis=0)
                shift[whole] += 1
            else:
                shift[zeros] = np.min(columns, axis=0, where=columns > 0, initial=np.inf) / 2
        return cls(shift)

    @property
    def applies(self) -> bool:
        return not np.isnan(self.shift).all()

    def apply(self, values: Floats) -> Floats:
        """Base-2 logarithms. A value that has none, in new rows, becomes a gap."""
        shifted = values + self.shift
        logged = np.log2(shifted, out=np.full_like(shifted, np.nan), where=shifted > 0)
        return np.where(np.isnan(self.shift), values, logged)

    def describe(self, names: tuple[str, ...]) -> str:
        if not self.applies:
            return "No logarithms were taken: every column has negative values."
        text = "Values were replaced by their base-2 logarithms."
        if shifted := int((self.shift > 0).sum()):
            ones = (self.shift[self.shift > 0] == 1).all()
            added = "1" if ones else "half the column's smallest positive value"
            text += f" Zero has no logarithm, so {added} was first added in {counted(shifted, 'column')}."
        if negative := [names[j] for j in np.flatnonzero(np.isnan(self.shift))]:
            text += f" Columns with negative values were left as they are: {listed(negative)}."
        return text

    def note(self, names: tuple[str, ...]) -> Note:
        partly = bool(np.isnan(self.shift).any())
        return Note(self.describe(names), "Undo", {"log": False}, prominent=partly)


def offer_log(values: Floats) -> list[Note]:
    """A suggestion, if the values are never negative and mostly have a long right tail."""
    sample = values[:: 1 + len(values) // 1000, :: 1 + values.shape[1] // 100]
    if len(sample) < 6 or sample.min() < 0 or np.abs(sample).max() > 1e80:
        return []
    # With few rows no column can show much skew, but a wide table's rows can.
    sample = sample.T if values.shape[1] > 10 * len(values) and len(values) < 100 else sample
    centred = sample - sample.mean(axis=0)
    skewed = (centred**3).mean(axis=0) > 2 * (centred**2).mean(axis=0) ** 1.5
    if (skewed & (np.median(sample, axis=0) > 0)).mean() < 0.6:
        return []
    text = "The values are heavily skewed, so a few large ones steer the result. Logarithms may suit them."
    return [Note(text, "Take logarithms", {"log": True}, prominent=True)]
