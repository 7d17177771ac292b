"""`python -m benchmarks [NAME...]` prints the ratios as Markdown. `sweep` runs only when named."""

import sys
from importlib import import_module

for name in sys.argv[1:] or [
    "solver",
    "leading",
    "reading",
    "steps",
    "noise",
    "command",
    "page",
    "features",
    "load",
]:
    import_module(f"benchmarks.{name}").main()
