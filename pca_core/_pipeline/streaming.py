"""A fit over files that need not fit in memory, by the same roles and steps as one that does."""

import operator
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core._noise.suggest import allowance_for
from pca_core._pipeline.analysis import RowlessAnalysis
from pca_core._pipeline.memory import (
    all_notes,
    columns_for,
    fit_table,
    left_out,
    measurements,
    refuse_too_few_left,
)
from pca_core._pipeline.questions import Inquiry
from pca_core._reading import read
from pca_core._reading.choices import Reading
from pca_core._reading.parts import Part, parts_of, readings_for
from pca_core._reading.table import Table
from pca_core._reading.totals import totals_note, without_rows
from pca_core._reading.totals.ledger import Ledger
from pca_core._reading.totals.statistics import MOST_ROWS
from pca_core._reading.understanding import reshaped, with_cells_read
from pca_core._roles.columns import Columns
from pca_core._roles.profile import Profile
from pca_core._solver.fit import fit_rows
from pca_core._solver.moments import Moments
from pca_core._solver.rows import dask_total
from pca_core._solver.threads import overlapped
from pca_core._steps import steps_for
from pca_core._steps.step import Cells, Given, Step
from pca_core._types import Floats
from pca_core.limits import Limits, NotStreamableError, needs_memory, refuse_too_wide_to_stream
from pca_core.messages import Note, PCAError
from pca_core.settings import Preparation, Settings

type Total = Callable[[Callable[[_Rows], Any]], Any]


def stream(paths: Sequence[Path], settings: Settings, on_cluster: bool = False) -> RowlessAnalysis:
    """One pass over the files; another for each of: late surprises, very small eigenvalues."""
    if (reading := settings.reading).transpose:
        raise needs_memory("Transposing")
    with tempfile.TemporaryDirectory(prefix="pca-explorer-") as folder:
        spool = None if on_cluster else Path(folder)
        readings = readings_for(paths, reading)
        files = [
            parts_of(path.resolve(), own, spool) for path, own in zip(paths, readings, strict=True)
        ]
        parts = [_Rows(part, reading, file) for file, found in enumerate(files) for part in found]
        if (head := parts[0].table()) is not reshaped(head, reading, Limits()):
            raise needs_memory(
                "A long table, a known export, or one with “<LOD” or answers in words"
            )
        return _fit(parts, partial(_total, on_cluster), settings.preparation)


@dataclass(frozen=True)
class _Rows:
    """A part of a file, with its cells read and without any totals that are known."""

    part: Part
    reading: Reading
    file: int
    totals: tuple[int, ...] = ()

    def table(self) -> Table:
        table = replace(with_cells_read(self.part.table(), self.reading), reading=self.reading)
        return without_rows(table, np.array(self.totals)) if self.totals else table

    def reread(self, reading: Reading) -> Table:
        return read(self.part.start_of_file(), reading)


@dataclass(frozen=True)
class _Stage:
    kind: type[Step]
    given: Given
    step: Step | None


@dataclass(frozen=True)
class _Plan:
    """The columns and steps that a pass assumes."""

    columns: Columns
    stages: tuple[_Stage, ...]
    features: tuple[str, ...]


@dataclass(frozen=True)
class _Survey:
    """What a pass finds: enough to fit the columns and steps anew, and the moments if they stand."""

    profile: Profile
    stages: tuple[Any, ...]
    moments: Moments
    found: Table
    """With no rows: only what reading them has found."""
    ledgers: dict[int, Ledger]
    """For each file."""

    def __add__(self, other: _Survey) -> _Survey:
        return _Survey(
            self.profile + other.profile,
            tuple(map(operator.add, self.stages, other.stages, strict=True)),
            self.moments + other.moments,
            self.found.telling_also_of(other.found),
            self.ledgers
            | {
                f: self.ledgers[f] + more if f in self.ledgers else more
                for f, more in other.ledgers.items()
            },
        )


def _fit(
    parts: list[_Rows],
    over: Callable[[list[_Rows], Any], Any],
    choices: Preparation,
    told: tuple[Note, ...] = (),
) -> RowlessAnalysis:
    # Roles and steps depend on every row. Those of the first part are nearly always the same, so
    # the pass that settles them sums the moments as well.
    total, head = partial(over, parts), parts[0].table()
    try:
        columns = columns_for(head, Profile.of(head), choices)[0]
    except PCAError:
        columns = columns_for(head, total(partial(_profile, head.names)), choices)[0]
    stages: tuple[_Stage, ...] = ()
    while True:
        plan = _guess(head, columns, choices, stages)
        survey: _Survey = total(partial(_survey, plan))
        if not told and (trimmed := _without_totals(parts, survey.ledgers)):
            return _fit(trimmed[0], over, choices, trimmed[1])
        first = replace(survey.found, values=head.values, words=head.words).with_notes(*told)
        columns, notes = columns_for(first, survey.profile, choices)
        if np.array_equal(columns.measured, plan.columns.measured):
            stages, confirmed = _refit(plan, survey, columns)
            if confirmed:
                break

    refuse_too_few_left(survey.moments.count)
    result = fit_rows(_StreamedRows(total, plan), survey.moments, choices["scale"], plan.features)
    cells = _prepared(plan, head)
    result = replace(result, noise_allowance=allowance_for(cells.values, result.n_samples))
    steps = tuple(stage.step for stage in stages if stage.step)
    every = (
        *all_notes(first, notes, steps, choices),
        Note("The rows were streamed, and none was kept in memory."),
    )
    inputs = next(stage.given.names for stage in stages if not stage.kind.selects)
    inquiry = Inquiry(
        replace(first, reread=parts[0].reread),
        False,
        choices,
        columns,
        steps,
        cells,
        fit_table,
    )
    return RowlessAnalysis(
        result,
        survey.profile.rows,
        left_out(columns, steps),
        every,
        steps,
        inputs,
        columns.labels,
        inquiry,
    )


def _without_totals(
    parts: list[_Rows], ledgers: dict[int, Ledger]
) -> tuple[list[_Rows], tuple[Note, ...]] | None:
    """The parts without the totals that a pass has proved, and the notes on those; or None."""
    trimmed, notes = [], []
    for file, ledger in ledgers.items():
        proved = ledger.proved()
        if (ledger.doubted(proved) & (ledger.rows >= sum(ledger.sizes) - MOST_ROWS)).any():
            raise NotStreamableError(
                "The last rows look like summaries of others, but are not their sums or means. Telling "
                "needs the whole table in memory. Remove them, or read them as data with --keep-footer."
            )
        if proved.any():
            notes.append(totals_note([ledger.labels[i] for i in np.flatnonzero(proved)]))
        rows = ledger.rows[proved]
        for part, size in zip(
            (part for part in parts if part.file == file), ledger.sizes, strict=True
        ):
            trimmed.append(replace(part, totals=tuple(rows[(rows >= 0) & (rows < size)].tolist())))
            rows = rows - size
    return (trimmed, tuple(notes)) if notes else None


def _guess(
    head: Table, columns: Columns, choices: Preparation, settled: tuple[_Stage, ...]
) -> _Plan:
    """The settled stages, and the others as the first part would have them."""
    refuse_too_wide_to_stream(len(columns.measured))
    cells, stages = measurements(head, columns), list(settled)
    for index, kind in enumerate(steps_for(choices)):
        if index == len(stages):
            given = Given(choices, columns, cells.names, all_rows=False)
            try:
                step = kind.fitted(kind.survey(cells, given), given)
            except PCAError:  # unless the choices rule it out, all the rows may yet allow it
                none = cells.keep_rows(np.zeros(len(cells.rows), bool))
                step = kind.fitted(kind.survey(none, given), given)
            stages.append(_Stage(kind, given, step))
        cells = step.apply(cells) if (step := stages[index].step) else cells
    return _Plan(columns, tuple(stages), cells.names)


def _refit(plan: _Plan, survey: _Survey, columns: Columns) -> tuple[tuple[_Stage, ...], bool]:
    """The stages by all the rows, up to the first that was guessed wrong; and whether none was."""
    stages = []
    for guess, found in zip(plan.stages, survey.stages, strict=True):
        given = replace(guess.given, columns=columns, all_rows=True)
        stages.append(_Stage(guess.kind, given, step := guess.kind.fitted(found, given)))
        if not (step.acts_like(guess.step) if step else guess.step is None):
            return tuple(stages), False
    return tuple(stages), True


def _profile(names: tuple[str, ...], part: _Rows) -> Profile:
    return Profile.of(part.table().in_order_of(names))


def _survey(plan: _Plan, part: _Rows) -> _Survey:
    table = part.table().in_order_of(plan.columns.names)
    profile, surveys = Profile.of(table), []
    cells = measurements(table, plan.columns, profile)
    for stage in plan.stages:
        surveys.append(stage.kind.survey(cells, stage.given))
        cells = stage.step.apply(cells) if stage.step else cells
    found = replace(table, values=np.empty((0, len(table.names))), words=table.words.clear())
    ledgers = {} if part.reading.keep_footer else {part.file: Ledger.of(table)}
    return _Survey(profile, tuple(surveys), Moments.of(cells.values), found, ledgers)


@dataclass(frozen=True)
class _StreamedRows:
    over_parts: Total
    plan: _Plan

    def total[Sum](self, measure: Callable[[NDArray[Any]], Sum]) -> Sum:
        result: Sum = self.over_parts(partial(_measure_part, measure, self.plan))
        return result


def _measure_part[Sum](measure: Callable[[Floats], Sum], plan: _Plan, part: _Rows) -> Sum:
    return measure(_prepared(plan, part.table().in_order_of(plan.columns.names)).values)


def _prepared(plan: _Plan, table: Table) -> Cells:
    cells = measurements(table, plan.columns)
    for stage in plan.stages:
        cells = stage.step.apply(cells) if stage.step else cells
    return cells


def _total[Sum](on_cluster: bool, parts: Sequence[_Rows], measure: Callable[[_Rows], Sum]) -> Sum:
    if on_cluster:
        return dask_total(measure, parts)
    return reduce(operator.add, overlapped(measure, parts, "Streaming the rows"))
