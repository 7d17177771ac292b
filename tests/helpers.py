"""Paths and small builders that many tests share."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pca_core
from pca_app.cache import Cache
from pca_app.findings import Findings
from pca_app.sources import upload

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
SMALL = DATA / "small"
REAL = ROOT.parent / "shared" / "real-files"
needs_real_files = pytest.mark.skipif(
    not REAL.is_dir(), reason="the public sample files are absent"
)


def resident_mb(process):
    """Of a process and its children. One that is only just forked would count its parent's memory again."""
    children = [child for child in process.children() if child.cmdline() != process.cmdline()]
    return sum(each.memory_info().rss for each in [process, *children]) / 1e6


def load_json(path):
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def planted(rng, n, p, strengths):
    """Unit noise plus components with these variances."""
    axes = np.linalg.qr(rng.normal(size=(p, max(len(strengths), 1)))).Q[:, : len(strengths)]
    signal = (rng.normal(size=(n, len(strengths))) * np.sqrt(strengths)) @ axes.T
    return signal + rng.normal(size=(n, p))


def csv_bytes(data, **options):
    frame = pd.DataFrame(data)
    frame.columns = [f"m{name}" if isinstance(name, int) else name for name in frame.columns]
    return frame.to_csv(index=False, **options).encode()


def table_of(values):
    return pca_core.Table(tuple(f"m{j}" for j in range(values.shape[1])), values)


def analysed(data, **changes):
    """The analysis of a file's text or bytes, with these settings changed."""
    settings = pca_core.Settings().changed(**changes)
    table = pca_core.read(data.encode() if isinstance(data, str) else data, settings.reading)
    return pca_core.analyse(table, settings.preparation)


def findings_of(source, settings, limits=None):
    analysis = source.load(settings, limits or pca_core.Limits(), Cache(10**8)).completed()
    return Findings("", analysis, settings.view, pca_core.suggest_k(analysis.result))


def opened(archive, limits=None):
    return findings_of(*upload("", archive).opened(limits or pca_core.Limits()), limits)


def step_of(analysis, id):
    return next((step for step in analysis.steps if step.id == id), None)


def questions_of(analysis):
    return " ".join(question.text for question in analysis.questions)


def notes_of(analysis):
    return " ".join(note.text for note in analysis.notes)
