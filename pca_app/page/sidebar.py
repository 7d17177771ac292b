"""The sidebar: where the data comes from, and how it is prepared."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pca_app.page import address, choosing, controls, text
from pca_app.page.actions import ChooseSheet, Edit, Open, OpenPasted, Paste, Regenerate, Switch
from pca_app.page.controls import Meaning
from pca_app.page.run import Run
from pca_app.page.session import session
from pca_app.page.state import FIRST_EXAMPLE
from pca_app.sources import Archive, Example, File, Generated
from pca_app.turns import turn
from pca_core import Reading, TableAnalysis, sheet_names
from pca_core.datasets import EXAMPLES
from pca_core.settings import SEPARATORS, STEPS, Option

# Every request to the server repeats what is in the box.
_MOST_PASTED = 5_000_000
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


def draw(run: Run) -> None:
    text.show("PCA Explorer", "brand")
    st.subheader("1 Data", anchor=False)
    pickers = {"Example": _examples, "Upload": _upload, "Generate": _generator}
    controls.segments(
        "Source", "mode", run.state.mode, Switch, {mode: mode for mode in pickers}, width="stretch"
    )
    with st.container(key=f"picker-{run.state.mode}"):
        pickers[run.state.mode](run)
    st.subheader("2 Prepare", anchor=False)
    if run.state.rejected or isinstance(run.analysis, TableAnalysis):
        _preparation(run)
    else:
        text.quiet("A saved analysis holds no rows, so it cannot be prepared anew.")


def _setting(run: Run, name: str) -> tuple[str, Any, Meaning]:
    return name, run.state.editing.settings.get(name), lambda value: Edit({name: value})


def _examples(run: Run) -> None:
    source = run.state.shown.source
    name = (source if isinstance(source, Example) else FIRST_EXAMPLE).id
    titles = {key: example.title for key, example in EXAMPLES.items()}
    controls.menu(
        "Example",
        "example",
        name,
        lambda id: Open(Example(id)),
        titles,
        label_visibility="collapsed",
    )
    text.quiet(f"{EXAMPLES[name].about} {EXAMPLES[name].credit}")


def _upload(run: Run) -> None:
    state = run.state
    controls.uploader(
        "CSV or text, Excel, ODS, Parquet, SPSS, Stata or .npy", "upload", address.opening
    )
    with st.expander("Or paste cells"), st.form("pasting", border=False):
        label = "Cells from a spreadsheet"
        controls.lines(label, "paste", state.pasted, Paste, max_chars=_MOST_PASTED)
        text.too_long(
            _MOST_PASTED,
            f"That is too much to paste: the limit is {_MOST_PASTED:,} characters. Upload it as a file.",
        )
        st.form_submit_button("Analyse", on_click=session().click, args=(OpenPasted(),))
    source = state.editing.source
    if isinstance(source, Archive):
        _as_it_was_sent(run, source)
    if isinstance(source, File):
        if not state.rejected:
            choosing.sample_information(run)
        # The browser mounts even a closed fold's controls, which would hold up the first charts.
        fold = st.expander(
            "How the file is read", bool(state.rejected), key="reading", on_change="rerun"
        )
        if fold.open:
            with fold:
                _reading(run, source)


def _as_it_was_sent(run: Run, archive: Archive) -> None:
    sent = archive.opened(run.host.limits)[1]
    if sent.preparation != run.state.shown.settings.preparation:
        text.show("You have changed this analysis. Its link still opens it as it was sent.")
        controls.button("Go back to that", "as-sent", Open(archive, sent))


def _reading(run: Run, file: File) -> None:
    table = None if run.state.rejected else run.analysis.with_rows().prepared.table
    if table is None:  # and so there are no guesses to show
        text.show(f"These options are for what failed in {file.name}.", "strong")
    reading = run.state.editing.settings.reading
    used = table.guesses if table and table.guesses else reading

    def choose(
        label: str, name: str, options: dict[Any, str], meaning: Meaning | None = None
    ) -> None:
        if table and getattr(used, name) is None:
            return  # it does not apply to this kind of file
        meaning = meaning or _setting(run, name)[2]
        controls.menu(label, name, getattr(used, name), meaning, options, placeholder="Automatic")

    def sheets_of_failed() -> list[str]:
        with turn():
            return sheet_names(file.data, run.host.limits)

    if (
        sheets := table.sheets
        if table
        else run.host.cache.get((file.key, "sheets"), sheets_of_failed)
    ):
        choose(
            "Sheet",
            "sheet",
            {name: name for name in sheets},
            partial(ChooseSheet, file, used.sheet),
        )
    choose("Separator", "separator", {mark: name.capitalize() for mark, name in SEPARATORS.items()})
    choose("Decimal mark", "decimal", {".": "Point (1,234.5)", ",": "Comma (1.234,5)"})
    if table is None or table.guesses:
        name, _, meaning = _setting(run, "header_row")
        label = "Header on line (0 for none)"
        controls.number(label, name, used.header_row, meaning, 0, placeholder="Automatic")
    choose("Encoding", "encoding", _ENCODINGS)
    controls.words(
        "Also means missing",
        *_setting(run, "missing_marks"),
        placeholder="-1; not tested",
        help="Blanks, NA, ?, n.d., - and spreadsheet errors always do. The Data tab lists those found.",
    )
    if replace(reading, transpose=None) != Reading():
        automatic = vars(Reading(transpose=reading.transpose))
        controls.button("Guess everything again", "guess", Edit(automatic))


def _generator(run: Run) -> None:
    source = run.state.shown.source
    recipe = (source if isinstance(source, Generated) else Generated()).recipe

    def field(name: str) -> tuple[str, Any, Meaning]:
        return f"recipe-{name}", getattr(recipe, name), partial(Regenerate, name)

    kinds = {"planted": "Planted components", "uniform": "Uniform noise"}
    controls.menu("Kind", *field("kind"), kinds, label_visibility="collapsed")
    left, right = st.columns(2)
    with left:
        controls.number("Rows", *field("rows"), 2, step=100)
        if recipe.kind == "planted":
            controls.number("Components", *field("components"), 1)
        controls.number("Seed", *field("seed"), 0, 2**32 - 1)
    with right:
        controls.number("Columns", *field("columns"), 1)
        if recipe.kind == "planted":
            controls.number("Noise level", *field("noise"), 0.0, 1000.0, step=0.1)


def _preparation(run: Run) -> None:
    choice, steps = run.state.editing, run.analysis.steps
    shared = isinstance(choice.source, Archive)
    used = {name: value for step in steps for name, value in step.choices_made().items()}
    # What selected a shared table's cells was done by its sender, and cannot be undone here.
    fixed = {name for step in steps if shared and step.selects for name in step.choices_made()}
    kinds = [kind for kind in STEPS if not (kind.selects and shared)]
    every = dict.fromkeys(option for kind in kinds for option in kind.options if option.label)
    for option in every:
        if option.always_shown:
            _control(run, option, used, option.name in fixed)
    prepared = None if run.state.rejected else run.analysis.with_rows().prepared
    if isinstance(choice.source, File):
        label = "Samples are in columns"
        turned = bool(((prepared and prepared.table.guesses) or choice.settings.reading).transpose)
        controls.toggle(
            label, "transpose", turned, _setting(run, "transpose")[2], help="Transposes the table."
        )
    for option in every:
        in_play = option.name in used or choice.settings.get(option.name) != option.default
        if in_play and not (option.always_shown or option.folded):
            _control(run, option, used)
    if (
        prepared
        and (fold := st.expander("Columns and rows", key="choosing", on_change="rerun")).open
    ):
        with fold:
            choosing.columns(run, prepared)
            for option in every:
                if option.folded:
                    _control(run, option, used)
            choosing.groups(run, prepared)


def _control(run: Run, option: Option, used: dict[str, Any], fixed: bool = False) -> None:
    name, value, meaning = _setting(run, option.name)
    look = {"help": option.help, "disabled": fixed}
    if option.choices:
        controls.menu(
            option.label, name, used[name] if fixed else value, meaning, option.choices, **look
        )
    elif option.default is False:
        controls.toggle(option.label, name, value, meaning, fixed, help=option.help)
    else:
        controls.number(option.label, name, used.get(name, value), meaning, 0, **look)
