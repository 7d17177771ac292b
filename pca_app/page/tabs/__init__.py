"""The tabs. Only the open one is imported and computed."""

from importlib import import_module

from pca_app.page import controls, text
from pca_app.page.run import Run
from pca_app.page.waiting import working
from pca_core import PCAError

# Each has a module of its name.
_TITLES = {
    "check": "Check",
    "samples": "Samples",
    "variables": "Variables",
    "how_many": "How many?",
    "derivation": "Derivation",
    "data": "Data",
}


def draw(run: Run) -> None:
    with controls.tabs(*run.setting("tab"), _TITLES), working("Working"):
        if not run.analysis.is_complete:
            return text.quiet(
                "The first components are above. This follows once the rest are found."
            )
        try:
            import_module(f"{__name__}.{run.findings.view.tab}").draw(run)
        except PCAError as error:
            text.show(str(error))
