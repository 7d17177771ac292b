"""Where the data comes from, and the one way from there to an analysis."""

import hashlib
import threading
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import pca_core
from pca_app.cache import Cache
from pca_app.sharing.archive import is_archive, preview, unpack
from pca_core import Analysis, Limits, Settings, Table, datasets
from pca_core.datasets import EXAMPLES, Recipe

# Reading and fitting need several times the table's size for a moment; visitors take turns.
_turns = threading.Semaphore(2)


@dataclass(frozen=True)
class File:
    """An upload, pasted cells, or the archive behind a link."""

    name: str = field(compare=False)
    digest: str
    data: bytes = field(compare=False, repr=False)
    query: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The link by which it came, if it did."""

    @property
    def is_archive(self) -> bool:
        return is_archive(self.data)


Source = str | Recipe | File
"""A string names an example."""


def file_source(name: str, data: bytes, query: Mapping[str, str] | None = None) -> File:
    return File(name, hashlib.sha256(data).hexdigest(), data, query or {})


def name_of(source: Source) -> str:
    if isinstance(source, File):
        return source.name
    return "Generated data" if isinstance(source, Recipe) else f"Example: {EXAMPLES[source].title}"


def key_of(source: Source, settings: Settings) -> tuple[Hashable, ...]:
    """What identifies an analysis. It holds no reference to the data."""
    return (
        source.digest if isinstance(source, File) else source,
        settings.reading,
        settings.preparation,
    )


def default_settings(source: Source) -> Settings:
    scale = EXAMPLES[source].scale if isinstance(source, str) else isinstance(source, File)
    return Settings().changed(scale=scale)


def open_source(source: Source, limits: Limits) -> tuple[Source, Settings]:
    """A source with its first settings: those that an archive carries, or else the defaults."""
    if not (isinstance(source, File) and source.is_archive):
        return source, default_settings(source)
    named, settings = preview(source.data, limits)
    return named or source, settings


def load(source: Source, settings: Settings, limits: Limits, cache: Cache) -> Analysis:
    key = key_of(source, settings)

    def analyse() -> Analysis:
        with _turns:
            content = cache.get(key[:2], lambda: _content(source, settings, limits))
            if isinstance(content, Analysis):
                return content
            return pca_core.analyse(content, settings.preparation)

    return cache.get(key, analyse)


def _content(source: object, settings: Settings, limits: Limits) -> Table | Analysis:
    if isinstance(source, File):
        if not source.is_archive:
            return pca_core.read(source.data, settings.reading, limits)
        source = unpack(source.data, limits)[0]
    if isinstance(source, Table | Analysis):
        return source
    return (
        datasets.generate(source, limits)
        if isinstance(source, Recipe)
        else datasets.example(str(source))
    )
