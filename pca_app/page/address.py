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
    query, seen = _query(), state.address
    state.address = query
    if not query or query == seen:
        return
    try:
        archive = links.from_text(query["s"]) if "s" in query else host().store.get(query["share"])
        if not is_archive(archive):
            raise damaged()
    except PCAError as error:
        state.error = str(error)
    else:
        state.linked = file_source("Shared data", archive)
        state.open(state.linked)


def public_archive(state: Session, findings: Findings) -> bytes | None:
    """The archive for an example or generated data, which holds nothing private."""
    if isinstance(state.source, File):
        return None
    # A suggestion that is still on its way should not be pinned to its stand-in.
    view = findings.view if findings.suggestion else state.settings.view
    return pack(state.source, Settings(preparation=state.settings.preparation, view=view))


def update(state: Session, findings: Findings) -> None:
    if state.source == state.linked or state.error:
        return
    archive = public_archive(state, findings)
    query = (
        {"s": links.to_text(archive)} if archive and links.inline_link(base_url(), archive) else {}
    )
    if query != state.address:
        state.address = query
        st.query_params.from_dict(
            query | {n: st.query_params[n] for n in ("delete",) if n in st.query_params}
        )


def offer_deletion() -> None:
    """A creator's link asks first, because mail scanners open links too."""
    if (key := st.query_params.get("delete")) is None:
        return
    text.show(
        "This is the creator's link to a stored share. Deleting it stops its link for everyone."
    )
    if st.button("Delete the share", type="primary"):
        del st.query_params["delete"]
        delete(key)


def delete(key: str) -> bool:
    try:
        host().store.delete(key)
    except PCAError as error:
        text.problem(str(error))
        return False
    text.show("The share was deleted.")
    return True
