"""Rotation, adequacy and annotations. They do without pandas, so that the command starts quickly."""
