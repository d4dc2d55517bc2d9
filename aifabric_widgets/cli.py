"""The `aifabric` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from aifabric_widgets import __version__, _checks, _slides, _validation
from aifabric_widgets._commands import design, diagnose
from aifabric_widgets._folder import copying, lab

__all__ = ["main"]

_DEFAULT_FOLDER = "aifabric-lessons"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _checks.InputError(f"{message} (see {self.prog} --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, or the process's own, and return its exit status."""
    try:
        status = _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except _checks.InputError as mistake:
        message = str(mistake)
    except OSError as failure:
        message = f"cannot use {failure.filename or 'that folder'}: {failure.strerror}"
    print("aifabric:", " ".join(message.splitlines()), file=sys.stderr)
    return 2


def _run(arguments: list[str]) -> int:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    jupyter_options: list[str] = []
    if arguments[:1] in (["lab"], ["present"]) and not {"-h", "--help"} & set(arguments):
        # Only a first word can be DIR or LESSON. Any later one may be the value of a JupyterLab option.
        ours = 2 if arguments[1:] and not arguments[1].startswith("-") else 1
        arguments, jupyter_options = arguments[:ours], arguments[ours:]

    parsed = _parser().parse_args(arguments)
    if parsed.command == "present":
        return _slides.present(parsed.lesson, jupyter_options)
    if parsed.command == "validate":
        return _validation.report()
    if parsed.command == "design":
        return design.run(parsed)
    if parsed.command == "diagnose":
        return diagnose.run(parsed)
    folder = Path(os.path.expanduser(parsed.dir))  # noqa: PTH111 (pathlib's raises on an unknown user)
    if parsed.command == "export":
        return _export_pages(folder)
    _init(folder)
    return lab.open_lab(folder, jupyter_options) if parsed.command == "lab" else 0


def _parser() -> _Parser:
    parser = _Parser(prog="aifabric", description="An interactive course on the networks that connect GPUs.")
    parser.add_argument("--version", action="version", version=f"aifabric-widgets {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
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
    export = commands.add_parser("export", help="write the course as web pages that open from disk")
    export.add_argument("dir", metavar="DIR", help="the folder for the pages; its other files are left alone")
    commands.add_parser("validate", help="print every model beside its published figures")
    design.add_arguments(commands.add_parser("design", help="evaluate a saved design"))
    diagnose.add_arguments(commands.add_parser("diagnose", help="judge nccl-tests logs, and rank the likely faults"))
    return parser


def _export_pages(folder: Path) -> int:
    # nbconvert takes a second to load, which the other commands need not pay.
    from aifabric_widgets import _pages

    print(f"Wrote {len(_pages.export(folder))} pages. Open {folder / 'index.html'}")
    return 0


def _init(folder: Path) -> None:
    report = copying.copy_lessons(folder)
    print(f"Lessons in {folder}: {len(report.copied)} files copied, {len(report.same)} already up to date.")
    for name, how in report.differing.items():
        print(f"Kept your {name}, which differs from the shipped one ({how}).")
    if report.differing:
        print("To get a shipped file again, rename yours and repeat this command.")
