"""What goes into a share, and how it travels in an address."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from pca_app.findings import Findings
from pca_app.sharing.archive import damaged, pack
from pca_core import PCAError, Preparation, Settings
from pca_core.settings import Role

LONGEST_LINK = 8_000


def pack_findings(findings: Findings, settings: Settings, extras: Sequence[str] = ()) -> bytes:
    """The analysed rows and columns and the named `extras`, with every automatic choice fixed.

    The original settings stay behind, because they can name columns that are not shared.
    """
    prepared, view = findings.analysis.prepared, findings.view
    if prepared is None:
        return pack_saved(findings)
    annotations = prepared.annotation_names
    roles: list[tuple[str, Role]] = [
        (name, "annotation" if name in annotations else "row label") for name in extras
    ]
    preparation = Preparation(
        scale=prepared.scale,
        log=settings.preparation.log,
        missing="drop" if prepared.fill_rank is None else "impute",
        fill_rank=prepared.fill_rank,
        keep_codes=True,
        columns=prepared.features,
        roles=tuple(roles),
    )
    view = replace(view, colour=view.colour if view.colour in extras else "")
    return pack(prepared.extract(extras), Settings(preparation=preparation, view=view))


def pack_saved(findings: Findings, with_notes: bool = False) -> bytes:
    """The fit without its rows. Notes can quote the file, so a link goes without them."""
    analysis = (
        findings.analysis if with_notes else replace(findings.analysis, left_out={}, notes=())
    )
    preparation = Preparation(scale=analysis.result.scaled)
    return pack(analysis, Settings(preparation=preparation, view=replace(findings.view, colour="")))


def to_text(archive: bytes) -> str:
    return base64.urlsafe_b64encode(archive).decode().rstrip("=")


def from_text(text: str) -> bytes:
    if len(text) > LONGEST_LINK:
        raise PCAError(f"This link has {len(text):,} characters; the limit is {LONGEST_LINK:,}.")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True)
    except ValueError as error:
        raise damaged() from error


def link(base_url: str, **query: str) -> str:
    return f"{base_url.rstrip('/')}/?{urlencode(query)}"


def inline_link(base_url: str, archive: bytes) -> str | None:
    """A link that carries the archive itself, or None if that would be too long."""
    if len(archive) > LONGEST_LINK:
        return None
    address = link(base_url, s=to_text(archive))
    return address if len(address) <= LONGEST_LINK else None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or "localhost"
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
