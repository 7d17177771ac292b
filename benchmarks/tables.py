"""Seeded tables to time, written once into a temporary folder."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

SMALL, TALL, WIDE = (150, 4), (200_000, 50), (200, 20_000)


@cache
def folder():
    path = Path(tempfile.mkdtemp(prefix="pca-benchmarks-"))
    atexit.register(shutil.rmtree, path)
    return path


def frame(shape, seed=0, gaps=0.0):
    """Three components in noise, with six decimals."""
    rng = np.random.default_rng(seed)
    patterns = np.random.default_rng(0).normal(size=(3, shape[1]))
    values = (10 + rng.normal(size=(shape[0], 3)) @ patterns + rng.normal(size=shape)).round(6)
    if gaps:
        values[rng.random(shape) < gaps] = np.nan
    return pl.DataFrame(values, [f"m{j}" for j in range(shape[1])], orient="row", nan_to_null=True)


@cache
def csv_file(shape, seed=0, gaps=0.0):
    path = folder() / f"{shape[0]}x{shape[1]}-{seed}-{gaps}.csv"
    frame(shape, seed, gaps).write_csv(path)
    return path


def name(shape):
    return f"{shape[0]:,} × {shape[1]:,}"
