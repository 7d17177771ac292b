"""One visitor's data and settings. Widgets change them through `change`, and hold no state of note."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from pca_app import sources
from pca_app.findings import Findings, quick_to_check
from pca_app.page.host import host
from pca_app.sharing.archive import is_archive
from pca_app.sources import File, Source
from pca_core import Analysis, PCAError, Settings, suggest_k
from pca_core.datasets import Recipe

if TYPE_CHECKING:
    from pca_app.page.share import MadeLink
    from pca_core.interpret import Check

Value = TypeVar("Value")
FIRST_EXAMPLE = "wine"
# After these, the old column names and row numbers mean nothing.
_RESHAPING = {"separator", "header_row", "encoding", "sheet", "transpose"}


@dataclass(frozen=True)
class Choice:
    source: Source
    settings: Settings | None = None
    """None for the settings that the source starts with."""


@dataclass
class Session:
    source: Source = FIRST_EXAMPLE
    settings: Settings = field(default_factory=Settings)
    """With `source`, always something that worked."""
    requested: Choice | None = None
    rejected: Choice | None = None
    """A new file that failed, kept so that its options can be corrected."""
    error: str = ""
    mode: str = "Example"
    remembered: dict[str, Choice] = field(default_factory=dict)
    """What each mode showed last."""
    recipe: Recipe = field(default_factory=Recipe)
    address: dict[str, str] | None = None
    """The query that the page last read or wrote."""
    linked: dict[str, dict[str, str]] = field(default_factory=dict)
    """The query of each file that came by link, by its digest."""
    deletion_key: str = ""
    new_rows: File | None = None
    links: list["MadeLink"] = field(default_factory=list)
    awaited: set[Hashable] = field(default_factory=set)
    acting: bool = False
    """Whether this run comes from the page itself, not from the browser's address."""
    watching: bool = False
    check_wanted: Hashable = None

    def open(self, source: Source, settings: Settings | None = None) -> None:
        self.requested = Choice(source, settings)

    def change(self, **changes: Any) -> None:
        """Changes the settings of the data on show."""
        changed = _changed(self.settings, changes)
        if replace(changed, view=self.settings.view) == self.settings:
            self.settings = changed
        else:
            self.open(self.source, changed)

    @property
    def editing(self) -> tuple[Source, Settings]:
        """What the sidebar's options apply to."""
        if self.rejected is None:
            return self.source, self.settings
        return self.rejected.source, self.rejected.settings or sources.default_settings(
            self.rejected.source
        )

    def edit(self, **changes: Any) -> None:
        source, settings = self.editing
        self.open(source, _changed(settings, changes))

    def dismiss(self) -> None:
        self.rejected, self.error = None, ""

    def switch(self, mode: str) -> None:
        """Goes back to what this mode showed last. With no upload yet, the data stays."""
        self.dismiss()
        self.mode = mode
        first = {"Example": Choice(FIRST_EXAMPLE), "Generate": Choice(Recipe())}
        if mode != mode_of(self.source):
            self.requested = self.remembered.get(mode) or first.get(mode)

    def settle(self) -> None:
        """Takes up the requested data and settings if they work, and else keeps the last that did."""
        if (request := self.requested) is None:
            return
        limits = host().config.limits
        try:
            source, settings = request.source, request.settings
            if settings is None:
                source, settings = sources.open_source(source, limits)
            sources.load(source, settings, limits, host().cache)
        except PCAError as error:
            source = request.source
            new_file = (
                isinstance(source, File) and source != self.source and not is_archive(source.data)
            )
            self.rejected = request if new_file else None
            self.error = f"{sources.name_of(source)}: {error}" if new_file else str(error)
        else:
            self.remembered[mode_of(self.source)] = Choice(self.source, self.settings)
            self.new_rows = self.new_rows if source == self.source else None
            self.source, self.settings, self.mode = source, settings, mode_of(source)
            self.recipe = source if isinstance(source, Recipe) else self.recipe
            self.dismiss()
        self.requested = None

    def analysis(self) -> Analysis:
        return sources.load(self.source, self.settings, host().config.limits, host().cache)

    def findings(self) -> Findings:
        analysis = self.analysis()
        suggestion = self.in_background("suggestion", lambda: suggest_k(analysis.result), 0.15)
        return Findings(sources.name_of(self.source), analysis, self.settings.view, suggestion)

    def checking(self, analysis: Analysis) -> bool:
        return quick_to_check(analysis.result) or self.check_wanted == self.key()

    def check(self, analysis: Analysis, patience: float = 0) -> "Check | None":
        if not self.checking(analysis):
            return None
        return self.in_background("check", lambda: run_check(analysis), patience)

    def key(self, *more: Hashable) -> Hashable:
        return (*sources.key_of(self.source, self.settings), *more)

    def cached(self, what: Hashable, compute: Callable[[], Value]) -> Value:
        """Something derived from the analysis on show; `what` names it and all else it depends on."""
        return host().cache.get(self.key(what), compute)

    def in_background(
        self, what: Hashable, compute: Callable[[], Value], patience: float
    ) -> Value | None:
        value = host().cache.start(self.key(what), compute, patience)
        if value is None:  # only the watch clears this, since what was drawn without it is stale
            self.awaited.add(self.key(what))
        return value


def run_check(analysis: Analysis) -> "Check":
    from pca_core.interpret import check

    return check(analysis.result)


def _changed(settings: Settings, changes: dict[str, Any]) -> Settings:
    if "sheet" in changes:
        settings = settings.changed(header_row=None, decimal=None)
    if changes.keys() & _RESHAPING:
        settings = settings.changed(roles=(), columns=(), dropped_rows=(), k=None, colour=None)
    return settings.changed(**changes)


def mode_of(source: Source) -> str:
    return (
        "Upload"
        if isinstance(source, File)
        else "Generate"
        if isinstance(source, Recipe)
        else "Example"
    )


def session() -> Session:
    if "session" not in st.session_state:
        first = host().first_file
        st.session_state["session"] = Session(requested=Choice(first) if first else None)
    state: Session = st.session_state["session"]
    return state
