"""What a cell holds: a number as people write them, a mark for a missing value, or a word."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum
from functools import lru_cache
from itertools import chain

import numpy as np
import polars as pl

from pca_core._reading.choices import DecimalMark, Reading
from pca_core._reading.table import WORDS, Table
from pca_core._types import Floats
from pca_core.messages import Answer, Doubt

# These patterns serve both Python, on a sample of lines, and Polars, on whole columns.
_UNIT = r"(?:(?:US|R|A|C)?\$|[€£¥₹₩₽₺%‰]|USD|EUR|GBP|CHF|kr\.?|zł)"
# A number with a sign, currency, percent or brackets. The groups are: 1 an opening bracket, 2 a
# sign, 3 a sign or bracket after the currency, 4 the digits, 5 a closing bracket, 6 a last minus.
_DRESSED = (
    rf"""^(?:'|=")?(\(?)([-+−–]?)\s*{_UNIT}?\s*([-+−–(]?)"""
    rf"""([0-9.,](?:[0-9.,'’\s]*[0-9.,])?(?:[eE][-+−]?[0-9]+|[dD][-+][0-9]+)?)\s*{_UNIT}?(\)?)\s*{_UNIT}?(-?)"?$"""
)
_ACCOUNTING_ZERO = r"^(?:[$€£¥]\s*-|-\s*[$€£¥])$"
_MARK = (
    r"(?i)^(?:n[./]?[ad]\.?|nan|nat|null|none|nil|missing|unknown|undefined|undetermined|<na>|"
    r"not (?:available|detected|measured|applicable)|[bk]\.?[da]\.?l?\.?|n\.?[mrsv]\.?|n\.[bnq]\.?|<? ?lo[dq]|"
    r"[-–—_.?*/…:#]+|[-+−]?(?:inf|infinity|∞)|#[a-z0-9/]+[!?]|#n/?[av]|\\n|"
    r"[<>≤≥]=? ?[0-9.,]+(?:e[-+]?[0-9]+)?)$"
)


def _grammar(decimal: str) -> str:
    """The pattern of an unsigned number with this decimal mark, its thousands grouped or not."""
    group = "," if decimal == "." else r"\."
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{group}'’\s][0-9]{{3}})+"
    indian = rf"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}" if decimal == "." else grouped
    digits = rf"(?:{grouped}|{indian}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return rf"^(?:{digits})(?:[eEdD][-+−]?[0-9]+)?$"


_GRAMMAR = {decimal: _grammar(decimal) for decimal in ".,"}
_OTHER = {".": ",", ",": "."}
_FULL_WIDTH = dict(zip("０１２３４５６７８９．，－＋％", "0123456789.,-+%", strict=True))
_NARROWED = str.maketrans(_FULL_WIDTH)
_NO_WORDS = WORDS.to_frame()
NO_CELLS = _NO_WORDS.drop("mark")
# Taking a cell apart needs some 300 bytes, so many are done a few columns at a time.
_DRESSED_AT_ONCE = 100_000
# Such as 2.295, whose mark may be for decimals or for thousands.
TWO_WAYS = r"^[1-9][0-9]{0,2}[.,][0-9]{3}$"


class Kind(Enum):
    BLANK = 0
    NUMBER = 1
    MARK = 2
    WORD = 3


@lru_cache(maxsize=1)
def _compiled() -> tuple[re.Pattern[str], ...]:
    return tuple(map(re.compile, (_DRESSED, _MARK, _GRAMMAR["."], _GRAMMAR[","])))


def digits_of(cell: str) -> str | None:
    """A number's digits and separators, without its sign or unit; None if it is no number."""
    if cell.isascii() and (bare := cell.removeprefix("-")).replace(".", "", 1).isdigit():
        return bare
    dressed, _, point, comma = _compiled()
    match = dressed.match(cell.translate(_NARROWED))
    return match[4] if match and (point.match(match[4]) or comma.match(match[4])) else None


def kind_of(cell: str) -> Kind:
    if not cell:
        return Kind.BLANK
    if digits_of(cell):
        return Kind.NUMBER
    return Kind.MARK if _compiled()[1].match(cell) else Kind.WORD


def shown_decimal(cells: Iterable[str]) -> DecimalMark | None:
    """The decimal mark, if some cells can be read with only one."""
    _, _, point, comma = _compiled()
    numbers = list(filter(None, map(digits_of, cells)))
    points = sum(map(operator.not_, map(comma.match, numbers)))
    commas = sum(map(operator.not_, map(point.match, numbers)))
    return "," if commas > points else "." if points else None


def guess_decimal(
    columns: Sequence[Sequence[str]], separator: str
) -> tuple[DecimalMark, list[Doubt]]:
    """The decimal mark that the cells show, with a doubt if they can be read either way."""
    if shown := shown_decimal(chain(*columns)):
        return shown, []
    digits = [list(filter(None, map(digits_of, column))) for column in columns]
    # Three decimals in every cell are usual. Beside hundreds with none, 2.295 may be thousands.
    doubtful = [
        cell
        for column in digits
        for beside_hundreds in [any(cell.isdigit() and len(cell) > 1 for cell in column)]
        for cell in column
        if re.match(TWO_WAYS, cell) and ("," in cell or separator == ";" or beside_hundreds)
    ]
    if not doubtful:
        return ".", []
    example = min(doubtful, key=lambda cell: "," not in cell)
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    decimal: DecimalMark = "," if separator == ";" and "," in example else "."
    as_decimal, as_thousands = example.replace(",", "."), re.sub("[.,]", "", example)
    chosen, other = (as_decimal, as_thousands) if decimal in example else (as_thousands, as_decimal)
    answer = Answer(f"It is {other}", {"decimal": _OTHER[decimal]})
    return decimal, [
        Doubt("decimal", f"Is “{example}” {other}, and not {chosen}?", (answer,), f"It is {chosen}")
    ]


def flatten(text: pl.DataFrame, columns: list[int]) -> pl.DataFrame:
    """The cells of some text columns, one a row: row, column, text."""
    if not columns:
        return NO_CELLS
    return pl.DataFrame(
        {
            "row": np.tile(np.arange(text.height, dtype=np.int64), len(columns)),
            "column": np.repeat(np.array(columns, dtype=np.int64), text.height),
            "text": pl.concat(text.get_columns(), rechunk=True),
        }
    )


def fill_in(
    header: Table, values: Floats, cells: pl.DataFrame, decimal: str, reading: Reading
) -> Table:
    """`header` with its rows: `values`, completed in place by reading the text `cells`."""
    words = _read_cells(values, cells, decimal, reading) if len(cells) else _NO_WORDS
    unusable = np.isinf(values)
    if reading.missing_marks:
        marks = flatten(pl.Series(reading.missing_marks).to_frame(), [0])
        unusable |= np.isin(values, numbers_in(marks, decimal))
    if unusable.any():
        rows, columns = np.nonzero(unusable)
        text = pl.Series(values[rows, columns]).cast(pl.String).str.strip_suffix(".0")
        lost = pl.DataFrame({"row": rows, "column": columns, "text": text, "mark": True}, WORDS)
        words = pl.concat([words, lost])
        values[rows, columns] = np.nan
    return replace(header, values=values, words=words)


def _read_cells(
    values: Floats, cells: pl.DataFrame, decimal: str, reading: Reading
) -> pl.DataFrame:
    """Writes the cells' numbers into `values`, and returns the cells that are words."""
    cells = cells.with_columns(pl.col("text").str.strip_chars()).filter(pl.col("text") != "")
    numbers = numbers_in(cells, decimal, by_column=reading.decimal is None)
    values[cells["row"].to_numpy(), cells["column"].to_numpy()] = numbers
    # Codes such as 007 and very long ones keep their text, which the number would not give back.
    code = cells["text"].str.contains(r"^(?:0[0-9]+|[0-9]{16,})$").to_numpy()
    return cells.filter(np.isnan(numbers) | code).with_columns(
        mark=pl.col("text").str.contains(_MARK) | pl.col("text").is_in(list(reading.missing_marks))
    )


def numbers_in(cells: pl.DataFrame, decimal: str, by_column: bool = True) -> Floats:
    """Each cell's number, or NaN. With `by_column`, a column may have the other decimal mark."""
    text = cells["text"]
    plain = text if decimal == "." else text.str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
    # If a column holds the other mark, all its cells take the slow way: together they show what
    # that mark means.
    mixed = (
        cells["column"].filter(text.str.contains("[,，]" if decimal == "." else "[.．]")).unique()
    )
    hard = np.isnan(numbers) | cells["column"].is_in(mixed.implode()).to_numpy()
    hard &= text.str.contains(r"^[^a-zA-Z]*[0-9０-９]|" + _UNIT).to_numpy()
    batches = -(-np.count_nonzero(hard) // _DRESSED_AT_ONCE)
    for batch in range(batches):
        some = hard & (cells["column"] % batches == batch).to_numpy()
        if some.any():
            numbers[some] = _dressed_numbers(cells.filter(some), decimal, by_column)
    return numbers


def _dressed_numbers(cells: pl.DataFrame, decimal: str, by_column: bool) -> Floats:
    def read_with(mark: str) -> pl.Expr:
        digits = pl.col("4")
        bare = digits.str.replace_all(rf"[{_OTHER[mark]}'’\s]", "")
        number = bare.str.replace_many([",", "d", "D", "−"], [".", "e", "e", "-"])
        return pl.when(digits.str.contains(_GRAMMAR[mark])).then(
            number.cast(pl.Float64, strict=False)
        )

    usual, other = pl.col("usual"), pl.col("other")
    only_other = (usual.is_null() & other.is_not_null()).any().over("column")
    only_usual = (other.is_null() & usual.is_not_null()).any().over("column")
    # One 8.125 among 8,376 and 9,116 was typed with the wrong mark. It is read as a decimal if most
    # of its column are, and if as thousands it would be over ten times the largest of them.
    odd = pl.col("4").str.contains(TWO_WAYS) & pl.col("4").str.contains(
        _OTHER[decimal], literal=True
    )
    largest = usual.filter(~odd).max().over("column")
    fractions = pl.col("4").str.contains(decimal, literal=True).mean().over("column")
    slip = odd & (fractions > 0.5) & (usual > 10 * largest) & (other <= 10 * largest)
    size = (
        pl.when(only_other & ~only_usual & by_column)
        .then(pl.coalesce(other, usual))
        .when(slip)
        .then(other)
        .otherwise(pl.coalesce(usual, other))
    )
    negative = pl.concat_str("1", "2", "3", "6").str.contains("[-−–(]")
    text = pl.col("text").str.replace_many(_FULL_WIDTH).str.replace(_ACCOUNTING_ZERO, "0")
    return (
        cells.lazy()
        .select("column", text.str.extract_groups(_DRESSED).struct.unnest())
        .with_columns(usual=read_with(decimal), other=read_with(_OTHER[decimal]))
        .select(
            pl.when(pl.concat_str("1", "3").str.contains(r"\(") == (pl.col("5") == ")")).then(
                pl.when(negative).then(-size).otherwise(size)
            )
        )
        .collect()
        .to_series()
        .to_numpy()
    )
