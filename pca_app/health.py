"""The image's health check: `python -m pca_app.health` fails unless the server is ready."""

import os
from urllib.request import ProxyHandler, build_opener

if __name__ == "__main__":
    port = os.environ.get("STREAMLIT_SERVER_PORT", "8501")
    base = os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", "").strip("/")
    path = f"{base}/_stcore/health".lstrip("/")
    build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{path}", timeout=5)
