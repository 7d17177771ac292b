"""The Share menu."""

from datetime import UTC, datetime

import streamlit as st

from pca_app.page import address, text
from pca_app.page.actions import ForgetLink, KeepLink
from pca_app.page.host import host
from pca_app.page.run import Run
from pca_app.page.session import session
from pca_app.page.state import MadeLink
from pca_app.page.waiting import working
from pca_app.sharing import links
from pca_core import PCAError
from pca_core.messages import counted, listed

_MAY_FIT_CELLS = 100_000
_INLINE = "Inside the link"
_STORED = "Stored on the server"


def draw(run: Run) -> None:
    base, shows = address.base_url(), run.key(run.findings.view)
    top = st.container(key="links")  # above the form, where it is seen without scrolling
    public = address.public_archive(run)
    if public and (link := links.inline_link(base, public)):
        text.show(
            "This link opens the same data, settings, k and view. The address bar holds it too."
        )
        _copyable(link)
    else:
        _private(run, base)
    earlier = list(session().state.links[::-1])  # with the one just made
    if earlier and earlier[0].shows == shows:
        with top:
            _made(earlier.pop(0), "Link to send", base)
    if links.is_loopback(base):
        text.quiet(
            "Links from this address work only on this computer. To reach others, send the report "
            "from Download: one file, with the same slider and charts, that works offline. Or host "
            "the app (docs/hosting.md)."
        )
    if earlier:
        with st.expander("Earlier links"):
            for made in earlier:
                _made(made, made.about, base)


def _copyable(link: str) -> None:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        st.code(link, language=None)
        text.scripted('<button class="pca-copy">Copy</button>', "copy_link.js", width=70)


def _private(run: Run, base: str) -> None:
    """The form for data that is not public."""
    findings, visitor = run.findings, session()
    result, prepared = findings.analysis.result, findings.analysis.prepared
    columns = counted(result.n_features, "analysed column")
    extras: list[str] = []
    if prepared is None:
        text.show(
            f"Anyone with the link can see the names, means, spreads and axes of the {columns}."
        )
    else:
        text.show(
            f"Anyone with the link can see the names and every value of the {columns}, for "
            f"{counted(result.n_samples, 'row')}. Nothing is shared until you create it."
        )
        labels = [prepared.labels.name] if prepared.columns.with_role("row label") else []
        if optional := [*labels, *prepared.annotation_names]:
            colour = findings.view.colour
            extras = st.multiselect(
                "Also include (these may name people)",
                optional,
                [colour] if colour else [],
                format_func=lambda name: f"{name} (row labels)" if name in labels else name,
                placeholder="No labels or annotations",
            )

            if behind := [name for name in optional if name not in extras]:
                text.quiet(f"The recipient will not see {listed(behind)}.")

    def archive() -> bytes:
        return links.pack_findings(findings, run.state.shown.settings, extras)

    cells = result.n_features * (result.n_samples if prepared else result.n_components)
    inline = links.inline_link(base, archive()) if cells <= _MAY_FIT_CELLS else None
    kind = (
        st.radio("Where the data goes", [_INLINE, _STORED], horizontal=True) if inline else _STORED
    )
    text.quiet(_promise(kind, too_large=inline is None))
    if not st.button("Create link", type="primary"):
        return
    about, shows = f"{findings.name}, k = {findings.k}", run.key(findings.view)
    if inline and kind == _INLINE:
        visitor.dispatch(KeepLink(MadeLink(inline, about, shows)))
        return
    try:
        with working("Storing the share"):
            receipt = host().store.put(archive())
            link = links.link(base, share=receipt.token)
            visitor.dispatch(KeepLink(MadeLink(link, about, shows, receipt.key, receipt.expires)))
    except PCAError as error:
        text.problem(str(error))


def _promise(kind: str, too_large: bool) -> str:
    if kind == _INLINE:
        return (
            "Such a link needs nothing on the server. It never expires and cannot be revoked, and "
            "the data lands in browser histories and the host's logs."
        )
    config = host().config
    where = (
        "on this server's disk, and is lost sooner if the host wipes that disk, as free hosts do"
        if config.store_is_local
        else "in this server's remote store, where it outlasts restarts"
    )
    return (
        f"{'This table is too large to travel in a link. ' if too_large else ''}"
        f"It is kept for {counted(config.share_days, 'day')} {where}. You can delete it at any time."
    )


def _made(made: MadeLink, title: str, base: str) -> None:
    with st.container(border=True):
        if not made.deletion_key:
            text.show(f"{title}. It never expires.", "strong")
            _copyable(made.address)
            return
        until = datetime.fromtimestamp(made.expires, UTC)
        text.show(f"{title}. It expires on {until:%d %B %Y, %H:%M} UTC.", "strong")
        _copyable(made.address)
        text.quiet("Keep this one to yourself. It deletes the share:")
        _copyable(links.link(base, delete=made.deletion_key))
        if st.button("Delete now", key=f"delete-{made.address[-32:]}"):
            try:
                host().store.delete(made.deletion_key)
            except PCAError as error:
                text.problem(str(error))
            else:
                session().dispatch(ForgetLink(made))
                st.rerun()
