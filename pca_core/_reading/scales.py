"""Ordered answers in words, such as "Strongly agree", become scores."""

import re
from collections import defaultdict
from functools import lru_cache

import polars as pl

from pca_core._reading.table import Table
from pca_core.messages import Add, Note, counted, listed

# One column of "poor" and "good" is likelier a grouping. Several on one scale are a questionnaire.
_FEWEST_ITEMS = 3
# The longest usual scale, 0 to 10, and one answer that is off it.
_MOST_LEVELS = 12
# The rest are answers such as "Don't know", which become gaps.
_LEAST_SCORED = 0.75

_STRENGTH = {
    "strongly|very|extremely|completely|totally|highly": 4,
    "": 3,
    "somewhat|moderately|mostly|fairly|tend to": 2,
    "slightly|a little": 1,
}
_POLES = (
    "agree|satisfied|likely|important|happy|comfortable|accurate|true|useful|helpful|interested"
)
_MIDDLE = "neutral|neither.*|undecided"
# One-sided scales, from low to high. Commas part the rungs, and each rung is a pattern.
_LADDERS = (
    "never, almost never|very rarely, rarely|seldom, occasionally, sometimes, about half the "
    "time, often|frequently|fairly often, usually|most of the time, very often|very frequently, "
    "almost always, always",
    "not at all( .*)?, slightly( .*)?|a little( bit)?, somewhat( .*)?, moderately( .*)?, "
    "quite( .*)?, very( .*)?|a lot, extremely( .*)?",
    "very poor|very bad|terrible, poor|bad, below average, fair, average|neutral, above average, "
    "good, very good, excellent",
    "none, very low, low|mild, medium|moderate, high|severe, very high|very severe",
)


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("_", " ").rstrip(".").split())


def _two_sided(answer: str) -> int | None:
    """From -4 for "strongly disagree" to 4 for "strongly agree"; None for any other kind of answer."""
    if re.fullmatch(_MIDDLE, answer):
        return 0
    for words, strength in _STRENGTH.items():
        pole = rf"(dis|un|in|not )?(?:{_POLES})"
        if match := re.fullmatch(rf"(?:{words}) ?{pole}", answer) or re.fullmatch(
            rf"{pole} (?:{words})", answer
        ):
            return -strength if match[1] else strength
    return None


@lru_cache(1000)
def _places(answer: str) -> dict[int, int]:
    """Its place on each scale that has it. Scale 0 has two sides, and scale 1 numbers its answers."""
    places = {} if (side := _two_sided(answer)) is None else {0: side}
    numbered = re.fullmatch(r"(?P<n>\d\d?) ?[-–=:.)(] ?(?P<words>\D+?)\)?", answer)
    numbered = numbered or re.fullmatch(r"(?P<words>\D+?) ?\((?P<n>\d\d?)\)", answer)
    # Other numbered words, such as "1. White", have no order.
    if numbered and _places(numbered["words"]):
        places[1] = int(numbered["n"])
    for scale, ladder in enumerate(_LADDERS, 2):
        for place, rung in enumerate(ladder.split(", ")):
            if re.fullmatch(rung, answer):
                places[scale] = place
    return places


def is_ordered(answer: str) -> bool:
    return bool(_places(_plain(answer)))


def _scores(scale: int, places: set[int]) -> dict[int, int]:
    if scale == 1:
        return {place: place for place in places}
    if scale == 0:  # an answer that nobody gave still stands opposite its mirror image
        places = places | {-place for place in places}
    return {place: score for score, place in enumerate(sorted(places), 1)}


def scored(table: Table) -> Table:
    # Most tables have no such columns, and their first cells show it.
    start = (
        table.words.filter(pl.col("row") < 20, ~pl.col("mark"))
        .group_by("column")
        .agg(pl.col("text").unique().head(3))
    )
    likely = [j for j, texts in start.iter_rows() if any(_places(_plain(text)) for text in texts)]
    if len(likely) < _FEWEST_ITEMS:
        return table
    # "None" is usually a mark for a missing value, but here it is a scale's lowest rung.
    words = table.words.filter(~pl.col("mark") | (pl.col("text") == "None"))
    words = words.filter(pl.col("text").n_unique().over("column") <= _MOST_LEVELS)
    words = words.with_columns(
        answer=pl.col("text").replace({t: _plain(t) for t in words["text"].unique()})
    )
    places = {answer: _places(answer) for answer in words["answer"].unique()}
    items = defaultdict(list)
    for column, answers, counts in (
        words.group_by("column", "answer")
        .len()
        .group_by("column")
        .agg("answer", "len")
        .sort("column")
        .iter_rows()
    ):
        covered: dict[int, int] = defaultdict(int)
        for answer, count in zip(answers, counts, strict=True):
            for scale in places[answer]:
                covered[scale] += count
        best = max(sorted(covered), key=covered.__getitem__, default=0)
        if covered[best] >= _LEAST_SCORED * sum(counts):
            items[best].append(column)
    for scale, columns in items.items():
        cells = words.filter(pl.col("column").is_in(columns))
        seen = {a: places[a][scale] for a in cells["answer"].unique().sort() if scale in places[a]}
        # Two different answers do not show a scale, unless they are numbered.
        if len(columns) < _FEWEST_ITEMS or (len(set(seen.values())) < 3 and scale != 1):
            continue
        by_place = _scores(scale, set(seen.values()))
        scores = {answer: by_place[seen[answer]] for answer in sorted(seen, key=seen.__getitem__)}
        cells = cells.filter(pl.col("answer").is_in(list(scores)))
        key = ", ".join(f"{answer} = {score}" for answer, score in scores.items())
        names = listed((table.names[j] for j in columns), 3)
        text = f"Scored the answers in {counted(len(columns), 'column')} ({names}): {key}."
        table = table.with_numbers(cells, cells["answer"].replace_strict(scores).to_numpy())
        table = table.with_notes(Note(text, "Keep as words", {"literal": Add(("answers",))}))
    return table
