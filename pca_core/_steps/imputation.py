"""Gaps filled by regularised iterative PCA (Josse and Husson, 2012), as R's missMDA fills them."""

from typing import NamedTuple

import numpy as np

from pca_core._types import Floats, Mask
from pca_core.messages import report_progress

# Cross-validation fills the table once for each rank and fold, so ranks and cells are bounded.
MOST_RANK = 12
_CV_CELLS = 60_000


def highest_rank(shape: tuple[int, ...]) -> int:
    """The noise level is measured on what the rank leaves over, so something must be left."""
    return max(0, min(shape[0] - 2, shape[1] - 1))


class Model(NamedTuple):
    """In units of `(values - mean) / unit`, a row's gaps hold those of `row @ patterns @ patterns.T`."""

    mean: Floats
    unit: Floats
    patterns: Floats

    def fill(self, values: Floats) -> Floats:
        """Solves for the point at which the iteration would come to rest, row by row."""
        filled, identity = values.copy(), np.eye(self.patterns.shape[1])
        for i in np.flatnonzero(np.isnan(values).any(axis=1)):
            gap = np.isnan(values[i])
            seen = np.where(gap, 0, (values[i] - self.mean) / self.unit) @ self.patterns
            unseen = self.patterns[gap]
            scores = np.linalg.lstsq(identity - unseen.T @ unseen, seen, rcond=1e-10)[0]
            filled[i, gap] = (unseen @ scores) * self.unit[gap] + self.mean[gap]
        return filled


def fill(values: Floats, rank: int, power: float) -> tuple[Floats, Model]:
    """A copy of `values` with every NaN replaced. Rank 0 fills with column means.

    Columns are weighed as they will be scaled: by this `power` of their standard deviation.
    """
    gaps, rank = np.isnan(values), min(rank, highest_rank(values.shape))
    filled = _Filler(values, gaps, power)
    # A large table's rounds are dear, and a thousandth of a cell is far below any fill's own error.
    model = filled.converge(
        rank, tolerance=1e-6 if values.size < 1_000_000 else 1e-3, announce=True
    )
    return np.where(gaps, filled.cells * filled.spread + filled.mean, values), model


def choose_rank(values: Floats, power: float) -> int:
    """The rank that best predicts hidden cells. A higher one must gain more than a standard error."""
    rng = np.random.default_rng(0)
    values = _sample(values, rng)
    gaps = np.isnan(values)
    folds = rng.integers(0, 10, values.shape)
    trials = []
    # Each fold hides a tenth of the cells. About 3,000 hidden ones in all tell the ranks apart.
    for fold in range(int(np.clip(30_000 // values.size, 2, 10))):
        hidden = (folds == fold) & ~gaps
        hidden[:, (~gaps & ~hidden).sum(axis=0) < 2] = False
        trials.append((_Filler(values, gaps | hidden, power), hidden))
    unit = _spread(values - np.nanmean(values, axis=0)) ** power

    best, best_errors = 0, np.empty(0)
    for rank in range(min(highest_rank(values.shape), MOST_RANK) + 1):
        report_progress("Choosing how to fill the gaps", rank / MOST_RANK)
        misses = []
        for filler, hidden in trials:
            filler.converge(rank, tolerance=3e-3)  # enough to rank the errors
            misses.append(((filler.cells * filler.spread + filler.mean - values) / unit)[hidden])
        errors = np.concatenate(misses) ** 2
        if len(errors) < 2:
            break
        gain = best_errors - errors if rank else errors
        if rank == 0 or gain.mean() > gain.std() / np.sqrt(len(gain)):
            best, best_errors = rank, errors
        elif rank >= best + 2:
            break
    return best


def _sample(values: Floats, rng: np.random.Generator) -> Floats:
    """A random block of the table, large enough to show its rank."""
    for _ in range(2):
        keep = max(300, _CV_CELLS // min(values.shape))
        if len(values) > keep:
            values = values[np.sort(rng.choice(len(values), keep, replace=False))]
        values = values.T
    return values[:, (~np.isnan(values)).sum(axis=0) >= 2]


def _spread(centred: Floats) -> Floats:
    spread = np.sqrt(np.nanmean(centred**2, axis=0))
    return np.where(spread > 0, spread, 1.0)


class _Filler:
    """The table in working units, `(values - mean) / spread`, with its gaps being refined."""

    def __init__(self, values: Floats, gaps: Mask, power: float) -> None:
        self.power = power
        self.where = np.flatnonzero(gaps)
        self.cells = np.array(values, order="C")
        self.cells.flat[self.where] = np.nan
        self.mean = np.nanmean(self.cells, axis=0)
        self.cells -= self.mean
        self.spread = _spread(self.cells) ** power if power else np.ones(len(self.mean))
        self.cells /= self.spread
        self.cells.flat[self.where] = 0

    def converge(self, rank: int, tolerance: float, announce: bool = False) -> Model:
        """Refills the gaps until they move by less than `tolerance` of a typical cell."""
        if rank == 0 or len(self.where) == 0:
            return Model(self.mean, self.spread, np.empty((len(self.mean), 0)))
        cells, flat = self.cells, self.cells.reshape(-1)
        n, p = cells.shape
        # The leading axes change little between rounds, so one power step a round tracks them.
        # Six spare axes speed that up, and the first of them bounds the noise.
        axes = np.random.default_rng(0).standard_normal((p, min(rank + 6, n, p)))
        for _ in range(2):
            axes = np.linalg.qr(cells.T @ (cells @ axes)).Q
        for done in range(1000):
            if announce:
                report_progress("Filling the gaps", done / (done + 10))
            centre = np.ones(n) @ cells / n
            squares = np.maximum(np.einsum("ij,ij->j", cells, cells) - n * centre**2, 0)
            deviation = np.sqrt(np.where(squares > 0, squares / n, 1)) * self.spread
            unit = deviation**self.power / self.spread
            total = float((squares / unit**2).sum())
            weights = axes / unit[:, None]
            scores = cells @ weights - centre @ weights
            variances, turn = np.linalg.eigh(scores.T @ scores)
            variances, turn = np.maximum(variances[::-1], 1e-300), turn[:, ::-1]
            # The regularisation: each component is shrunk by the share of it that is noise.
            noise = (total - variances[:rank].sum()) * n * p / min(p, n - 1)
            noise = np.clip(noise / ((n - 1 - rank) * (p - rank)), 0, variances[rank])
            shrunk = turn[:, :rank] * np.sqrt(1 - noise / variances[:rank])
            patterns = axes @ shrunk
            guess = self._at_gaps(scores @ shrunk, patterns * unit[:, None], centre)
            moved = np.mean((guess - flat[self.where]) ** 2)
            axes = np.linalg.qr((cells.T @ scores) / unit[:, None]).Q
            flat[self.where] = guess
            if moved <= tolerance**2 * total / (n * p):
                break
        return Model(self.mean + centre * self.spread, unit * self.spread, patterns)

    def _at_gaps(self, scores: Floats, patterns: Floats, centre: Floats) -> Floats:
        rebuilt = (scores @ patterns.T).reshape(-1)[self.where]
        return np.asarray(rebuilt + centre[self.where % len(centre)])
