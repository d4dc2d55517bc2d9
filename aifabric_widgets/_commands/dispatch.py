"""The command's arguments, and which job each asks for."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from aifabric_widgets import __version__, _checks, _slides, _validation
from aifabric_widgets._commands import design, diagnose
from aifabric_widgets._folder import copying, lab, signing

_DEFAULT_FOLDER = "aifabric-lessons"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _checks.InputError(f"{message} (see {self.prog} --help)")


def run(arguments: list[str]) -> int:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    jupyter_options: list[str] = []
    if arguments[:1] in (["lab"], ["present"]) and not {"-h", "--help"} & set(arguments):
        # Only a first word can be DIR or LESSON. Any later one may be the value of a JupyterLab option.
        ours = 2 if arguments[1:] and not arguments[1].startswith("-") else 1
        arguments, jupyter_options = arguments[:ours], arguments[ours:]

    parsed = parser().parse_args(arguments)
    if parsed.command == "present":
        return _slides.present(parsed.lesson, jupyter_options)
    if parsed.command == "validate":
        return _validation.report()
    if parsed.command == "design":
        return design.run(parsed)
    if parsed.command == "diagnose":
        return diagnose.run(parsed)
    if parsed.command == "progress" and parsed.dir is None:
        parsed.dir = _DEFAULT_FOLDER if Path(_DEFAULT_FOLDER).is_dir() else "."
    folder = Path(os.path.expanduser(parsed.dir))  # noqa: PTH111 (pathlib's raises on an unknown user)
    if parsed.command == "progress":
        # The lessons' questions take a moment to load, which the other commands need not pay.
        from aifabric_widgets._commands import progress

        return progress.run(folder, parsed.json)
    if parsed.command == "export":
        return _export_pages(folder)
    _init(folder)
    return lab.open_lab(folder, jupyter_options) if parsed.command == "lab" else 0


def parser() -> _Parser:
    top = _Parser(prog="aifabric", description="An interactive course on the networks that connect GPUs.")
    top.add_argument("--version", action="version", version=f"aifabric-widgets {__version__}")
    commands = top.add_subparsers(dest="command", required=True)
    lab = commands.add_parser(
        "lab",
        help="copy the lessons, then open them in JupyterLab",
        usage="aifabric lab [DIR] [JupyterLab options]",
    )
    present = commands.add_parser(
        "present",
        help="show a lesson as slides with live panels",
        usage="aifabric present LESSON [JupyterLab options]",
    )
    present.add_argument("lesson", metavar="LESSON", help="a number, a name, `talk`, or the path of any notebook")
    init = commands.add_parser("init", help="copy the lessons into a folder, keeping every file already there")
    for command in (lab, init):
        command.add_argument(
            "dir",
            metavar="DIR",
            nargs="?",
            default=_DEFAULT_FOLDER,
            help="your folder (default: ./%(default)s)",
        )
    progress = commands.add_parser("progress", help="show what you have answered, and what to revise")
    progress.add_argument(
        "dir", metavar="DIR", nargs="?", help=f"your folder (default: ./{_DEFAULT_FOLDER}, or else here)"
    )
    progress.add_argument("--json", action="store_true", help="print one JSON object")
    export = commands.add_parser("export", help="write the course as web pages that open from disk")
    export.add_argument("dir", metavar="DIR", help="the folder for the pages; its other files are left alone")
    commands.add_parser("validate", help="print every model beside its published figures")
    design.add_arguments(commands.add_parser("design", help="evaluate a saved design"))
    diagnose.add_arguments(commands.add_parser("diagnose", help="judge nccl-tests logs, and rank the likely faults"))
    return top


def _export_pages(folder: Path) -> int:
    # nbconvert takes a second to load, which the other commands need not pay.
    from aifabric_widgets import _pages

    print(f"Wrote {len(_pages.export(folder))} pages. Open {folder / 'index.html'}")
    return 0


def _init(folder: Path) -> None:
    report = copying.copy_lessons(folder)
    print(f"Lessons in {folder}: {len(report.copied)} files copied, {len(report.same)} already up to date.")
    if reason := signing.sign_shipped([*report.copied, *report.same]):
        print(f"The lessons could not be marked as trusted ({reason}), so JupyterLab will ask before it starts one.")
    for name, how in report.differing.items():
        print(f"Kept your {name}, which differs from the shipped one ({how}).")
    if report.differing:
        print("To get a shipped file again, rename yours and repeat this command.")
