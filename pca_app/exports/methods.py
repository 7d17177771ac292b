"""The Methods paragraph."""

from pca_app.findings import Findings
from pca_core import adequacy
from pca_core.interpret import Check
from pca_core.messages import counted, percent

_ROTATED = {
    "varimax": "by varimax with Kaiser normalisation",
    "promax": "by promax (power 4), from varimax with Kaiser normalisation",
}


def methods(findings: Findings, check: Check | None) -> str:
    """A paragraph for a paper."""
    analysis, result, k = findings.analysis, findings.result, findings.k
    sentences = [
        f"Principal component analysis was performed with PCA Explorer on "
        f"{counted(result.n_samples, 'observation')} of {counted(result.n_features, 'variable')}."
    ]
    if analysis.n_rows > result.n_samples:
        sentences.append(f"The table had {analysis.n_rows:,} observations.")
    sentences.append(analysis.method)
    if measures := adequacy(result):
        sentences.append(measures.sentence)
    if suggestion := findings.suggestion:
        above = counted(suggestion.above_noise, "component")
        sentences.append(
            "A sequential test of each next eigenvalue against the 99th percentile of the Tracy–Widom "
            f"law, with each variable's own noise variance fitted, told {above} from noise."
        )
    sentences.append(
        f"We retained {counted(k, 'component')}, explaining "
        f"{percent(result.cumulative_ratio[k - 1])} of the total variance."
    )
    if findings.view.rotate != "none":
        shares = ", ".join(f"{share:.1%}" for share in findings.basis.ratios[:10])
        sentences.append(
            f"They were rotated {_ROTATED[findings.view.rotate]}, and then explained "
            f"{shares}{' and so on' * (findings.kept > 10)}. Rotated scores have unit variance."
        )
    if check and check.passed:
        sentences.append(
            "The decomposition agreed with scikit-learn's full SVD within rounding error."
        )
    return " ".join(sentences)
