"""Qualtrics: the survey's bookkeeping, then the answers, in a block of columns for each question."""

import re
from collections import defaultdict

from pca_core._reading.choices import Reading
from pca_core._reading.table import Table
from pca_core.messages import Answer, Doubt

_BOOKKEEPING = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration \(in seconds\)|Finished|Recipient.*|"
    r"External.*Reference|Location(Lat|Long)itude|DistributionChannel|UserLanguage|Q_\w+|"
    r".*_(First Click|Last Click|Page Submit|Click Count)"
)


def trim(table: Table, reading: Reading) -> Table | None:
    if not {"StartDate", "Duration (in seconds)"} <= set(table.names):
        return None
    table = table.declaring(
        filter(_BOOKKEEPING.fullmatch, table.names), "left out", "Qualtrics' bookkeeping"
    )
    blocks = defaultdict(list)
    for name in table.names:
        if match := re.fullmatch(r"([A-Za-z0-9]+)_\d+", name):
            blocks[match[1]].append(name)
    # Two items are too few to analyse alone, and a question has room for three answers.
    largest = sorted((b for b in blocks if len(blocks[b]) > 2), key=lambda b: -len(blocks[b]))[:3]
    answers = tuple(
        Answer(f"Only {b}", {"columns": tuple(blocks[b])}, f"With only {b}") for b in largest
    )
    doubt = Doubt(
        "block", "Does one question's block hold the measurements?", answers, "All answers"
    )
    return table.with_doubts(doubt) if answers else table
