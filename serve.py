"""The dashboard with compressed scripts and a warm start: `streamlit run serve.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from pca_app.server import CompressedScripts, start

app = st.App(
    Path(__file__).with_name("app.py"), lifespan=start, middleware=[Middleware(CompressedScripts)]
)
