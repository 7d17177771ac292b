"""The `pca-explorer` command. Imports wait until they are needed, because they are most of its time."""

import argparse
import gc
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

lazy from pca_app.flags import flag as flag_of
lazy from pca_app.launcher import launch
lazy from pca_app.terminal import run_fit
lazy from pca_core import __version__
lazy from pca_core.messages import PCAError, printable
lazy from pca_core.settings import Option, options


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if fitting := words[:1] == ["fit"]:
        _import_for_good("pca_app.terminal")
    options = (
        _fit_parser().parse_intermixed_args(words[1:])
        if fitting
        else _page_parser().parse_args(words)
    )

    try:
        if fitting:
            run_fit(options)
        else:
            launch(options)
    except PCAError as error:
        print(f"pca-explorer: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _import_for_good(module: str) -> None:
    """Modules live until exit. Searching them for garbage is a fifth of the time of a small fit."""
    if module not in sys.modules:
        gc.disable()
        import_module(module)
        gc.freeze()
        gc.enable()


class _Version(argparse.Action):
    """argparse's own needs the number beforehand, and `--help` should not wait for its import."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"pca-explorer {__version__}")
        parser.exit()


def _add_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")


def _page_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pca-explorer",
        description="Opens the PCA dashboard on this computer.",
        epilog="For results in the terminal, see: pca-explorer fit --help",
    )
    _add_version(parser)
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a table or a saved analysis"
    )
    parser.add_argument(
        "--port", type=_positive, metavar="N", help="default: the first free one from 8501"
    )
    parser.add_argument("--max-upload", type=_positive, metavar="MB", help="default: 500")
    return parser


def _fit_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pca-explorer fit", description="Prints the principal components of a table."
    )
    _add_version(parser)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="files or globs with the same columns")
    add("-k", type=_positive, metavar="N", help="components to keep (default: the suggestion)")
    add(
        "--rotate", choices=["varimax", "promax"], default="none", help="rotate the kept components"
    )
    add(
        "--flip",
        action="append",
        default=[],
        type=_positive,
        metavar="N",
        help="reverse this component; repeatable",
    )
    add("--annotations", type=Path, metavar="FILE", help="sample information, joined by name")
    add("--json", action="store_true", help="print one JSON object")
    add("--out", type=Path, metavar="DIR", help="write tables, a report, a script and the analysis")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    add = parser.add_argument_group("preparing").add_argument
    for option in options().values():
        _add_flags(add, option)
    add(
        "--columns",
        action="append",
        default=[],
        metavar="NAME",
        help="analyse only these: a name, a range such as A1:O5, or a start such as 'N*'; repeatable",
    )
    add(
        "--supplementary",
        action="append",
        default=[],
        metavar="NAME",
        help="set this beside the components instead of analysing it; repeatable",
    )
    add("--exclude", action="append", default=[], metavar="NAME", help="leave this out; repeatable")
    add(
        "--measure",
        action="append",
        default=[],
        metavar="NAME",
        help="analyse this too; repeatable",
    )
    add(
        "--settled",
        action="append",
        default=[],
        metavar="ID",
        help="do not ask this question; repeatable",
    )

    add = parser.add_argument_group("reading (guessed unless given)").add_argument
    either = argparse.BooleanOptionalAction
    add("--transpose", action=either, help="the samples are in columns, as in a known export")
    add("--spread", action=either, help="spread a long table into rows and columns")
    add("--block", metavar="NAME", help="the block of a MaxQuant export, such as iBAQ")
    add("--dash-is-zero", action="store_true", help="a dash among numbers means 0")
    add(
        "--literal",
        action="append",
        default=[],
        choices=["limits", "suffixes", "answers"],
        help="do not turn cells such as <0.5, 70 kg or Agree into numbers; repeatable",
    )
    add("--na", action="append", default=[], metavar="TEXT", help="also means missing; repeatable")
    add("--separator", metavar="CHARACTER", help="one character, or: tab, spaces")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--header-row", type=_whole, metavar="N", help="the header's line; 0 for none")
    add("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--keep-footer", action="store_true", help="read totals, and notes at the end, as data")
    return parser


def _add_flags(add: Callable[..., object], option: Option) -> None:
    shared = {"dest": option.name, "default": argparse.SUPPRESS}  # another option may imply it
    flag, about = flag_of(option.name), option.help.replace("%", "%%")
    if option.choices:
        add(
            flag, choices=list(option.choices), help=f"{about} Default: {option.default}.", **shared
        )
    elif option.default is False:
        add(flag, action="store_true", help=f"{option.label}. {about}", **shared)
    elif option.default is None:
        add(flag, type=_whole, metavar="N", help=about, **shared)
    else:
        kind = _whole if option.item == "N" else str
        add(
            flag,
            action="append",
            type=kind,
            metavar=option.item,
            help=f"{about} Repeatable.",
            **shared,
        )
    for short, value in option.flags.items():
        add(short, action="store_const", const=value, help=f"Short for {flag} {value}.", **shared)


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, not {text!r}")
    return int(text)


def _positive(text: str) -> int:
    if _whole(text) == 0:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)
