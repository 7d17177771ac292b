"""An annotation as the colours or the shapes of points."""

from dataclasses import dataclass

import polars as pl

from pca_app.figures.names import short_names
from pca_core import Ints


@dataclass(frozen=True, eq=False)
class Groups:
    names: list[str]
    """For the legend."""
    looks: list[str]
    """A colour or a symbol for each."""
    codes: Ints
    """Each row's group."""
    distinct: int
    """How many are one level each. Any after them pools the smallest levels."""

    @classmethod
    def of(cls, annotation: pl.Series, looks: list[str], pooled_look: str) -> Groups:
        cells = annotation.cast(pl.String).fill_null("(blank)").rename("group")
        largest = cells.value_counts().sort("count", "group", descending=[True, False])["group"]
        kept = largest.head(len(looks)).to_frame()
        number = pl.col("group").str.extract(r"(\d+)\D*$").cast(pl.Float64)
        stem = pl.col("group").str.replace(r"\d+\D*$", "")
        levels = kept.sort(stem, number, "group")["group"].to_list()  # day 2 before day 10
        codes = cells.replace_strict(levels, range(len(levels)), default=len(levels)).to_numpy()
        rest = largest[len(levels) :].to_list()
        names = short_names(levels + rest[:1], 20)
        if len(rest) > 1:
            names[-1] = f"{len(rest):,} others, pooled"
        return cls(names, [*looks[: len(levels)], pooled_look][: len(names)], codes, len(levels))
