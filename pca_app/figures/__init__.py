"""Plotly figures, for the page and the report alike."""
