"""The sidebar: where the data comes from, and how it is prepared."""

from dataclasses import replace
from typing import Any

import streamlit as st

from pca_app.page import text
from pca_app.page.session import FIRST_EXAMPLE, Session
from pca_app.page.widgets import synced, uploader
from pca_app.sharing.archive import is_archive
from pca_app.sources import File, default_settings, file_source, name_of
from pca_core import Reading, Table, sheet_names
from pca_core.datasets import EXAMPLES, Recipe
from pca_core.settings import SEPARATORS

_MISSING = {"auto": "Automatic", "drop": "Drop those rows", "impute": "Fill the gaps"}
_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16 with no mark",
    "cp1252": "Western (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "mac_roman": "Mac Roman",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "cp950": "Chinese (Big5)",
    "cp949": "Korean",
}


def draw(state: Session) -> None:
    text.show("PCA Explorer", "brand")
    st.subheader("1 Data", anchor=False)
    pickers = {"Example": _examples, "Upload": _upload, "Generate": _generator}
    st.segmented_control(
        "Source",
        list(pickers),
        required=True,
        width="stretch",
        label_visibility="collapsed",
        **synced("mode", state.mode, state.switch),
    )
    pickers[state.mode](state)
    st.subheader("2 Prepare", anchor=False)
    if state.rejected or state.analysis().prepared:
        _preparation(state)
    else:
        text.quiet("A saved analysis holds no rows, so it cannot be prepared anew.")


def _examples(state: Session) -> None:
    name = state.source if isinstance(state.source, str) else FIRST_EXAMPLE
    st.selectbox(
        "Example",
        list(EXAMPLES),
        format_func=lambda n: EXAMPLES[n].title,
        label_visibility="collapsed",
        **synced("example", name, state.open),
    )
    text.quiet(f"{EXAMPLES[name].about} {EXAMPLES[name].credit}")


def _upload(state: Session) -> None:
    def pasted() -> None:
        if cells := st.session_state["paste"]:
            state.open(file_source("Pasted cells", cells.encode(errors="replace")))

    uploader("CSV or text, Excel, ODS, Parquet or .npy", "upload", state.open)
    with st.expander("Or paste cells"), st.form("pasting", border=False, clear_on_submit=True):
        st.text_area("Cells from a spreadsheet", key="paste", max_chars=5_000_000)
        st.form_submit_button("Analyse", on_click=pasted)
    source, settings = state.editing
    if state.rejected:
        text.show(f"The options below are for {name_of(source)}, which failed.", "strong")
    if isinstance(source, File) and not is_archive(source.data):
        prepared = None if state.rejected else state.analysis().prepared
        with st.expander("How the file is read", expanded=bool(state.rejected)):
            _reading(state, source, settings.reading, prepared.table if prepared else None)


def _reading(state: Session, file: File, reading: Reading, table: Table | None) -> None:
    guesses = table.guesses if table else None

    def choose(label: str, name: str, options: dict[Any, str]) -> None:
        guess = getattr(guesses, name, None)
        if table and guess is None:
            return  # it does not apply to this kind of file
        shown = guess if table else getattr(reading, name)
        st.selectbox(
            label,
            list(options),
            None,
            lambda value: options[value],
            placeholder="Automatic",
            **synced(
                name, shown if shown in options else None, lambda value: state.edit(**{name: value})
            ),
        )

    if sheets := table.sheets if table else sheet_names(file.data):
        choose("Sheet", "sheet", {name: name for name in sheets})
    choose("Separator", "separator", {mark: name.capitalize() for mark, name in SEPARATORS.items()})
    choose("Decimal mark", "decimal", {".": "Point (1,234.5)", ",": "Comma (1.234,5)"})
    if guesses or table is None:
        st.number_input(
            "Header on line (0 for none)",
            0,
            100_000,
            None,
            placeholder="Automatic",
            **synced(
                "header_row",
                (guesses or reading).header_row,
                lambda line: state.edit(header_row=line),
            ),
        )
    choose("Encoding", "encoding", _ENCODINGS)

    def set_marks(marks: str) -> None:
        state.edit(missing_marks=tuple(filter(None, map(str.strip, marks.split(";")))))

    st.text_input(
        "Also means missing",
        placeholder="-1; not tested",
        help="Blanks, NA, ?, n.d., - and spreadsheet errors always do. The Data tab lists those found.",
        **synced("missing_marks", "; ".join(reading.missing_marks), set_marks),
    )
    if replace(reading, transpose=False) != Reading():
        automatic = vars(Reading(transpose=reading.transpose))
        st.button("Guess everything again", on_click=state.edit, kwargs=automatic)


def _generator(state: Session) -> None:
    recipe = state.recipe

    def bind(name: str) -> dict[str, Any]:
        def apply(value: Any) -> None:
            new = replace(state.recipe, **{name: value})
            state.recipe = replace(new, components=min(new.components, new.most_components))
            kept = (
                state.settings
                if isinstance(state.source, Recipe)
                else default_settings(state.recipe)
            )
            state.open(state.recipe, kept.changed(roles=(), columns=(), dropped_rows=()))

        return synced(f"recipe-{name}", getattr(recipe, name), apply)

    kinds = {"planted": "Planted components", "uniform": "Uniform noise"}
    st.selectbox(
        "Kind",
        list(kinds),
        format_func=kinds.__getitem__,
        label_visibility="collapsed",
        **bind("kind"),
    )
    left, right = st.columns(2)
    left.number_input("Rows", 2, step=100, **bind("rows"))
    right.number_input("Columns", 1, **bind("columns"))
    if recipe.kind == "planted":
        left.number_input("Components", 1, **bind("components"))
        right.number_input("Noise level", 0.0, 1000.0, step=0.1, **bind("noise"))
    left.number_input("Seed", 0, 2**32 - 1, **bind("seed"))


def _preparation(state: Session) -> None:
    source, settings = state.editing

    def bind(name: str) -> dict[str, Any]:
        return synced(name, settings.get(name), lambda value: state.edit(**{name: value}))

    st.toggle(
        "Standardise columns",
        help="Gives every column the same weight, whatever its unit. Off, columns are only centred.",
        **bind("scale"),
    )
    st.toggle(
        "Take logarithms",
        help="For skewed positive data, such as counts or concentrations.",
        **bind("log"),
    )
    if not isinstance(source, File):
        return
    if not is_archive(source.data):
        st.toggle("Samples are in columns", help="Transposes the table.", **bind("transpose"))
    st.selectbox(
        "Rows with missing values",
        list(_MISSING),
        format_func=_MISSING.__getitem__,
        help="Automatic drops them if that loses at most 10% of the rows, and else fills the gaps.",
        **bind("missing"),
    )
    if settings.preparation.keep_codes and not is_archive(source.data):
        st.toggle("Codes such as -999 are data", **bind("keep_codes"))
