"""From a table in memory to its analysis."""

from collections.abc import Sequence
from typing import Any

from pca_core._pipeline.analysis import TableAnalysis
from pca_core._pipeline.annotating import annotated, sample_sheet
from pca_core._pipeline.prepared import Extract, Prepared, cells_of
from pca_core._pipeline.questions import Inquiry, answered
from pca_core._reading import as_table, in_sheet
from pca_core._reading.choices import chosen_notes
from pca_core._reading.table import Table
from pca_core._roles.columns import Columns, choose_columns
from pca_core._roles.profile import Profile
from pca_core._solver.decomposition import Decomposition
from pca_core._steps import steps_for
from pca_core._steps.step import Cells, Given, Step
from pca_core.limits import Limits
from pca_core.messages import Note, PCAError, counted, report_progress
from pca_core.settings import Preparation


def analyse(
    table: Table | Extract | Any,
    choices: Preparation | None = None,
    annotations: Any = None,
    *,
    leading_first: bool = False,
) -> TableAnalysis:
    """Chooses a table's columns, prepares them and fits them.

    Parameters
    ----------
    table : Table, Extract or DataFrame
        What `read` gives, or a pandas or Polars frame, which is treated as a file would be.
    choices : Preparation, default=None
        None standardises, and leaves all else to the automatic choices.
    annotations : DataFrame, Table, path or bytes, default=None
        Sample information, to be joined by the rows' names.
    leading_first : bool, default=False
        If the whole spectrum would be slow, find only the first few components. The analysis's
        `completed` finds the rest.

    Returns
    -------
    TableAnalysis

    Examples
    --------
    >>> from pca_core import Preparation, analyse, datasets
    >>> analysis = analyse(datasets.example("iris"), Preparation(scale=False))
    >>> analysis.result.explained_variance_ratio[:2].round(3).tolist()
    [0.925, 0.053]
    """
    if annotations is not None:
        table = annotated(as_table(table), sample_sheet(annotations, Limits()))
    prepared = prepare(table, choices)
    report_progress("Decomposing", 0)
    result, steps = prepared.fit(leading_first), prepared.steps
    n_rows = result.n_samples + sum(step.rows_left_out() for step in steps)
    columns = prepared.columns
    inquiry = Inquiry(
        prepared.table, True, prepared.choices, columns, steps, prepared.cells, fit_table
    )
    return TableAnalysis(
        result,
        n_rows,
        left_out(columns, steps),
        prepared.notes,
        steps,
        prepared.inputs,
        columns.labels,
        inquiry,
        prepared,
    )


def fit_table(table: Table, choices: Preparation) -> Decomposition:
    return prepare(table, choices).fit()


def prepare(table: Table | Extract | Any, choices: Preparation | None = None) -> Prepared:
    """Chooses a table's columns and takes them through the steps, without fitting.

    Parameters
    ----------
    table : Table, Extract or DataFrame
        What `read` gives, or a pandas or Polars frame, which is treated as a file would be.
    choices : Preparation, default=None
        None standardises, and leaves all else to the automatic choices.

    Returns
    -------
    Prepared

    Examples
    --------
    >>> from pca_core import Preparation, datasets, prepare
    >>> prepare(datasets.example("iris"), Preparation(top=2)).features
    ('sepal length (cm)', 'petal length (cm)')
    """
    source = table if isinstance(table, Extract) else Extract(as_table(table))
    table, choices = source.table, choices or Preparation()
    profile = Profile.of(table)
    try:
        columns, notes = columns_for(table, profile, choices)
    except PCAError as error:
        sheet = table.guesses and table.guesses.sheet
        raise in_sheet(sheet, error) if sheet else error from None
    cells, steps = measurements(table, columns, profile), list[Step]()
    selected = cells
    for kind in steps_for(choices):
        step, cells = kind.fit(cells, Given(choices, columns, cells.names))
        refuse_too_few_left(len(cells.rows))
        steps += [step] if step else []
        selected = cells if kind.selects else selected
    earlier = (
        Note(f"Before it was shared: {step.method()}") for step in source.steps if step.method()
    )
    every = (*earlier, *all_notes(table, notes, steps, choices))
    return Prepared(table, choices, columns, cells, (*source.steps, *steps), selected, every)


def columns_for(head: Table, profile: Profile, choices: Preparation) -> tuple[Columns, list[Note]]:
    return choose_columns(head, profile, choices, [kind.recast for kind in steps_for(choices)])


def all_notes(
    table: Table, roles: list[Note], steps: Sequence[Step], choices: Preparation
) -> list[Note]:
    of_steps = (note for step in steps for note in step.notes())
    return [*chosen_notes(table.reading), *table.all_notes(), *roles, *of_steps, *answered(choices)]


def measurements(table: Table, columns: Columns, profile: Profile | None = None) -> Cells:
    complete = profile is not None and (profile.numbers[columns.measured] == table.n_rows).all()
    return cells_of(table, columns.features, columns.matrix(table), bool(complete))


def left_out(columns: Columns, steps: tuple[Step, ...]) -> dict[str, str]:
    return columns.left_out | {
        name: why for step in steps for name, why in step.columns_left_out().items()
    }


def refuse_too_few_left(rows: int) -> None:
    if rows < 2:
        raise PCAError(
            f"PCA needs at least two rows, but {counted(rows, 'row')} would be left. "
            "Fill the gaps instead of dropping rows, or leave out the columns that have them."
        )
