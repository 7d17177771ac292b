"""Where the data comes from, and the one way from there to an analysis."""

import secrets
import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import pca_core
from pca_app.cache import Cache, size_of
from pca_app.sharing.archive import Public, is_archive, preview, unpack
from pca_app.turns import turn
from pca_core import Analysis, Extract, Limits, Reading, Settings, Table, datasets
from pca_core.datasets import EXAMPLES, Recipe

_uploads: WeakValueDictionary[int, Upload] = WeakValueDictionary()
_admitting = threading.Lock()


class Source(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def key(self) -> Hashable:
        """What identifies the data. It holds no reference to it."""

    @abstractmethod
    def read(self, reading: Reading, limits: Limits) -> Table | Extract | Analysis: ...

    def opened(self, limits: Limits) -> tuple[Source, Settings | None]:
        """What it stands for, and any settings that it carries."""
        return self, None

    def default_settings(self) -> Settings:
        return Settings()

    @property
    def public(self) -> Public | None:
        """What a link names in place of the data, if anyone can make it."""
        return None

    def key_for(self, settings: Settings, annotations: Upload | None) -> tuple[Hashable, ...]:
        return self.key, settings.reading, settings.preparation, annotations and annotations.key

    def load(
        self, settings: Settings, limits: Limits, cache: Cache, annotations: Upload | None = None
    ) -> Analysis:
        """Of a large table, with only the leading components."""
        key = self.key_for(settings, annotations)

        def read() -> Table | Extract | Analysis:
            with turn():
                return self.read(settings.reading, limits)

        def analyse() -> Analysis:
            if isinstance(content := cache.get(key[:2], read), Analysis):
                return content
            with turn():
                limits.announce(size_of(content))
                sheet = annotations and pca_core.sample_sheet(annotations.data, limits)
                return pca_core.analyse(content, settings.preparation, sheet, leading_first=True)

        return cache.get(key, analyse)


@dataclass(frozen=True)
class Example(Source):
    id: str

    @property
    def name(self) -> str:
        return f"Example: {EXAMPLES[self.id].title}"

    @property
    def key(self) -> Hashable:
        return self

    @property
    def public(self) -> str:
        return self.id

    def default_settings(self) -> Settings:
        return Settings().changed(scale=EXAMPLES[self.id].scale)

    def read(self, reading: Reading, limits: Limits) -> Table:
        return datasets.example(self.id)


@dataclass(frozen=True)
class Generated(Source):
    recipe: Recipe = field(default_factory=Recipe)

    @property
    def name(self) -> str:
        return "Generated data"

    @property
    def key(self) -> Hashable:
        return self

    @property
    def public(self) -> Recipe:
        return self.recipe

    def default_settings(self) -> Settings:
        return Settings().changed(scale="none")

    def read(self, reading: Reading, limits: Limits) -> Table:
        return datasets.generate(self.recipe, limits)


@dataclass(frozen=True)
class Upload(Source):
    """Bytes that a visitor has brought."""

    label: str = field(compare=False)
    token: str
    """Random, and shared only by uploads of the same bytes."""
    data: bytes = field(compare=False, repr=False)
    query: Mapping[str, str] = field(compare=False, repr=False)
    """The link by which they came, if they did."""

    @property
    def name(self) -> str:
        return self.label

    @property
    def key(self) -> str:
        return self.token


class File(Upload):
    """A table in any format, or pasted cells."""

    def read(self, reading: Reading, limits: Limits) -> Table:
        return pca_core.read(self.data, reading, limits)


class Archive(Upload):
    """What a link or a saved analysis holds."""

    def opened(self, limits: Limits) -> tuple[Source, Settings]:
        public, settings = preview(self.data, limits)
        return self if public is None else _named(public), settings

    def read(self, reading: Reading, limits: Limits) -> Table | Extract | Analysis:
        content = unpack(self.data, limits)[0]
        return _named(content).read(reading, limits) if isinstance(content, Public) else content


def _named(public: Public) -> Source:
    return Example(public) if isinstance(public, str) else Generated(public)


def upload(name: str, data: bytes, query: Mapping[str, str] | None = None) -> Upload:
    """Bytes that are already held are kept once, and share their results.

    Comparing lengths tells most files apart at once, where a digest would take a pass over each.
    """
    kind = Archive if is_archive(data) else File
    with _admitting:
        alike = (held for held in _held() if len(held.data) == len(data))
        twin = next((held for held in alike if secrets.compare_digest(held.data, data)), None)
        token, data = (twin.token, twin.data) if twin else (secrets.token_hex(16), data)
        made = kind(name, token, data, query or {})
        _uploads[id(made)] = made
    return made


def _held() -> list[Upload]:
    return [held for reference in _uploads.valuerefs() if (held := reference())]


def uploaded_bytes() -> int:
    """Of all uploads that something still holds."""
    return sum({held.token: len(held.data) for held in _held()}.values())
