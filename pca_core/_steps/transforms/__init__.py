"""The choices of the Transform menu, a file for each kind of data."""
