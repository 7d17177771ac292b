"""Users' names, as a chart can show them."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import east_asian_width

from pca_core.messages import common_start, shortened

# Arial's widths in ems, rounded up. Saved charts use it, and the page's font is narrower.
_WIDTHS = (
    dict.fromkeys("ijl'|", 0.24)
    | dict.fromkeys("ftrI .,:;!/()[]-", 0.34)
    | dict.fromkeys("mwMW%@…—", 0.95)
)
# A shorter piece of a name is no word any more.
_SHORTEST = 8


def plain(text: object, length: int = 200) -> str:
    """User text that Plotly will show as it is, not as links, styles or templates."""
    return html.escape(shortened(str(text), length), quote=False).replace("%{", "%&#123;")


def width_of(text: str, size: float) -> float:
    """In pixels, at this font size."""
    return size * sum(
        _WIDTHS.get(c) or (1 if east_asian_width(c) in "WF" else 0.74 if c.isupper() else 0.57)
        for c in text
    )


def short_names(names: Iterable[object], length: int) -> list[str]:
    """Cut to about `length`. Those that would then read alike lose their common middle instead."""
    whole = [str(name) for name in names]
    alike = defaultdict(list)
    for name in dict.fromkeys(name for name in whole if len(name) > length):
        alike[shortened(name, length)].append(name)
    short = {}
    for cut, group in alike.items():
        if len(group) == 1:
            short[group[0]] = cut
            continue
        head, common = group[0][: length // 3].rstrip(), common_start(group)
        # They go on from the start of the word in which they differ, if that is near.
        word = re.split(r"[\W_]", common)[-1]
        start = len(common) - min(len(word), length // 3)
        tails = short_names(
            (name[start:] for name in group), max(length - len(head) - 1, _SHORTEST)
        )
        short |= {name: f"{head}…{tail}" for name, tail in zip(group, tails, strict=True)}
    return [short.get(name, name) for name in whole]
