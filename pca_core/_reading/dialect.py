"""How lines divide into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pca_core._reading.choices import SEPARATORS
from pca_core._reading.numbers import Kind, digits_of, kind_of

# One line of a wide table can be a single quoted field, far past the default limit.
csv.field_size_limit(2**31 - 1)

type Record = list[str]


@dataclass(frozen=True)
class Dialect:
    separator: str
    wrapped: bool = False
    """Whether a spreadsheet has put each whole line in quotes."""

    @property
    def spaced(self) -> bool:
        return self.separator.startswith(" ")

    def records(self, lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
        """Each record's cells, after the number of the line on which it ends."""
        if self.wrapped:
            lines = map(_unwrap, lines)
        delimiter = self.separator
        if self.separator == "  ":
            delimiter = "\t"
            lines = (re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines)
        elif self.spaced:
            lines = (line.replace("\t", " ").strip() for line in lines)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for record in reader:
            yield reader.line_num, list(map(str.strip, record))

    def regular(self, text: bytes) -> tuple[bytes, str]:
        """`text` as strict CSV, and its separator. Most files are that already."""
        quoted = b'"' in text
        if self.separator == " " and not quoted:
            return b"\n".join(b"\t".join(line.split()) for line in text.split(b"\n")), "\t"
        if (
            self.spaced
            or self.wrapped
            or (quoted and not _quotes_are_regular(text, self.separator))
        ):
            out = io.StringIO()
            records = (record for _, record in self.records(lines_of(text)))
            csv.writer(out, delimiter="\t", lineterminator="\n").writerows(records)
            return out.getvalue().encode(), "\t"
        return text, self.separator


def lines_of(text: bytes) -> list[str]:
    return io.StringIO(text.decode(errors="replace"), newline="").readlines()


_WRAPPED = re.compile(r'"((?:[^"]|"")*+)"[,;\s]*')


def _unwrap(line: str) -> str:
    match = _WRAPPED.fullmatch(line)
    return match[1].replace('""', '"') if match else line


def _quotes_are_regular(text: bytes, separator: str) -> bool:
    """Whether quotes only ever open and close whole cells, unlike those in `5" pipe`."""
    data = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    opening, closing = quotes[::2], quotes[1::2]
    outside = np.concatenate([opening[opening > 0] - 1, closing[closing < len(data) - 1] + 1])
    borders = list(f'{separator}"\r\n'.encode())
    return len(opening) == len(closing) and bool(np.isin(data[outside], borders).all())


def guess_dialect(lines: list[str], separator: str | None) -> Dialect:
    """The dialect that splits the most lines alike, and into the most numbers.

    Counting numbers is what tells `1,5;2,5` from three comma-separated cells.
    """
    filled = [line for line in lines if line.strip(" \t\r\n,;")]
    # The last lines of the file's start are the least likely to be titles or settings.
    sample = [line for line in filled if not line.startswith("#")][-40:] or filled
    present = [s for s in SEPARATORS if any(s in line for line in sample)]
    wrappings = [False, True] if any(map(_WRAPPED.fullmatch, sample)) else [False]
    candidates = [
        Dialect(candidate, wrapped)
        for wrapped in wrappings
        for candidate in ([separator] if separator else present)
    ]
    scores = [_score(dialect, sample) for dialect in candidates]
    if not candidates or (separator is None and max(scores) == 0):
        return Dialect("\t" if filled else ",")  # one column, or none
    return candidates[scores.index(max(scores))]


def _score(dialect: Dialect, lines: list[str]) -> float:
    """Trust in the separator, times the lines' agreement on a width, times the share of numbers.

    The weights only rank the candidates. Agreement is squared because a wrong separator seldom
    splits lines alike, and the 0.1 lets a table of words score. A dozen lines of 60 cells show the
    share of numbers at a cost that does not grow with the width.
    """
    records = [record for _, record in dialect.records(lines)]
    widths = Counter(map(len, records))
    del widths[1]
    if not widths:
        return 0
    width, agreeing = widths.most_common(1)[0]
    if width == 2 and dialect.separator == "," and _one_column_of_decimal_commas(records):
        return 0
    typical = [record for record in records if len(record) == width][-12:]
    cells = [cell for record in typical for cell in record[:60] if cell]
    numbers = sum(kind_of(c) is Kind.NUMBER and c[-1] != "," for c in cells) / max(len(cells), 1)
    # Spaces and commas also occur inside cells; tabs and semicolons seldom do.
    trust = 0.85 if dialect.spaced else 0.9 if dialect.separator == "," else 1
    # Another separator on every line is likelier the real one.
    if dialect.spaced and all(re.search(r"\S\t\S|[;|]", line) for line in lines[-12:]):
        trust = 0.3
    if dialect.spaced and all(map(_has_commas_between_cells, lines[-12:-1] or lines)):
        trust = 0.1
    if dialect.separator == "," and any(_splits_evenly(lines[-12:], mark) for mark in ";\t"):
        trust = 0.3
    return trust * (agreeing / len(records)) ** 2 * (0.1 + numbers)


def _splits_evenly(lines: list[str], mark: str) -> bool:
    counts = {re.sub(r'".*?"', "", line).count(mark) for line in lines}
    return len(counts) == 1 and counts.pop() > 1


def _has_commas_between_cells(line: str) -> bool:
    """Whether splitting at spaces would leave a comma inside something that is no number."""
    pieces = re.sub(r'".*?"', "", line).split()
    return any("," in piece and not digits_of(piece.rstrip(",")) for piece in pieces)


def _one_column_of_decimal_commas(records: list[Record]) -> bool:
    """One name above rows such as `1,5`, some of them perhaps whole numbers."""
    named = len(records[0]) == 1 and kind_of(records[0][0]) is Kind.WORD
    return named and all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(r)) for r in records[1:])
