"""The dashboard: `streamlit run app.py`."""

from pca_app.page import main

main()
