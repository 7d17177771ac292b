"""Every choice a user can make, as one frozen value."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeAlias

Role: TypeAlias = Literal["measurement", "row label", "annotation", "left out"]
DecimalMark: TypeAlias = Literal[".", ","]
Missing: TypeAlias = Literal["auto", "drop", "impute"]
Tab: TypeAlias = Literal["Check", "Samples", "Variables", "How many?", "Derivation", "Data"]
Measure: TypeAlias = Literal["Loadings", "Axes", "Contributions", "cos²"]
SamplesView: TypeAlias = Literal["Scores", "Outliers", "What k loses", "New rows"]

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


@dataclass(frozen=True)
class Preparation:
    """How a table becomes the matrix that is analysed."""

    scale: bool = True
    log: bool = False
    missing: Missing = "auto"
    fill_rank: int | None = None
    """None chooses it by cross-validation."""
    keep_codes: bool = False
    """Treat values such as -999 as data."""
    columns: tuple[str, ...] = ()
    """If given, the only measurements."""
    roles: tuple[tuple[str, Role], ...] = ()
    """(column, role) pairs that override the automatic roles and `columns`; the last one wins."""
    dropped_rows: tuple[int, ...] = ()
    """Row numbers, counted from 1."""


@dataclass(frozen=True)
class View:
    """What is shown of a fit. Nothing here changes the decomposition."""

    k: int | None = None
    """None follows the suggestion."""
    target: float | None = None
    """The share of variance that chose k, if one did."""
    tab: Tab = "Check"
    samples_view: SamplesView = "Scores"
    x: int = 1
    y: int = 2
    z: int | None = None
    flipped: tuple[int, ...] = ()
    colour: str | None = None
    """An annotation's name; None picks one, and "" is no colour."""
    ellipses: bool = True
    biplot: bool = False
    measure: Measure = "Loadings"
    varimax: bool = False


@dataclass(frozen=True)
class Settings:
    reading: Reading = Reading()
    preparation: Preparation = Preparation()
    view: View = View()

    def changed(self, **changes: Any) -> "Settings":
        """A copy with these fields replaced, in whichever part they belong to."""
        result = self
        for name, value in changes.items():
            part = _PART_OF[name]
            result = replace(result, **{part: replace(getattr(result, part), **{name: value})})
        return result

    def get(self, name: str) -> Any:
        return getattr(getattr(self, _PART_OF[name]), name)


_PART_OF = {
    field.name: part.name
    for part in fields(Settings)
    for field in fields(getattr(Settings, part.name))
}
