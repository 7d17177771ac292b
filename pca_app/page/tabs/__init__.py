"""The tabs. Only the open one is imported and computed."""

from importlib import import_module

from pca_app.page import controls, text
from pca_app.page.run import Run
from pca_app.page.waiting import working
from pca_core import PCAError

_MODULES = {
    "Check": "check",
    "Samples": "samples",
    "Variables": "variables",
    "How many?": "how_many",
    "Derivation": "derivation",
    "Data": "data",
}


def draw(run: Run) -> None:
    with controls.tabs(*run.setting("tab"), list(_MODULES)), working("Working"):
        try:
            import_module(f"{__name__}.{_MODULES[run.findings.view.tab]}").draw(run)
        except PCAError as error:
            text.show(str(error))
