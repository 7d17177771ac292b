"""Text on the page. Anything that may hold a user's words goes through here, never Markdown."""

import json
from functools import cache
from html import escape
from importlib.resources import files
from typing import Literal, LiteralString

import streamlit as st

from pca_app.figures import tables


@cache
def asset(name: str) -> str:
    return (files("pca_app") / "page" / name).read_text(encoding="utf-8")


def stylesheet() -> None:
    st.html(f"<style>{asset('style.css')}{tables.STYLE}</style>")


def scripted(markup: LiteralString, script: str, **data: object) -> None:
    """Markup of our own, with the script that works it, which gets `data` as constants."""
    constants = "".join(f"const {name} = {json.dumps(value)};" for name, value in data.items())
    body = f"{markup}<script>{{{constants}\n{asset(script)}}}</script>"
    st.html(body, unsafe_allow_javascript=True)


def show(words: str, style: str = "plain") -> None:
    st.html(f'<p class="pca-{style}">{escape(words)}</p>')


def quiet(words: str) -> None:
    show(words, "quiet")


def problem(words: str, after: str = "") -> None:
    st.html(f'<div class="pca-problem" role="alert"><b>{escape(words)}</b> {escape(after)}</div>')


def in_hand(work: str, share: float = 0, when: Literal["now", "soon", "next-run"] = "now") -> None:
    """With a bar for the `share` that is done, or else a spinner."""
    bar = f'<progress value="{share:.2f}"></progress>' if share else ""
    hidden = " hidden" if when == "next-run" else ""
    st.html(f'<p class="pca-working pca-{when}" role="status"{hidden}>{escape(work)}…{bar}</p>')


def too_long(most: int, words: str) -> None:
    """Shown by `browser.js` when the text in its form passes `most` characters."""
    st.html(
        f'<div class="pca-problem" role="alert" hidden data-longer-than="{most}">{escape(words)}</div>'
    )


def heading(above: str, headline_html: str, below: str) -> None:
    st.html(
        f'<p class="pca-quiet" id="pca-name">{escape(above)}</p>'
        f"{headline_html}"
        f'<p class="pca-quiet" id="pca-facts">{escape(below)}</p>'
    )
