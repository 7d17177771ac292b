"""The How many? tab."""

import streamlit as st

from pca_app.page import controls, summary, text
from pca_app.page.pieces import chart
from pca_app.page.run import Run
from pca_app.page.tabs import tables
from pca_core import PCAError, interpret

_MOST_INTERVALS = 12
_HORN = "Components larger than in unrelated Gaussian columns. A dominant one hides those after it."
_ABOVE = (
    "All that can be told from noise, whatever the units. With many rows, even slight ones can."
)


def draw(run: Run) -> None:
    findings = run.findings
    result, suggestion = findings.analysis.result, findings.suggestion
    left, right = st.columns(2, gap="medium")
    with left, st.container(gap=None):
        rules = interpret.rules(result, findings.view.target or 0.9).drop("Elbow")
        rows = list(zip(rules.index, rules["k"], rules["About"], strict=True))
        if (horn := run.cached("horn", lambda: interpret.horn(result))) is not None:
            rows.insert(0, ("Horn's parallel analysis", horn, _HORN))
        if suggestion:
            rows[:0] = (
                ("Suggested", suggestion.k, suggestion.method),
                ("Above noise", suggestion.above_noise, _ABOVE),
            )
        for index, (name, k, about) in enumerate(rows):
            with st.container(
                horizontal=True, vertical_alignment="center", key=f"note-rule-{index}", wrap=False
            ):
                with st.container(gap=None):
                    text.show(name, "strong")
                    text.quiet(about)
                label, use = (
                    f"{'✓ ' if k == findings.k else ''}k = {k}",
                    run.change(k=int(k), target=None),
                )
                look = {"disabled": k == 0, "type": "primary" if k == findings.k else "secondary"}
                controls.button(label, f"rule-{index}", use, width=110, **look)
    with right:
        chart(summary.spectrum_of(run)[1], "scree")
        text.show("How sure are the ratios?", "strong")
        count = min(_MOST_INTERVALS, result.rank)
        try:
            tables.show(
                run, run.cached("intervals", lambda: interpret.ratio_intervals(result, count))
            )
            text.quiet(
                "95% bootstrap intervals: where another sample of as many rows would put each ratio."
            )
        except PCAError as error:
            text.quiet(str(error))
        if pairs := interpret.close_pairs(result, findings.k):
            named = ", ".join(f"PC{a} and PC{b}" for a, b in pairs[:3]) + (
                ", and more" if len(pairs) > 3 else ""
            )
            cut = " Your k falls between such a pair." if pairs[-1][0] == findings.k else ""
            text.show(
                f"Too close to be read one by one: {named}. Another sample could mix or swap them.{cut}"
            )
