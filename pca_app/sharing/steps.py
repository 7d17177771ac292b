"""Fitted steps, to and from an archive."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from pca_app.sharing.header import Count, StoredStep, UnknownError, record
from pca_core import Floats, PCAError
from pca_core.settings import STEPS, Step


@dataclass(frozen=True, eq=False)
class Recorded(Step):
    """A step of which only the words were kept, as in format 1."""

    id = "recorded"

    in_methods: str
    in_heading: str = ""
    in_facts: str = ""
    repeatable: bool = True
    """Whether new rows can do without it."""

    def apply_to_new(self, cells: Any) -> Any:
        if not self.repeatable:
            raise PCAError(
                "This saved analysis is too old to prepare new rows. Fit its table again."
            )
        return cells

    def method(self) -> str:
        return self.in_methods

    def adjective(self) -> str:
        return self.in_heading

    def fact(self) -> str:
        return self.in_facts


def stored(steps: Sequence[Step], matrices: list[Floats]) -> tuple[StoredStep, ...]:
    """The steps' arrays are appended to `matrices`."""

    def set_aside(array: Floats) -> tuple[int, ...]:
        matrices.append(array.reshape(-1, 1))
        return array.shape

    return tuple(
        StoredStep(step.id, msgspec.to_builtins(step, enc_hook=set_aside)) for step in steps
    )


def restored(steps: Sequence[StoredStep], next_column: Callable[[int], Floats]) -> tuple[Step, ...]:
    kinds = {kind.id: kind for kind in STEPS} | {Recorded.id: Recorded}

    def array(_: type, shape: Any) -> Floats:
        sizes = msgspec.convert(shape, tuple[Count, ...])
        return next_column(math.prod(sizes)).reshape(sizes)

    if any(step.id not in kinds for step in steps):
        raise UnknownError
    return tuple(record(kinds[step.id], step.fields, dec_hook=array) for step in steps)
