"""Reading and preparing, beside a bare `pandas.read_csv` of the clean file."""

from functools import partial

import pandas as pd

import pca_core
from benchmarks import tables
from benchmarks.timing import best_times, heading, row


def read_and_prepare(path):
    return pca_core.prepare(pca_core.read(path))


def main():
    heading("Reading and preparing")
    for shape in (tables.TALL, tables.WIDE):
        clean = tables.csv_file(shape)
        stray, commas = clean.with_name("stray.csv"), clean.with_name("commas.csv")
        text = clean.read_bytes()
        stray.write_bytes(text[: text.rindex(b",")] + b",?\n")
        commas.write_bytes(text.replace(b",", b";").replace(b".", b","))
        cases = {
            "clean": (clean, 1.5),
            "`?` in the last row": (stray, 3),
            "decimal commas": (commas, 3),
        }
        ours = [partial(read_and_prepare, path) for path, _ in cases.values()]
        peer, *times = best_times(partial(pd.read_csv, clean), *ours, rounds=7)
        for (case, (_, most)), seconds in zip(cases.items(), times, strict=True):
            row(f"{tables.name(shape)}, {case}", seconds, peer, 1 / most)
