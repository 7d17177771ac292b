"""Holds one visitor's state, and turns what the browser reports into actions.

Streamlit's widgets send values, not gestures, and every request repeats all of them. So the page
never sets a widget's value: a new value can then only be the visitor's. A widget that no longer
shows what the state says is replaced by one that does.
"""

import secrets
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pca_app.page.actions import Action, apply
from pca_app.page.state import State

# Somebody who is at work makes a gesture at least so often.
_ACTIVE_SECONDS = 10


@dataclass(frozen=True)
class Widget:
    key: str
    form: Hashable
    """Its options and limits. The browser resets a widget when they change."""
    first: Any
    value: Any
    """What it shows: its first value, or else the last that it reported."""
    read: Callable[[Any], Any]
    """From Streamlit's value to ours."""
    action: Callable[[Any, Any], Action | None]
    """What a move from one value to another means."""


class Session:
    def __init__(self) -> None:
        self.token = secrets.token_hex(16)
        self.address: dict[str, str] | None = None
        """The query that the session was opened with; None until it has been followed."""
        self.state = State()
        self.widgets: dict[str, Widget] = {}
        self.has_ended = False
        self._id = context.session_id if (context := get_script_run_ctx()) else ""
        self._heard_at = time.monotonic()
        self._drawn: set[str] = set()
        self._clicks: list[Action] = []
        # Under `runner.fastReruns` an abandoned run overlaps the next. Streamlit ends it when it
        # next touches `st.session_state`, which `listen` and `bind` do before they change anything.
        self._lock = threading.RLock()

    @property
    def is_closed(self) -> bool:
        """Streamlit keeps a closed tab's session for a while, in case it is only the line that is down."""
        return runtime.exists() and not runtime.get_instance().is_active_session(self._id)

    @property
    def is_active(self) -> bool:
        return not self.is_closed and time.monotonic() - self._heard_at < _ACTIVE_SECONDS

    def end(self) -> None:
        """Lets go of its uploads. A tab that comes back gets a new session, as after a restart."""
        with self._lock:
            self.state, self.widgets, self.has_ended = State(), {}, True

    def dispatch(self, action: Action | None) -> None:
        with self._lock:
            self.state = apply(self.state, action)

    def click(self, action: Action) -> None:
        """A button's callback. What was typed before the click is heard first."""
        with self._lock:
            self._clicks.append(action)

    def listen(self) -> None:
        """Applies the gestures since the last run. An abandoned run would lose a callback's."""
        with self._lock:
            for name, widget in list(self.widgets.items()):
                if widget.key not in st.session_state:
                    continue
                if (value := widget.read(st.session_state[widget.key])) != widget.value:
                    self.widgets[name] = replace(widget, value=value)
                    self.dispatch(widget.action(widget.value, value))
            self._heard_at = time.monotonic()
            self._drawn.clear()
            while self._clicks:
                self.dispatch(self._clicks.pop(0))

    def bind(
        self,
        name: str,
        value: Any,
        action: Callable[[Any, Any], Action | None],
        form: Hashable = None,
        read: Callable[[Any], Any] = lambda value: value,
    ) -> Widget:
        """The widget to draw for `value`: the one on show if it agrees, which keeps its focus."""
        with self._lock:
            widget = session().widgets.get(name)
            if widget and (widget.value, widget.form) == (value, form):
                widget = replace(widget, read=read, action=action)
            else:
                widget = Widget(f"{name}--{secrets.token_hex(4)}", form, value, value, read, action)
            self.widgets[name] = widget
            self._drawn.add(name)
            return widget

    def forget_undrawn(self) -> None:
        """At the end of a run. Each widget keeps alive the state, and so the upload, that it was drawn for."""
        with self._lock:
            self.widgets = {name: w for name, w in session().widgets.items() if name in self._drawn}


def session() -> Session:
    found: Session | None = st.session_state.get("session")
    if found is None or (found.has_ended and not found.is_closed):
        found = st.session_state["session"] = Session()
    return found
