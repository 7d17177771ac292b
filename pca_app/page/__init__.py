"""The dashboard. `layout.main` draws it; `state` and `actions` need no Streamlit."""
