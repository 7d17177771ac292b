"""Dataclasses from JSON that anyone may have written: every field present and of its type."""

import math
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

Record = TypeVar("Record")


def from_json(kind: type[Record], value: Any) -> Record:
    """Raises ValueError on a mismatch. No default is used, so a changed one alters no link."""
    result: Record = _convert(kind, value)
    return result


def _convert(kind: Any, value: Any) -> Any:
    origin, options = get_origin(kind), get_args(kind)
    if is_dataclass(kind) and isinstance(kind, type):
        hints = get_type_hints(kind)
        if isinstance(value, dict) and set(value) == {field.name for field in fields(kind)}:
            return kind(**{name: _convert(hints[name], item) for name, item in value.items()})
    elif origin in (Union, UnionType):  # always `X | None`
        return (
            None
            if value is None
            else _convert(next(o for o in options if o is not NoneType), value)
        )
    elif origin is Literal:
        if value in options:
            return value
    elif origin is tuple:
        if isinstance(value, list):
            kinds = [options[0]] * len(value) if options[-1] is ... else options
            return tuple(_convert(k, item) for k, item in zip(kinds, value, strict=True))
    elif kind is float:
        if type(value) in (int, float) and math.isfinite(value):
            return float(value)
    elif type(value) is kind:
        if kind is str:
            value.encode()  # JSON can spell half of a surrogate pair, which no page can show
        if kind is not int or 0 <= value < 2**53:
            return value
    raise ValueError(f"unexpected value for {kind}")
