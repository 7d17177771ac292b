"""Takes up new source files whole, as when Community Cloud copies a push under the running server.

Streamlit's own watcher sees only the modules imported so far, only while a visitor is connected,
and leaves objects of the old classes in sessions and caches.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from pathlib import Path

import streamlit as st
from cachetools.func import ttl_cache

_PACKAGES = ("pca_app", "pca_core")
_ROOT = Path(__file__).parent.parent
# A copy counts as finished once no file has changed for this many seconds.
_QUIET = 1

_turn = threading.Condition()
_loaded: int | None = None
"""The edition of the source that is imported."""
_runs = 0
"""How many runs are using it."""


def run_latest() -> None:
    """Draws the page from the files as they are now. A session of an older edition starts afresh."""
    with _latest() as edition:
        if st.session_state.setdefault("edition", edition) != edition:
            st.session_state.clear()
            st.session_state["edition"] = edition
        try:
            import_module("pca_app.page.layout").main()
        except Exception:
            _recent_edition.cache_clear()
            if _recent_edition() == edition:
                raise
            st.rerun()  # a push landed during the run, which may have imported a part of it


@contextmanager
def _latest() -> Iterator[int]:
    """Runs of the old edition end before the new one is imported."""
    global _loaded, _runs
    with _turn:
        while (edition := _recent_edition()) != _loaded:
            if _runs:
                _turn.wait()
            elif _loaded is None:
                _loaded = edition
            else:
                time.sleep(_QUIET)
                if _edition() == edition:
                    _import_anew()
                    _loaded = edition
        _runs += 1
    try:
        yield edition
    finally:
        with _turn:
            _runs -= 1
            _turn.notify_all()


def _import_anew() -> None:
    for name in list(sys.modules):
        if name.partition(".")[0] in _PACKAGES and name != __name__:
            sys.modules.pop(name, None)
    invalidate_caches()
    shared = import_module("pca_app.page.host")
    st.cache_resource.clear()
    # A fragment runs without this script, so an old one may be the first to fill the cache again.
    while not isinstance(shared.host(), shared.Host):
        st.cache_resource.clear()


@ttl_cache(1, _QUIET)
def _recent_edition() -> int:
    """Each file that is looked at hands the interpreter to other threads, which is slow in a crowd."""
    return _edition()


def _edition() -> int:
    return hash(frozenset(stamp for package in _PACKAGES for stamp in _stamps(_ROOT / package)))


def _stamps(folder: Path | str) -> Iterator[tuple[str, int, int]]:
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith((".", "__pycache__")):
                    continue
                if entry.is_dir():
                    yield from _stamps(entry.path)
                else:
                    yield entry.path, entry.stat().st_mtime_ns, entry.stat().st_size
    except FileNotFoundError:  # a copy is under way
        return
