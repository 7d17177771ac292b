"""The choices about how a file is read."""

from dataclasses import dataclass
from typing import Literal, get_args

from pca_core.messages import Note, PCAError, listed

type DecimalMark = Literal[".", ","]

type Literally = Literal["limits", "suffixes", "answers"]

SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "bar",
    " ": "spaces",
    "  ": "two or more spaces",
}


@dataclass(frozen=True)
class Reading:
    """How a file becomes a table. None leaves a choice to the reader.

    Parameters
    ----------
    separator : str, optional
        The character between cells, or two spaces for runs of two or more.
    decimal : {".", ","}, optional
        The decimal mark.
    header_row : int, optional
        The header's line, counted from 1; 0 for no header.
    encoding : str, optional
        The text's encoding, by its name in Python.
    sheet : str, optional
        The name of a workbook's sheet.
    missing_marks : tuple of str, default=()
        Texts or numbers that mean "missing", besides the usual ones.
    keep_footer : bool, default=False
        Read totals, and notes at the end, as data.
    transpose : bool, optional
        Whether the samples are in columns. None is yes only for a known export.
    spread : bool, optional
        Whether to spread a long table into rows and columns.
    block : str, optional
        Which block of a MaxQuant export to read.
    dash_is_zero : bool, default=False
        Read a dash among numbers as 0, not as missing.
    literal : tuple of {"limits", "suffixes", "answers"}, default=()
        The kinds of text that are not to become numbers: "<0.5", "70 kg" and "Agree".

    Examples
    --------
    >>> from pca_core import Reading, read
    >>> data = b"length;mass\\n1,5;20\\n2,5;-1\\n4,0;35\\n"
    >>> read(data, Reading(missing_marks=("-1",))).values.tolist()
    [[1.5, 20.0], [2.5, nan], [4.0, 35.0]]
    """

    separator: str | None = None
    decimal: DecimalMark | None = None
    header_row: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing_marks: tuple[str, ...] = ()
    keep_footer: bool = False
    transpose: bool | None = None
    spread: bool | None = None
    block: str | None = None
    dash_is_zero: bool = False
    literal: tuple[Literally, ...] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise PCAError(f"decimal is {self.decimal!r}, but must be “.”, “,” or None.")
        if not set(self.literal) <= set(get_args(Literally.__value__)):
            raise PCAError(
                f"literal is {self.literal!r}, but can hold {listed(get_args(Literally.__value__))}."
            )


def chosen_notes(reading: Reading) -> list[Note]:
    """A decision for each guess that the user overrode, unless the reader adds its own note."""
    words = {
        "separator": f"cells are split at “{SEPARATORS.get(reading.separator or '', reading.separator)}”",
        "decimal": f"the decimal mark is “{reading.decimal}”",
        "header_row": f"the header is on line {reading.header_row}"
        if reading.header_row
        else "there is no header",
        "encoding": f"the encoding is {reading.encoding}",
        "missing_marks": f"these also mean “missing”: {listed(reading.missing_marks)}",
        "keep_footer": "totals and notes at the end are read as data",
        "transpose": "" if reading.transpose else "the samples are in rows",
        "spread": "" if reading.spread else "a long table is not spread",
        "block": f"the block “{reading.block}” holds the measurements",
        "dash_is_zero": "a dash means zero",
        "literal": f"{' and '.join(reading.literal)} are not turned into numbers",
    }
    automatic = vars(Reading())
    return [
        Note(f"By your choice, {text}.", "Undo", {name: automatic[name]})
        for name, text in words.items()
        if text and getattr(reading, name) != automatic[name]
    ]
