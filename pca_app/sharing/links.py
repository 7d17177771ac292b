"""What goes into a share, and how it travels in an address."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from pca_app.findings import Findings
from pca_app.sharing.archive import damaged, pack
from pca_core import Analysis, Note, PCAError, Preparation, Settings, TableAnalysis
from pca_core.messages import counted, listed
from pca_core.settings import options

LONGEST_LINK = 8_000


def pack_findings(findings: Findings, extras: Sequence[str] = ()) -> bytes:
    """The analysed rows and columns and the named `extras`, with every automatic choice fixed.

    Choices that can name what is not shared stay behind. The steps that selected the cells
    go along, so that the recipient has the whole method.
    """
    analysis = findings.analysis
    if not isinstance(analysis, TableAnalysis):
        return pack_saved(findings)
    prepared = analysis.prepared
    choices = {name: prepared.choices[name] for name, o in options().items() if not o.private}
    for step in analysis.steps:
        choices |= step.choices_for_extract()
    roles = [
        (name, "row label" if name == analysis.label_name else "annotation") for name in extras
    ]
    settled = [id for id in prepared.choices["settled"] if ":" not in id]  # the others name columns
    preparation = Preparation(columns=analysis.inputs, roles=roles, settled=settled, **choices)
    view = findings.showing(extras).view
    return pack(prepared.extract(extras), Settings(preparation=preparation, view=view))


def pack_saved(findings: Findings, with_notes: bool = False) -> bytes:
    """The fit without its rows. Notes can quote the file, so a link has only the method."""
    analysis = findings.analysis
    steps = tuple(filter(None, (step.shared(analysis.inputs) for step in analysis.steps)))
    analysis = replace(analysis, steps=steps)
    if not with_notes:
        notes = tuple(Note(step.method()) for step in steps if step.method())
        analysis = replace(analysis, left_out={}, labels=(), notes=notes)
    preparation = Preparation(scale=analysis.result.scaling)
    view = replace(findings.view, colour="", shape="", marked=())
    return pack(analysis, Settings(preparation=preparation, view=view))


def contents(analysis: Analysis, extras: Sequence[str]) -> str:
    """What `pack_findings` gives away."""
    result, columns = analysis.result, counted(len(analysis.inputs), "analysed column")
    if not isinstance(analysis, TableAnalysis):
        learnt = "what their preparation learnt (such as a least value)"
        return f"the names, means, spreads and axes of the {columns}, {learnt}, and no row"
    others = f"and {listed(extras, len(extras))}" if extras else "and no label or annotation"
    return f"the names and every value of the {columns} for {counted(result.n_samples, 'row')}, {others}"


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
