"""The command's options that make a change of settings."""

from collections.abc import Mapping
from typing import Any

from pca_core.messages import Add, Remove

_PLURALS = {"missing_marks": "na", "dropped_rows": "drop-row", "dropped_levels": "drop-level"}


def flag(name: str) -> str:
    return f"--{_PLURALS.get(name, name).replace('_', '-')}"


def flags_for(changes: Mapping[str, Any]) -> list[str] | None:
    """None if the way is to take an option off the command."""
    words = []
    for name, value in changes.items():
        items = (
            value.items
            if isinstance(value, Add)
            else value
            if isinstance(value, tuple)
            else (value,)
        )
        if (
            isinstance(value, Remove)
            or value in (None, ())
            or (name, value) == ("transform", "none")
        ):
            return None
        for item in items:
            if name == "roles":
                words += _pair("--measure" if item[1] == "measurement" else "--exclude", item[0])
            elif item is False and name not in ("transpose", "spread"):
                return None
            elif isinstance(item, bool):
                words.append(flag(name) if item else f"--no-{name}")
            else:
                words += _pair(flag(name), str(item))
    return words


def _pair(option: str, value: str) -> list[str]:
    """A value that starts with a dash would be taken for an option."""
    return [f"{option}={value}"] if value.startswith("-") else [option, value]
