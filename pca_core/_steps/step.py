"""What every step of the preparation is: a frozen record, fitted once, and its options."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np

from pca_core._reading.table import Table, Verdict, select_rows
from pca_core._roles.columns import Columns
from pca_core._types import Floats, Ints, Mask
from pca_core.messages import Doubt, Note, PCAError, listed


@dataclass(frozen=True, eq=False)
class Option:
    """A step's setting: a keyword of `Preparation`, a flag of the command and a control on the page.

    With `choices` it is one of them. Otherwise its default tells its kind: False a switch, None a
    whole number or automatic, and an empty tuple a list, which has no control.
    """

    name: str
    default: Any
    label: str = ""
    help: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The words for each value."""
    synonyms: Mapping[Any, str] = field(default_factory=dict)
    """Other ways to give a value in Python."""
    flags: Mapping[str, str] = field(default_factory=dict)
    """Further flags, each short for a value."""
    implies: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For each value, what other options start as when it is chosen."""
    folded: bool = False
    """Whether its control stands with the choice of columns."""
    always_shown: bool = False
    """Otherwise its control appears once it is set, or a step has used it."""
    item: str = "N"
    """What a list holds, for the command's help. "N" is whole numbers, and anything else text."""
    private: bool = False
    """Whether it names things that a link leaves behind."""

    def checked(self, value: Any) -> Any:
        if self.choices:
            if isinstance(value, str | int | np.bool_):
                value = self.synonyms.get(value, value)
                if value in self.choices:
                    return value
            allowed = f"one of {listed(self.choices, len(self.choices))}"
        elif self.default is False:
            if isinstance(value, bool | np.bool_):
                return bool(value)
            allowed = "True or False"
        elif self.default is None:
            if value is None or _is_whole(value):
                return value if value is None else int(value)
            allowed = "a whole number, or None"
        else:
            items = tuple(value) if np.iterable(value) and not isinstance(value, str) else (None,)
            if all(
                _is_whole(item) if self.item == "N" else isinstance(item, str) for item in items
            ):
                return tuple(map(int if self.item == "N" else str, items))
            allowed = f"a list of {'whole numbers' if self.item == 'N' else 'texts'}"
        raise PCAError(f"{self.name} is {value!r}, but must be {allowed}.")


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 0 <= int(value) < 2**53


@dataclass(frozen=True, eq=False)
class Cells:
    """The measurements on their way through the steps. No step writes into `values`."""

    names: tuple[str, ...]
    values: Floats
    """With NaN for each gap."""
    table: Table
    """Where they come from."""
    rows: Ints
    """Which of its rows are here, by position."""
    complete: bool = False
    """True if there is known to be no gap, which saves looking for one."""
    filled: Mask | None = None
    supplementary: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """Rows of the table that are left out, but still to be shown."""

    @property
    def numbering(self) -> Ints:
        """The number of each row of the table."""
        return self.table.numbering()

    def gaps(self) -> Mask:
        return np.zeros((len(self.values), 1), bool) if self.complete else np.isnan(self.values)

    def without_empty_rows(self) -> Cells:
        return self.keep_rows(np.asarray(~self.gaps().all(axis=1)))

    def without_gappy_rows(self) -> Cells:
        return replace(self.keep_rows(np.asarray(~self.gaps().any(axis=1))), complete=True)

    def keep_rows(self, keep: Mask) -> Cells:
        if keep.all():
            return self
        filled = None if self.filled is None else self.filled[keep]
        return replace(
            self, values=select_rows(self.values, keep), rows=self.rows[keep], filled=filled
        )

    def without_columns(self, lost: Iterable[str]) -> Cells:
        gone = set(lost)
        keep = [j for j, name in enumerate(self.names) if name not in gone]
        names = tuple(self.names[j] for j in keep)
        filled = None if self.filled is None else self.filled[:, keep]
        return replace(self, names=names, values=self.values[:, keep], filled=filled)


@dataclass(frozen=True)
class Given:
    """What a step is fitted with, besides the cells."""

    choices: Mapping[str, Any]
    columns: Columns
    names: tuple[str, ...]
    """The columns that reach this step."""
    all_rows: bool = True
    """False for a first guess, from the start of a stream."""


def tally(default: Any = 0) -> Any:
    """A field that only reports what a step did. `acts_like` ignores it."""
    return field(default=default, compare=False)


@dataclass(frozen=True, eq=False)
class Step:
    """Subclasses are frozen dataclasses of numbers, text and float arrays, and are stored as such."""

    id: ClassVar[str]
    """Its name in stored analyses, for good."""
    options: ClassVar[tuple[Option, ...]] = ()
    selects: ClassVar[bool] = False
    """Whether it takes cells away. A link holds what such steps leave, and repeats the others."""

    # Fitting

    @classmethod
    def is_chosen(cls, choices: Mapping[str, Any]) -> bool:
        """If not, nothing else is asked of it."""
        return True

    @classmethod
    def recast(cls, columns: Columns) -> dict[int, Verdict | None]:
        """Roles that must be other than the automatic ones for it. None is a measurement."""
        return {}

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> Any:
        """What `fitted` needs to know of some rows. The surveys of a stream's parts are added up."""
        return 0

    @classmethod
    def fitted(cls, survey: Any, given: Given) -> Self | None:
        """None if it has nothing to do. Raises NotStreamableError if a survey will not do."""
        raise NotImplementedError

    @classmethod
    def fit(cls, cells: Cells, given: Given) -> tuple[Self | None, Cells]:
        """The step and its result, with every row at hand. One that cannot stream replaces this."""
        step = cls.fitted(cls.survey(cells, given), given)
        return step, step.apply(cells) if step else cells

    def acts_like(self, other: Step | None) -> bool:
        pairs = (
            (getattr(self, part.name), getattr(other, part.name))
            for part in fields(self)
            if part.compare
        )
        return type(other) is type(self) and all(
            np.array_equal(a, b, equal_nan=True) if isinstance(a, np.ndarray) else a == b
            for a, b in pairs
        )

    # Acting

    def apply(self, cells: Cells) -> Cells:
        """Does the step to any of the rows that it was fitted on."""
        return cells

    def apply_to_new(self, cells: Cells) -> Cells:
        return replace(self.apply(replace(cells, complete=False)), complete=False)

    # Telling

    def adjective(self) -> str:
        """For the heading, such as "standardised". Like `fact` and `code`, it holds no text of the user's."""
        return ""

    def fact(self) -> str:
        """For the heading, such as "12 cells filled"."""
        return ""

    def method(self) -> str:
        """For the Methods paragraph."""
        return ""

    def notes(self) -> list[Note]:
        """Its decisions, each with the way to undo it."""
        return []

    def doubts(self) -> list[Doubt]:
        return []

    def code(self) -> str:
        """Lines of the exported script, for whatever `apply` leaves undone to its centred `X`."""
        return ""

    def rows_left_out(self) -> int:
        return 0

    def columns_left_out(self) -> dict[str, str]:
        """With the reason for each."""
        return {}

    # Sharing

    def choices_made(self) -> dict[str, Any]:
        """The options that had a say, with any automatic choice fixed. The page shows their controls."""
        return {}

    def choices_for_extract(self) -> dict[str, Any]:
        """The choices by which a recipient's analysis comes out the same."""
        return self.choices_made()

    def shared(self, names: tuple[str, ...]) -> Self | None:
        """As it may be stored beside these columns, naming no other."""
        return self
