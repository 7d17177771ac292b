"""A fit over files that need not fit in memory, by the same roles and steps as one that does."""

import operator
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pca_core._pipeline.analysis import RowlessAnalysis
from pca_core._pipeline.memory import left_out, measurements, refuse_too_few_left
from pca_core._pipeline.offers import offer_scaling
from pca_core._reading.parts import Part, parts_of
from pca_core._reading.table import Table
from pca_core._roles.columns import Columns, choose_columns
from pca_core._roles.profile import Profile
from pca_core._solver.fit import fit_rows
from pca_core._solver.moments import Moments
from pca_core._solver.rows import dask_total
from pca_core._solver.threads import overlapped, single_threaded_blas
from pca_core._steps import STEPS
from pca_core._steps.step import Given, Step
from pca_core._types import Floats
from pca_core.limits import NotStreamableError, needs_memory, refuse_too_wide_to_stream
from pca_core.messages import Note, PCAError
from pca_core.settings import Preparation, Settings

Sum = TypeVar("Sum")
Total = Callable[[Callable[[Part], Any]], Any]


def stream(paths: Sequence[Path], settings: Settings, on_cluster: bool = False) -> RowlessAnalysis:
    """One pass over the files; another for each of: late surprises, very small eigenvalues."""
    if settings.reading.transpose:
        raise needs_memory("Transposing")
    with tempfile.TemporaryDirectory(prefix="pca-explorer-") as folder:
        spool = None if on_cluster else Path(folder)
        parts = [
            part for path in paths for part in parts_of(path.resolve(), settings.reading, spool)
        ]
        total = partial(dask_total, items=parts) if on_cluster else partial(_local_total, parts)
        return _fit(parts[0].table(), total, settings.preparation)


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
    notes: tuple[Note, ...]

    def __add__(self, other: "_Survey") -> "_Survey":
        return _Survey(
            self.profile + other.profile,
            tuple(map(operator.add, self.stages, other.stages)),
            self.moments + other.moments,
            (*self.notes, *(note for note in other.notes if note not in self.notes))[:50],
        )


def _fit(head: Table, total: Total, choices: Preparation) -> RowlessAnalysis:
    # Roles and steps depend on every row. Those of the first part are nearly always the same, so
    # the pass that settles them sums the moments as well.
    try:
        columns = choose_columns(head, Profile.of(head), choices)[0]
    except PCAError:
        columns = choose_columns(head, total(partial(_profile, head.names)), choices)[0]
    stages: tuple[_Stage, ...] = ()
    while True:
        plan = _guess(head, columns, choices, stages)
        survey: _Survey = total(partial(_survey, plan))
        columns, notes = choose_columns(head, survey.profile, choices)
        if np.array_equal(columns.measured, plan.columns.measured):
            stages, confirmed = _refit(plan, survey, columns)
            if confirmed:
                break

    refuse_too_few_left(survey.moments.count)
    result = fit_rows(_StreamedRows(total, plan), survey.moments, choices["scale"], plan.features)
    steps = tuple(stage.step for stage in stages if stage.step)
    every = (
        *survey.notes,
        *notes,
        *(note for step in steps for note in step.notes()),
        Note("The rows were streamed, and none was kept in memory."),
        *offer_scaling(result),
    )
    inputs = next(stage.given.names for stage in stages if not stage.kind.selects)
    return RowlessAnalysis(
        result, survey.profile.rows, left_out(columns, steps), every, steps, inputs
    )


def _guess(
    head: Table, columns: Columns, choices: Preparation, settled: tuple[_Stage, ...]
) -> _Plan:
    """The settled stages, and the others as the first part would have them."""
    refuse_too_wide_to_stream(len(columns.measured))
    cells, stages = measurements(head, columns), list(settled)
    for index, kind in enumerate(STEPS):
        if index == len(stages):
            given = Given(choices, columns, cells.names)
            try:
                step = kind.fitted(kind.survey(cells, given), given)
            except (
                NotStreamableError
            ):  # unless the choices rule it out, all the rows may yet allow it
                none = cells.keep_rows(np.zeros(len(cells.rows), bool))
                step = kind.fitted(kind.survey(none, given), given)
            stages.append(_Stage(kind, given, step))
        cells = step.apply(cells) if (step := stages[index].step) else cells
    return _Plan(columns, tuple(stages), cells.names)


def _refit(plan: _Plan, survey: _Survey, columns: Columns) -> tuple[tuple[_Stage, ...], bool]:
    """The stages by all the rows, up to the first that was guessed wrong; and whether none was."""
    stages = []
    for guess, found in zip(plan.stages, survey.stages, strict=True):
        given = replace(guess.given, columns=columns)
        stages.append(_Stage(guess.kind, given, step := guess.kind.fitted(found, given)))
        if not (step.acts_like(guess.step) if step else guess.step is None):
            return tuple(stages), False
    return tuple(stages), True


def _profile(names: tuple[str, ...], part: Part) -> Profile:
    return Profile.of(part.table().in_order_of(names))


def _survey(plan: _Plan, part: Part) -> _Survey:
    table = part.table().in_order_of(plan.columns.names)
    profile, found = Profile.of(table), []
    cells = measurements(table, plan.columns, profile)
    for stage in plan.stages:
        found.append(stage.kind.survey(cells, stage.given))
        cells = stage.step.apply(cells) if stage.step else cells
    return _Survey(profile, tuple(found), Moments.of(cells.values), table.notes)


@dataclass(frozen=True)
class _StreamedRows:
    over_parts: Total
    plan: _Plan

    def total(self, measure: Callable[[NDArray[Any]], Sum]) -> Sum:
        result: Sum = self.over_parts(partial(_measure_part, measure, self.plan))
        return result


def _measure_part(measure: Callable[[Floats], Sum], plan: _Plan, part: Part) -> Sum:
    cells = measurements(part.table().in_order_of(plan.columns.names), plan.columns)
    for stage in plan.stages:
        cells = stage.step.apply(cells) if stage.step else cells
    return measure(cells.values)


def _local_total(parts: Sequence[Part], measure: Callable[[Part], Sum]) -> Sum:
    with single_threaded_blas():
        return reduce(operator.add, overlapped(measure, parts, "Streaming the rows"))
