"""Runs a reader in a child process, which is ended if it takes too much memory.

A few hundred bytes of a workbook or a Parquet file can stand for gigabytes, and the libraries that
read them cannot be stopped from outside. The child is watched instead of being given an rlimit,
which only Linux honours, and which counts the address space that Polars reserves and never uses.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from pca_core.limits import MB, Limits
from pca_core.messages import PCAError, report_progress

Result = TypeVar("Result")

# Python with its libraries, and a modest file. A child that needs more is announced first.
_MODEST = 150 * MB
# A process fills about 10 MB in this time.
_LOOK_SECONDS = 0.005
# It yields the cores to its parent, which may have other visitors.
_SERVE = f"import os; hasattr(os, 'nice') and os.nice(10); import {__name__} as c; c.serve()"


def capped(reader: Callable[..., Result], *arguments: Any, limits: Limits) -> Result:
    """`reader(*arguments, limits)`, within `limits.reading_mb` if that is set."""
    if limits.reading_mb is None:
        return reader(*arguments, limits)
    request, most = (reader, *arguments, replace(limits, on_size=None)), limits.reading_mb * MB
    answer = _ask(request, min(most, _MODEST)) if limits.on_size else None
    if answer is None:
        limits.announce(most)
        answer = _ask(request, most)
    if answer is None:
        raise PCAError(
            f"Reading this file takes more than the {limits.reading_mb:,} MB of memory that are "
            "allowed. A stray cell far from the table, or long text that is repeated, can do that "
            "to a small file. Copy the table alone into a new one, or save it as CSV."
        )
    if isinstance(answer, Exception):
        raise answer
    result: Result = answer
    return result


def _ask(request: object, most_bytes: int) -> Any:
    """The child's result or error, or None if it needed more memory."""
    import psutil

    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # -P: a file in the working folder must not be taken for a module.
    command = [sys.executable, "-P", "-c", _SERVE]
    with psutil.Popen(command, env=environment, **pipes) as child, ThreadPoolExecutor(1) as talker:
        talk = talker.submit(child.communicate, pickle.dumps(request))
        try:
            while not wait([talk], _LOOK_SECONDS).done:
                report_progress("Reading the file", 0)
                with suppress(psutil.NoSuchProcess):
                    if child.memory_info().rss > most_bytes:
                        return None
        finally:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    answer, complaint = talk.result()
    if child.returncode == 0:
        return pickle.loads(answer)
    if b"memory" in complaint.lower():  # it asked for more at once than the system has
        return None
    return RuntimeError("its reader crashed")


def serve() -> None:
    reader, *arguments = pickle.load(sys.stdin.buffer)
    answer, sys.stdout = sys.stdout.buffer, sys.stderr  # whatever a library prints is no answer
    try:
        result = reader(*arguments)
    except MemoryError:
        raise
    except Exception as error:  # the libraries' own kinds cannot all be pickled
        result = error if isinstance(error, PCAError) else RuntimeError(str(error))
    pickle.dump(result, answer, pickle.HIGHEST_PROTOCOL)
    answer.flush()
    os._exit(0)
