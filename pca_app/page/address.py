"""The address bar: opening the link that is in it, and keeping it a working link."""

import streamlit as st

from pca_app.findings import Findings
from pca_app.page import text
from pca_app.page.host import host
from pca_app.page.session import Session
from pca_app.sharing import links
from pca_app.sharing.archive import damaged, is_archive, pack
from pca_app.sources import File, file_source
from pca_core import PCAError, Settings


def _query() -> dict[str, str]:
    return {name: st.query_params[name] for name in ("s", "share") if name in st.query_params}


def base_url() -> str:
    return host().config.base_url or st.context.url or "http://localhost:8501"


def follow(state: Session) -> None:
    """Opens the link in the address bar, unless the page itself put it there."""
    if "delete" in st.query_params:  # out of the address at once, which may be passed on
        state.deletion_key = st.query_params.pop("delete")
    query, seen = _query(), state.address
    state.address = query
    # A widget's request can carry an address that the page has just replaced; that is no visit.
    if not query or query == seen or (seen is not None and (state.acting or state.requested)):
        return
    try:
        archive = links.from_text(query["s"]) if "s" in query else host().store.get(query["share"])
        if not is_archive(archive):
            raise damaged()
    except PCAError as error:
        state.error = str(error)
    else:
        state.open(file := file_source("Shared data", archive))
        state.linked[file.digest] = query


def public_archive(state: Session, findings: Findings) -> bytes | None:
    """The archive for an example or generated data, which holds nothing private."""
    if isinstance(state.source, File):
        return None
    # A suggestion that is still on its way should not be pinned to its stand-in.
    view = findings.view if findings.suggestion else state.settings.view
    return pack(state.source, Settings(preparation=state.settings.preparation, view=view))


def update(state: Session, findings: Findings) -> None:
    state.acting = False
    if state.error:
        return
    query = state.linked.get(state.source.digest, {}) if isinstance(state.source, File) else {}
    if (archive := public_archive(state, findings)) and links.inline_link(base_url(), archive):
        query = {"s": links.to_text(archive)}
    if query != state.address:
        state.address = query
        st.query_params.from_dict(query)


def offer_deletion(state: Session) -> None:
    """A creator's link asks first, because mail scanners open links too."""
    if not state.deletion_key:
        return
    place = st.empty()
    with place.container(horizontal=True, vertical_alignment="center"):
        text.show(
            "You opened the link that deletes a stored share, for everyone. It is not shown here."
        )
        confirmed = st.button("Delete the share", type="primary")
    if confirmed:
        try:
            existed = host().store.delete(state.deletion_key)
        except PCAError as error:
            text.problem(str(error))
            return
        state.deletion_key = ""
        with place:
            text.show("The share was deleted." if existed else "There is no such share any more.")
