"""Record what a release promises: `python -m tools.freeze NAME`, run once on the commit that is released.

It writes `tests/release/NAME/`, which `tests/release/test_releases.py` holds every later commit to.
"""

import argparse
import dataclasses
import gzip
import importlib
import inspect
import json
import pickle
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aifabric_widgets import exercises, panels
from aifabric_widgets._commands import dispatch
from aifabric_widgets.formats import design_file
from tools import controls, lessons

RELEASES = lessons.ROOT / "tests" / "release"
REQUIRED = "required"
_PLAIN = (bool, int, float, str, type(None))


def public_modules() -> list[str]:
    """Those in the reference page, and the lessons' own exercises."""
    page = (lessons.ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\S+)` \| `", page.split("## Modules")[1].split("\n## ")[0], re.M)
    of_lessons = [f"exercises.{each.name}" for each in pkgutil.iter_modules(exercises.__path__) if each.name[0] != "_"]
    return [*listed, *of_lessons, "cli"]


def describe(thing: Any) -> dict[str, Any]:
    """A function's parameters, a class's parameters and members, or a constant's value."""
    if inspect.isclass(thing):
        return {"parameters": _parameters(thing), "members": dict(_members(thing))}
    if callable(thing):
        return {"parameters": _parameters(thing)}
    if isinstance(thing, tuple) and all(isinstance(each, _PLAIN) for each in thing):
        return {"holds": list(thing)}
    return {"value": thing} if isinstance(thing, _PLAIN) else {}


def flags(parser: argparse.ArgumentParser) -> dict[str, list[str]]:
    (commands,) = (action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    return {
        name: [flag for action in command._actions for flag in action.option_strings]
        for name, command in commands.choices.items()
    }


def as_plain(record: Any) -> Any:
    return json.loads(json.dumps(dataclasses.asdict(record)))


def _parameters(function: Any) -> list[list[str]]:
    parameters = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name, _default(each.default)] for each in parameters if each.name[0] != "_"]


def _default(value: Any) -> str:
    """A record is known by its kind alone, since it may gain fields."""
    if value is inspect.Parameter.empty:
        return REQUIRED
    return repr(value) if isinstance(value, (*_PLAIN, tuple)) else f"a {type(value).__name__}"


def _members(kind: type) -> Iterator[tuple[str, Any]]:
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("aifabric_widgets")]
    for base in ours:
        for name in [*inspect.get_annotations(base), *vars(base)]:
            member = getattr(kind, name, None)
            if name[0] != "_":
                yield name, _parameters(member) if inspect.isfunction(member) else None


def _panel(panel: Any) -> dict[str, Any]:
    offered = {name: controls.settings(control) for name, control in panel.controls.items()}
    return {
        "scenarios": list(panel.scenarios),
        "controls": {
            name: values if hasattr(panel.controls[name], "options") else [] for name, values in offered.items()
        },
    }


def _write_json(path: Path, content: dict[str, Any]) -> None:
    """One entry to a line, so that a search shows a whole one."""
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in content.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _write_names(folder: Path) -> None:
    modules = {name: importlib.import_module(f"aifabric_widgets.{name}") for name in public_modules()}
    names = {f"{path}:{name}": describe(getattr(each, name)) for path, each in modules.items() for name in each.__all__}
    _write_json(folder / "names.json", names)
    _write_json(folder / "commands.json", flags(dispatch.parser()))


def _write_panels(folder: Path) -> None:
    made = {name: make() for name, make in panels.ALL.items()}
    _write_json(folder / "panels.json", {name: _panel(panel) for name, panel in made.items()})
    results = {}
    for name, panel in made.items():
        try:
            results[name] = pickle.dumps(panel.result, protocol=4)
        except TypeError:
            continue  # It holds a read-only mapping, so nobody can have pickled it.
    (folder / "results.pickle.gz").write_bytes(gzip.compress(pickle.dumps(results, protocol=4), mtime=0))


def _write_programs(folder: Path) -> None:
    pages = [lessons.ROOT / "README.md", *sorted(lessons.ROOT.glob("docs/*.md"))]
    blocks = {page.name: re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S) for page in pages}
    _write_json(folder / "programs.json", {name: code for name, code in blocks.items() if code})
    cells = {path.name: lessons.read(path).cells for path in lessons.notebooks()}
    code = {name: [cell.source for cell in each if cell.cell_type == "code"] for name, each in cells.items()}
    _write_json(folder / "lessons.json", code)


def _write_designs(folder: Path) -> None:
    texts = {name: path.read_text(encoding="utf-8") for name, path in design_file.examples().items()}
    texts |= {path.stem: path.read_text(encoding="utf-8") for path in lessons.ROOT.glob("tests/formats/format_*.toml")}
    texts["least"] = 'format = 1\n[job]\nmodel = "Llama 3 8B"\n[cluster]\nnodes = 1\n'
    designs = {name: {"text": text, "means": as_plain(design_file.loads(text))} for name, text in texts.items()}
    _write_json(folder / "designs.json", designs)


def main(name: str) -> None:
    folder = RELEASES / name
    folder.mkdir(parents=True)
    for write in (_write_names, _write_panels, _write_programs, _write_designs):
        write(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
