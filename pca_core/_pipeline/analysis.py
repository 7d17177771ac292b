"""A fit, together with the account of how its data was chosen and prepared."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

from pca_core._components.basis import Basis
from pca_core._components.supplementary import Association, association
from pca_core._pipeline.prepared import Prepared
from pca_core._pipeline.questions import Inquiry, Question
from pca_core._reading.axis import curve_of
from pca_core._reading.table import Verdict
from pca_core._solver.decomposition import Decomposition, no_rows
from pca_core._steps.step import Step
from pca_core._types import Floats
from pca_core.messages import Note

# Each annotation takes a pass over the scores, and a table may have hundreds.
_MOST_ASSOCIATED = 20


@dataclass(frozen=True, eq=False)
class Analysis:
    """A fit, with the account of how its data was chosen and prepared.

    It is a `TableAnalysis` or a `RowlessAnalysis`.

    Attributes
    ----------
    result : Decomposition
    n_rows : int
        How many rows were read.
    features : list of str
        The analysed columns.
    left_out : dict of str
        The reason for each column that was not analysed.
    notes : tuple of Note
        Each automatic decision.
    questions : list of Question
        Where the table can be read two ways and the answer matters.
    steps : tuple of Step
        All that was done to the measurements, in order. `method` says it in sentences.
    inputs : tuple of str
        The columns that the steps need of any new rows.
    labels : tuple of str
        Those of `left_out` that name or describe the rows.
    inquiry : Inquiry or None
        What finds the questions; without it there are none.

    Examples
    --------
    >>> from pca_core import analyse, datasets
    >>> analysis = analyse(datasets.example("iris"))
    >>> analysis.n_rows, list(analysis.left_out)
    (150, ['species'])
    """

    result: Decomposition
    n_rows: int
    left_out: dict[str, str]
    notes: tuple[Note, ...]
    steps: tuple[Step, ...]
    inputs: tuple[str, ...] = field(repr=False)
    labels: tuple[str, ...] = field(repr=False)
    inquiry: Inquiry | None = field(repr=False)

    @cached_property
    def all_questions(self) -> tuple[Question, ...]:
        """Every question, even if its answer hardly matters. Lazy, because each answer takes a fit."""
        return self.inquiry.questions(self.result) if self.inquiry else ()

    @property
    def questions(self) -> list[Question]:
        """Where the table can be read two ways and the answer matters, largest effect first."""
        return [question for question in self.all_questions if question.matters]

    @property
    def features(self) -> list[str]:
        return [str(name) for name in self.result.feature_names or ()]

    @property
    def method(self) -> str:
        """The preparation, in sentences for a paper."""
        return " ".join(filter(None, (step.method() for step in self.steps)))

    @property
    def label_name(self) -> str | None:
        """The column that names the rows."""
        return None

    @property
    def annotation_names(self) -> list[str]:
        return []

    @cached_property
    def curve(self) -> Floats | None:
        """Each analysed column's place, if they all lie along an axis, as wavelengths do."""
        return curve_of(self.features)

    @property
    def dated_by(self) -> str | None:
        """The label or annotation that tells the rows' dates."""
        return None

    def associations(self, basis: Basis, k: int) -> dict[str, Association]:
        """How each annotation goes with the first `k` components."""
        return {}

    @property
    def is_complete(self) -> bool:
        return self.result.unfound is None

    def completed(self) -> Analysis:
        """With every component."""
        return self if self.is_complete else replace(self, result=self.with_rows().prepared.fit())

    def with_rows(self) -> TableAnalysis:
        """Itself, or an error that says why there are no rows."""
        raise no_rows()

    def showing(self, names: Collection[str]) -> Analysis:
        """With no row labels or annotations but these."""
        return self


@dataclass(frozen=True, eq=False)
class RowlessAnalysis(Analysis):
    """An `Analysis` that was streamed, or saved and opened again, and so has no rows.

    Examples
    --------
    >>> from importlib.resources import files
    >>> from pca_core import Limits, RowlessAnalysis, analyse_files
    >>> path = files("pca_core") / "data" / "iris.csv"
    >>> isinstance(analyse_files([path], limits=Limits(cells=100)), RowlessAnalysis)
    True
    """


@dataclass(frozen=True, eq=False)
class TableAnalysis(Analysis):
    """An `Analysis` whose table is in memory.

    Attributes
    ----------
    prepared : Prepared
        The table, and the matrix that was fitted.

    Examples
    --------
    >>> from pca_core import analyse, datasets
    >>> analysis = analyse(datasets.example("iris"))
    >>> analysis.prepared.matrix.shape, analysis.annotation_names
    ((150, 4), ['species'])
    """

    prepared: Prepared = field(repr=False)

    @property
    def label_name(self) -> str | None:
        return next(iter(self.prepared.columns.named("row label")), None)

    @property
    def annotation_names(self) -> list[str]:
        """Those in words come first: they are the likelier colours."""
        columns = self.prepared.columns
        worded = columns.evidence.profile.words > 0
        return [
            columns.names[j]
            for j in sorted(columns.with_role("annotation"), key=lambda j: not worded[j])
        ]

    @property
    def dated_by(self) -> str | None:
        return self.prepared.dates.column if self.prepared.dates else None

    def associations(self, basis: Basis, k: int) -> dict[str, Association]:
        if not (names := self.annotation_names[:_MOST_ASSOCIATED]):
            return {}
        scores = basis.scores(self.result.rows(), slice(k))
        return {
            name: one
            for name in names
            if (one := association(scores, self.prepared.annotation(name)))
        }

    def with_rows(self) -> TableAnalysis:
        return self

    def showing(self, names: Collection[str]) -> TableAnalysis:
        columns = self.prepared.columns
        hidden: dict[int, Verdict] = {
            j: ("left out", reason)
            for j, (_, reason) in columns.others.items()
            if columns.names[j] not in names
        }
        prepared = replace(self.prepared, columns=replace(columns, others=columns.others | hidden))
        result = replace(self.result, sample_names=prepared.labels)
        if set(self.labels) <= set(names):
            return replace(self, prepared=prepared, result=result)
        notes = tuple(
            Note(note.text.removesuffix(note.of_rows) + "." * bool(note.of_rows))
            for note in self.notes
        )
        inquiry = self.inquiry and self.inquiry.without_row_labels()
        return replace(self, prepared=prepared, result=result, notes=notes, inquiry=inquiry)
