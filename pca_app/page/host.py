"""What all visitors of one server share."""

import gc
import logging
import sys
import threading
import time
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import streamlit as st

from pca_app import allocator, turns
from pca_app.cache import Cache, size_of
from pca_app.config import Config, load_config
from pca_app.jobs import Jobs
from pca_app.page.receiving import arriving_bytes, receive_uploads
from pca_app.sources import Upload, upload, uploaded_bytes
from pca_core import Limits, PCAError
from pca_core.limits import MB
lazy from pca_app.page.session import Session
lazy from pca_app.page.state import State
lazy from pca_app.sharing.store import Store

# Of the memory budget. The rest leaves room for the largest table.
_UPLOADS_SHARE = 2 / 3
# Reading a table, or decomposing a square one, takes up to so many times its size for a moment.
WORKING_COPIES = 6
# So that large files cannot shut out small ones.
_ALWAYS_FITS = 2 * MB
# Beside a budget this large, what the allocator holds back does not matter.
_AMPLE = 1000 * MB
# Seconds to the first housekeeping, by when the first check has imported its libraries, and to the next.
_FIRST_ROUND, _NEXT_ROUND = 5, 600


@dataclass(frozen=True, eq=False)
class Host:
    config: Config
    cache: Cache
    jobs: Jobs
    states: Cache
    """Each session's last state, with its upload, for a reload to find."""
    first_file: Upload | None
    """The file named on the command line: the only path that the page ever reads."""
    sessions: weakref.WeakValueDictionary[str, Session] = field(
        default_factory=weakref.WeakValueDictionary
    )
    """Those that are open or have only just closed, by their tokens."""

    def state_of(self, token: str) -> State | None:
        session = self.sessions.get(token)
        state: State | None = session.state if session else self.states.peek(token)
        return state

    @cached_property
    def limits(self) -> Limits:
        return replace(self.config.limits, on_size=self.make_room)

    def make_room(self, size: int, copies: int = WORKING_COPIES) -> None:
        """For work on a table of `size` bytes that takes so many copies of it."""
        is_large = turns.need(size, self.is_crowded())
        if is_large and uploaded_bytes() > _UPLOADS_SHARE * self.config.cache_bytes / 2:
            self._forget_closed_tabs()
        self.cache.trim(copies * size, self._is_in_an_open_tab)
        if is_large:
            allocator.release()  # of what has just made way

    def _is_in_an_open_tab(self, key: tuple[Hashable, ...]) -> bool:
        states = (one.state for one in self._sessions() if not one.is_closed)
        return any(key[0] in (one.shown.source.key, one.editing.source.key) for one in states)

    def is_crowded(self) -> bool:
        return sum(one.is_active for one in self._sessions()) > 1

    def _sessions(self) -> list[Session]:
        return [one for reference in self.sessions.valuerefs() if (one := reference())]

    def _forget_closed_tabs(self) -> None:
        """Those that hold large uploads."""
        self.states.forget_above(_ALWAYS_FITS)
        self._end_closed_tabs(lambda one: size_of(one.state) > _ALWAYS_FITS)

    def _end_closed_tabs(self, is_due: Callable[[Session], bool]) -> None:
        for one in self._sessions():
            if one.is_closed and is_due(one):
                self.sessions.pop(one.token, None)
                one.end()

    def forget_expired(self) -> None:
        """Streamlit itself drops a closed tab only when another visitor comes or goes."""
        self.cache.trim()
        self.states.trim()
        self._end_closed_tabs(lambda one: self.states.peek(one.token) is None)

    def may_arrive(self, size: int) -> bool:
        """Whether an upload on its way may grow to `size` bytes. One that is alone is left to `admit`."""
        if size < _ALWAYS_FITS:
            return True
        self.cache.trim(arriving := arriving_bytes())
        return size >= arriving or arriving + uploaded_bytes() <= self.config.cache_bytes

    def admit(self, name: str, data: bytes) -> Upload:
        """Results make way for an upload, since they can be had again. Others' uploads do not."""
        most = _UPLOADS_SHARE * self.config.cache_bytes

        def fits() -> bool:
            held = uploaded_bytes()
            return min(len(data), held) < _ALWAYS_FITS or held + len(data) <= most

        if not fits():
            self._forget_closed_tabs()
        if not fits():
            gc.collect()  # last, since it holds up every visitor for a tenth of a second
        if not fits():
            raise no_room(name)
        admitted = upload(name, data)
        self.cache.trim()
        return admitted

    @cached_property
    def store(self) -> Store:
        return Store(self.config.store_url, self.config.store_bytes, self.config.share_days)


def no_room(name: str) -> PCAError:
    return PCAError(
        f"The server has no room just now for “{name}”, beside the files that are open or on their "
        "way. Try again in a few minutes, or use a smaller file."
    )


@st.cache_resource(show_spinner=False)
def host() -> Host:
    allocator.share_between_threads()
    gc.freeze()  # see `_keep_house`
    config = load_config(int(st.get_option("server.maxUploadSize")))
    allocator.keep_freed_blocks(config.cache_bytes >= _AMPLE)
    paths = [
        Path(word.removeprefix("--open=")) for word in sys.argv[1:] if word.startswith("--open=")
    ]
    shared = Host(
        config,
        cache := Cache(config.cache_bytes, uploaded_bytes),
        Jobs(cache),
        Cache(config.reload_bytes),
        upload(paths[0].name, paths[0].read_bytes()) if paths else None,
    )
    receive_uploads(shared.may_arrive, shared.is_crowded)
    threading.Thread(target=_keep_house, args=(weakref.ref(shared),), daemon=True).start()
    return shared


def _keep_house(alive: weakref.ref[Host]) -> None:
    """Expired data goes even when nobody visits. It ends when new source files replace the host.

    Searching the libraries for garbage holds up every visitor, so all that is alive is frozen between
    rounds. That includes sessions, whose uploads only a collection can free.
    """
    time.sleep(_FIRST_ROUND)
    while shared := alive():
        shared.forget_expired()
        gc.collect()
        gc.freeze()
        try:
            shared.store.sweep()
        except Exception:
            logging.getLogger(__name__).exception("Expired shares could not be removed")
        del shared
        time.sleep(_NEXT_ROUND)
        gc.unfreeze()
