import numpy as np
import pytest

from pca_app import sources
from pca_app.cache import Cache, size_of
from pca_core import Limits, Settings
from tests.helpers import csv_bytes


def test_the_cache_is_bounded_in_bytes():
    cache = Cache(3_000_000)
    for key in range(10):
        cache.get(key, lambda: {"a view": np.zeros(100_000)[:1]})
    assert [key for key in range(10) if cache.peek(key)] == [7, 8, 9]


def test_one_changed_cell_is_other_data():
    values, cache = np.random.default_rng(0).normal(size=(60_000, 10)).round(2), Cache(10**8)

    open_files = []

    def load():
        open_files.append(sources.upload("same.csv", csv_bytes(values)))
        return open_files[-1].load(Settings(), Limits(), cache)

    first = load()
    assert load() is first
    assert size_of(first) >= values.nbytes
    values[31_337, 4] += 1
    assert load().prepared.matrix[31_337, 4] == pytest.approx(values[31_337, 4])


def test_large_entries_and_uploads_do_not_displace_small_ones():
    held = [0]
    cache = Cache(3_000_000, lambda: held[0])
    cache.put("small", np.zeros(100))
    for key in range(10):
        cache.put(key, np.zeros(100_000))
    held[0] = 1_000_000
    cache.trim()
    assert [key for key in ("small", *range(10)) if cache.peek(key) is not None] == ["small", 8, 9]


def test_none_is_a_result_like_any_other():
    cache = Cache(10**6)
    assert [cache.get("key", lambda value=value: value) for value in (None, 1)] == [None, None]
