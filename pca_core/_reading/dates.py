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
    "%y-%m-%d",
)  # fmt: skip
_CLOCK = r"(\d{1,2}):(\d{2})(?::(\d{2}(?:\.\d+)?))? ?([AaPp][Mm])?"
_PERIOD = r"|^\d{4}[- ]?[QM]\d|^Q\d[- ]\d{4}$|^\d\d?[-/.]\d{4}$"
# Two digits are a year from 1935 to 2034.
_LAST_SHORT_YEAR = 2034
_DAY = 86_400
# A spreadsheet's day number for 1 January 1970.
_SPREADSHEET_1970 = 25_569
# Dates are looked for in this many first columns and in the last two, so a wide table costs no more.
_EDGE = 12
# A format is chosen on this many dates. Over a year of days shows which number is the month.
_JUDGED = 400


@dataclass(frozen=True, eq=False)
class Dates:
    column: str
    seconds: Floats
    """Since 1970, for each row; NaN where a cell is no date."""


def are_years(low: float, high: float) -> bool:
    """Whether numbers in this range can be calendar years, of records or of forecasts."""
    return bool(1500 <= low <= high <= 2100)


def are_yyyymmdd(low: float, high: float) -> bool:
    """Whether numbers in this range can be dates such as 20200131, from 1800 to 2100."""
    return bool(18_000_101 <= low < high <= 21_001_231)


def ticks_per_second(low: float, high: float) -> float | None:
    """The unit, from seconds to nanoseconds since 1970, that puts this range in 1979 to 2096."""
    return next((unit for unit in (1, 1e3, 1e6, 1e9) if 3e8 * unit < low < high < 4e9 * unit), None)


def dates_of(table: Table) -> Dates | None:
    """From a column of dates near an edge, with the time of day or the month from another column."""
    width, head = len(table.names), table.head(20)
    edges = [j for j in range(width) if j < _EDGE or j >= width - 2]
    worded = set(head.words["column"])
    texts = [j for j in edges if j in worded]
    for j in texts:
        if _mostly(head.text(j), DATE + _PERIOD) and (
            (seconds := _written(table.text(j))) is not None
        ):
            clocks = [other for other in texts if _mostly(head.text(other), f"^{_CLOCK}$")]
            clock = _time_of_day(table.text(clocks[0] if clocks else j))
            return Dates(table.names[j], seconds + clock + _finer(table, edges, "hour"))
    found = next(_counted(table, [j for j in edges if j not in worded], edges), None)
    return found and Dates(found.column, found.seconds + _finer(table, edges, "hour"))


def _part(table: Table, columns: list[int], name: str) -> Floats | None:
    """The column of this name as numbers, also where it holds Mar or Q1."""
    j = next((j for j in columns if Name.of(table.names[j]).words == name), None)
    if j is None or not np.isnan(table.values[:, j]).all():
        return None if j is None else table.values[:, j]
    text = table.text(j)
    month = ("2000-1-" + text).str.to_date("%Y-%d-%B", strict=False).dt.month()
    return month.cast(pl.Float64).fill_null(text.str.extract(r"(\d+)").cast(pl.Float64)).to_numpy()


def _finer(table: Table, columns: list[int], name: str) -> Floats | int:
    """Seconds, from a column of hours or weeks."""
    part = _part(table, columns, name)
    return (
        0
        if part is None
        else np.nan_to_num(part * 3600 if name == "hour" else (part - 1) * 7 * _DAY)
    )


def _mostly(cells: pl.Series, pattern: str) -> bool:
    return 2 * int(cells.str.contains(pattern).sum()) > len(cells)


def _written(text: pl.Series) -> Floats | None:
    """Each date's midnight in seconds since 1970; None unless one format fits most cells."""
    days = text.str.replace(r"[T ]?\d{1,2}:\d{2}.*", "")
    distinct = days.drop_nulls().unique(maintain_order=True)
    plain = _dashed(distinct)
    some = plain.head(_JUDGED)

    def misfit(form: str) -> tuple[int, float]:
        """How many cells do not fit, and how uneven the steps are: swapping day and month jumps."""
        dates = _parsed(some, form)
        years = dates.dt.year().to_numpy()
        steps = np.diff(dates.cast(pl.Float64).to_numpy())
        return int((~(years > 1000)).sum()), float(
            np.nansum(np.abs(steps - np.nanmean([*steps, 0])))
        )

    form = min(_FORMATS, key=misfit)
    if 2 * misfit(form)[0] >= len(some):
        return None
    found = _parsed(plain, form).cast(pl.Float64)
    return np.asarray(days.replace_strict(distinct, found, default=None).to_numpy() * _DAY)


def _parsed(days: pl.Series, form: str) -> pl.Series:
    dates = days.str.to_date(form, strict=False)
    if "%y" not in form:
        return dates
    return dates.dt.offset_by("-100y").zip_with(
        (dates.dt.year() > _LAST_SHORT_YEAR).fill_null(False), dates
    )


def _dashed(days: pl.Series) -> pl.Series:
    """2020/3/1 becomes 2020-3-1, and a month or a quarter its first day."""
    days = days.str.strip_chars().str.replace_all(r"[-/., ]+", "-")
    if days.head(_JUDGED).str.contains(r"-.+-").all():
        return days
    days = days.str.replace(r"^([Qq]\d|\d\d?)-(\d{4})$", "$2-$1")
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


def _counted(table: Table, columns: list[int], edges: list[int]) -> Iterator[Dates]:
    """Dates as numbers: 20200131, 202001, seconds since 1970, a spreadsheet's days, or years."""
    names = {j: Name.of(table.names[j]) for j in columns}
    for j, name in names.items():
        if not (name.suggests("date") or name.suggests("year")):
            continue
        values, title = table.values[:, j], table.names[j]
        low = float(np.fmin.reduce(values, initial=np.inf))
        high = float(np.fmax.reduce(values, initial=-np.inf))
        if are_yyyymmdd(low, high):
            yield Dates(title, _calendar(values // 10_000, values // 100 % 100, values % 100))
        elif are_yyyymmdd(100 * low + 1, 100 * high + 1):  # months, given their first day
            yield Dates(title, _calendar(values // 100, values % 100))
        elif are_years(low, high) and "per" not in name.words.split():
            quarter, month, day = (
                _part(table, edges, part) for part in ("quarter", "month", "day")
            )
            weeks = _finer(table, edges, "week") if month is None else 0
            if month is None:
                month = np.ones(1) if quarter is None or np.any(weeks) else 3 * quarter - 2
            start = _calendar(values // 1, month, 1 if day is None else day)
            yield Dates(title, start + weeks + values % 1 * 365 * _DAY)
        elif 9_999 < low < high < 100_000 and "dat" in name.words:
            yield Dates(title, (values - _SPREADSHEET_1970) * _DAY)
        elif ticks := ticks_per_second(low, high):
            yield Dates(title, values / ticks)


def _calendar(year: Floats, month: Floats, day: Floats | int = 1) -> Floats:
    """Seconds since 1970. Adding `0 * months` restores the NaNs that the integers cannot hold."""
    months = 12 * (year - 1970) + month - 1
    first = np.nan_to_num(months).round().astype(np.int64).astype("datetime64[M]")
    return np.asarray(
        (first.astype("datetime64[D]").astype(np.float64) + day - 1 + 0 * months) * _DAY
    )
