"""The upgrade from format 1. Its matrices are those of format 2."""

import re
from typing import Any

from pca_core.messages import were

_IDS = {
    "tab": {
        "Check": "check",
        "Samples": "samples",
        "Variables": "variables",
        "How many?": "how_many",
        "Derivation": "derivation",
        "Data": "data",
    },
    "samples_view": {
        "Scores": "scores",
        "Outliers": "outliers",
        "What k loses": "losses",
        "New rows": "new_rows",
    },
    "measure": {
        "Loadings": "loadings",
        "Axes": "axes",
        "Contributions": "contributions",
        "cos²": "cos2",
    },
}


def upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """The format 2 header. Links never had reading choices, so none are lost."""
    settings = old["settings"]
    new = {name: value for name, value in old.items() if name != "settings"}
    new["preparation"] = dict(settings["preparation"])
    new["preparation"]["transform"] = {True: "log", False: "none"}[new["preparation"].pop("log")]
    new["view"] = settings["view"] | {
        name: ids[settings["view"][name]] for name, ids in _IDS.items()
    }
    new["view"]["rotate"] = {True: "varimax", False: "none"}[new["view"].pop("varimax")]
    if "analysis" in new:
        analysis = new["analysis"] = dict(new["analysis"])
        scaling = {True: "standard", False: "none"}[analysis.pop("scaled")]
        new["steps"] = [*_recorded(analysis), {"id": "scale", "fields": {"scaling": scaling}}]
    return new


def _recorded(analysis: dict[str, Any]) -> list[dict[str, Any]]:
    """Format 1 kept no steps, but its counts and notes tell which were taken."""
    found: list[dict[str, Any]] = []
    if lost := analysis["n_rows"] - analysis["n_samples"]:
        words = f"{were(lost, 'observation')} excluded as incomplete or by the analyst."
        found.append({"in_methods": words})
    for note in analysis["notes"]:
        if note.startswith("Values were replaced by their base-2 logarithms"):
            found.append({"in_methods": note, "in_heading": "log-transformed", "repeatable": False})
        elif fill := re.fullmatch(
            r"Filled (\S+ cells?) in \S+ rows? by (.*?)(, chosen .*)?\.", note
        ):
            words = f"Missing values ({fill[1]}) were imputed by {fill[2]}."
            found.append({"in_methods": words, "in_facts": f"{fill[1]} filled"})
    return [{"id": "recorded", "fields": fields} for fields in found]
