"""Deleting a stored share. It is asked about first: it is final, and mail scanners open links too."""

import streamlit as st

from pca_app.page import controls, text
from pca_app.page.actions import ForgetLink, OfferDeletion, Tell
from pca_app.page.host import host
from pca_app.page.session import session
from pca_core import PCAError


def confirm(preamble: str = "") -> None:
    visitor = session()
    key = visitor.state.deletion_key
    text.show(f"{preamble} Delete it, for everyone who has its link?")
    with st.container(horizontal=True, gap="xsmall"):
        confirmed = st.button("Delete the share", f"delete-{key}", type="primary")
        controls.button("Keep it", "keep-share", OfferDeletion(""))
    if not confirmed:
        return
    try:
        existed = host().store.delete(key)
    except PCAError as error:
        text.problem(str(error))
        return
    visitor.dispatch(OfferDeletion(""))
    for link in visitor.state.links:
        if link.deletion_key == key:
            visitor.dispatch(ForgetLink(link))
    visitor.dispatch(
        Tell("The share was deleted." if existed else "There is no such share any more.")
    )
    st.rerun()
