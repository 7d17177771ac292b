"""The ways from one state of the page to the next.

An action names what was done and to what, so one that comes twice, or after the page has moved on
to other data, changes nothing.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from pca_app.page.state import FIRST_EXAMPLE, Choice, MadeLink, Mode, State
from pca_app.sources import File, Generated, Source, Upload, upload
from pca_core import Settings

PASTED = "Pasted cells"


class Action(Protocol):
    def after(self, state: State) -> State: ...


def apply(state: State, action: Action | None) -> State:
    return state if action is None else action.after(state)


def _request(state: State, choice: Choice) -> State:
    return replace(state, requested=choice, message="")


def _on_the_open_tab(state: State, choice: Choice) -> Choice:
    view = state.shown.settings.view
    return choice.changed(tab=view.tab, samples_view=view.samples_view)


# Choosing the data


@dataclass(frozen=True)
class Open:
    source: Source
    settings: Settings | None = None
    """Those that a link or a saved analysis carries."""

    def after(self, state: State) -> State:
        if self.settings:
            choice = Choice(self.source, self.settings)
        else:
            choice = _on_the_open_tab(state, Choice.of(self.source))
        return replace(_request(state, choice), mode=choice.mode)


@dataclass(frozen=True)
class Switch:
    """To what a mode showed last. With no upload yet, the data stays."""

    mode: Mode

    def after(self, state: State) -> State:
        left = {choice.mode: choice for choice in (state.shown, state.requested) if choice}
        first = {
            choice.mode: choice for choice in (Choice.of(FIRST_EXAMPLE), Choice.of(Generated()))
        }
        choice = {**first, **state.last_in_mode, **left}.get(self.mode) or left[state.shown.mode]
        state = replace(state, mode=self.mode, last_in_mode={**state.last_in_mode, **left})
        return replace(_request(state, _on_the_open_tab(state, choice)), rejected=None)


@dataclass(frozen=True)
class Regenerate:
    field: str
    value: Any

    def after(self, state: State) -> State:
        choice = state.editing
        if not isinstance(choice.source, Generated):
            return state
        recipe = replace(choice.source.recipe, **{self.field: self.value})
        recipe = replace(recipe, components=min(recipe.components, recipe.most_components))
        return _request(state, Choice(Generated(recipe), choice.settings.for_another_table()))


@dataclass(frozen=True)
class Paste:
    text: str

    def after(self, state: State) -> State:
        return replace(state, pasted=self.text)


@dataclass(frozen=True)
class OpenPasted:
    def after(self, state: State) -> State:
        cells = state.pasted.encode(errors="replace")
        return Open(upload(PASTED, cells)).after(state) if cells else state


@dataclass(frozen=True)
class ChooseSheet:
    """Each sheet keeps its own settings."""

    workbook: File
    leaving: str | None
    sheet: str | None

    def after(self, state: State) -> State:
        choice, token = state.editing, self.workbook.token
        if choice.source != self.workbook:
            return state
        if leaving := choice.settings.reading.sheet or self.leaving:
            kept = {(token, leaving): choice.settings}
            state = replace(state, last_on_sheet={**state.last_on_sheet, **kept})
        if settings := state.last_on_sheet.get((token, self.sheet or "")):
            return _request(state, _on_the_open_tab(state, replace(choice, settings=settings)))
        return _request(state, choice.changed(sheet=self.sheet, header_row=None, decimal=None))


@dataclass(frozen=True)
class Annotate:
    """Choices that name a column of the last such file go with it."""

    file: Upload | None
    forgetting: Mapping[str, Any] = field(default_factory=dict)

    def after(self, state: State) -> State:
        choice = state.editing
        if not isinstance(choice.source, File):
            return state
        return _request(state, replace(choice.changed(**self.forgetting), annotations=self.file))


@dataclass(frozen=True)
class ChooseNewRows:
    file: Upload | None

    def after(self, state: State) -> State:
        return replace(state, new_rows=self.file)


# Changing the settings


@dataclass(frozen=True)
class Edit:
    """A change in the sidebar, which may be showing the options of a file that failed."""

    changes: Mapping[str, Any]

    def after(self, state: State) -> State:
        return _request(state, state.editing.changed(**self.changes))


@dataclass(frozen=True)
class Change:
    """A change beside the charts, for the table that they showed. Lists change by `Add` and `Remove`."""

    table: str
    changes: Mapping[str, Any]
    stand_in_k: int | None = None
    """The k that they showed for want of a suggestion. Once the visitor works with it, it stays."""

    def after(self, state: State) -> State:
        shown, requested = state.shown, state.requested
        if shown.table != self.table:
            return state
        if (changed := shown.changed(**self.changes)).key != shown.key:
            latest = requested or shown
            same = latest.table == self.table
            return _request(state, latest.changed(**self.changes)) if same else state
        # Only the view changes, so nothing needs loading. What is being loaded gets it too.
        if changed.settings.view.k is None and changed.settings.view.target is None:
            changed = changed.changed(k=self.stand_in_k)
        if requested and requested.table == self.table:
            requested = requested.changed(**self.changes)
        message = state.message if state.rejected else ""
        return replace(state, shown=changed, requested=requested, message=message)


@dataclass(frozen=True)
class ShowDigits:
    more: bool

    def after(self, state: State) -> State:
        return replace(state, digits=10 if self.more else State.digits)


@dataclass(frozen=True)
class RequestCheck:
    key: Hashable

    def after(self, state: State) -> State:
        return replace(state, check_requested=self.key)


# What became of a request. The result for any other is late, and is dropped.


@dataclass(frozen=True)
class Loaded:
    key: Hashable

    def after(self, state: State) -> State:
        choice, shown = state.requested, state.shown
        if choice is None or choice.key != self.key:
            return state
        is_new = choice.source != shown.source
        # A mode that was left during a load goes back to what was being loaded.
        left = state.last_in_mode.get(shown.mode, shown)
        left = shown if left.key == shown.key else left
        return replace(
            state,
            shown=choice,
            requested=None,
            rejected=None,
            last_in_mode={**state.last_in_mode, shown.mode: left, choice.mode: choice},
            extras=None if choice.table != shown.table else state.extras,
            new_rows=None if is_new else state.new_rows,
            pasted="" if is_new and choice.source.name == PASTED else state.pasted,
        )


@dataclass(frozen=True)
class Refused:
    key: Hashable
    reason: str

    def after(self, state: State) -> State:
        choice, shown = state.requested, state.shown
        if choice is None or choice.key != self.key:
            return state
        sheet = choice.settings.reading.sheet
        is_new = choice.source != shown.source or sheet != shown.settings.reading.sheet
        correctable = is_new and isinstance(choice.source, File)
        name = choice.source.name + (f", sheet “{sheet}”" if sheet else "")
        return replace(
            state,
            requested=None,
            rejected=choice if correctable else None,
            message=f"{name}: {self.reason}" if correctable else self.reason,
            mode="Upload" if state.mode == "Upload" else shown.mode,
            last_in_mode={m: c for m, c in state.last_in_mode.items() if c.key != choice.key},
        )


@dataclass(frozen=True)
class Tell:
    """Something went wrong before there was anything to load."""

    message: str

    def after(self, state: State) -> State:
        return replace(state, message=self.message, rejected=None)


@dataclass(frozen=True)
class Dismiss:
    def after(self, state: State) -> State:
        return replace(state, message="", rejected=None)


# Links and reloads


@dataclass(frozen=True)
class ChooseExtras:
    names: tuple[str, ...]

    def after(self, state: State) -> State:
        return replace(state, extras=self.names)


@dataclass(frozen=True)
class ChooseLinkKind:
    inline: bool

    def after(self, state: State) -> State:
        return replace(state, inline=self.inline)


@dataclass(frozen=True)
class KeepLink:
    link: MadeLink

    def after(self, state: State) -> State:
        return replace(state, links=(*_without(state.links, self.link), self.link))


@dataclass(frozen=True)
class ForgetLink:
    """Its share is gone."""

    link: MadeLink

    def after(self, state: State) -> State:
        return replace(state, links=_without(state.links, self.link), deletions=state.deletions + 1)


def _without(links: tuple[MadeLink, ...], link: MadeLink) -> tuple[MadeLink, ...]:
    return tuple(other for other in links if other.address != link.address)


@dataclass(frozen=True)
class OfferDeletion:
    key: str
    """Empty once the visitor has decided."""

    def after(self, state: State) -> State:
        return replace(state, deletion_key=self.key)


@dataclass(frozen=True)
class Resume:
    """The browser's tab was reloaded, or taken to another address of this server."""

    earlier: State
    same_address: bool

    def after(self, state: State) -> State:
        earlier = self.earlier
        # For all but a file the address is the whole story. A message says that its link is dead.
        has_file = "Upload" in (earlier.shown.mode, earlier.editing.mode)
        if self.same_address and has_file and not state.message:
            return earlier
        last = {**earlier.last_in_mode, earlier.shown.mode: earlier.shown, **state.last_in_mode}
        return replace(state, last_in_mode=last, links=(*earlier.links, *state.links))
