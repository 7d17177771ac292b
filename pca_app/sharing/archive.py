"""The one format behind links, stored shares and saved analyses. See docs/formats.md.

Every version that was ever written must open for good. A change that a new field cannot express
raises VERSION, and comes with an upgrade like `format1.upgraded`, and with fixtures.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import polars as pl

from pca_app.sharing import format1, numbers, steps
from pca_app.sharing.header import (
    Header,
    StoredAnalysis,
    StoredTable,
    UnknownError,
    header_for,
    record,
)
from pca_core import (
    Analysis,
    Decomposition,
    Extract,
    Floats,
    Limits,
    Note,
    PCAError,
    RowlessAnalysis,
    Settings,
    Table,
    noise_allowance,
)
from pca_core.datasets import EXAMPLES, Recipe
from pca_core.limits import MB

MAGIC = b"\x89PCA"
VERSION = 2

Public = str | Recipe
"""A string names an example."""
type Content = Public | Extract | Analysis


def is_archive(data: bytes) -> bool:
    return data.startswith(MAGIC)


def pack(content: Content, settings: Settings) -> bytes:
    """An Analysis is packed without its rows, and the settings without those for reading."""
    matrices: list[Floats] = []
    if isinstance(content, Extract):
        table, words = content.table, content.table.words
        strides = np.diff(table.numbering(), prepend=0)[:, None]
        places = words.select("row", "column", "mark").cast(pl.Float64).to_numpy()
        matrices = [table.values, strides.astype(np.float64), np.diff(places, axis=0, prepend=0)]
        stored = StoredTable(table.n_rows, table.names, tuple(words["text"]))
        header = header_for(settings, table=stored, steps=steps.stored(content.steps, matrices))
    elif isinstance(content, Analysis):
        result, features = content.result, tuple(content.features)
        per_column = np.column_stack([result.mean, result.scale, result.varying])
        matrices = [result.singular_values[:, None], result.components, per_column]
        analysis = StoredAnalysis(
            content.n_rows,
            result.n_samples,
            result.n_components,
            features,
            () if content.inputs == features else content.inputs,
            tuple(content.left_out.items()),
            tuple(note.text for note in content.notes),
            content.labels,
            noise_allowance(result),
        )
        header = header_for(
            settings, analysis=analysis, steps=steps.stored(content.steps, matrices)
        )
    elif isinstance(content, Recipe):
        header = header_for(settings, recipe=asdict(content))
    else:
        header = header_for(settings, example=content)
    body = b"".join([msgspec.json.encode(header), b"\n", *map(numbers.encode, matrices)])
    # The best level takes ten times as long for under 1%, which matters only if a link is to hold it.
    level = 9 if len(body) < MB / 10 else 6
    # In a large table, runs of zero bytes are nearly all there is to gain, and are quick to find.
    strategy = zlib.Z_DEFAULT_STRATEGY if len(body) < MB else zlib.Z_RLE
    packer = zlib.compressobj(level, strategy=strategy)
    return MAGIC + bytes([VERSION]) + packer.compress(body) + packer.flush()


def unpack(data: bytes, limits: Limits) -> tuple[Content, Settings]:
    with _opened(data, limits) as (header, body):
        settings, content = header.settings(), _content(header, body)
        body.finish()
    return content, settings


def preview(data: bytes, limits: Limits) -> tuple[Public | None, Settings]:
    """The example or recipe that an archive names, and its settings. No matrix is unpacked."""
    with _opened(data, limits) as (header, body):
        if (public := _public(header)) is not None:
            body.finish()
        return public, header.settings()


@contextmanager
def _opened(data: bytes, limits: Limits) -> Iterator[tuple[Header, _Body]]:
    if not is_archive(data) or data[4:5] < b"\x01":
        raise damaged()
    if data[4] > VERSION:
        raise _newer(f"in format {data[4]} ")
    try:
        body = _Body(data[5:], limits)
        header = body.header()
        try:
            yield (
                msgspec.convert(format1.upgraded(header) if data[4] == 1 else header, Header),
                body,
            )
        except UnknownError:
            body.skip()  # an edit can spell an unknown name too, and the checksum tells
            raise _newer("") from None
    except PCAError:
        raise
    except (
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        OverflowError,
        RecursionError,
        msgspec.MsgspecError,
        zlib.error,
    ) as error:
        raise damaged() from error


def _newer(how: str) -> PCAError:
    return PCAError(f"This was saved {how}by a newer PCA Explorer than this one. Upgrade it.")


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
        return msgspec.json.decode(text)

    def matrix(self, rows: int, columns: int) -> Floats:
        self.limits.check_shape(rows, columns, "The shared table")
        size = numbers.encoded_size(rows, columns)
        if size > len(self.waiting):
            self.waiting += self._more(size - len(self.waiting))
        data, self.waiting = memoryview(self.waiting)[:size], self.waiting[size:]
        values = numbers.decode(data, rows, columns)
        if np.isinf(values).any():
            raise ValueError("infinite value")
        return values

    def column(self, rows: int) -> Floats:
        return self.matrix(rows, 1)[:, 0]

    def skip(self) -> None:
        size = 0
        while more := self.inflater.decompress(self.inflater.unconsumed_tail, MB):
            self.limits.check_unpacked(size := size + len(more))
        self.waiting = b""
        self.finish()

    def finish(self) -> None:
        """Reaching the end is what verifies zlib's checksum."""
        rest = self.inflater.decompress(self.inflater.unconsumed_tail, 1)
        if self.waiting or rest or self.inflater.unused_data or not self.inflater.eof:
            raise ValueError("wrong length")


def _public(header: Header) -> Public | None:
    if header.recipe is not None:
        return record(Recipe, header.recipe)
    if header.example is not None and header.example not in EXAMPLES:
        raise UnknownError
    return header.example


def _content(header: Header, body: _Body) -> Content:
    if (public := _public(header)) is not None:
        return public
    if header.table:
        return Extract(_table(header.table, body), steps.restored(header.steps, body.column))
    if header.analysis:
        return _analysis(header.analysis, header, body)
    raise ValueError("no content")


def _table(header: StoredTable, body: _Body) -> Table:
    shape = header.rows, len(header.names)
    if not 0 < len(set(header.names)) == shape[1]:
        raise ValueError("no or repeated names")
    values, strides = body.matrix(*shape), body.column(header.rows)
    places = np.cumsum(body.matrix(len(header.words), 3), axis=0)
    if not (
        ((places >= 0) & (places < (*shape, 2))).all() and ((strides >= 1) & (strides < 1e12)).all()
    ):
        raise ValueError("cell out of range")
    row, column, mark = places.T.astype(np.int64)
    text = pl.Series(header.words, dtype=pl.String)
    words = pl.DataFrame({"row": row, "column": column, "text": text, "mark": mark > 0})
    return Table(header.names, values, words, row_numbers=np.cumsum(strides).astype(np.intp))


def _analysis(stored: StoredAnalysis, header: Header, body: _Body) -> Analysis:
    count, width = stored.components, len(stored.features)
    if not 2 <= stored.n_samples <= stored.n_rows or not 0 < count == min(stored.n_samples, width):
        raise ValueError("impossible shape")
    values, axes, columns = (
        body.column(count),
        body.matrix(count, width),
        body.matrix(width, 3),
    )
    mean, scale, varying = columns.T
    sound = (
        1e-130 < values[0] < 1e130 and (np.diff(values, append=0) <= 0).all() and (scale > 0).all()
    )
    if not (sound and varying.any() and (np.abs(axes) < 1.001).all() and np.isfinite(mean).all()):
        raise ValueError("impossible values")
    scaling = header.settings().preparation.scale
    result = Decomposition(
        values,
        axes,
        mean,
        scale,
        scaling,
        stored.n_samples,
        varying > 0,
        stored.features,
        noise_allowance=stored.noise_allowance,
    )
    return RowlessAnalysis(
        result,
        stored.n_rows,
        dict(stored.left_out),
        tuple(map(Note, stored.notes)),
        steps.restored(header.steps, body.column),
        stored.inputs or stored.features,
        stored.labels,
        inquiry=None,
    )
