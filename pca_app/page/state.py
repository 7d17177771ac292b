"""All that the page knows about one visitor, as one immutable value. Only `actions` make the next."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pca_app.sources import Example, Generated, Source, Upload
from pca_core import Settings

type Mode = Literal["Example", "Upload", "Generate"]
FIRST_EXAMPLE = Example("wine")


@dataclass(frozen=True)
class Choice:
    """Some data, and what to do with it."""

    source: Source
    settings: Settings
    annotations: Upload | None = None
    """A second file, with information on the samples."""

    @classmethod
    def of(cls, source: Source) -> Choice:
        return cls(source, source.default_settings())

    @property
    def key(self) -> tuple[Hashable, ...]:
        """Names the analysis: all but the view."""
        return self.source.key_for(self.settings, self.annotations)

    @property
    def table(self) -> str:
        """Names the table as read. Row numbers and column names mean something only within it."""
        return str(hash(self.key[:2]))

    @property
    def mode(self) -> Mode:
        if isinstance(self.source, Upload):
            return "Upload"
        return "Generate" if isinstance(self.source, Generated) else "Example"

    def changed(self, **changes: Any) -> Choice:
        return replace(self, settings=self.settings.reshaped(**changes))


@dataclass(frozen=True)
class MadeLink:
    address: str
    about: str
    holds: str
    """What it gives away, in words."""
    made_from: Hashable
    """The data, settings, view, extras and kind."""
    deletion_key: str = ""
    """Empty for a link that carries its data, as is `expires`."""
    expires: int = 0


@dataclass(frozen=True)
class State:
    shown: Choice = field(default_factory=lambda: Choice.of(FIRST_EXAMPLE))
    """Always something that worked."""
    requested: Choice | None = None
    """What is to be shown once it has loaded."""
    rejected: Choice | None = None
    """A new file or sheet that failed, kept so that its options can be corrected."""
    message: str = ""
    """Why the last request was not met."""
    mode: Mode = "Example"
    last_in_mode: Mapping[Mode, Choice] = field(default_factory=dict)
    last_on_sheet: Mapping[tuple[str, str], Settings] = field(default_factory=dict)
    """By a workbook's token and the sheet's name."""
    pasted: str = ""
    new_rows: Upload | None = None
    digits: int = 4
    """How many the tables show."""
    check_requested: Hashable = None
    """The key of the analysis whose slow check was asked for."""
    links: tuple[MadeLink, ...] = ()
    extras: tuple[str, ...] | None = None
    """The labels and annotations for a link or report; None for the one that colours the scores."""
    inline: bool = True
    """Whether a link is to carry its data, where that fits."""
    deletions: int = 0
    deletion_key: str = ""
    """Of the share whose deletion awaits confirmation."""

    @property
    def editing(self) -> Choice:
        """What the sidebar shows and changes."""
        return self.requested or self.rejected or self.shown
