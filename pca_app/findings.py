"""An analysis under a view: what the page, the terminal and the report all say about it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from pca_core import Analysis, Decomposition, Suggestion, View
from pca_core.messages import counted, percent


@dataclass(frozen=True, eq=False)
class Findings:
    name: str
    analysis: Analysis
    chosen: View
    """The view as the user left it, perhaps on other data; `view` is what applies here."""
    suggestion: Suggestion | None
    """None while it is being worked out."""

    @cached_property
    def view(self) -> View:
        """The chosen view, with every open choice made and every number within range."""
        chosen, result = self.chosen, self.analysis.result
        count = result.n_components
        k = chosen.k or (self.suggestion.k if self.suggestion else 2)
        if chosen.target is not None:
            k = result.k_for(chosen.target)
        names = self.analysis.annotation_names
        colour = chosen.colour if chosen.colour in ("", *names) else next(iter(names), "")
        return replace(
            chosen,
            k=max(1, min(k, count)),
            x=min(chosen.x, count),
            y=min(chosen.y, count),
            z=chosen.z if chosen.z and chosen.z <= count else None,
            flipped=tuple(number for number in chosen.flipped if number <= count),
            colour=colour,
        )

    def showing(self, names: Collection[str]) -> "Findings":
        """With no row labels or annotations but these."""
        colour = self.view.colour if self.view.colour in names else ""
        return replace(
            self, analysis=self.analysis.showing(names), chosen=replace(self.chosen, colour=colour)
        )

    @property
    def k(self) -> int:
        return self.view.k or 1

    @cached_property
    def result(self) -> Decomposition:
        """The fit, with the axes that the user flipped."""
        return self.analysis.result.flipped(self.view.flipped)

    @property
    def headline(self) -> str:
        return self.headline_for(self.k)

    def headline_for(self, k: int) -> str:
        result = self.analysis.result
        share = percent(result.cumulative_ratio[k - 1])
        keep = "keeps" if k == 1 else "keep"
        return (
            f"{k:,} of {counted(result.n_components, 'component')} {keep} {share} of the variance"
        )

    @property
    def facts(self) -> list[str]:
        analysis, result = self.analysis, self.analysis.result
        how = " and ".join(filter(None, (step.adjective() for step in analysis.steps)))
        shape = f"{counted(result.n_samples, 'row')} × {counted(result.n_features, 'column')}"
        counts = {
            "row": analysis.n_rows - result.n_samples,
            "column": len(analysis.left_out) - len(analysis.labels),
        }
        return [
            f"{shape}, {how}",
            *(f"{counted(n, what)} left out" for what, n in counts.items() if n),
            *filter(None, (step.fact() for step in analysis.steps)),
        ]

    @property
    def advice(self) -> str:
        if self.suggestion is None:
            return "Measuring the noise…"
        if (k := self.suggestion.k) == 0:
            return "No component stands above noise"
        return f"Suggested: {k:,} {'stands' if k == 1 else 'stand'} above noise"


def quick_to_check(result: Decomposition) -> bool:
    """Whether scikit-learn's full SVD takes well under a second."""
    cells = result.n_samples * result.n_features
    return result.data is not None and cells <= 1_000_000 and cells * result.n_components <= 3e8
