"""Which line, if any, names the columns."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from pca_core._reading.dialect import Record
from pca_core._reading.names import DATE, Name
from pca_core._reading.numbers import Kind, digits_of, kind_of
from pca_core._reading.sample import Row, Sample
from pca_core.messages import Answer, Doubt, listed

# The largest sample may well come first, so these signs only raise the question.
_HINTS = {"far from the values below", "round and in order"}


def find_header(sample: Sample) -> Row | None:
    """None if the table starts with data. With no numbers to go by, a title is skipped as short."""
    if not sample.numeric:
        return next(row for row in sample.rows if len(row.cells) >= min(sample.fields, 3))
    first = sample.first_data_row()
    if later := _header_below_settings(sample, first):
        return later
    top = sample.rows[first] if first < len(sample.rows) else None
    # Of a title, a band of group names, the names and their units, the names are the first row
    # of the right width that tells the most columns apart.
    best = max(
        _rows_of_words(sample, first),
        key=lambda row: (
            not row.comment,
            _names_in(row, sample),
            -abs(len(row.cells) - sample.fields),
        ),
        default=None,
    )
    if best and best.comment and len(uncommented(best.cells)) != sample.fields:
        best = None
    told_apart = best is not None and _names_in(best, sample) == len(sample.numeric)
    beyond_doubt = (
        best is not None
        and told_apart
        and (len(best.cells) >= sample.fields or top is None or best.line == top.line - 1)
    )
    if (
        top
        and first
        and not told_apart
        and _repeats_under_groups(top, sample.rows[first - 1], sample)
    ):
        return top
    return top if top and not beyond_doubt and _signs_of_names(top, sample) - _HINTS else best


def _repeats_under_groups(row: Row, above: Row, sample: Sample) -> bool:
    """Whether the same numbers, such as two years, stand under each of several names."""
    under = defaultdict(list)
    for group, cell in zip(
        Row(0, continued(above.cells)).at(sample.numeric), row.at(sample.numeric), strict=True
    ):
        under[group].append(cell)
    runs = Counter(tuple(cells) for group, cells in under.items() if kind_of(group) is Kind.WORD)
    return any(
        count > 1 and len(set(run)) == len(run) > 1 and 2 * count * len(run) > len(sample.numeric)
        for run, count in runs.items()
    )


def uncommented(cells: Record) -> Record:
    first = cells[0].lstrip("#/ ")
    return [first, *cells[1:]] if first else cells[1:]


def _names_in(row: Row, sample: Sample) -> int:
    """How many numeric columns the row tells apart, if it could be their header."""
    short = len(row.cells) == sample.fields - 1 and 0 not in sample.numeric
    names = Row(row.line, ["", *row.cells] if short else row.cells).at(sample.numeric)
    worded = any(kind_of(name) is Kind.WORD for name in names)
    corner = names[0] == "" and sample.numeric[0] == 0 and all(row.cells[1:])  # above row numbers
    enough = 2 * (sum(map(bool, names)) + corner) > len(names)
    return len(set(names) - {""}) if worded and enough else 0


def _rows_of_words(sample: Sample, first: int) -> list[Row]:
    """The unbroken run of possible headers that is nearest above the data."""
    run: list[Row] = []
    for row in reversed(sample.rows[:first]):
        possible = _names_in(row, sample) or row.count(Kind.MARK, sample.numeric)
        if run and (row.line < run[0].line - 1 or not possible):
            break
        if _names_in(row, sample) or run:
            run.insert(0, row)
    return [row for row in run if _names_in(row, sample)]


def _header_below_settings(sample: Sample, first: int) -> Row | None:
    """In a narrow table, `name, value` lines pass for data. A header after a gap outranks them."""
    rows, numeric = sample.rows, sample.numeric
    # A block of settings is short, and leaves at least half of the lines to the table.
    for index in range(first + 1, min(first + 30, len(rows) - 2, len(rows) // 2 + 2)):
        row = rows[index]
        after_gap = row.line > rows[index - 1].line + 1
        named = (
            len(row.cells) == sample.fields and row.count(Kind.WORD, numeric) == len(numeric) <= 2
        )
        if after_gap and named and all(row.cells != earlier.cells for earlier in rows[:index]):
            return row
    return None


def sample_names(sample: Sample) -> Row | None:
    """With samples in columns, the line of names is the first whose words all differ."""
    for row in sample.rows[:12]:  # only a title and a few lines of groups can stand above it
        cells = row.at(sample.numeric)
        distinct = len(set(cells)) == len(cells) > 1 and not re.match(DATE, cells[-1])
        if (
            distinct
            and len(row.cells) >= sample.fields - 1
            and row.count(Kind.WORD, sample.numeric) >= len(cells) - 1 > 0
        ):
            return row if row not in sample.body[-1:] else None
    return None


def joined_names(lines: list[Record], main: int, numeric: list[int]) -> Record:
    """The names on the main line, or if those repeat or are blank, those of all the lines together."""
    names = lines[main]
    alone = Row(0, names).at(numeric)
    if len(lines) == 1 or len(set(alone) - {""}) == len(alone):
        return names
    rows = [Row(0, line).at(list(range(len(names)))) for line in lines]
    rows = [*map(continued, rows[:-1]), rows[-1]]
    return [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*rows, strict=True)]


def continued(cells: Record) -> Record:
    """In a line of groups, a name stands for the blanks after it too, as a merged cell does."""
    filled = cells[:1]
    for cell in cells[1:]:
        filled.append(cell or filled[-1])
    return filled


def header_doubts(sample: Sample) -> list[Doubt]:
    """Asks about the first row of a table that is read with no header, if it may be one."""
    first = sample.first_data_row()
    if first == len(sample.rows) or not _signs_of_names(row := sample.rows[first], sample) & _HINTS:
        return []
    answer = Answer("It is the header", {"header_row": row.line}, "Without it")
    return [
        Doubt(
            "header",
            f"Is the first row ({listed(row.cells[:3])}, …) a header?",
            (answer,),
            "It is data",
        )
    ]


def _signs_of_names(row: Row, sample: Sample) -> set[str]:
    """What suggests that a first row of numbers (years, wavelengths, sample codes) names the columns.

    Any sign outside `_HINTS` makes it the header. The least counts of rows and steps keep a sign
    from arising by chance: seven values in random order, for one, are monotonic once in 2,520.
    """
    numeric, rest = sample.numeric, [other for other in sample.body if other.line > row.line]
    columns = [j for j in numeric if kind_of(row.at([j])[0]) is Kind.NUMBER]
    names = [_rough_value(cell) for cell in row.at(columns)]
    if len(rest) < 2 or len(columns) < 2 or len(set(names)) < len(names):
        return set()
    corner = row.cells[0]
    if 0 not in columns and (
        any(map(Name.of(corner).suggests, ("heading", "axis"))) if corner else 0 not in numeric
    ):
        alone = all(other.cells[0] not in ("", corner) for other in rest)
        return {"a heading in the corner"} if alone else set()

    below = [[_rough_value(r.cells[j]) for r in rest if digits_of(r.cells[j])] for j in columns]
    pairs = [(name, values) for name, values in zip(names, below, strict=True) if values]
    # The columns whose first number lies over two ranges from the middle of the others.
    far = sum(abs(name - (max(v) + min(v)) / 2) > 2 * (max(v) - min(v)) for name, v in pairs)
    whole = all(name.is_integer() for name in names)
    above_fractions = whole * sum(not any(x.is_integer() for x in v) for _, v in pairs)
    steps = _steps(row, columns)
    ordered = _one_way(steps)
    even = len(set(steps)) == 1 < len(steps) and all(len(set(_steps(r, columns))) > 1 for r in rest)
    years = whole and all(1800 <= name <= 2100 for name in names)
    signs = {
        "far from the values below": 2 * far >= len(pairs)
        and len(rest) >= 4
        and (whole or ordered),
        "round and in order": whole
        and ordered
        and len(steps) > 1
        and 5 * sum(_one_way(_steps(r, columns)) for r in rest) < len(rest),
        "whole, above fractions": above_fractions >= max(4, 0.9 * len(pairs)),
        "a scale beside a name": ordered and row.count(Kind.WORD, numeric) > 0,
        "far from the values below, beside a name": 0 not in columns
        and kind_of(corner) is Kind.WORD
        and whole
        and far == len(pairs)
        and len(rest) >= 4,
        "years": ordered and years and any(not 1800 <= x <= 2100 for _, v in pairs for x in v),
        "the only ordered row": ordered
        and len(steps) > 5
        and not any(_one_way(_steps(r, columns)) for r in rest),
        "evenly spaced": even and (len(steps) > 3 or far > 0 or above_fractions > 1),
        "0, 1, 2…": even
        and names[:2] == [0, 1]
        and (len(steps) > 2 or above_fractions > 0 or max(below[0], default=0) > 9),
    }
    return {sign for sign, present in signs.items() if present}


def _steps(row: Row, columns: list[int]) -> list[float]:
    return [round(b - a, 6) for a, b in pairwise(map(_rough_value, row.at(columns)))]


def _one_way(steps: list[float]) -> bool:
    return min(steps) > 0 or max(steps) < 0


def _rough_value(cell: str) -> float:
    """Near enough to compare a row with the rest, before the decimal mark is known."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return float(re.sub(r"\D", "", cell)[:18] or 0)
