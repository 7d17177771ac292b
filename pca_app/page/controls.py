"""Streamlit's widgets, drawn from the state and answering with actions.

Each gets the value in force as its default on every run, because the browser may mount it late.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pca_app.page.actions import Action, Tell
from pca_app.page.host import host, no_room
from pca_app.page.receiving import TURNED_AWAY
from pca_app.page.session import session
from pca_app.sources import Upload
from pca_core import PCAError

type Meaning = Callable[[Any], Action | None]
"""From the value that was chosen to its action."""


def _key(name: str, value: Any, meaning: Meaning, form: Hashable = None, **more: Any) -> str:
    return session().bind(name, value, lambda _, chosen: meaning(chosen), form, **more).key


def toggle(
    label: str, name: str, value: bool, meaning: Meaning, disabled: bool = False, **look: Any
) -> None:
    st.toggle(label, value, _key(name, value, meaning, disabled), disabled=disabled, **look)


def menu(
    label: str, name: str, value: Any, meaning: Meaning, options: Mapping[Any, str], **look: Any
) -> None:
    """`options` gives each value's words. With a value that is not among them, none is chosen."""
    values = list(options)
    index, value = (values.index(value), value) if value in options else (None, None)
    key = _key(name, value, meaning, tuple(options.items()))
    st.selectbox(label, values, index, options.__getitem__, key, **look)


def several[Value](
    label: str,
    name: str,
    value: tuple[Value, ...],
    meaning: Meaning,
    options: Mapping[Value, str],
    **look: Any,
) -> None:
    key = _key(name, value, meaning, tuple(options.items()), read=tuple)
    st.multiselect(label, list(options), list(value), options.__getitem__, key, **look)


def segments(
    label: str, name: str, value: Any, meaning: Meaning, options: Mapping[Any, str], **look: Any
) -> None:
    st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        default=value,
        required=True,
        key=_key(name, value, meaning),
        label_visibility="collapsed",
        **look,
    )


def number(
    label: str, name: str, value: Any, meaning: Meaning, low: Any, high: Any = None, **look: Any
) -> None:
    look = {"step": 1} | look
    st.number_input(label, low, high, value, key=_key(name, value, meaning, (low, high)), **look)


def words(label: str, name: str, value: tuple[str, ...], meaning: Meaning, **look: Any) -> None:
    """A line of words or phrases, with semicolons between them."""

    def split(line: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, line.split(";"))))

    st.text_input(label, "; ".join(value), key=_key(name, value, meaning, read=split), **look)


def lines(label: str, name: str, value: str, meaning: Meaning, **look: Any) -> None:
    st.text_area(label, value, key=_key(name, value, meaning), **look)


def tabs(name: str, value: str, meaning: Meaning, options: Mapping[str, str]) -> Any:
    """Draws the tabs, and returns the open one."""
    values = {title: value for value, title in options.items()}
    widget = session().bind(name, value, lambda _, chosen: meaning(chosen), read=values.__getitem__)
    # Streamlit counts this default as part of the tabs' identity, so it must not follow the value.
    drawn = st.tabs(list(values), default=options[widget.first], key=widget.key, on_change="rerun")
    return drawn[list(options).index(value)]


def uploader(label: str, name: str, meaning: Callable[[Upload], Action]) -> None:
    """Always drawn empty: a widget that held its file would copy it on every run."""

    def take(file: UploadedFile | None) -> Action | None:
        if not isinstance(file, UploadedFile):
            return None
        context = get_script_run_ctx()
        if context and isinstance(files := context.uploaded_file_mgr, MemoryUploadedFileManager):
            files.remove_file(context.session_id, file.file_id)
        try:
            if file.type == TURNED_AWAY:
                raise no_room(file.name)
            return meaning(host().admit(file.name, file.getvalue()))
        except PCAError as error:
            return Tell(str(error))
        finally:
            file.truncate(0)  # after a run that is cut short, Streamlit would keep it uncounted

    st.file_uploader(label, key=_key(name, None, take))


def selectable(
    name: str, draw: Callable[..., object], meaning: Callable[[Mapping[str, Any]], Action | None]
) -> None:
    """A chart in which points can be picked. It reports each pick once, and keeps none."""

    def read(state: Any) -> Any:
        chosen = state["selection"] if state else {}
        return dict(chosen) if any(chosen.values()) else None

    draw(
        key=_key(name, None, lambda chosen: chosen and meaning(chosen), read=read),
        on_select="rerun",
    )


def button(label: str, name: str, action: Action, **look: Any) -> None:
    """Another action makes it another button, so a click in flight cannot land on that."""
    key = _key(name, False, lambda _: None, repr(action), read=lambda _: False)
    st.button(label, key, on_click=session().click, args=(action,), **look)


def script(name: str, source: str, data: Any, meaning: Meaning, **parts: Any) -> None:
    """A script of ours in the browser. It answers by `setStateValue("said", …)`."""
    key = _key(name, last_said(name), meaning, read=lambda answer: (answer or {}).get("said"))
    component = st.components.v2.component(f"pca_{name}", js=source, isolate_styles=False, **parts)
    component(key=key, data=data, on_said_change=lambda: None)


def last_said(name: str) -> Any:
    """A script's last answer that has been acted on, or None."""
    widget = session().widgets.get(name)
    return widget.value if widget else None
