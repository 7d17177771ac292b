"""The dashboard: `streamlit run app.py`."""

import sys
from pathlib import Path

import pandas  # noqa: F401  (Plotly fails on one that a background thread has half imported)

from pca_app.lookups import forbid_lookups
from pca_app.updates import run_latest

forbid_lookups()
if Path(sys.argv[0]).name == "app.py":  # not under `serve.py`, whose files do not change
    run_latest()
else:
    from pca_app.page.layout import main

    main()
