"""The dashboard: `streamlit run app.py`."""

from pca_app.page.layout import main

main()
