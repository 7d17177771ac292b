"""What all visitors of one server share."""

import gc
import logging
import sys
import threading
import time
import weakref
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from pca_app import allocator, turns
from pca_app.cache import Cache
from pca_app.config import Config, load_config
from pca_app.jobs import Jobs
from pca_app.page.receiving import keep_uploads_in_memory
from pca_app.sources import Upload, upload, uploaded_bytes
from pca_core import Limits, PCAError
from pca_core.limits import MB

if TYPE_CHECKING:
    from pca_app.page.session import Session
    from pca_app.page.state import State
    from pca_app.sharing.store import Store


# Of the memory budget. The rest leaves room for the largest table.
_UPLOADS_SHARE = 2 / 3
# Reading a table, or decomposing a square one, takes up to so many times its size for a moment.
WORKING_COPIES = 6
# So that large files cannot shut out small ones.
_ALWAYS_FITS = 2 * MB


@dataclass(frozen=True, eq=False)
class Host:
    config: Config
    cache: Cache
    jobs: Jobs
    states: Cache
    """Each session's last state, with its upload, for a reload to find."""
    first_file: Upload | None
    """The file named on the command line: the only path that the page ever reads."""
    sessions: "weakref.WeakValueDictionary[str, Session]" = field(
        default_factory=weakref.WeakValueDictionary
    )
    """Those that are open or have only just closed, by their tokens."""

    def state_of(self, token: str) -> "State | None":
        session = self.sessions.get(token)
        state: State | None = session.state if session else self.states.peek(token)
        return state

    @cached_property
    def limits(self) -> Limits:
        return replace(self.config.limits, on_size=self.make_room)

    def make_room(self, size: int, copies: int = WORKING_COPIES) -> None:
        """For work on a table of `size` bytes that takes so many copies of it."""
        active = [s for s in self.sessions.valuerefs() if (one := s()) and one.is_active]
        is_large = turns.need(size, crowded=len(active) > 1)
        if is_large and uploaded_bytes() > _UPLOADS_SHARE * self.config.cache_bytes / 2:
            self._forget_closed_tabs()
        self.cache.trim(copies * size)

    def _forget_closed_tabs(self) -> None:
        self.states.forget_large()
        gc.collect()

    def admit(self, name: str, data: bytes) -> Upload:
        """Results make way for an upload, since they can be had again. Others' uploads do not."""
        most = _UPLOADS_SHARE * self.config.cache_bytes

        def fits() -> bool:
            held = uploaded_bytes()
            return min(len(data), held) < _ALWAYS_FITS or held + len(data) <= most

        if not fits():
            self._forget_closed_tabs()
        if not fits():
            raise PCAError(
                f"The server has no room just now for “{name}” ({len(data) / MB:,.0f} MB), beside "
                "the files that are open. Try again in a few minutes, or use a smaller file."
            )
        admitted = upload(name, data)
        self.cache.trim()
        return admitted

    @cached_property
    def store(self) -> "Store":
        from pca_app.sharing.store import Store

        return Store(self.config.store_url, self.config.store_bytes, self.config.share_days)


@st.cache_resource(show_spinner=False)
def host() -> Host:
    keep_uploads_in_memory()
    allocator.share_between_threads()
    gc.freeze()  # the libraries stay for good, and searching them for garbage holds up every visitor
    config = load_config(int(st.get_option("server.maxUploadSize")))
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
    threading.Thread(target=_keep_house, args=(weakref.ref(shared),), daemon=True).start()
    return shared


def _keep_house(alive: "weakref.ref[Host]") -> None:
    """Expired data goes even when nobody visits. It ends when new source files replace the host."""
    time.sleep(30)
    while shared := alive():
        shared.cache.trim()
        shared.states.trim()
        try:
            shared.store.sweep()
        except Exception:
            logging.getLogger(__name__).exception("Expired shares could not be removed")
        del shared
        time.sleep(600)
