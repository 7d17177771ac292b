"""The totals and cut-off rows that were left out in reading. This only keeps their count."""

from dataclasses import dataclass
from typing import Any, Self

from pca_core._steps.step import Given, Step, tally
from pca_core.messages import counted, were


@dataclass(frozen=True, eq=False)
class Summaries(Step):
    id = "summaries"
    selects = True

    count: int = tally()

    @classmethod
    def fitted(cls, survey: Any, given: Given) -> Self:
        return cls(given.columns.evidence.head.set_aside)

    def fact(self) -> str:
        return f"{counted(self.count, 'total or cut-off row')} left out" if self.count else ""

    def method(self) -> str:
        return (
            f"{were(self.count, 'total or cut-off row')} not taken for data." if self.count else ""
        )

    def shared(self, names: tuple[str, ...]) -> Self | None:
        return self if self.count else None
