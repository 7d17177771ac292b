"""Where a table can be read two ways it is left as it is, and the user is asked."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from pca_core._pipeline.doubts import skew_doubts, total_doubts, unit_doubts
from pca_core._pipeline.fields import field_doubts
from pca_core._reading.table import Table
from pca_core._roles.columns import Columns
from pca_core._roles.doubts import code_doubts, label_doubts, orientation_doubts
from pca_core._solver.decomposition import Decomposition
from pca_core._steps.fill import Fill
from pca_core._steps.step import Cells, Step
from pca_core._steps.transforms.menu import Transform, along_rows
from pca_core.messages import Add, Answer, Doubt, Note, PCAError, Remove
from pca_core.settings import Preparation, Settings

# An answer matters if it moves a ratio by half a percentage point. Less changes no conclusion.
_MATTERS = 0.005
# Each answer costs a fit, so their number and the table's size are bounded: to a few hundredths of
# a second each. Filling takes many passes, so a table with gaps gets fewer cells.
_MOST_DOUBTS, _MOST_CELLS, _MOST_GAPPY_CELLS, _MOST_PRODUCTS = 12, 1_000_000, 100_000, 3e8


@dataclass(frozen=True)
class Question:
    """A choice between two readings of a table, which only the user can make.

    Attributes
    ----------
    text : str
        The question, and what its first answer would change.
    answers : tuple of Answer
        The last leaves the table as it is. After any of them the question is not asked again.
    effect : float
        The most that an answer moves the ratio of a leading component; 1 for another table
        altogether.

    Examples
    --------
    >>> from pca_core import Preparation, analyse, datasets
    >>> wine = analyse(datasets.example("wine"), Preparation(scale=False))
    >>> [answer.label for answer in wine.questions[0].answers]
    ['Standardise', 'Yes']
    """

    text: str
    answers: tuple[Answer, ...]
    effect: float

    @property
    def matters(self) -> bool:
        return self.effect >= _MATTERS


@dataclass(frozen=True, eq=False)
class Inquiry:
    """All that it takes to find the doubts about an analysis, and to try their answers."""

    table: Table
    """Or its first part, if `whole` is False."""
    whole: bool
    choices: Preparation
    columns: Columns
    steps: tuple[Step, ...]
    cells: Cells
    fit: Callable[[Table, Preparation], Decomposition]

    def questions(self, result: Decomposition) -> tuple[Question, ...]:
        """Largest effect first."""
        doubts = {d.id: d for d in self._doubts(result) if d.id not in self.choices["settled"]}
        about_a_label = {id.partition(":")[2] for id in doubts if id.startswith("label:")}
        wanted = (d for id, d in doubts.items() if id.removeprefix("total:") not in about_a_label)
        found = filter(
            None, (self._question(doubt, result) for doubt in islice(wanted, _MOST_DOUBTS))
        )
        return tuple(sorted(found, key=lambda question: -question.effect))

    def without_row_labels(self) -> Inquiry:
        doubts = tuple(doubt for doubt in self.table.doubts if doubt.id != "summaries")
        return replace(self, table=replace(self.table, doubts=doubts))

    def _doubts(self, result: Decomposition) -> Iterator[Doubt]:
        table, choices, evidence = self.table, self.choices, self.columns.evidence
        chosen = {*choices["columns"], *dict(choices["roles"])}

        def open_columns(doubts: Iterable[Doubt]) -> Iterator[Doubt]:
            return (doubt for doubt in doubts if doubt.id.partition(":")[2] not in chosen)

        yield from (d for d in table.doubts if not any(map(self._is_given, d.answers)))
        turning = list(orientation_doubts(evidence, self.columns)) if table.reread else []
        yield from turning
        yield from unit_doubts(result)
        yield from (doubt for step in self.steps for doubt in step.doubts())
        of_field: list[Doubt] = []
        if len(self.cells.rows) and not any(isinstance(step, Transform) for step in self.steps):
            if not turning or "transpose" in choices["settled"]:  # the field depends on that answer
                of_field = field_doubts(self.cells, result)
            yield from of_field or skew_doubts(self.cells)
        if not choices["keep_codes"]:
            yield from (
                d for d in code_doubts(evidence, self.columns) if not self._is_given(d.answers[0])
            )
        if not (of_field or along_rows(choices)):  # there, the others determine every column
            yield from open_columns(total_doubts(result))
        yield from open_columns(label_doubts(evidence, self.columns))

    def _is_given(self, answer: Answer) -> bool:
        settings = Settings(self.table.reading, self.choices)
        return settings.changed(**answer.changes) == settings or (
            "columns" in answer.changes and bool(self.choices["columns"])
        )

    def _question(self, doubt: Doubt, result: Decomposition) -> Question | None:
        as_it_is = Answer(doubt.as_it_is, {"settled": Add((doubt.id,))})
        tried = [
            (answer, *outcome) for answer in doubt.answers if (outcome := self._try(answer, result))
        ]
        if not tried:  # an answer that leads to no analysis is no other reading
            return None if doubt.answers else Question(doubt.ask, (as_it_is,), 1.0)
        first, _, shift = tried[0]
        answers = [
            first,
            *(replace(a, label=f"{a.label} ({s.partition(',')[0]})") for a, _, s in tried[1:]),
        ]
        return Question(
            f"{doubt.ask} {first.lead} {shift}.", (*answers, as_it_is), max(t[1] for t in tried)
        )

    def _try(self, answer: Answer, result: Decomposition) -> tuple[float, str] | None:
        """The answer's effect, and that in words."""
        now = Settings(self.table.reading, self.choices)
        try:
            if (then := now.changed(**answer.changes)).reading == now.reading:
                table = self._sample(then.preparation["dropped_rows"])
                exact = self.whole and table is self.table
                now = now if exact else self._as_for_the_whole(now)
                before = result if exact else self.fit(table, now.preparation)
                after = self.fit(table, now.changed(**answer.changes).preparation)
            elif self.table.reread:
                table = self.table.reread(now.reading)
                exact = self.whole and table.values.shape == self.table.values.shape
                before = result if exact else self.fit(table, Preparation(scale=result.scaling))
                after = self.fit(
                    self.table.reread(then.reading), now.reshaped(**answer.changes).preparation
                )
            else:
                return None
        except PCAError:
            return None
        return _shift(before, after, result, exact)

    def _as_for_the_whole(self, now: Settings) -> Settings:
        """A sample gets the whole table's columns and rank of fill, whatever it would choose itself."""
        ranks = (step.rank for step in self.steps if isinstance(step, Fill))
        columns = self.choices["columns"] or self.columns.features
        return now.changed(columns=columns, fill_rank=next(ranks, self.choices["fill_rank"]))

    def _sample(self, wanted: tuple[int, ...]) -> Table:
        """As many rows as fit quickly, and those of the `wanted` numbers."""
        table, width = self.table, len(self.table.names)
        by_cells = (_MOST_CELLS if self.cells.filled is None else _MOST_GAPPY_CELLS) / width
        by_products = max(_MOST_PRODUCTS / width**2, (_MOST_PRODUCTS / width) ** 0.5)
        most = max(20, int(min(by_cells, by_products)))
        if table.n_rows <= most:
            return table
        keep = np.isin(table.numbering(), wanted)
        keep[np.random.default_rng(0).choice(table.n_rows, most, replace=False)] = True
        return replace(table.keep_rows(keep), row_numbers=table.numbering()[keep])


def _shift(
    before: Decomposition, after: Decomposition, result: Decomposition, exact: bool
) -> tuple[float, str]:
    # The components above average variance are compared, not the k kept ones, so that moving the
    # slider reorders no question.
    ratios = result.explained_variance_ratio
    count = min(
        int(np.clip((ratios > ratios.mean()).sum(), 2, 10)), before.n_components, after.n_components
    )
    old, new = before.explained_variance_ratio[:count], after.explained_variance_ratio[:count]
    moves = np.abs(new - old)
    if abs(after.n_samples - before.n_samples) > before.n_samples / 2:
        rows = f" on {after.n_samples:,} rows" * exact
        return 1.0, f"PC1 is {new[0]:.1%}{rows}, not {ratios[0]:.1%}"
    effect, i = float(moves.max()), 0 if moves[0] >= _MATTERS else int(moves.argmax())
    if effect < 0.001:
        return effect, "the ratios hardly change"
    if exact:
        return effect, f"PC{i + 1} is {new[i]:.1%}, not {old[i]:.1%}"
    return effect, f"PC{i + 1} is about {ratios[i] + new[i] - old[i]:.1%}, not {ratios[i]:.1%}"


def answered(choices: Preparation) -> list[Note]:
    """A decision for each question that was answered by leaving the table as it is."""
    notes = []
    for id in choices["settled"]:
        kind, _, about = id.partition(":")
        words = _SETTLED.get(kind, f"“{id}” stays as it is").format(about)
        notes.append(Note(f"By your answer, {words}.", "Undo", {"settled": Remove((id,))}))
    return notes


_SETTLED = {
    "label": "“{}” is a measurement",
    "total": "“{}” is a measurement",
    "code": "{} is a value, not a code for “missing”",
    "suffix": "“{}” holds labels",
    "dash": "a dash means “missing”",
    "decimal": "the decimal mark was guessed right",
    "header": "the first row is data",
    "transpose": "the samples are in rows",
    "long": "the table is not spread",
    "block": "the right columns are analysed",
    "summaries": "rows that are only named like summaries are data",
    "counts": "counts are not divided by their totals",
    "parts": "no log-ratios are taken",
    "series": "levels are analysed, not changes",
    "spectra": "the spectra keep their baselines",
    "beside": "other columns are analysed with the spectra",
    "skew": "no logarithms are taken",
    "units": "the columns keep their units",
    "unlogged": "columns with negative values stay, without logarithms",
    "names": "the names stand over the right columns",
    "another table": "the lower table is the one meant",
}
