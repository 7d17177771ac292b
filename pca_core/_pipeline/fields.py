"""Kinds of data whose first component is an artefact, unless they get their field's transform.

A threshold here only decides whether the user is asked, so each is a rule of thumb.
"""

from collections.abc import Iterator

import numpy as np

from pca_core._reading.axis import axis_of
from pca_core._reading.dates import dates_of
from pca_core._solver.decomposition import Decomposition
from pca_core._steps.step import Cells
from pca_core._steps.transforms.menu import recipe, total_among
from pca_core._types import Floats
from pca_core.messages import Add, Answer, Doubt, listed

# So many rows and cells show any of these patterns.
_MOST_ROWS, _MOST_CELLS = 2_000, 500_000
# Fewer columns are more likely separate measurements than a spectrum or a table of counts.
_FEWEST_WAVELENGTHS = _FEWEST_COUNTED = 20
# The genes that DESeq2's plotPCA keeps.
_USUAL_TOP = 500


def field_doubts(cells: Cells, result: Decomposition) -> list[Doubt]:
    """For cells that have had no transform. A table is of one field at most."""
    rows = max(12, min(_MOST_ROWS, _MOST_CELLS // len(cells.names)))
    sample = cells.values[:: -(-len(cells.rows) // rows)]
    if min(sample.shape) < 3 or not np.abs(sample).max() < 1e80:  # fourth powers would overflow
        return []
    first = result.project(sample, result.components[:1])[:, 0]
    kinds = (
        _counts(sample, first),
        _compositions(sample),
        _series(cells),
        _spectra(cells.names, sample, first),
    )
    return next(filter(None, map(list, kinds)), [])


def _follows(first: Floats, other: Floats) -> float:
    """The squared correlation of PC1's scores with `other`; 0 if either is constant."""
    a, b = first - first.mean(), other - other.mean()
    return float((a @ b) ** 2 / ((a @ a) * (b @ b) or np.inf))


def _counts(sample: Floats, first: Floats) -> Iterator[Doubt]:
    """Whole numbers, with columns that are rare and others that are common.

    Ratings have no large values, and whole-number lengths no small ones.
    """
    width, totals = sample.shape[1], sample.sum(axis=1)
    if width < _FEWEST_COUNTED or sample.min() < 0 or (sample != np.rint(sample)).any():
        return
    rare, common = np.quantile(sample.mean(axis=0), [0.1, 0.99])
    # Over 500 columns are genes or taxa, even if a filter has taken out the low counts.
    like_counts = (
        common > 10 * rare
        and (sample.max(axis=0) > 20).sum() >= 10
        and (sample.min() <= 2 or width > 500)
    )
    # It is worth asking once the totals explain most of PC1.
    if like_counts and totals.min() > 0 and (r2 := _follows(first, totals)) >= 0.5:
        top = {"top": _USUAL_TOP} if width > 2 * _USUAL_TOP else {}
        lead = f"As log counts per million{f', with the {_USUAL_TOP} most variable columns' * bool(top)},"
        answer = Answer("Treat as counts", recipe("log-cpm", **top), lead)
        ask = f"Are these counts? PC1 follows each row's total (r² {r2:.2f})."
        yield Doubt("counts", ask, (answer,), "Leave them")


def _compositions(sample: Floats) -> Iterator[Doubt]:
    """Rows that all have one sum, but for rounding.

    Ranks and dummies do too, so the rows must hold different values, and columns more than two.
    """
    if (total := total_among(sample)) is not None:
        sample = np.delete(sample, total, axis=1)
    totals = sample.sum(axis=1)
    whole = np.median(totals)
    miss = np.quantile(np.abs(totals - whole), 0.9)
    # Shares rounded to whole percents miss by about 1.5%. Columns that merely have large means also
    # have nearly even totals, so the miss must be far under what unrelated columns would give.
    if sample.min() < 0 or miss > 0.015 * whole or miss > 0.2 * np.sqrt(sample.var(axis=0).sum()):
        return
    varied = (np.diff(np.sort(sample[:, :50], axis=0), axis=0) > 0).sum(axis=0) > 1
    if varied.sum() >= 3 and np.ptp(np.sort(sample[:50], axis=1), axis=0).any():
        answer = Answer("Use log-ratios", recipe("clr"), "As centred log-ratios,")
        ask = (
            f"Are these parts of a whole? Each row sums to {whole:,.7g}, which forces correlations."
        )
        yield Doubt("parts", ask, (answer,), "Leave them")


def _series(cells: Cells) -> Iterator[Doubt]:
    """Columns that wander: neighbouring rows are alike, and the less so the further apart.

    In a table that is only sorted, rows four apart differ hardly more than neighbours. In one that
    is grouped, most neighbours do not differ at all.
    """
    values = cells.values[:_MOST_ROWS, :: 1 + len(cells.names) // 50]
    dates = dates_of(cells.table.head(int(cells.rows[len(values) - 1]) + 1))
    if dates:
        values = values[np.argsort(dates.seconds[cells.rows[: len(values)]], kind="stable")]
    if len(values) < (50 if dates else 100):  # in a short series, anything may pass for a trend
        return
    near, far = (((values[lag:] - values[:-lag]) ** 2).mean(axis=0) for lag in (1, 4))
    moving = (values[1:] != values[:-1]).mean(axis=0) > 0.5
    # A `near` of 0.2 variances is an autocorrelation of 0.9. For a random walk `far` is 4 × `near`,
    # and for noise on a trend they are equal. A quarter of the columns may be of another kind.
    if (moving & (near < 0.2 * values.var(axis=0)) & (far > 2 * near)).mean() < 0.75:
        return
    # Columns of one size, with changes of one size, share a unit, as the yields of a curve do.
    sizes, positive = np.abs(values).mean(axis=0), values.min() > 0
    one_unit = sizes.max() < 3 * sizes.min() and near.max() < 4 * near.min()
    changes = recipe("changes", **({"scale": "none"} if one_unit else {}))
    answers = [
        Answer("Use changes", changes, "On changes, only centred," if one_unit else "On changes,"),
        Answer("Use returns", recipe("returns"), "On log returns,"),
    ]
    # Rates stay in the tens. Anything larger that is never negative is a price or an amount.
    prices = positive and sizes.max() > 25
    ask = "Are these series in time? The columns wander, so PC1 is mostly their trend."
    yield Doubt("series", ask, tuple(answers[::-1] if prices else answers), "Keep the levels")


def _spectra(names: tuple[str, ...], sample: Floats, first: Floats) -> Iterator[Doubt]:
    """Many columns along an axis that is no calendar."""
    places = axis_of(names)
    if places is None or (on_axis := ~np.isnan(places)).sum() < _FEWEST_WAVELENGTHS:
        return
    known = places[on_axis]
    # Years, one, five or ten apart.
    if (
        known.min() >= 1800
        and known.max() <= 2100
        and np.median(np.abs(np.diff(known))) in (1, 5, 10)
    ):
        return
    # A real constituent raises a row's mean too, so the bar is higher than for counts.
    if (r2 := _follows(first, sample[:, on_axis].mean(axis=1))) >= 0.8:
        answers = (
            Answer(
                "Second derivative", recipe("second-derivative"), "After the second derivative,"
            ),
            Answer("SNV", recipe("snv"), "As standard normal variates,"),
        )
        ask = f"Are these spectra? PC1 follows each row's baseline (r² {r2:.2f})."
        yield Doubt("spectra", ask, answers, "Leave them")
    if beside := tuple(np.compress(~on_axis, names).tolist()):
        changes = {"supplementary": Add(beside), "scale": "none"}
        answer = Answer("Set aside", changes, "With the spectrum alone, only centred,")
        ask = f"Should what is no part of the spectrum be analysed with it ({listed(beside, 3)})?"
        yield Doubt("beside", ask, (answer,), "Keep")
