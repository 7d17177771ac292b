"""The Share menu."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import streamlit as st

from pca_app.page import address, controls, deletion, text
from pca_app.page.actions import ChooseLinkKind, ForgetLink, KeepLink, OfferDeletion
from pca_app.page.host import host
from pca_app.page.pieces import choose_extras, copyable
from pca_app.page.run import Run
from pca_app.page.session import session
from pca_app.page.state import MadeLink
from pca_app.page.waiting import working
from pca_app.sharing import links
from pca_core import PCAError, TableAnalysis
from pca_core.messages import counted

# To fit a link, a larger table would need under half a bit a cell, so it is not packed to find out.
_MAY_FIT_CELLS = 100_000
_KINDS = {True: "Inside the link", False: "Stored on the server"}
_FOR_GOOD = (
    "It never expires and cannot be revoked, and the data lands in browser histories and the "
    "host's logs."
)


def draw(run: Run) -> None:
    base, current = address.base_url(), None
    _forget_dead_links()
    public = address.public_archive(run)
    if public and (link := links.inline_link(base, public)):
        text.show(
            "This link opens the same data, settings, k and view. The address bar holds it too."
        )
        copyable(link)
    else:
        current = _private(run, base)
    if links.is_loopback(base):
        text.quiet(
            "Links from this address work only on this computer. To reach others, send the report "
            "from Download: one file, with the same slider and charts, that works offline. Or host "
            "the app (docs/hosting.md)."
        )
    if earlier := [made for made in session().state.links if made != current]:
        with st.expander("Earlier links"):
            for made in reversed(earlier):
                _card(made, made.about, base)


def _forget_dead_links() -> None:
    """A share may have expired, or been deleted from another tab."""
    with suppress(PCAError):  # a store that is out of reach says nothing about them
        for made in session().state.links:
            if made.deletion_key and not host().store.holds(made.deletion_key, made.expires):
                session().dispatch(ForgetLink(made))


def _private(run: Run, base: str) -> MadeLink | None:
    """The choices for data that is not public, then their link or else the way to make it."""
    findings, analysis = run.findings, run.analysis
    extras = choose_extras(run, "Also include (these may name people)", "link-extras")
    rows = (
        analysis.result.n_samples
        if isinstance(analysis, TableAnalysis)
        else analysis.result.n_components
    )
    small = len(analysis.inputs) * rows <= _MAY_FIT_CELLS
    inline = links.inline_link(base, links.pack_findings(findings, extras)) if small else None
    if inline:
        controls.segments(
            "Where the data goes", "link-kind", run.state.inline, ChooseLinkKind, _KINDS
        )
    carried = inline if run.state.inline else None
    made_from, holds = (
        run.key(findings.view, extras, bool(carried)),
        links.contents(analysis, extras),
    )

    if link := next((made for made in session().state.links if made.made_from == made_from), None):
        _card(link, "Link to send", base)
        return link
    text.show(f"Anyone with the link will see {holds}. Nothing is shared until you create it.")
    text.quiet(
        f"Such a link needs nothing on the server. {_FOR_GOOD}"
        if carried
        else _storage(inline is None)
    )
    if st.button("Create link", type="primary"):
        made = MadeLink(carried or "", f"{findings.name}, k = {findings.k}", holds, made_from)
        try:
            with working("Making the link"):
                session().dispatch(KeepLink(made if carried else _stored(run, made, extras, base)))
        except PCAError as error:
            text.problem(str(error))
        else:
            st.rerun()
    return None


def _stored(run: Run, made: MadeLink, extras: tuple[str, ...], base: str) -> MadeLink:
    # A second click stores nothing more, but a share made again after its deletion gets a new link.
    secret = f"{session().token} {run.state.deletions}"
    pack = partial(links.pack_findings, run.findings, extras)
    receipt = host().store.put(run.in_turn(run.analysis, pack, copies=3), secret)
    link = links.link(base, share=receipt.token)
    return replace(made, address=link, deletion_key=receipt.key, expires=receipt.expires)


def _storage(too_large: bool) -> str:
    config = host().config
    where = (
        "on this server's disk, and is lost sooner if the host wipes that disk, as free hosts do"
        if config.store_is_local
        else "in this server's remote store, where it outlasts restarts"
    )
    return (
        f"{'This table is too large to travel in a link. ' if too_large else ''}"
        f"It is kept for {counted(config.share_days, 'day')} {where}. You get a second link that deletes it."
    )


def _card(made: MadeLink, title: str, base: str) -> None:
    """All that it says comes from the link, and nothing from the menu's present choices."""
    with st.container(border=True, gap="xsmall"):
        text.show(title, "strong")
        copyable(made.address)
        if not made.deletion_key:
            text.quiet(f"It holds {made.holds}. {_FOR_GOOD}")
            return
        until = datetime.fromtimestamp(made.expires, UTC)
        text.quiet(f"It opens {made.holds}. It expires on {until:%d %B %Y, %H:%M} UTC.")
        text.show(
            "Save this second link, and send it to nobody. Once you close this tab, it is the "
            "only way to delete the share."
        )
        copyable(links.link(base, delete=made.deletion_key))
        if session().state.deletion_key == made.deletion_key:
            deletion.confirm()
        else:
            controls.button(
                "Delete…", f"delete-{made.address[-32:]}", OfferDeletion(made.deletion_key)
            )
