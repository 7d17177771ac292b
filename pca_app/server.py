"""What `serve.py` adds to Streamlit's server, so that a first visit is quick."""

import gzip
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas  # noqa: F401  (Plotly fails on one that a background thread has half imported)
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pca_app.lookups import forbid_lookups
from pca_app.page import summary
from pca_app.page.host import host
from pca_app.page.run import Run
from pca_app.page.state import State

_SCRIPTS = {
    path.name: path for path in (Path(st.__file__).parent / "static/static/js").glob("*.js")
}
# The large scripts of the first screen. Any other is compressed when it is first asked for.
_FIRST_SCREEN = ("index.", "PlotlyChart.", "DataFrame.", "arrowFormatUtils.")
_HEADERS = {
    "Content-Encoding": "gzip",
    "Vary": "Accept-Encoding",
    "Cache-Control": "public, immutable, max-age=31536000",  # their names hold a hash
}


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_SCRIPTS[name].read_bytes(), compresslevel=6)


@dataclass(frozen=True)
class CompressedScripts:
    """Streamlit sends its scripts as they are, and compressing them for each visitor takes a second."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name, answer = scope.get("path", "").rpartition("/static/js/")[2], self.app
        if (
            scope.get("method") == "GET"
            and name in _SCRIPTS
            and "gzip" in Headers(scope=scope).get("Accept-Encoding", "")
        ):
            body = await run_in_threadpool(_compressed, name)
            answer = Response(body, headers=_HEADERS, media_type="text/javascript")
        await answer(scope, receive, send)


@asynccontextmanager
async def start(_: object) -> AsyncIterator[None]:
    """Readies the first example, and leaves the slow import behind its check to a thread."""
    forbid_lookups()
    threading.Thread(target=_compress_first_screen, daemon=True).start()
    run = Run(State(), host())
    summary.spectrum_of(run)
    threading.Thread(target=run.finished_check, daemon=True).start()
    if not st.get_option("server.headless"):  # `streamlit run` does this only for a plain script
        place = f"{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"
        threading.Thread(
            target=webbrowser.open, args=[f"http://localhost:{place}"], daemon=True
        ).start()
    yield


def _compress_first_screen() -> None:
    for name in sorted(_SCRIPTS, reverse=True):  # the index first, as the browser asks
        if name.startswith(_FIRST_SCREEN):
            _compressed(name)
