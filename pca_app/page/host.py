"""What all visitors of one server share."""

import logging
import sys
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from pca_app.cache import Cache
from pca_app.config import Config, load_config
from pca_app.page.receiving import keep_uploads_in_memory
from pca_app.sources import Upload, upload

if TYPE_CHECKING:
    from pca_app.sharing.store import Store


@dataclass(frozen=True, eq=False)
class Host:
    config: Config
    cache: Cache
    states: Cache
    """Each session's last state, with its upload, for a reload to find."""
    first_file: Upload | None
    """The file named on the command line: the only path that the page ever reads."""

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
    shared = Host(
        config,
        Cache(config.cache_bytes),
        Cache(config.reload_bytes),
        upload(paths[0].name, paths[0].read_bytes()) if paths else None,
    )
    threading.Thread(target=_keep_house, args=(shared,), daemon=True).start()
    return shared


def _keep_house(shared: Host) -> None:
    """Expired data goes even when nobody visits."""
    time.sleep(30)
    while True:
        shared.cache.expire()
        shared.states.expire()
        try:
            shared.store.sweep()
        except Exception:
            logging.getLogger(__name__).exception("Expired shares could not be removed")
        time.sleep(600)
