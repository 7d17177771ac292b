"""Every choice a user can make, as one frozen value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args

from pca_core._components.basis import Rotation
from pca_core._reading.choices import SEPARATORS, Reading
from pca_core._reading.table import Role
from pca_core._roles.patterns import Names
from pca_core._steps import STEPS, options
from pca_core._steps.step import Option, Step
from pca_core.messages import Add, PCAError, Remove, listed

__all__ = [
    "SEPARATORS",
    "STEPS",
    "Names",
    "Option",
    "Preparation",
    "Reading",
    "Role",
    "Rotation",
    "Settings",
    "Step",
    "View",
    "options",
]

type Tab = Literal["check", "samples", "variables", "how_many", "derivation", "data"]
type Measure = Literal["loadings", "axes", "contributions", "cos2"]
type SamplesView = Literal["scores", "outliers", "losses", "new_rows"]


class Preparation(Mapping[str, Any]):
    """How a table becomes the matrix that is analysed. Frozen; read it by name or by attribute.

    Parameters
    ----------
    columns : str or sequence of str, default=()
        If given, the only measurements. A name can be a range, `A1:O5`, or have a star, `N*`.
    supplementary : str or sequence of str, default=()
        Columns that are not analysed, but set beside the components.
    roles : mapping, or sequence of (column, role) pairs, default=()
        Override the automatic roles and `columns`; the last one wins.
    settled : sequence of str, default=()
        The ids of the questions that were answered by leaving the table as it is.
    **choices
        The steps' options, such as `scale`, `transform` and `missing`. `log=True` is short for
        `transform="log"`.

    Examples
    --------
    >>> from pca_core import Preparation
    >>> Preparation().scale, Preparation(transform="clr").scale
    ('standard', 'none')
    """

    _values: dict[str, Any]

    def __init__(
        self,
        *,
        columns: Any = (),
        supplementary: Any = (),
        roles: Any = (),
        settled: Any = (),
        **choices: Any,
    ) -> None:
        known, choices = options(), _spelt_out(choices)
        if unknown := choices.keys() - known.keys():
            raise PCAError(f"There is no option {listed(unknown)}. There are {listed(known, 20)}.")
        values = {name: o.checked(choices.get(name, o.default)) for name, o in known.items()}
        for name, names in (("columns", columns), ("supplementary", supplementary)):
            values[name] = (names,) if isinstance(names, str) else tuple(names)
        values["roles"] = tuple(dict(roles).items())
        values["settled"] = tuple(settled)
        if wrong := [role for _, role in values["roles"] if role not in get_args(Role.__value__)]:
            raise PCAError(
                f"There is no role {listed(wrong)}. There are {listed(get_args(Role.__value__))}."
            )
        vars(self)["_values"] = values

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(tuple(self._values.values()))

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["_values"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("A Preparation is frozen; use Settings.changed.")

    def __repr__(self) -> str:
        return f"Preparation({', '.join(f'{name}={value!r}' for name, value in self.items())})"


def _spelt_out(choices: Mapping[str, Any]) -> dict[str, Any]:
    """With what these choices imply for others that are not among them."""
    found: dict[str, Any] = {}
    for name, option in options().items():
        if name in choices and option.implies:
            found |= option.implies[option.checked(choices[name])]
    found |= choices
    if "log" in found:
        log = _LOG.checked(found.pop("log"))
        if (found.setdefault("transform", "log" if log else "none") != "log") and log:
            raise PCAError(f"log is True, but transform is {found['transform']!r}. Give only one.")
    return found


_LOG = Option("log", False)


@dataclass(frozen=True)
class View:
    """What is shown of a fit. Nothing here changes the decomposition.

    Parameters
    ----------
    k : int, default=None
        How many components are kept. None follows the suggestion.
    target : float, default=None
        The share of variance that chose k, if one did.
    tab, samples_view : str
        The dashboard's open tab, and what its Samples tab shows.
    x, y, z : int
        The components of the score plot, numbered from 1. With `z` it has three dimensions.
    flipped : tuple of int, default=()
        The components that point the other way.
    colour : str, default=None
        The annotation that colours the points. None picks one, and "" is no colour.
    ellipses, biplot : bool
        Whether the score plot outlines the groups, and whether it has arrows for the columns.
    measure : "loadings", "axes", "contributions" or "cos2", default="loadings"
        What is shown of each column.
    rotate : "none", "varimax" or "promax", default="none"
    by_time : bool, default=False
        Whether dated rows are drawn against their dates, and not against `x`.
    shape : str, default=""
        The annotation that gives the points their shapes.
    point_labels, equal_scales : bool, default=True
        Whether the score plot names its points, and whether its axes share a scale.
    marked : tuple of int, default=()
        The numbers of the rows that the user has picked in the score plot.

    Examples
    --------
    >>> from pca_core import Settings, View
    >>> Settings(view=View(k=3, rotate="varimax")).get("rotate")
    'varimax'
    """

    k: int | None = None
    target: float | None = None
    tab: Tab = "check"
    samples_view: SamplesView = "scores"
    x: int = 1
    y: int = 2
    z: int | None = None
    flipped: tuple[int, ...] = ()
    colour: str | None = None
    ellipses: bool = True
    biplot: bool = False
    measure: Measure = "loadings"
    rotate: Rotation = "none"
    by_time: bool = False
    shape: str = ""
    point_labels: bool = True
    equal_scales: bool = True
    marked: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        numbers = (self.k, self.x, self.y, self.z, *self.flipped)
        if any(number is not None and number < 1 for number in numbers):
            raise PCAError("Components are counted from 1.")
        if self.rotate not in get_args(Rotation.__value__):
            raise PCAError(
                f"rotate is {self.rotate!r}, but must be one of {listed(get_args(Rotation.__value__))}."
            )
        if self.target is not None and not 0 < self.target <= 1:
            raise PCAError(f"target is {self.target}, but must be above 0 and at most 1.")


@dataclass(frozen=True)
class Settings:
    """Every choice about an analysis, as one frozen value.

    Parameters
    ----------
    reading : Reading
        How a file becomes a table.
    preparation : Preparation
        How the table becomes a matrix.
    view : View
        What is shown of the fit.

    Examples
    --------
    >>> from pca_core import Settings
    >>> settings = Settings().changed(separator=";", scale=False, k=2)
    >>> settings.reading.separator, settings.preparation.scale, settings.view.k
    (';', 'none', 2)
    """

    reading: Reading = field(default_factory=Reading)
    preparation: Preparation = field(default_factory=Preparation)
    view: View = View()

    def changed(self, **changes: Any) -> Settings:
        """A copy with some choices replaced.

        Parameters
        ----------
        **changes
            Fields of `Reading`, `Preparation` or `View`, such as the `changes` of a `Note` or an
            `Answer`. A value of `Add` or `Remove` changes a list without replacing it.

        Returns
        -------
        Settings
        """
        for name, change in changes.items():
            if isinstance(change, Add | Remove):
                named = set(change.items)
                others = tuple(item for item in self.get(name) if item not in named)
                changes[name] = others + change.items if isinstance(change, Add) else others
        reading = {name: changes.pop(name) for name in _READING & changes.keys()}
        view = {name: changes.pop(name) for name in _VIEW & changes.keys()}
        return Settings(
            replace(self.reading, **reading),
            Preparation(**{**self.preparation, **_spelt_out(changes)})
            if changes
            else self.preparation,
            replace(self.view, **view),
        )

    def reshaped(self, **changes: Any) -> Settings:
        """Like `changed`, but forgets column names and row numbers if they will mean nothing."""
        if not changes.keys() & _RESHAPING:
            return self.changed(**changes)
        return self.for_another_table().changed(**{"k": None, **changes})

    def for_another_table(self) -> Settings:
        """Without the choices that name this table's rows or columns."""
        private = {name: option.default for name, option in options().items() if option.private}
        columns = {"roles": (), "columns": (), "supplementary": ()}
        return self.changed(**private, **columns, colour=None, shape="", marked=())

    def get(self, name: str) -> Any:
        part = (
            self.reading if name in _READING else self.view if name in _VIEW else self.preparation
        )
        return getattr(part, name)


_RESHAPING = {
    "separator",
    "header_row",
    "encoding",
    "sheet",
    "transpose",
    "spread",
    "block",
    "keep_footer",
}
_READING, _VIEW = ({part.name for part in fields(kind)} for kind in (Reading, View))
