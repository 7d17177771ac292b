"""When each row of a table was measured."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from pca_core._reading.names import DATE, Name
from pca_core._reading.table import Table
from pca_core._types import Floats

# After every run of separators has become one dash. Where two fit, the dates' order decides.
_FORMATS = (
    "%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%m-%d-%y", "%d-%m-%y", "%d-%B-%Y", "%B-%d-%Y", "%d-%B-%y",
)  # fmt: skip
_CLOCK = r"(\d{1,2}):(\d{2})(?::(\d{2}(?:\.\d+)?))? ?([AaPp][Mm])?"
_DAY, _EDGE, _JUDGED = 86_400, 12, 400


@dataclass(frozen=True, eq=False)
class Dates:
    column: str
    seconds: Floats
    """Since 1970, for each row; NaN where a cell is no date."""


def dates_of(table: Table) -> Dates | None:
    """From a column of dates near an edge, with the time of day or the month from another column."""
    width, head = len(table.names), table.head(20)
    edges = [j for j in range(width) if j < _EDGE or j >= width - 2]
    worded = set(head.words["column"])
    texts = [j for j in edges if j in worded]
    for j in texts:
        if _mostly(head.text(j), DATE + r"|^\d{4} ?[QM]\d") and (
            (seconds := _written(table.text(j))) is not None
        ):
            clocks = [other for other in texts if _mostly(head.text(other), f"^{_CLOCK}$")]
            clock = _time_of_day(table.text(clocks[0] if clocks else j))
            return Dates(table.names[j], seconds + clock)
    return next(_counted(table, [j for j in edges if j not in worded]), None)


def _mostly(cells: pl.Series, pattern: str) -> bool:
    return 2 * int(cells.str.contains(pattern).sum()) > len(cells)


def _written(text: pl.Series) -> Floats | None:
    days = text.str.replace(r"[T ]?\d{1,2}:\d{2}.*", "")
    distinct = days.drop_nulls().unique(maintain_order=True)
    plain = _dashed(distinct)
    some = plain.head(_JUDGED)

    def misfit(form: str) -> tuple[int, float]:
        """Cells that are no such date; then the usual step, which is a day and not a month."""
        dates = some.str.to_date(form, strict=False)
        years = dates.dt.year().to_numpy()
        steps = np.diff(dates.cast(pl.Float64).to_numpy())
        return int((~(years > 1000)).sum()), float(
            np.nansum(np.abs(steps - np.nanmean([*steps, 0])))
        )

    form = min(_FORMATS, key=misfit)
    if 2 * misfit(form)[0] >= len(some):
        return None
    found = plain.str.to_date(form, strict=False).cast(pl.Float64)
    return np.asarray(days.replace_strict(distinct, found, default=None).to_numpy() * _DAY)


def _dashed(days: pl.Series) -> pl.Series:
    """2020/3/1 becomes 2020-3-1, and a month or a quarter its first day."""
    days = days.str.strip_chars().str.replace_all(r"[-/., ]+", "-")
    if days.head(_JUDGED).str.contains(r"-.+-").all():
        return days
    for quarter in range(4):
        days = days.str.replace(rf"-?[Qq]{quarter + 1}$", f"-{3 * quarter + 1}")
    days = days.str.replace(r"^(\d{4})[-M](\d\d?)$", "$1-$2-1")
    return days.str.replace(r"^([A-Za-z]+-\d+)$", "1-$1")


def _time_of_day(text: pl.Series) -> Floats | float:
    if not text.head(_JUDGED).str.contains(":").any():
        return 0.0
    hour, minute, second, half = text.str.extract_groups(_CLOCK).struct.unnest()
    hours, minutes, seconds = (
        p.cast(pl.Float64).fill_null(0).to_numpy() for p in (hour, minute, second)
    )
    afternoon = (half.str.to_lowercase() == "pm").fill_null(False).to_numpy()
    hours = np.where(half.is_null().to_numpy(), hours, hours % 12 + 12 * afternoon)
    return np.asarray(3600 * hours + 60 * minutes + seconds)


def _counted(table: Table, columns: list[int]) -> Iterator[Dates]:
    """Dates as numbers: 20200131, 202001, seconds since 1970, a spreadsheet's days, or years."""
    names = {j: Name.of(table.names[j]) for j in columns}
    parts = {name.words: table.values[:, j] for j, name in names.items()}
    for j, name in names.items():
        if not (name.suggests("date") or name.suggests("year")):
            continue
        values, title = table.values[:, j], table.names[j]
        low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
        if 18_000_101 <= low < high <= 21_001_231:
            yield Dates(title, _calendar(values // 10_000, values // 100 % 100, values % 100))
        elif 180_001 <= low < high <= 210_012:
            yield Dates(title, _calendar(values // 100, values % 100))
        elif 1500 <= low <= high <= 2100 and "per" not in name.words.split():
            month = parts.get("month", 3 * parts.get("quarter", np.ones(1)) - 2)
            yield Dates(title, _calendar(values, month, parts.get("day", 1)))
        elif 9_999 < low < high < 100_000 and "dat" in name.words:
            yield Dates(title, (values - 25_569) * _DAY)
        elif units := [u for u in (1, 1e3, 1e6, 1e9) if 3e8 * u < low < high < 4e9 * u]:
            yield Dates(title, values / units[0])


def _calendar(year: Floats, month: Floats, day: Floats | int = 1) -> Floats:
    months = 12 * (year - 1970) + month - 1
    first = np.nan_to_num(months).round().astype(np.int64).astype("datetime64[M]")
    return np.asarray(
        (first.astype("datetime64[D]").astype(np.float64) + day - 1 + 0 * months) * _DAY
    )
