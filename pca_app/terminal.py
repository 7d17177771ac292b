"""`pca-explorer fit`: from options to an analysis, and from that to text and files."""

import glob
import io
import json
import shlex
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pca_core
from pca_app.config import load_config
from pca_app.findings import Findings, quick_to_check
from pca_app.flags import flags_for
from pca_core import Note, PCAError, Settings
from pca_core.messages import printable, progress_to, report_progress
from pca_core.settings import SEPARATORS
from pca_core.settings import options as step_options

_PRINTED, _MOST_WORDS = 20, 60
_SAME_NAME = (
    "k", "transpose", "spread", "block", "dash_is_zero", "decimal", "header_row", "encoding", "sheet",
    "keep_footer", "columns", "settled",
)  # fmt: skip


def run_fit(options: Namespace) -> None:
    settings, files = _settings(options), _expand(options.files)
    with ExitStack() as stack:
        stack.enter_context(_progress_bar())
        if options.scheduler:
            stack.enter_context(_cluster(options.scheduler))
        analysis = pca_core.analyse_files(
            files,
            settings,
            load_config().limits,
            keep_rows=options.out is not None,
            on_cluster=bool(options.scheduler),
        )
        analysis.result.checked_k(options.k)
        name = ", ".join(Path(file).name for file in options.files[:3])
        findings = Findings(name, analysis, settings.view, pca_core.suggest_k(analysis.result))
        if options.out:
            _write(findings, options.out, files)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    print(json.dumps(_as_json(findings)) if options.json else _as_text(findings))


def _settings(options: Namespace) -> Settings:
    separator = {name: mark for mark, name in SEPARATORS.items()} | {"\\t": "\t"}
    return Settings().changed(
        **{name: getattr(options, name) for name in (*_SAME_NAME, *step_options())},
        separator=separator.get(options.separator, options.separator),
        missing_marks=tuple(options.na),
        literal=tuple(options.literal),
        roles=dict.fromkeys(options.measure, "measurement")
        | dict.fromkeys(options.exclude, "left out"),
    )


def _expand(patterns: list[str]) -> list[str]:
    """A pattern that matches nothing stays, to be named in the error."""
    files = []
    for pattern in patterns:
        matches = [] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
        files += sorted(matches) or [pattern]
    return list(dict.fromkeys(files))


@contextmanager
def _progress_bar() -> Iterator[None]:
    """On a terminal, and only once the work has taken a second."""
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    bar = tqdm(
        desc="Working",
        total=1.0,
        delay=1,
        leave=False,
        miniters=0,
        bar_format="{desc} {bar:30} {elapsed}",
    )
    done = threading.Event()

    def show(what: str, share: float) -> None:
        bar.set_description_str(what, refresh=False)
        bar.n = share

    def tick() -> None:  # so that the clock runs during steps that cannot report
        while not done.wait(0.2):
            bar.update(0)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        with progress_to(show):
            yield
    finally:
        done.set()
        ticker.join()
        bar.close()


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise PCAError('--scheduler needs Dask. Install it with: pip install ".[dask]"') from error
    try:
        client = Client(address, timeout=10)
        client.wait_for_workers(1, timeout=30)
    except (OSError, ValueError) as error:
        raise PCAError(f"No Dask scheduler with a worker answers at {address}.") from error
    with client:
        yield


def _write(findings: Findings, folder: Path, inputs: list[str]) -> None:
    from pca_app.exports import exports
    from pca_core import interpret

    result = findings.analysis.result
    files = exports(findings, lambda: interpret.check(result) if quick_to_check(result) else None)
    sources = {Path(file).resolve() for file in inputs}
    if clash := [name for name in files if (folder / name).resolve() in sources]:
        raise PCAError(
            f"Writing to {folder} would overwrite the input {clash[0]}. Choose another folder."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for done, (name, export) in enumerate(files.items()):
            report_progress(f"Writing {name}", done / len(files))
            (folder / name).write_bytes(export.make())
    except OSError as error:
        raise PCAError(f"Cannot write to {folder}: {error.strerror}.") from error


def _as_json(findings: Findings) -> dict[str, Any]:
    analysis, result = findings.analysis, findings.result
    spectrum = (
        "singular_values",
        "explained_variance",
        "explained_variance_ratio",
        "cumulative_ratio",
    )
    return {
        "n_rows": analysis.n_rows,
        "n_samples": result.n_samples,
        "features": analysis.features,
        "left_out": analysis.left_out,
        "scaled": result.scaled,
        "scaling": result.scaling,
        "method": analysis.method,
        "notes": list(map(_with_option, analysis.notes)),
        "questions": [
            {
                "text": q.text,
                "answers": [{"label": a.label, "options": flags_for(a.changes)} for a in q.answers],
            }
            for q in analysis.questions
        ],
        "suggested_k": findings.suggestion.k if findings.suggestion else None,
        "k": findings.k,
        **{name: getattr(result, name).tolist() for name in spectrum},
    }


def _with_option(note: Note) -> str:
    """The note, and the option that makes the other choice."""
    flags = flags_for(note.changes)
    return f"{note.text} ({note.action}: {_typed(flags)})" if flags else note.text


def _typed(flags: list[str]) -> str:
    return shlex.join(flags[:_MOST_WORDS]) + " …" * (len(flags) > _MOST_WORDS)


def _as_text(findings: Findings) -> str:
    result, k = findings.result, findings.k
    rule = f" ({findings.suggestion.rule})" if findings.suggestion else ""
    lines = [findings.headline, " · ".join(findings.facts), findings.advice + rule, ""]
    lines.append(f"{'':8}{'Singular value':>16}{'Variance':>14}{'Ratio':>9}{'Cumulative':>12}")
    shown = min(result.n_components, max(_PRINTED, k))
    for i in range(shown):
        lines.append(
            f"{f'PC{i + 1}':8}{result.singular_values[i]:16.6g}{result.explained_variance[i]:14.6g}"
            f"{result.explained_variance_ratio[i]:9.4f}{result.cumulative_ratio[i]:12.4f}"
            f"{'  kept' if i < k else ''}"
        )
    if shown < result.n_components:
        lines.append(f"… and {result.n_components - shown:,} more; --json gives all")
    if notes := findings.analysis.notes:
        lines += ["", *(f"- {printable(_with_option(note))}" for note in notes)]
    for question in findings.analysis.questions:
        lines += ["", f"? {printable(question.text)}"]
        lines += [
            printable(f"    {a.label}: {_typed(flags_for(a.changes) or [])}")
            for a in question.answers
        ]
    return "\n".join(lines)
