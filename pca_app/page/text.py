"""Text on the page. Anything that may hold a user's words goes through here, never Markdown."""

from html import escape
from importlib.resources import files
from typing import LiteralString

import streamlit as st


def _asset(name: str) -> str:
    return (files("pca_app") / "page" / name).read_text(encoding="utf-8")


def stylesheet() -> None:
    st.html(f"<style>{_asset('style.css')}</style>")


def scripted(markup: LiteralString, script: str, width: int | None = None) -> None:
    """Markup of our own, with the script that works it."""
    body = f"{markup}<script>{_asset(script)}</script>"
    st.html(body, width=width or "stretch", unsafe_allow_javascript=True)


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
