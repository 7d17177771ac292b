"""Starts the dashboard's server."""

import os
from argparse import Namespace
from pathlib import Path

lazy from streamlit.web.cli import main as streamlit

from pca_app.config import LOCAL_UPLOAD_MB
from pca_core import PCAError
from pca_core.limits import MB


def launch(options: Namespace) -> None:
    from_environment = os.environ.get("STREAMLIT_SERVER_MAX_UPLOAD_SIZE", LOCAL_UPLOAD_MB)
    upload_mb = int(options.max_upload or from_environment)
    package = Path(__file__).parent
    script = next(
        path for path in (package / "site/serve.py", package.parent / "serve.py") if path.exists()
    )
    words = ["run", str(script), f"--server.maxUploadSize={upload_mb}"]
    if options.port:
        words.append(f"--server.port={options.port}")
    if file := options.file:
        if not file.is_file():
            raise PCAError(f"Cannot open {file}: there is no such file.")
        if (size := file.stat().st_size / MB) > upload_mb:
            raise PCAError(
                f"{file} is {size:,.0f} MB; the limit is {upload_mb:,} MB. Raise --max-upload, or "
                "run `pca-explorer fit FILE --out DIR` and open DIR/analysis.pca."
            )
        words += ["--", f"--open={file.resolve()}"]
    streamlit(words, prog_name="streamlit")
