"""The address bar. It is read once, when a visitor arrives, and then only written."""

import streamlit as st

from pca_app.page.actions import Action, OfferDeletion, Open, Tell
from pca_app.page.host import host
from pca_app.page.run import Run
from pca_app.page.session import Session
from pca_app.sharing import links
from pca_app.sharing.archive import damaged, is_archive, pack
from pca_app.sources import Source, Upload, upload
from pca_core import PCAError, Settings

_SHARED = "Shared data"


def base_url() -> str:
    return host().config.base_url or st.context.url or "http://localhost:8501"


def opening(source: Source) -> Action:
    """A table opens as it is; a link or a saved analysis, with the settings that it carries."""
    try:
        return Open(*source.opened(host().limits))
    except PCAError as error:
        return Tell(str(error))


def follow(visitor: Session) -> None:
    """Opens the link in the address bar, or else the file that the server was started with."""
    query = {name: st.query_params[name] for name in ("s", "share") if name in st.query_params}
    if key := st.query_params.get("delete"):
        visitor.dispatch(OfferDeletion(key))
        del st.query_params["delete"]  # at once, because the address may be passed on
    try:
        if file := _linked(query) if query else host().first_file:
            visitor.dispatch(opening(file))
    except PCAError as error:
        visitor.dispatch(Tell(str(error)))
    visitor.address = query


def _linked(query: dict[str, str]) -> Upload:
    archive = links.from_text(query["s"]) if "s" in query else host().store.get(query["share"])
    if not is_archive(archive):
        raise damaged()
    return upload(_SHARED, archive, query)


def public_archive(run: Run) -> bytes | None:
    """The archive for an example or generated data, which holds nothing private."""
    shown, findings = run.state.shown, run.findings
    if shown.source.public is None:
        return None
    # A suggestion that is still on its way should not be pinned to its stand-in.
    view = findings.view if findings.suggestion else shown.settings.view
    return pack(shown.source.public, Settings(preparation=shown.settings.preparation, view=view))


def query_for(run: Run) -> dict[str, str]:
    """A working link to what is on show. An upload has none."""
    source = run.state.shown.source
    if isinstance(source, Upload):
        return dict(source.query)
    archive = public_archive(run)
    fits = archive and links.inline_link(base_url(), archive)
    return {"s": links.to_text(archive)} if archive and fits else {}


def show(query: dict[str, str]) -> None:
    """On every run, because the address in a request may be older than the one in the bar."""
    st.query_params.from_dict(query)
