"""Give a learner their own copy of the lessons. A file that is already there is never touched."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from aifabric_widgets import _checks, _files

_LARGEST_COMPARED_BYTES = 50 * 2**20


@dataclass
class Report:
    copied: list[str] = field(default_factory=list)
    same: list[str] = field(default_factory=list)
    differing: dict[str, str] = field(default_factory=dict)
    """A file's name, and how it differs."""


def shipped_files() -> list[Path]:
    return sorted(path for path in _files.shipped("notebooks").iterdir() if path.suffix in (".ipynb", ".md", ".html"))


def copy_lessons(folder: Path) -> Report:
    if folder.exists() and not folder.is_dir():
        raise _checks.InputError(f"{folder} is a file. Name a folder for the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    report = Report()
    for original in shipped_files():
        content, theirs = original.read_bytes(), folder / original.name
        if _create(theirs, content):
            report.copied.append(original.name)
        elif difference := _difference(theirs, content):
            report.differing[original.name] = difference
        else:
            report.same.append(original.name)
    return report


def _create(path: Path, content: bytes) -> bool:
    if path.is_symlink() or path.exists():
        return False
    _files.create(path, content)
    return True


def _difference(theirs: Path, shipped: bytes) -> str | None:
    if not theirs.is_file():
        return "it is not a file"
    if theirs.stat().st_size > _LARGEST_COMPARED_BYTES:
        return "it is far larger"
    try:
        content = theirs.read_bytes()
    except OSError:
        return "it cannot be read"
    if content == shipped:
        return None
    if theirs.suffix != ".ipynb":
        return "in its text"
    try:
        same_cells = _cells(content) == _cells(shipped)
    except (ValueError, LookupError, TypeError, RecursionError):
        return "it cannot be read as a notebook"
    return "only in outputs or settings" if same_cells else "in its text or code"


def _cells(notebook: bytes) -> list[tuple[str, str]]:
    return [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(notebook)["cells"]]
