"""What `pca-explorer fit` prints."""

import shlex
from dataclasses import asdict
from typing import Any

import pca_core
from pca_app.findings import Findings
from pca_app.flags import flags_for
from pca_core import Association, Note
from pca_core.messages import printable, shortened
lazy from pca_core import interpret

_PRINTED, _MOST_WORDS, _MOST_GROUPS = 20, 60, 100
_PRINTED_COLUMNS, _PRINTED_ROTATED = 50, 10


def as_json(findings: Findings) -> dict[str, Any]:
    analysis, result = findings.analysis, findings.result
    spectrum = (
        "singular_values",
        "explained_variance",
        "explained_variance_ratio",
        "cumulative_ratio",
    )
    adequacy, count = pca_core.adequacy(result), max(findings.kept, findings.leading.stop)
    return {
        "n_rows": analysis.n_rows,
        "n_samples": result.n_samples,
        "features": analysis.features,
        "left_out": analysis.left_out,
        "scaled": result.scaled,
        "scaling": result.scaling,
        "method": analysis.method,
        "notes": list(map(_with_option, analysis.notes)),
        "questions": [
            {
                "text": q.text,
                "answers": [{"label": a.label, "options": flags_for(a.changes)} for a in q.answers],
            }
            for q in analysis.questions
        ],
        "suggested_k": findings.suggestion.k if findings.suggestion else None,
        "above_noise": findings.suggestion.above_noise if findings.suggestion else None,
        "k": findings.k,
        **{name: getattr(result, name).tolist() for name in spectrum},
        "annotations": {
            name: _association(one) for name, one in findings.associations(count).items()
        },
        "adequacy": adequacy and asdict(adequacy),
        "rotation": None if findings.view.rotate == "none" else _rotation(findings),
    }


def _association(one: Association) -> dict[str, Any]:
    if one.correlations is not None:
        return {"explains": one.shares.tolist(), "correlations": one.correlations.tolist()}
    centres = (
        dict(zip(one.groups, one.centres.tolist(), strict=True))
        if len(one.groups) <= _MOST_GROUPS
        else None
    )
    return {"explains": one.shares.tolist(), "centres": centres}


def _rotation(findings: Findings) -> dict[str, Any]:
    basis = findings.basis
    return {
        "method": basis.rotation,
        "variance": basis.variance.tolist(),
        "ratio": basis.ratios.tolist(),
        "correlations": basis.correlations.tolist(),
        "loadings": dict(
            zip(findings.analysis.features, basis.loadings(slice(None)).tolist(), strict=True)
        ),
    }


def _rotation_lines(findings: Findings) -> list[str]:
    basis, some = findings.basis, slice(_PRINTED_ROTATED)
    table = interpret.loading_table(basis, findings.kept)
    shown = table[[*basis.names(some), "Communality"]].head(_PRINTED_COLUMNS)

    def line(name: object, cells: Any, form: str) -> str:
        return f"{printable(shortened(str(name), 19)):20}" + "".join(
            f"{cell:{form}}" for cell in cells
        )

    form = "9.3f" if findings.result.scaled else "#9.3g"
    lines = [line(f"{basis.rotation.capitalize()} loadings", [*basis.names(some), "h²"], ">9")]
    lines += [line(name, cells, form) for name, *cells in shown.itertuples()]
    if shown.shape != table.shape:
        lines.append("… --json and --out give all")
    lines += [
        line("Variance", basis.variance[some], form),
        line("Ratio", basis.ratios[some], "9.4f"),
    ]
    if basis.rotation == "promax":
        pairs = zip(basis.names(some), basis.correlations[some, some], strict=True)
        lines += [line(f"r with {name}", row, "9.3f") for name, row in pairs]
    if adequacy := pca_core.adequacy(findings.result):
        lines += ["", adequacy.sentence]
    return lines


def _with_option(note: Note) -> str:
    """The note, and the option that makes the other choice."""
    flags = flags_for(note.changes)
    return f"{note.text} ({note.action}: {_typed(flags)})" if flags else note.text


def _typed(flags: list[str]) -> str:
    return shlex.join(flags[:_MOST_WORDS]) + " …" * (len(flags) > _MOST_WORDS)


def as_text(findings: Findings) -> str:
    result, k = findings.result, findings.k
    lines = [findings.headline, " · ".join(findings.facts), findings.advice, ""]
    lines.append(f"{'':8}{'Singular value':>16}{'Variance':>14}{'Ratio':>9}{'Cumulative':>12}")
    shown = min(result.n_components, max(_PRINTED, k))
    for i in range(shown):
        lines.append(
            f"{f'PC{i + 1}':8}{result.singular_values[i]:16.6g}{result.explained_variance[i]:14.6g}"
            f"{result.explained_variance_ratio[i]:9.4f}{result.cumulative_ratio[i]:12.4f}"
            f"{'  kept' if i < k else ''}"
        )
    if shown < result.n_components:
        lines.append(f"… and {result.n_components - shown:,} more; --json gives all")
    if findings.view.rotate != "none":
        lines += ["", *_rotation_lines(findings)]
    if explanations := findings.explanations:
        lines += ["", *map(printable, explanations)]
    if notes := findings.analysis.notes:
        lines += ["", *(f"- {printable(_with_option(note))}" for note in notes)]
    for question in findings.analysis.questions:
        lines += ["", f"? {printable(question.text)}"]
        lines += [
            printable(f"    {a.label}: {_typed(flags_for(a.changes) or [])}")
            for a in question.answers
        ]
    return "\n".join(lines)
