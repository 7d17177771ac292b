"""What the pipeline tells people: the one error type, notes on its decisions, and progress."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import takewhile
from numbers import Integral
from typing import Any


class PCAError(ValueError):
    """Bad input. The message gives the cause, the place and the remedy.

    Examples
    --------
    >>> import pca_core
    >>> pca_core.fit([[1.0, 2.0]])
    Traceback (most recent call last):
    pca_core.messages.PCAError: PCA needs at least two rows, but there is only 1 row.
    """


@dataclass(frozen=True)
class Note:
    """One automatic decision: what was done, to what, and why.

    Attributes
    ----------
    text : str
        The decision in words.
    action : str
        A label for the other choice, such as "Keep them"; empty if there is none.
    changes : mapping
        The settings that make the other choice; see `Settings.changed`.
    of_rows : str
        The end of `text`, if that quotes rows of the file, whose labels may name people.

    Examples
    --------
    >>> import pca_core
    >>> pca_core.analyse(pca_core.read(b"a,b,c\\n1,2,7\\n4,6,7\\n3,1,7")).notes[0].text
    'Left out: “c” (constant).'
    """

    text: str
    action: str = ""
    changes: Mapping[str, Any] = field(default_factory=dict)
    of_rows: str = ""


@dataclass(frozen=True)
class Add:
    """A change that adds to a setting's list, and leaves the rest of it as it is."""

    items: tuple[Any, ...]


@dataclass(frozen=True)
class Remove:
    items: tuple[Any, ...]


@dataclass(frozen=True)
class Answer:
    """One way to answer a `Question`.

    Attributes
    ----------
    label : str
        For a button, so with no free text of the user's.
    changes : mapping
        The settings that give this answer; see `Settings.changed`.
    lead : str
        How the sentence on its effect starts.

    Examples
    --------
    >>> import pca_core
    >>> answer = pca_core.Answer("It is a label", {"roles": (("Gen", "annotation"),)})
    >>> pca_core.Settings().changed(**answer.changes).preparation.roles
    (('Gen', 'annotation'),)
    """

    label: str
    changes: Mapping[str, Any]
    lead: str = "Then"


@dataclass(frozen=True)
class Doubt:
    """Something that can be read two ways, and was left as it is. See `Question`."""

    id: str
    """Its kind; after a colon, what it is about."""
    ask: str
    answers: tuple[Answer, ...]
    """Those that change something."""
    as_it_is: str
    """The label of the answer that does not."""


def counted(number: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def were(number: int, noun: str) -> str:
    """'1 row was', '2 rows were'."""
    return f"{counted(number, noun)} {'was' if number == 1 else 'were'}"


def percent(share: float) -> str:
    """To one decimal, but never a false 100%."""
    return "over 99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"


def percentage(share: float, decimals: int | None = None) -> str:
    """The bare number, as typed, or to `decimals` and as many more as keep it from a false 100."""
    if decimals is None:
        return f"{100 * share:.12g}"
    while share < 1 - 1e-12 and round(100 * share, decimals) == 100:
        decimals += 1
    return f"{100 * share:.{decimals}f}"


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items in quotes, and how many more there are."""
    texts = [str(item) for item in items]
    # A long one loses its middle, because names that start alike differ at their ends.
    cut = (text if len(text) <= 60 else f"{text[:30]}…{text[-29:]}" for text in texts[:most])
    shown = ", ".join(f"“{text}”" for text in cut)
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def row_name(label: object) -> str:
    """A row's label, or "Row 7" where it has only a number."""
    return f"Row {label}" if isinstance(label, Integral) else str(label)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def common_start(texts: Iterable[str]) -> str:
    places = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in places)


def printable(text: str) -> str:
    """Without the control characters by which a cell could steer a terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


_listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)
_latest: ContextVar[tuple[str, float]] = ContextVar("latest", default=("Working", 0))


@contextmanager
def progress_to(listener: Callable[[str, float], None]) -> Iterator[None]:
    """Within the block, long steps call `listener(what, share_done)`, which ends them if it raises."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_progress(what: str, share_done: float) -> None:
    if listener := _listener.get():
        _latest.set((what, share_done))
        listener(what, share_done)


def report_life() -> None:
    """For work that cannot tell how far it is, so that it can be ended too."""
    report_progress(*_latest.get())
