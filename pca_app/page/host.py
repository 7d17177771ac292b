"""What all visitors of one server share."""

import gc
import logging
import sys
import threading
import time
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from pca_app import turns
from pca_app.cache import Cache
from pca_app.config import Config, load_config
from pca_app.jobs import Jobs
from pca_app.page.receiving import keep_uploads_in_memory
from pca_app.sources import Upload, upload, uploaded_bytes
from pca_core import PCAError
from pca_core.limits import MB

if TYPE_CHECKING:
    from pca_app.sharing.store import Store


# Of the memory budget. The rest leaves room for the largest table.
_UPLOADS_SHARE = 2 / 3
# Reading and preparing a table take about so many times its size, for a moment.
_WORKING_COPIES = 3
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

    def admit(self, name: str, data: bytes, query: dict[str, str] | None = None) -> Upload:
        """Results make way for an upload, since they can be had again. Others' uploads do not."""
        most = _UPLOADS_SHARE * self.config.cache_bytes

        def fits() -> bool:
            held = uploaded_bytes()
            return len(data) < _ALWAYS_FITS or held < _ALWAYS_FITS or held + len(data) <= most

        if not fits():
            self.states.forget_large()  # of which only those of closed tabs free anything
            gc.collect()
        if not fits():
            raise PCAError(
                f"The server has no room just now for “{name}” ({len(data) / MB:,.0f} MB), beside "
                "the files that are open. Try again in a few minutes, or use a smaller file."
            )
        admitted = upload(name, data, query)
        self.cache.trim()
        return admitted

    @cached_property
    def store(self) -> "Store":
        from pca_app.sharing.store import Store

        return Store(self.config.store_url, self.config.store_bytes, self.config.share_days)


@st.cache_resource(show_spinner=False)
def host() -> Host:
    keep_uploads_in_memory()
    config = load_config(int(st.get_option("server.maxUploadSize")))
    paths = [
        Path(word.removeprefix("--open=")) for word in sys.argv[1:] if word.startswith("--open=")
    ]
    cache = Cache(config.cache_bytes, uploaded_bytes)

    def make_room(size: int) -> None:
        turns.need(size)
        cache.trim(_WORKING_COPIES * size)

    shared = Host(
        replace(config, limits=replace(config.limits, on_size=make_room)),
        cache,
        Jobs(cache),
        Cache(config.reload_bytes),
        upload(paths[0].name, paths[0].read_bytes()) if paths else None,
    )
    threading.Thread(target=_keep_house, args=(shared,), daemon=True).start()
    return shared


def _keep_house(shared: Host) -> None:
    """Expired data goes even when nobody visits."""
    time.sleep(30)
    while True:
        shared.cache.trim()
        shared.states.trim()
        try:
            shared.store.sweep()
        except Exception:
            logging.getLogger(__name__).exception("Expired shares could not be removed")
        time.sleep(600)
