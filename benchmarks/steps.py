"""What each choice adds to an analysis, as a share of our own time to read the file."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl

import pca_core
from benchmarks import tables
from benchmarks.timing import best_times
from pca_core import Preparation
from pca_core._pipeline.annotating import annotated
from pca_core.settings import options

SHAPES = [(150, 12), tables.TALL, tables.WIDE]


def dated_file(shape):
    """Positive numbers under wavelengths, with the newest time first."""
    times = pd.date_range("2000-01-01", periods=shape[0], freq="h")[::-1]
    frame = tables.frame(shape).select(pl.all().abs() + 1).rename(lambda name: name[1:] + " nm")
    frame = frame.select(pl.Series("Date", times.strftime("%Y-%m-%d %H:%M")), pl.all().round(6))
    frame.write_csv(path := tables.folder() / "dated.csv")
    return path, frame["Date"]


def work(table, dates):
    """For each line, the work and what it is added to."""
    plain = partial(pca_core.prepare, table)
    for name in list(options()["transform"].choices)[1:]:
        yield f"`--transform {name}`", partial(plain, Preparation(transform=name)), plain
    yield "`--top 10`", partial(plain, Preparation(top=10)), plain
    yield "`--columns 1:8`", partial(plain, Preparation(columns=["1:8"])), plain
    groups = np.random.default_rng(0).choice(["a", "b", "c"], len(dates))
    sheet = pl.DataFrame({"when": dates.shuffle(0), "site": groups}).write_csv().encode()
    join = partial(annotated, table, pca_core.sample_sheet(sheet, pca_core.Limits()))
    yield "`--annotations`, the join", join, lambda: None
    plain = partial(pca_core.prepare, join())
    yield "`--drop-level`", partial(plain, Preparation(dropped_levels=["site=a"])), plain
    result = pca_core.analyse(table).result
    for name in ("varimax", "promax"):
        yield f"`--rotate {name}`, k = 3", partial(pca_core.rotated, result, 3, name), lambda: None


def main():
    lines = {}
    for shape in SHAPES:
        path, dates = dated_file(shape)
        read = partial(pca_core.read, path)
        for name, chosen, plain in work(read(), dates):
            unit, longer, shorter = best_times(read, chosen, plain, rounds=3)
            lines.setdefault(name, []).append(max(longer - shorter, 0) / unit)
    print(f"\n## Each step\n\n| Step | {' | '.join(map(tables.name, SHAPES))} | At most 1 |")
    print(f"|---|{'--:|' * len(SHAPES)}---|")
    for name, shares in lines.items():
        cells = " | ".join(f"{share:.2f}" for share in shares)
        print(f"| {name} | {cells} | {'met' if max(shares) <= 1 else 'MISSED'} |")
