"""The JSON at the start of an archive, which anyone may have written. See docs/formats.md.

A field that is absent has its default, so no default here, in `View`, in `Recipe` or of a step's
option may ever change; a test holds them. A field added with a default needs no new version.
"""

from dataclasses import asdict, fields
from typing import Annotated, Any

from msgspec import Meta, Struct, convert, field

from pca_core import Preparation, Settings, View
from pca_core.settings import Role

type Count = Annotated[int, Meta(ge=0, lt=2**53)]


class UnknownError(ValueError):
    """A name that only a later release has. To pass over it could give wrong numbers."""


class _Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class StoredStep(_Record, frozen=True):
    id: str
    fields: dict[str, Any]
    """An array is its shape here, and a matrix after the header."""


class StoredTable(_Record, frozen=True):
    rows: Count
    names: tuple[str, ...]
    words: tuple[str, ...] = ()


class StoredAnalysis(_Record, frozen=True):
    n_rows: Count
    n_samples: Count
    components: Count
    features: tuple[str, ...]
    inputs: tuple[str, ...] = ()
    """Empty if they are the features."""
    left_out: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    noise_allowance: Annotated[float, Meta(ge=1)] = 1


class Header(_Record, frozen=True):
    preparation: dict[str, Any] = field(default_factory=dict)
    view: dict[str, Any] = field(default_factory=dict)
    steps: tuple[StoredStep, ...] = ()
    example: str | None = None
    recipe: dict[str, Any] | None = None
    table: StoredTable | None = None
    analysis: StoredAnalysis | None = None

    def settings(self) -> Settings:
        choices = {**Preparation(), **self.preparation}  # so that no choice implies another
        if choices.keys() - Preparation().keys():
            raise UnknownError
        for name in ("columns", "supplementary", "settled"):
            choices[name] = convert(choices[name], tuple[str, ...])
        choices["roles"] = convert(choices["roles"], tuple[tuple[str, Role], ...])
        try:
            preparation = Preparation(**choices)
        except ValueError as error:
            raise TypeError(error) from error  # the fault is the archive's, not the user's
        return Settings(preparation=preparation, view=record(View, self.view))


def header_for(settings: Settings, **content: Any) -> Header:
    def chosen(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value != defaults[name]}

    preparation = chosen(dict(settings.preparation), dict(Preparation()))
    return Header(preparation, chosen(asdict(settings.view), asdict(View())), **content)


def record[Record](kind: type[Record], values: dict[str, Any], **options: Any) -> Record:
    """A dataclass, with each field checked against its type."""
    if values.keys() - {part.name for part in fields(kind)}:  # type: ignore[arg-type]
        raise UnknownError
    checked: Record = convert(values, kind, **options)
    return checked
