"""Designs as short TOML files. docs/designs.md describes the formats."""

from pathlib import Path

from aifabric_widgets import _checks
from aifabric_widgets.formats import _saving
from aifabric_widgets.formats._design import reading, writing
from aifabric_widgets.formats._saving import FilePath
from aifabric_widgets.models import Design

__all__ = ["dumps", "examples", "load", "loads", "save"]


def load(path: FilePath) -> Design:
    """The design in a file. A config.json that it names is looked for beside it."""
    file = _saving.as_path(path)
    with reading.within(f"{_saving.shown(file)}:"):
        return reading.design(_saving.read_text(file, "a design"), file.parent)


def loads(text: str) -> Design:
    r"""The design in a string.

    >>> loads('format = 1\n[job]\nmodel = "llama 3 8b"\n[cluster]\nnodes = 4').job.data
    32
    """
    return reading.design(_checks.instance("text", text, str), Path())


def dumps(design: Design) -> str:
    """A design as the text of a file. Most of what has its usual value is left out."""
    return writing.text(_checks.instance("design", design, Design))


def save(design: Design, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a design to a file, whole or not at all."""
    _saving.write(path, dumps(design).encode(), overwrite, "pass overwrite=True")


def examples() -> dict[str, Path]:
    """The shipped designs, by name.

    >>> load(examples()["superpod"]).cluster.gpus
    1024
    """
    return reading.shipped()
