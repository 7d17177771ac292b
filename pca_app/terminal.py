"""`pca-explorer fit`: from options to an analysis, and to the files of `--out`."""

import glob
import io
import json
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

lazy from tqdm import tqdm

import pca_core
from pca_app.config import load_config
from pca_app.findings import Findings, quick_to_check
from pca_app.printing import as_json, as_text
from pca_core import PCAError, Settings
from pca_core.messages import progress_to, report_progress
from pca_core.settings import SEPARATORS
from pca_core.settings import options as step_options
lazy from pca_app.exports import exports
lazy from pca_core import interpret

_SAME_NAME = (
    "k", "transpose", "spread", "block", "dash_is_zero", "decimal", "header_row", "encoding", "sheet",
    "keep_footer", "columns", "supplementary", "settled", "rotate",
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
            annotations=options.annotations,
            keep_rows=options.out is not None,
            on_cluster=bool(options.scheduler),
        )
        analysis.result.checked_k(options.k)
        name = ", ".join(Path(file).name for file in options.files[:3])
        findings = Findings(name, analysis, settings.view, pca_core.suggest_k(analysis.result))
        if findings.why_unrotated:
            raise PCAError(f"{findings.why_unrotated} Choose their number with -k.")
        if options.out:
            _write(findings, options.out, [*files, *filter(None, [options.annotations])])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    print(json.dumps(as_json(findings)) if options.json else as_text(findings))


def _settings(options: Namespace) -> Settings:
    separator = {name: mark for mark, name in SEPARATORS.items()} | {"\\t": "\t"}
    return Settings().changed(
        **{
            name: value
            for name, value in vars(options).items()
            if name in (*_SAME_NAME, *step_options())
        },
        flipped=tuple(options.flip),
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


def _write(findings: Findings, folder: Path, inputs: list[str | Path]) -> None:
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
