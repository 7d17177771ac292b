"""The one format behind links, stored shares and saved analyses. See docs/formats.md.

Every version that was ever written must open for good: to change the format or a stored
dataclass, raise VERSION, convert older headers in `unpack`, and add a fixture.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from pca_app.sharing import numbers
from pca_app.sharing.records import from_json
from pca_core import Analysis, Decomposition, Floats, Limits, Note, PCAError, Settings, Table
from pca_core.datasets import EXAMPLES, Recipe
from pca_core.limits import MB

MAGIC = b"\x89PCA"
VERSION = 1

Content = str | Recipe | Table | Analysis
"""A string names an example."""


@dataclass(frozen=True)
class _TableHeader:
    rows: int
    names: tuple[str, ...]
    words: tuple[str, ...]


@dataclass(frozen=True)
class _AnalysisHeader:
    n_rows: int
    n_samples: int
    components: int
    scaled: bool
    features: tuple[str, ...]
    left_out: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]


def is_archive(data: bytes) -> bool:
    return data.startswith(MAGIC)


def pack(content: Content, settings: Settings) -> bytes:
    """An Analysis is packed without its rows."""
    matrices: list[Floats] = []
    header: dict[str, Any] = {"settings": asdict(settings)}
    if isinstance(content, Table):
        words = content.words
        header["table"] = vars(_TableHeader(content.n_rows, content.names, tuple(words["text"])))
        steps = np.diff(content.numbering(), prepend=0)[:, None]
        places = words.select("row", "column", "mark").cast(pl.Float64).to_numpy()
        matrices = [content.values, steps.astype(np.float64), np.diff(places, axis=0, prepend=0)]
    elif isinstance(content, Analysis):
        result = content.result
        header["analysis"] = vars(
            _AnalysisHeader(
                content.n_rows,
                result.n_samples,
                result.n_components,
                result.scaled,
                tuple(content.features),
                tuple(content.left_out.items()),
                tuple(note.text for note in content.notes),
            )
        )
        per_column = np.column_stack([result.mean, result.scale, result.varying])
        matrices = [result.singular_values[:, None], result.components, per_column]
    elif isinstance(content, Recipe):
        header["recipe"] = asdict(content)
    else:
        header["example"] = content
    text = json.dumps(header, separators=(",", ":"), ensure_ascii=False).encode()
    body = b"".join([text, b"\n", *map(numbers.encode, matrices)])
    # In a large table, runs of zero bytes are nearly all there is to gain, and are quick to find.
    packer = zlib.compressobj(9, strategy=zlib.Z_DEFAULT_STRATEGY if len(body) < MB else zlib.Z_RLE)
    return MAGIC + bytes([VERSION]) + packer.compress(body) + packer.flush()


def unpack(data: bytes, limits: Limits) -> tuple[Content, Settings]:
    with _opened(data, limits) as (header, body, settings):
        content = _content(header, body, limits)
        body.finish()
    return content, settings


def preview(data: bytes, limits: Limits) -> tuple[str | Recipe | None, Settings]:
    """The example or recipe that an archive names, and its settings. No matrix is unpacked."""
    with _opened(data, limits) as (header, _, settings):
        if not header.keys() & {"example", "recipe"}:
            return None, settings
    content = unpack(data, limits)[0]
    return content if isinstance(content, str | Recipe) else None, settings


@contextmanager
def _opened(data: bytes, limits: Limits) -> Iterator[tuple[dict[str, Any], "_Body", Settings]]:
    if is_archive(data) and data[4:5] > bytes([VERSION]):
        raise PCAError(
            f"This was saved in format {data[4]} by a newer PCA Explorer; this one reads up to "
            f"format {VERSION}. Upgrade it."
        )
    try:
        if data[:5] != MAGIC + bytes([VERSION]):
            raise ValueError("no signature")
        body = _Body(data[5:], limits)
        header = body.header()
        settings = from_json(Settings, header["settings"])
        view = settings.view
        if (
            0 in (view.k, view.x, view.y, view.z)
            or not 0 < (1 if view.target is None else view.target) <= 1
        ):
            raise ValueError("view out of range")
        yield header, body, settings
    except PCAError:
        raise
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError, zlib.error) as error:
        raise damaged() from error


def damaged() -> PCAError:
    return PCAError(
        "This link or saved analysis is incomplete or was changed. Ask for it again, and copy all "
        "of it: mail and chat programs sometimes cut long links."
    )


class _Body:
    """The compressed part, unpacked no further than the limits allow."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        self.limits, self.inflater = limits, zlib.decompressobj()
        self.waiting = self.inflater.decompress(data, MB)

    def _more(self, size: int) -> bytes:
        if not (more := self.inflater.decompress(self.inflater.unconsumed_tail, size)):
            raise ValueError("cut off")
        return more

    def header(self) -> Any:
        while b"\n" not in self.waiting:
            self.limits.check_unpacked(4 * len(self.waiting))  # JSON swells in memory
            self.waiting += self._more(len(self.waiting) // 2 + 1)
        text, _, self.waiting = self.waiting.partition(b"\n")
        return json.loads(text)

    def matrix(self, rows: int, columns: int) -> Floats:
        size = numbers.encoded_size(rows, columns)
        if size > len(self.waiting):
            self.waiting += self._more(size - len(self.waiting))
        data, self.waiting = memoryview(self.waiting)[:size], self.waiting[size:]
        values = numbers.decode(data, rows, columns)
        if np.isinf(values).any():
            raise ValueError("infinite value")
        return values

    def finish(self) -> None:
        """Reaching the end is what verifies zlib's checksum."""
        rest = self.inflater.decompress(self.inflater.unconsumed_tail, 1)
        if self.waiting or rest or self.inflater.unused_data or not self.inflater.eof:
            raise ValueError("wrong length")


def _content(header: dict[str, Any], body: _Body, limits: Limits) -> Content:
    if "table" in header:
        return _table(from_json(_TableHeader, header["table"]), body, limits)
    if "analysis" in header:
        return _analysis(from_json(_AnalysisHeader, header["analysis"]), body, limits)
    if "recipe" in header:
        return from_json(Recipe, header["recipe"])
    if header["example"] not in EXAMPLES:
        raise ValueError("unknown example")
    return str(header["example"])


def _table(header: _TableHeader, body: _Body, limits: Limits) -> Table:
    shape = header.rows, len(header.names)
    if not 0 < len(set(header.names)) == shape[1]:
        raise ValueError("no or repeated names")
    limits.check_shape(*shape, "The shared table")
    values, steps = body.matrix(*shape), body.matrix(header.rows, 1)
    places = np.cumsum(body.matrix(len(header.words), 3), axis=0)
    if not (
        ((places >= 0) & (places < (*shape, 2))).all() and ((steps >= 1) & (steps < 1e12)).all()
    ):
        raise ValueError("cell out of range")
    row, column, mark = places.T.astype(np.int64)
    text = pl.Series(header.words, dtype=pl.String)
    words = pl.DataFrame({"row": row, "column": column, "text": text, "mark": mark > 0})
    return Table(header.names, values, words, row_numbers=np.cumsum(steps).astype(np.intp))


def _analysis(header: _AnalysisHeader, body: _Body, limits: Limits) -> Analysis:
    count, width = header.components, len(header.features)
    if header.n_samples < 2 or count != min(header.n_samples, width) or count == 0:
        raise ValueError("impossible shape")
    limits.check_shape(count, width, "The saved analysis")
    values, axes, columns = (
        body.matrix(count, 1)[:, 0],
        body.matrix(count, width),
        body.matrix(width, 3),
    )
    mean, scale, varying = columns.T
    sound = (
        1e-130 < values[0] < 1e130 and (np.diff(values, append=0) <= 0).all() and (scale > 0).all()
    )
    if not (sound and varying.any() and (np.abs(axes) < 1.001).all() and np.isfinite(mean).all()):
        raise ValueError("impossible values")
    result = Decomposition(
        values, axes, mean, scale, header.scaled, header.n_samples, varying > 0, header.features
    )
    return Analysis(result, header.n_rows, dict(header.left_out), tuple(map(Note, header.notes)))
