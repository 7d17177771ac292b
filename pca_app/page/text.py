"""Text on the page. Anything that may hold a user's words goes through here, never Markdown."""

from html import escape
from importlib.resources import files

import streamlit as st


def stylesheet() -> None:
    st.html(
        f"<style>{(files('pca_app') / 'page' / 'style.css').read_text(encoding='utf-8')}</style>"
    )


def show(words: str, style: str = "plain") -> None:
    st.html(f'<p class="pca-{style}">{escape(words)}</p>')


def quiet(words: str) -> None:
    show(words, "quiet")


def problem(words: str, after: str = "") -> None:
    st.html(f'<div class="pca-problem" role="alert"><b>{escape(words)}</b> {escape(after)}</div>')


def heading(above: str, title: str, below: str) -> None:
    st.html(
        f'<p class="pca-quiet" id="pca-name">{escape(above)}</p>'
        f'<h1 id="pca-headline">{escape(title)}</h1>'
        f'<p class="pca-quiet" id="pca-facts">{escape(below)}</p>'
    )
