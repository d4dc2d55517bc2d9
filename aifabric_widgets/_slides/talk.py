"""The 90-minute talk. talk.toml holds its own few slides, and names the lessons' cells that make up the rest."""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aifabric_widgets._slides import choosing

Cell = dict[str, Any]


def parts() -> list[dict[str, Any]]:
    return list(tomllib.loads(Path(__file__).with_name("talk.toml").read_text(encoding="utf-8"))["part"])


def notebook() -> dict[str, Any]:
    cells: list[Cell] = []
    start = 0
    for number, part in enumerate(parts(), 1):
        end = start + part["minutes"]
        cells.append(_opening(part, f"part-{number}", f"Minutes {start} to {end}."))
        if "lesson" in part:
            cells.extend(_borrowed(part["lesson"], part["cells"], f"part-{number}"))
        start = end
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "title": "The networks that connect GPUs"}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _opening(part: dict[str, Any], cell_id: str, when: str) -> Cell:
    slideshow = {"slide_type": "slide", "notes": f"{when} {part['notes']}"}
    return {"cell_type": "markdown", "id": cell_id, "metadata": {"slideshow": slideshow}, "source": part["text"]}


def _borrowed(stem: str, wanted: list[str], prefix: str) -> Iterator[Cell]:
    cells = {cell["id"]: cell for cell in json.loads(choosing.lessons()[stem].read_bytes())["cells"]}
    for cell_id in ["setup", *wanted]:
        cell = {**cells[cell_id], "id": f"{prefix}-{cell_id}"}
        yield {**cell, "outputs": [], "execution_count": None} if cell["cell_type"] == "code" else cell
