"""Where the shipped data and lessons are."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def shipped(folder: Literal["data", "notebooks"]) -> Path:
    """The folder inside an installed package, or beside the package in a checkout."""
    installed = _PACKAGE / "_shipped" / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder


def create(path: Path, content: bytes) -> None:
    """A new file, whole or not at all: half a lesson would be taken for the learner's own, and kept for ever."""
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException as failure:
        path.unlink()
        if isinstance(failure, OSError):
            failure.filename = path
        raise
