"""The server's side of `browser.js`, by which a reloaded tab gets its upload back.

The tab keeps a bookmark in its own storage, never in the address, so a copied address opens no
upload. The bookmark's token names the state, which the server holds as long as there is room.
"""

import hashlib
from typing import Any

from pca_app.page import controls, text
from pca_app.page.actions import Action, Resume, Tell
from pca_app.page.host import host
from pca_app.page.session import Session
from pca_app.sources import Upload


def hold(visitor: Session) -> None:
    if not visitor.has_ended:  # a closed tab's last run may still be going
        host().sessions[visitor.token] = visitor
        host().states.put(visitor.token, visitor.state)


def attend(visitor: Session, query: dict[str, str]) -> None:
    """Draws the script, and holds the state for a reload at the address `query`."""
    state, arrived_at = visitor.state, _digest(visitor.address or {})
    hold(visitor)
    source = state.shown.source
    bookmark = {
        "token": visitor.token,
        "address": _digest(query),
        "file": source.name if isinstance(source, Upload) else "",
    }
    data = {
        "bookmark": bookmark,
        "arrivedAt": arrived_at,
        "heard": bool(controls.last_said("browser")),
    }
    controls.script(
        "browser",
        text.asset("browser.js"),
        data,
        lambda said: _returning(said, visitor.address or {}),
    )


def _digest(query: dict[str, str]) -> str:
    return hashlib.sha256(repr(query).encode()).hexdigest()[:16]


def _returning(bookmark: Any, query: dict[str, str]) -> Action | None:
    same_address = bookmark.get("address") == _digest(query)
    if earlier := host().state_of(str(bookmark.get("token"))):
        return Resume(earlier, same_address)
    first = host().first_file
    if not (same_address and bookmark.get("file")) or (first and first.name == bookmark["file"]):
        return None
    why = "The server has restarted, or let it go after an hour or to make room."
    if query:
        return Tell(f"This is the link as it was sent: any change of yours is gone. {why}")
    return Tell(f"Your file “{bookmark['file']}” is gone. {why} Upload it again.")
