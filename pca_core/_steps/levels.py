"""The groups of rows that the user has left out. They can still be shown, as supplementary points."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pca_core._steps.step import Cells, Given, Option, Step, tally
from pca_core._types import Ints
from pca_core.messages import Note, PCAError, counted, listed, were

DROPPED_LEVELS = Option(
    "dropped_levels",
    (),
    help="Leaves the rows of this group out of the fit. They are then drawn as supplementary points.",
    item="COLUMN=LEVEL",
    private=True,
)


@dataclass(frozen=True, eq=False)
class Levels(Step):
    id = "levels"
    options = (DROPPED_LEVELS,)
    selects = True

    levels: tuple[str, ...]
    count: int = tally()

    @classmethod
    def is_chosen(cls, choices: Mapping[str, Any]) -> bool:
        return bool(choices["dropped_levels"])

    @classmethod
    def survey(cls, cells: Cells, given: Given) -> Ints:
        """How many rows are left out, and then how many of the whole table each level has."""
        members = _members(cells, given.choices["dropped_levels"])
        return np.array([members[:, cells.rows].any(axis=0).sum(), *members.sum(axis=1)])

    @classmethod
    def fitted(cls, survey: Ints, given: Given) -> Self:
        levels = given.choices["dropped_levels"]
        if given.all_rows and not survey[1:].all():
            raise PCAError(
                f"No row has {listed(np.compress(survey[1:] == 0, levels))}. Check the spelling."
            )
        return cls(levels, int(survey[0]))

    def apply(self, cells: Cells) -> Cells:
        chosen = np.asarray(_members(cells, self.levels)[:, cells.rows].any(axis=0))
        return replace(cells.keep_rows(~chosen), supplementary=cells.rows[chosen])

    def apply_to_new(self, cells: Cells) -> Cells:
        return cells

    def rows_left_out(self) -> int:
        return self.count

    def method(self) -> str:
        return f"{were(self.count, 'observation')} left out of the fit for their group."

    def notes(self) -> list[Note]:
        quoted = f": {listed(self.levels)}."
        rows = counted(self.count, "row")
        text = f"Left out by you, and drawn as supplementary points unless they have gaps, {rows}{quoted}"
        return [Note(text, "Put back", {"dropped_levels": ()}, quoted)]

    def shared(self, names: tuple[str, ...]) -> Self:
        return replace(self, levels=())


def _members(cells: Cells, levels: tuple[str, ...]) -> np.ndarray:
    """For each level, which rows of the table have it."""
    table, found = cells.table, []
    for level in levels:
        if not (named := [name for name in table.names if level.startswith(f"{name}=")]):
            raise PCAError(f"“{level}” must be a column's name, then “=”, then one of its values.")
        text = table.text(table.names.index(named[-1])).fill_null("")
        found.append((text == level.removeprefix(f"{named[-1]}=")).to_numpy())
    return np.array(found)
