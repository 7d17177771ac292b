"""Everything that can be taken away, by file name."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from pca_app.exports.report import report
from pca_app.exports.script import script_archive
from pca_app.exports.tables import as_csv, table_makers, workbook
from pca_app.findings import Findings
from pca_app.sharing.links import pack_saved
from pca_core import TableAnalysis
from pca_core.interpret import Check


@dataclass(frozen=True)
class Export:
    label: str
    make: Callable[[], bytes]
    shows_check: bool = False


def exports(
    findings: Findings, check: Callable[[], Check | None], extras: Collection[str] | None = None
) -> dict[str, Export]:
    """`check` gives the check against scikit-learn, or None if it is not to be run.

    The report shows the labels and annotations among `extras`, or else all.
    """
    reported = findings if extras is None else findings.showing(extras)
    found = {
        "report.html": Export(
            "Report (HTML)", lambda: report(reported, check()).encode(), shows_check=True
        ),
        "results.xlsx": Export("All tables (Excel)", partial(workbook, findings)),
    }
    for name, make in table_makers(findings).items():
        found[f"{name.lower()}.csv"] = Export(f"{name} (CSV)", partial(as_csv, make))
    if isinstance(findings.analysis, TableAnalysis):
        found["reproduce.zip"] = Export("Python script", partial(script_archive, findings))
    found["analysis.pca"] = Export("Saved analysis", partial(pack_saved, findings, with_notes=True))
    return found
