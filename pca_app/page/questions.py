"""The questions about a table: the weightiest above the charts, and the others in the Data tab."""

import streamlit as st

from pca_app.page import controls, text
from pca_app.page.run import Run
from pca_core import Question


def top_questions(run: Run) -> list[Question]:
    """Beside the first tab there is room for one, or its main chart would be pushed out of view."""
    most = 3 if run.findings.view.tab == "check" else 1
    return [question for question in run.questions if question.matters][:most]


def further_questions(run: Run) -> list[Question]:
    return list(run.questions[len(top_questions(run)) :])


def question_row(run: Run, question: Question, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key=key, gap="xsmall"):
        text.show(question.text)
        for index, answer in enumerate(question.answers):
            controls.button(answer.label, f"{key}-{index}", run.change(**answer.changes))
