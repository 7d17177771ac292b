"""One run of the page: a state, and what follows from it."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from pca_app.findings import Findings, quick_to_check
from pca_app.page.actions import Change
from pca_app.page.host import WORKING_COPIES, Host
from pca_app.page.room import Room
from pca_app.page.state import Choice, State
from pca_app.sources import uploaded_bytes
from pca_app.turns import turn
from pca_core import Analysis, Question, RowlessAnalysis, suggest_k
from pca_core.limits import MB
lazy from pca_core.interpret import Check, check

# Most suggestions and questions take less, and a page that goes ahead without must change later.
_PATIENCE_SECONDS = 0.15
# A browser on the same computer needs the cores for up to so long to draw the first charts.
_DRAWING_SECONDS = 0.4
# Of the memory budget: as much as uploads and the fit of the largest table may take together.
_CHECKS_SHARE = 1.75
# What Python, pandas and scikit-learn take in the process of a slow check.
_CHECKS_LIBRARIES = 150 * MB


@dataclass(frozen=True)
class Verdict:
    """Where the check against scikit-learn stands. The badge, the tab and the report all read it."""

    words: str
    check: Check | None = None
    wanted: bool = False
    """Whether it has run or is running."""


@dataclass(frozen=True, eq=False)
class Run:
    state: State
    host: Host
    room: Room = field(default_factory=Room)
    visitor: str = ""
    """The token of its session."""
    awaited: dict[Hashable, Callable[[], Any]] = field(default_factory=dict)
    """The work that this run went ahead without, by its key in the cache."""

    def load(self, choice: Choice) -> Analysis:
        return choice.source.load(
            choice.settings, self.host.limits, self.host.cache, choice.annotations
        )

    @cached_property
    def analysis(self) -> Analysis:
        """The leading components stand in until the rest are there."""
        shown, cache = self.state.shown, self.host.cache

        def complete() -> bool:
            time.sleep(_DRAWING_SECONDS)
            first = self.load(shown)
            # It takes the place of the first, or both would count against the budget.
            cache.put(shown.key, self.in_turn(first, first.completed))
            return True

        if not (found := self.load(shown)).is_complete:
            cache.forget(self.key("completed"))  # an earlier result may have left the cache
            self.awaited[self.key("completed")] = complete
        return found

    def in_turn[Value](
        self, analysis: Analysis, compute: Callable[[], Value], copies: int = WORKING_COPIES
    ) -> Value:
        table = analysis.result.components if analysis.result.data is None else analysis.result.data
        with turn():
            self.host.make_room(table.nbytes, copies)
            return compute()

    def _soon[Value](self, what: str, compute: Callable[[], Value]) -> Value | None:
        """None if the page must go ahead without."""
        key, work = self.key(what), partial(self.in_turn, self.analysis, compute, copies=1)
        found: Value | None = self.host.jobs.start(key, work, self.visitor, _PATIENCE_SECONDS)
        if found is None:
            self.awaited[key] = work
        return found

    @cached_property
    def findings(self) -> Findings:
        shown, analysis, suggestion = self.state.shown, self.analysis, None
        if analysis.is_complete:
            suggestion = self._soon("suggestion", lambda: suggest_k(analysis.result))
        return Findings(shown.source.name, analysis, shown.settings.view, suggestion, self.cached)

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """Empty until their effects are known. Ask for them once the charts are on their way."""
        if not (analysis := self.analysis).is_complete:
            return ()
        return self._soon("questions", lambda: analysis.all_questions) or ()

    @cached_property
    def verdict(self) -> Verdict:
        if check := self.host.cache.peek(self.key("check")):
            return Verdict(check.summary, check, wanted=True)
        if not self.analysis.is_complete:
            return Verdict("finding the later components…")
        if isinstance(self.analysis, RowlessAnalysis):
            return Verdict("not checked: the rows are not here")
        if quick_to_check(self.analysis.result) or self.state.check_requested == self.key():
            self.awaited[self.key("check")] = self._check
            return Verdict("checking against scikit-learn…", wanted=True)
        if not self.can_check:
            return Verdict("not checked: too large for this server")
        return Verdict("not checked: run it under the variance charts")

    @property
    def can_check(self) -> bool:
        """A slow check holds the table seven times in all, and six squares of its shorter side."""
        result = self.analysis.result
        numbers = 7 * result.n_samples * result.n_features + 6 * result.size**2
        room = _CHECKS_SHARE * self.host.config.cache_bytes - uploaded_bytes()
        return _CHECKS_LIBRARIES + 8 * numbers <= room

    def finished_check(self) -> Check | None:
        """Waits for a check that is running."""
        return self.host.cache.get(self.key("check"), self._check) if self.verdict.wanted else None

    def _check(self) -> Check:
        analysis = self.load(self.state.shown)  # not `self.analysis`: this outlives the run
        apart = not quick_to_check(analysis.result)
        return self.in_turn(analysis, lambda: check(analysis.completed().result, apart))

    def key(self, *more: Hashable) -> Hashable:
        return (*self.state.shown.key, *more)

    def cached[Value](self, what: Hashable, compute: Callable[[], Value]) -> Value:
        """Something derived from the analysis on show; `what` names it and all else it depends on."""
        return self.host.cache.get(self.key(what, self.analysis.is_complete), compute)

    def change(self, **changes: Any) -> Change:
        return Change(self.state.shown.table, changes, self.stand_in_k)

    @cached_property
    def stand_in_k(self) -> int | None:
        """The k on show, while the suggestion that it should follow is on its way."""
        return None if self.findings.suggestion else self.findings.k

    def download(
        self, make: Callable[[Findings, Check | None], bytes], with_check: bool = False
    ) -> Callable[[], bytes]:
        """For a button, which outlives this run: the same state, with results looked up afresh."""

        def work() -> bytes:
            later = replace(self, awaited={})
            # These come first, because a turn must wait for no other work.
            findings, check = later.findings, later.finished_check() if with_check else None
            return later.in_turn(later.analysis, lambda: make(findings, check))

        def on_own_thread() -> bytes:
            """A large turn leaves its thread at a low priority, and Streamlit's go on to other work."""
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(work).result()

        return on_own_thread

    def release(self) -> None:
        """Its widgets outlive it, and must not keep a table that the cache has let go."""
        self.stand_in_k  # noqa: B018  (as the visitor saw it)
        self.awaited.clear()
        for name in ("analysis", "findings", "questions", "verdict"):
            vars(self).pop(name, None)

    def setting(self, name: str) -> tuple[str, Any, Callable[[Any], Change]]:
        """The name, value and meaning of the control for one field of the view."""
        return name, getattr(self.findings.view, name), lambda value: self.change(**{name: value})
