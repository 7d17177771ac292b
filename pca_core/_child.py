"""Runs a call in a child process, for libraries that cannot be stopped or that stop all other threads.

The child's memory is watched instead of being given an rlimit, which only Linux honours, and which
counts the address space that Polars reserves and never uses.
"""

import math
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

lazy import psutil

from pca_core.messages import PCAError, report_progress

# A process fills about 10 MB in this time.
_LOOK_SECONDS = 0.005
# It yields the cores to its parent, which may have other visitors.
_SERVE = f"import os; hasattr(os, 'nice') and os.nice(10); import {__name__} as c; c.serve()"


def in_child[Result](call: Callable[[], Result], what: str, most_bytes: float = math.inf) -> Result:
    """Raises MemoryError past `most_bytes`. Progress is reported as `what`, so a listener can end it."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # -P: a file in the working folder must not be taken for a module.
    command = [sys.executable, "-P", "-c", _SERVE]
    with psutil.Popen(command, env=environment, **pipes) as child, ThreadPoolExecutor(2) as helpers:
        answer, complaint = helpers.submit(_ask, child, call), helpers.submit(child.stderr.read)
        try:
            while not wait([answer], _LOOK_SECONDS).done:
                report_progress(what, 0)
                with suppress(psutil.NoSuchProcess):
                    if child.memory_info().rss > most_bytes:
                        raise MemoryError
        finally:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    if answer.exception():
        # It may have asked for more at once than the system has.
        raise (
            MemoryError
            if b"memory" in complaint.result().lower()
            else RuntimeError("its process crashed")
        )
    result: Result | Exception = answer.result()
    if isinstance(result, Exception):
        raise result
    return result


def _ask(child: Any, call: object) -> Any:
    """Arrays go through the pipes as they are, with no pickled copy on either side."""
    with child.stdin:
        pickle.dump(call, child.stdin, pickle.HIGHEST_PROTOCOL)
    return pickle.load(child.stdout)


def serve() -> None:
    call = pickle.load(sys.stdin.buffer)
    answer, sys.stdout = sys.stdout.buffer, sys.stderr  # whatever a library prints is no answer
    try:
        result = call()
    except MemoryError:
        result = MemoryError()
    except Exception as error:  # the libraries' own kinds cannot all be pickled
        result = error if isinstance(error, PCAError) else RuntimeError(str(error))
    pickle.dump(result, answer, pickle.HIGHEST_PROTOCOL)
    answer.flush()
    os._exit(0)
