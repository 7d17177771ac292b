"""An analysis under a view: what the page, the terminal and the report all say about it."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pca_core import (
    Analysis,
    Association,
    Basis,
    Decomposition,
    Suggestion,
    View,
    explanations,
    refusal_to_rotate,
    rotated,
)
from pca_core.messages import counted, percent

_DESCRIBED = 5


@dataclass(frozen=True, eq=False)
class Findings:
    name: str
    analysis: Analysis
    chosen: View
    """The view as the user left it, perhaps on other data; `view` is what applies here."""
    suggestion: Suggestion | None
    """None while it is being worked out."""
    remember: Callable[[Hashable, Callable[[], Any]], Any] = lambda _, compute: compute()
    """Where slow results are kept for other views of the same analysis."""

    @cached_property
    def view(self) -> View:
        """The chosen view, with every open choice made and every number within range."""
        chosen, result = self.chosen, self.analysis.result
        count = result.n_components
        k = chosen.k or (self.suggestion.k if self.suggestion else 2)
        if chosen.target is not None:
            k = result.k_for(chosen.target) if self.analysis.is_complete else count
        k = max(1, min(k, count))
        rotate = (
            "none" if chosen.rotate == "none" or refusal_to_rotate(result, k) else chosen.rotate
        )
        count = count if rotate == "none" else min(k, result.rank)
        names = self.analysis.annotation_names
        colour = chosen.colour if chosen.colour in ("", *names) else next(iter(names), "")
        return replace(
            chosen,
            k=k,
            rotate=rotate,
            by_time=chosen.by_time and self.analysis.dated_by is not None,
            x=min(chosen.x, count),
            y=min(chosen.y, count),
            z=chosen.z if chosen.z and chosen.z <= count else None,
            flipped=tuple(number for number in chosen.flipped if number <= count),
            colour=colour,
            shape=chosen.shape if chosen.shape in names else "",
        )

    def showing(self, names: Collection[str]) -> Findings:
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
        """The principal components, with any flips unless those are of rotated ones."""
        return self.basis.result

    @cached_property
    def basis(self) -> Basis:
        """The components that scores, loadings and their plots are of."""
        result, method = self.analysis.result, self.view.rotate
        if method == "none":
            return Basis(result).flipped(self.view.flipped)
        turn = self.remember((method, self.k), lambda: rotated(result, self.k, method).turn)
        return Basis(result, method, turn).flipped(self.view.flipped)

    @property
    def plane_fields(self) -> tuple[str, str]:
        """The view's fields for across and up. Beside time, the leading component is in `y`."""
        return ("y", "x") if self.view.by_time else ("x", "y")

    @property
    def plane(self) -> tuple[int, int]:
        across, up = self.plane_fields
        return getattr(self.view, across), getattr(self.view, up)

    @property
    def basis_key(self) -> Hashable:
        view = self.view
        return view.rotate, view.rotate != "none" and view.k, view.flipped

    @property
    def kept(self) -> int:
        """k, but for components with no variance, which cannot be rotated."""
        return min(self.k, self.basis.count)

    @property
    def loadings_title(self) -> str:
        return {
            "none": "Loadings",
            "varimax": "Varimax loadings",
            "promax": "Promax pattern loadings",
        }[self.view.rotate]

    @property
    def why_unrotated(self) -> str:
        return "" if self.chosen.rotate == "none" else refusal_to_rotate(self.result, self.k)

    def associations(self, count: int) -> dict[str, Association]:
        """Of the annotations with the first `count` components."""
        key = "associations", self.basis_key, count, *self.analysis.annotation_names
        found: dict[str, Association] = self.remember(
            key, lambda: self.analysis.associations(self.basis, count)
        )
        return found

    @property
    def leading(self) -> slice:
        """The components that are put into words."""
        return slice(min(_DESCRIBED, self.basis.count, self.result.rank))

    @property
    def explanations(self) -> list[str]:
        return explanations(self.associations(self.leading.stop), self.basis.names(self.leading))

    @property
    def headline(self) -> str:
        return self.headline_for(self.k)

    def headline_for(self, k: int) -> str:
        result = self.analysis.result
        share = percent(result.cumulative_ratio[k - 1])
        keep = "keeps" if k == 1 else "keep"
        return f"{k:,} of {counted(result.size, 'component')} {keep} {share} of the variance"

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
            *([f"{self.view.rotate}-rotated"] if self.view.rotate != "none" else []),
        ]

    @property
    def advice(self) -> str:
        if self.suggestion is None:
            return "Measuring the noise…"
        if (above := self.suggestion.above_noise) == 0:
            return "No component stands above noise"
        if (k := self.suggestion.k) < above:
            return f"Suggested: {k:,}, of {above:,} above noise"
        return f"Suggested: {k:,} {'stands' if k == 1 else 'stand'} above noise"


def quick_to_check(result: Decomposition) -> bool:
    """Whether scikit-learn's full SVD takes well under a second."""
    cells = result.n_samples * result.n_features
    return result.data is not None and cells <= 1_000_000 and cells * result.n_components <= 3e8
