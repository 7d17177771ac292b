"""The choices about how a file is read."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from pca_core.messages import PCAError

DecimalMark: TypeAlias = Literal[".", ","]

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
    """How a file becomes a table. None leaves the choice to the reader."""

    separator: str | None = None
    decimal: DecimalMark | None = None
    header_row: int | None = None
    """The header's line, counted from 1; 0 for no header."""
    encoding: str | None = None
    sheet: str | None = None
    missing_marks: tuple[str, ...] = ()
    """Texts or numbers that mean "missing", besides the usual ones."""
    keep_footer: bool = False
    transpose: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise PCAError(f"decimal is {self.decimal!r}, but must be “.”, “,” or None.")
