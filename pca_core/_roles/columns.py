"""The choice of columns: automatic roles, the user's overrides, and the notes on both."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from pca_core._reading.table import Role, Table, Verdict
from pca_core._roles.codes import find_codes
from pca_core._roles.evidence import HEAD_ROWS, Evidence
from pca_core._roles.patterns import Names
from pca_core._roles.profile import Profile
from pca_core._roles.roles import verdicts
from pca_core._types import Floats, Ints
from pca_core.messages import Add, Note, PCAError, Remove, counted, listed

CHOSEN, _NOT_CHOSEN = "your choice", "not among the chosen columns"
_SUPPLEMENTARY = "supplementary, by your choice"


@dataclass(frozen=True, eq=False)
class Columns:
    """The role of each of a table's columns."""

    names: tuple[str, ...]
    others: dict[int, Verdict]
    """The role and reason of each column that is not a measurement."""
    evidence: Evidence
    unseen: frozenset[int] = frozenset()
    """Columns with no name and no cells, such as trailing separators make."""

    @cached_property
    def measured(self) -> Ints:
        return np.delete(np.arange(len(self.names)), list(self.others))

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(self.names[j] for j in self.measured.tolist())

    @property
    def left_out(self) -> dict[str, str]:
        """The reason for each column that is not analysed."""
        others = sorted(self.others.items())
        return {self.names[j]: reason for j, (_, reason) in others if j not in self.unseen}

    def with_role(self, role: Role) -> list[int]:
        return sorted(j for j, verdict in self.others.items() if verdict[0] == role)

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns that are not analysed, but in use."""
        return (*self.named("row label"), *self.named("annotation"))

    def named(self, role: Role) -> list[str]:
        return [self.names[j] for j in self.with_role(role)]

    def row_labels(self, table: Table, rows: Ints) -> pl.Series:
        """Each of these rows' label, or else its number."""
        numbers = pl.Series("Row", table.numbering()[rows])
        if not (found := self.with_role("row label")):
            return numbers
        labels = table.text(found[0]).gather(rows).fill_null(numbers.cast(pl.String))
        return labels.rename(table.names[found[0]])

    def matrix(self, table: Table) -> Floats:
        """The measurements. A view of the table where that is possible."""
        chosen = self.measured
        if chosen[-1] - chosen[0] + 1 == len(chosen):
            return table.values[:, chosen[0] : chosen[-1] + 1]
        return table.values[:, chosen]


type Recast = Callable[[Columns], Mapping[int, Verdict | None]]
"""A step's changes to the roles, by position. None makes a column a measurement."""


def choose_columns(
    head: Table, profile: Profile, choices: Mapping[str, Any], recasts: Iterable[Recast]
) -> tuple[Columns, list[Note]]:
    """`head` is the table, or its first rows; `profile` describes all of it.

    Each of these overrides those before it: the automatic roles, `columns`, `supplementary`, the
    steps' `recasts`, and `roles`.
    """
    if profile.rows < 2:
        raise PCAError(
            f"PCA needs at least two rows, but the table has {counted(profile.rows, 'row')} of data."
        )
    names, codes = Names(head.names), find_codes(profile, choices["keep_codes"])
    evidence = Evidence(head.head(HEAD_ROWS), profile, codes)
    wanted = {j: role for name, role in choices["roles"] for j in names.matching(name)}
    # A range or a wildcard only picks among the measurements. A column that is named in full
    # becomes a measurement whatever its automatic role.
    chosen = {j for pattern in choices["columns"] for j in names.matching(pattern)}
    named = {names.position[name] for name in choices["columns"] if name in names.position}
    others = verdicts(evidence) if len(named | wanted.keys()) < len(head.names) else {}

    def assign(roles: Mapping[int, Verdict | None]) -> None:
        for j, verdict in roles.items():
            if verdict:
                others[j] = verdict
            elif profile.numbers[j] == codes.count[j]:
                raise PCAError(f"“{head.names[j]}” cannot be a measurement: it holds no numbers.")
            else:
                others.pop(j, None)

    if chosen:
        rest = set(range(len(head.names))) - chosen - others.keys()
        others |= dict.fromkeys(rest, ("left out", _NOT_CHOSEN))
    if "row label" in wanted.values():
        others = {j: ("left out" if r == "row label" else r, why) for j, (r, why) in others.items()}
    assign(dict.fromkeys(named - wanted.keys()))
    aside = (j for pattern in choices["supplementary"] for j in names.matching(pattern))
    assign(dict.fromkeys(aside, ("annotation", _SUPPLEMENTARY)))
    given = {j: None if role == "measurement" else (role, CHOSEN) for j, role in wanted.items()}
    assign(given)
    for recast in recasts if len(others) < len(head.names) else ():
        roles = recast(Columns(head.names, others, evidence))
        assign(
            {j: v for j, v in roles.items() if j not in given and (v or not chosen or j in chosen)}
        )

    unseen = frozenset(j for j in head.unnamed if others.get(j) == ("left out", "empty"))
    columns = Columns(head.names, others, evidence, unseen)
    if len(columns.measured) == 0:
        raise _nothing_to_analyse(columns)
    return columns, [
        *_role_notes(columns, profile, choices),
        *_gap_notes(columns, profile),
    ]


def _nothing_to_analyse(columns: Columns) -> PCAError:
    by_reason = defaultdict(list)
    for name, reason in columns.left_out.items():
        by_reason[reason].append(name)
    detail = "; ".join(f"{listed(names, 3)}: {reason}" for reason, names in by_reason.items())
    if set(by_reason) == {"constant"}:
        return PCAError(
            f"Nothing varies: every row is the same in {listed(by_reason['constant'])}."
        )
    return PCAError(
        f"There is no numeric column to analyse ({detail}). Check the separator, the decimal "
        "mark and the header row."
    )


def _role_notes(columns: Columns, profile: Profile, choices: Mapping[str, Any]) -> list[Note]:
    groups: dict[Verdict, list[int]] = defaultdict(list)
    for j, verdict in sorted(columns.others.items()):
        if j not in columns.unseen:
            groups[verdict].append(j)
    uses = {"row label": "Used as row labels", "annotation": "Kept for colouring, not analysed"}
    notes = []
    for (role, reason), members in groups.items():
        names = [columns.names[j] for j in members]
        text = f"{uses.get(role, 'Left out')}: {listed(names)} ({reason})."
        if reason == CHOSEN:
            roles = Remove(tuple((name, role) for name in names))
            notes.append(Note(text, "Undo", {"roles": roles}))
        elif reason == _SUPPLEMENTARY:
            notes.append(Note(text, "Undo", {"supplementary": ()}))
        elif reason == _NOT_CHOSEN:
            notes.append(Note(text, "Undo", {"columns": ()}))
        elif reason != "constant" and (profile.numbers[members] > profile.words[members]).all():
            measured = Add(tuple((name, "measurement") for name in names))
            notes.append(Note(text, "Analyse anyway", {"roles": measured}))
        else:
            notes.append(Note(text))
    if forced := tuple(pair for pair in choices["roles"] if pair[1] == "measurement"):
        notes.append(
            Note(
                f"Analysed by your choice: {listed(dict(forced))}.",
                "Undo",
                {"roles": Remove(forced)},
            )
        )
    return notes


def _gap_notes(columns: Columns, profile: Profile) -> list[Note]:
    """Reports the text in analysed columns, which counts as missing."""
    notes = []
    odd = profile.words + profile.marks
    if where := columns.measured[odd[columns.measured] > 0].tolist():
        examples = dict.fromkeys(profile.examples[j] for j in where)
        text = (
            f"Read as missing: {counted(int(odd[where].sum()), 'cell')} such as "
            f"{listed(examples, 4)}, in {listed(columns.names[j] for j in where)}."
        )
        notes.append(Note(text))
    return notes
