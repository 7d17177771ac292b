"""Side-by-side timing, and the rows that every benchmark prints."""

import re
import time
from pathlib import Path


def best_times(*contenders, rounds=5, budget=12.0):
    """Each contender's best time. They take turns, so that drift in the machine hits all alike."""
    best = [float("inf")] * len(contenders)
    began = time.perf_counter()
    for done in range(rounds):
        for index, contender in enumerate(contenders):
            time.sleep(0.15)  # lets the BLAS threads of the last contender stop spinning
            start = time.perf_counter()
            contender()
            best[index] = min(best[index], time.perf_counter() - start)
        if done and time.perf_counter() - began > budget:
            break
    return best


def heading(text):
    print(f"\n## {text}\n\n| Case | Ours | Peer | Peer ÷ ours | Target |\n|---|--:|--:|--:|---|")


def _figure(value, unit):
    """Three digits, and no exponent on thousands of megabytes."""
    return f"{value:,.0f} {unit}" if value > 999 else f"{value:.3g} {unit}"


def row(case, ours, peer, target=None, unit="s"):
    """One line of a Markdown table. `target` is the least ratio that will do."""
    ratio = peer / ours
    verdict = "" if target is None else f"{target:.2f} {'met' if ratio >= target else 'MISSED'}"
    print(
        f"| {case} | {_figure(ours, unit)} | {_figure(peer, unit)} | {ratio:.2f} | {verdict} |",
        flush=True,
    )


def bound(case, ours, most, unit="s"):
    """A line for a figure that has no peer, only a bound to stay within."""
    verdict = f"at most {_figure(most, unit)}, {'met' if ours <= most else 'MISSED'}"
    print(f"| {case} | {_figure(ours, unit)} | | | {verdict} |", flush=True)


def peak_mb(pid):
    """The most memory that a running process has held, as Linux counts it."""
    status = Path(f"/proc/{pid}/status").read_text()
    found = re.search(r"VmHWM:\s*(\d+)", status)
    return int(found[1]) * 1024 / 1e6 if found else 0
