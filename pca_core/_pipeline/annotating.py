"""Sample information from a second table, joined by name."""

import re
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from pca_core._reading import as_table, read
from pca_core._reading.choices import Reading
from pca_core._reading.table import Joined, Table, Verdict, name_columns
from pca_core._reading.transposing import samples_in_columns
from pca_core._roles.codes import find_codes
from pca_core._roles.evidence import HEAD_ROWS, Evidence
from pca_core._roles.profile import Profile
from pca_core._roles.roles import verdicts
from pca_core.limits import Limits
from pca_core.messages import Note, PCAError, common_start, counted, listed

# Each line is a sample as it stands: none is a total, and an answer in words is a group.
_AS_IT_STANDS = Reading(keep_footer=True, spread=False, transpose=False, literal=("answers",))
# Keys stand near the left, and every pair of candidates is tried, so only the first are taken.
_MOST_KEYS = 12
_ORIGIN = "from the sample information"


def sample_sheet(source: bytes | str | PathLike[str] | Table | Any, limits: Limits) -> Table:
    r"""Reads sample information, with every line as a sample and every word as it stands.

    Parameters
    ----------
    source : path, bytes, Table or DataFrame
        A line for each sample.
    limits : Limits
        How large a file may be.

    Returns
    -------
    Table
        For the `annotations` of `analyse`.

    Examples
    --------
    >>> from pca_core import Limits, sample_sheet
    >>> sample_sheet(b"sample,arm\ns1,drug\ns2,placebo\n", Limits()).names
    ('sample', 'arm')
    """
    try:
        if isinstance(source, bytes | str | PathLike):
            return read(source, _AS_IT_STANDS, limits)
        return as_table(source, _AS_IT_STANDS)
    except PCAError as error:
        raise PCAError(f"In the sample information: {error}") from None


@dataclass(frozen=True, order=True)
class _Match:
    """How well one of our columns and one of the sheet's serve as the key. Earlier fields weigh more.

    `uncounted` is how many of the two are not 1, 2, 3…: two row counters match in any two tables.
    """

    most: bool
    in_words: bool
    same_title: bool
    uncounted: int
    found: int
    ours: int
    theirs: int


def annotated(table: Table, sheet: Table) -> Table:
    """`table`, with the other columns of `sheet` as annotations."""
    head = table.head(HEAD_ROWS)
    keys = {j: sheet.text(j) for j in _possible_keys(sheet)}
    matches = [
        _match(head, j, sheet, key, keys[key]) for j in _naming_columns(head, sheet) for key in keys
    ]
    best = max(matches, default=None)
    titles = pl.Series(table.names)
    across = max((_found(titles, names) for names in keys.values()), default=0)
    if 2 * across > len(titles) and across > (
        best.found if best and best.most and best.in_words else 0
    ):
        reason = "The sample information names them."
        note = Note(
            "The sample information is not joined, because it names the columns, not the rows."
        )
        return replace(
            table.with_doubts(samples_in_columns(reason)).with_notes(note),
            joined=Joined((), (note.text,)),
        )
    if best is None or best.found == 0:
        raise PCAError(
            "The sample information cannot be joined: none of its columns holds the names of the rows"
            + (
                f", such as {listed(head.text(best.ours).drop_nulls().head(3))}."
                if best
                else ", which have none."
            )
        )
    return _joined(table, best.ours, sheet, best.theirs)


def _possible_keys(sheet: Table) -> list[int]:
    head = sheet.head(HEAD_ROWS)
    distinct = (
        j for j in range(min(len(sheet.names), 200)) if 2 * head.text(j).n_unique() > head.n_rows
    )
    return list(distinct)[:_MOST_KEYS]


def _naming_columns(head: Table, sheet: Table) -> list[int]:
    """Those that are no measurements, and one that has the name of the sheet's first."""
    profile = Profile.of(head)
    others = verdicts(Evidence(head, profile, find_codes(profile, True)))
    labels = [
        j for j, (_, why) in others.items() if why not in ("constant", "empty", "mostly empty")
    ]
    shared = [
        j for j, name in enumerate(head.names) if name in sheet.names[:2] and profile.whole[j]
    ]
    return sorted({*labels, *shared})[:_MOST_KEYS]


def _match(head: Table, ours: int, sheet: Table, theirs: int, names: pl.Series) -> _Match:
    own, numbers = head.text(ours), (head.values[:, ours], sheet.values[:HEAD_ROWS, theirs])
    found = _found(own, names)
    return _Match(
        2 * found > min(own.n_unique(), len(names)),
        bool(found and np.isnan(numbers[0]).any()),
        bool(found and head.names[ours] == sheet.names[theirs] and ours not in head.unnamed),
        sum(bool(found and (np.diff(column) != 1).any()) for column in numbers),
        found,
        ours,
        theirs,
    )


def _found(own: pl.Series, names: pl.Series) -> int:
    """How many distinct names are in both. Only a short list is worth a second, looser look."""
    own = own.drop_nulls().unique()
    found = names.filter(names.is_in(own.implode())).n_unique()
    if found < len(own) and len(names) <= 10 * HEAD_ROWS:
        return max(found, int(_loosely(own).is_in(_loosely(names).implode()).sum()))
    return found


def _loosely(names: pl.Series) -> pl.Series:
    """Without what programs do to a name: R's X and dots, an aligner's path, a number's zeros."""
    if paths := names.filter(names.str.contains(r"(?i)\.[bs]am$")).to_list():
        folder = "".join(common_start(paths).rpartition("/")[:2])
        ending = re.search(
            r"([./_]|Aligned).*|$", common_start([path[::-1] for path in paths])[::-1]
        )
        names = names.str.strip_prefix(folder).str.strip_suffix(ending[0] if ending else "")
    bare = names.str.to_lowercase().str.replace_all(r"[^\w+]+", "_")
    return bare.str.replace(r"^x?0*(\d)", "$1")


def _lines(own: pl.Series, names: pl.Series) -> pl.Series:
    """For each of `own`, the line that has its name, or null."""
    lines = names.rename("name").to_frame().with_row_index().unique("name", keep="first")
    return own.rename("name").to_frame().join(lines, "name", "left", maintain_order="left")["index"]


def _joined(table: Table, ours: int, sheet: Table, theirs: int) -> Table:
    own, names = table.text(ours), sheet.text(theirs)
    _refuse_contradictions(sheet, names, own)
    lines = _lines(own, names)
    if lines.has_nulls():
        loose = _loosely(names)
        loose = loose.set(loose.is_duplicated() | names.is_in(own.implode()).fill_null(False), None)
        lines = lines.fill_null(_lines(_loosely(own), loose))
    rest = sheet.keep_columns([j for j in range(len(sheet.names)) if j != theirs])
    width, known = len(table.names), lines.is_not_null().to_numpy()
    values = np.empty((table.n_rows, width + len(rest.names)), order="F")
    values[:, :width] = table.values
    values[:, width:] = np.where(known[:, None], rest.values[lines.fill_null(0).to_numpy()], np.nan)
    rows = pl.DataFrame({"line": lines.cast(pl.Int64)}).with_row_index("row").cast(pl.Int64)
    words = rows.join(rest.words.rename({"row": "line"}), "line", maintain_order="left")
    words = words.select("row", pl.col("column") + width, "text", "mark")

    titles = name_columns([*table.names, *rest.names]).names
    head = rest.head(HEAD_ROWS)
    roles = {title: _role(head, j) for j, title in enumerate(titles[width:])}
    if np.isfinite(table.values[:, ours]).all() and own.n_unique() == len(own):
        roles[titles[ours]] = "row label", "the key of the sample information"
    text = f"Joined the sample information: its “{sheet.names[theirs]}” is the table's “{titles[ours]}”."
    notes = [Note(text)]
    if not known.all():
        quoted = f": {listed(own.filter(~known).fill_null(''), 10)}."
        text = (
            f"The sample information has nothing on {counted(int((~known).sum()), 'row')}{quoted}"
        )
        notes.append(Note(text, of_rows=quoted))
    if len(unused := names.filter(~names.is_in(names.gather(lines.drop_nulls()).implode()))):
        quoted = f": {listed(unused, 10)}."
        text = f"The table lacks {counted(len(unused), 'sample')} of the sample information{quoted}"
        notes.append(Note(text, of_rows=quoted))
    return replace(
        table.with_notes(*notes),
        names=titles,
        values=values,
        words=pl.concat([table.words, words]),
        declared={**table.declared, **roles},
        joined=Joined(titles[width:], tuple(note.text for note in notes)),
    )


def _refuse_contradictions(sheet: Table, names: pl.Series, own: pl.Series) -> None:
    if names.n_unique() == len(names):
        return
    lines = pl.DataFrame({str(j): sheet.text(j) for j in range(len(sheet.names))})
    said = names.filter(lines.select(pl.struct(pl.all()).is_first_distinct()).to_series())
    if len(twice := said.filter(said.is_duplicated() & said.is_in(own.implode())).unique().sort()):
        raise PCAError(
            f"The sample information has several different lines for {listed(twice, 3)}. Keep one for each."
        )


def _role(sheet: Table, column: int) -> Verdict:
    cells = sheet.text(column).drop_nulls()
    if cells.n_unique() <= 1 and len(cells) in (0, sheet.n_rows):
        return "left out", "constant"
    if np.isnan(sheet.values[:, column]).all() and cells.n_unique() == sheet.n_rows > 3:
        return "left out", f"further names, {_ORIGIN}"
    return "annotation", _ORIGIN
