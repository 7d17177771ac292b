"""One run of the page: a state, and what follows from it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pca_app.findings import Findings, quick_to_check
from pca_app.page.actions import Change
from pca_app.page.host import Host
from pca_app.page.state import Choice, State
from pca_core import Analysis, Question, RowlessAnalysis, suggest_k

if TYPE_CHECKING:
    from pca_core.interpret import Check

Value = TypeVar("Value")
# Most suggestions and questions take less, and a page that goes ahead without must change later.
_PATIENCE_SECONDS = 0.15


@dataclass(frozen=True)
class Verdict:
    """Where the check against scikit-learn stands. The badge, the tab and the report all read it."""

    words: str
    check: "Check | None" = None
    wanted: bool = False
    """Whether it has run or is running."""


@dataclass(frozen=True, eq=False)
class Run:
    state: State
    host: Host
    awaited: dict[Hashable, Callable[[], Any]] = field(default_factory=dict)
    """The work that this run went ahead without, by its key in the cache."""

    def load(self, choice: Choice) -> Analysis:
        return choice.source.load(
            choice.settings, self.host.config.limits, self.host.cache, choice.annotations
        )

    @cached_property
    def analysis(self) -> Analysis:
        return self.load(self.state.shown)

    @cached_property
    def findings(self) -> Findings:
        shown, result, key = self.state.shown, self.analysis.result, self.key("suggestion")
        suggestion = self.host.cache.start(key, lambda: suggest_k(result), _PATIENCE_SECONDS)
        if suggestion is None:
            self.awaited[key] = lambda: suggest_k(result)
        return Findings(
            shown.source.name, self.analysis, shown.settings.view, suggestion, self.cached
        )

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """Empty until their effects are known. Ask for them once the charts are on their way."""
        key = self.key("questions")
        found = self.host.cache.start(key, lambda: self.analysis.all_questions, _PATIENCE_SECONDS)
        if found is None:
            self.awaited[key] = lambda: self.analysis.all_questions
        return found or ()

    @cached_property
    def verdict(self) -> Verdict:
        if check := self.host.cache.peek(self.key("check")):
            return Verdict(check.summary, check, wanted=True)
        if isinstance(self.analysis, RowlessAnalysis):
            return Verdict("not checked: the rows are not here")
        if quick_to_check(self.analysis.result) or self.state.check_requested == self.key():
            self.awaited[self.key("check")] = self._check
            return Verdict("checking against scikit-learn…", wanted=True)
        return Verdict("not checked: run it in the Check tab")

    def finished_check(self) -> "Check | None":
        """Waits for a check that is running."""
        return self.cached("check", self._check) if self.verdict.wanted else None

    def _check(self) -> "Check":
        from pca_core.interpret import check

        return check(self.analysis.result)

    def key(self, *more: Hashable) -> Hashable:
        return (*self.state.shown.key, *more)

    def cached(self, what: Hashable, compute: Callable[[], Value]) -> Value:
        """Something derived from the analysis on show; `what` names it and all else it depends on."""
        return self.host.cache.get(self.key(what), compute)

    def change(self, **changes: Any) -> Change:
        return Change(self.state.shown.table, changes)

    def setting(self, name: str) -> tuple[str, Any, Callable[[Any], Change]]:
        """The name, value and meaning of the control for one field of the view."""
        return name, getattr(self.findings.view, name), lambda value: self.change(**{name: value})
