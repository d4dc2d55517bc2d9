"""The package reads as a book: it has a true table of contents, and no module leans on another's insides."""

import ast
import importlib
import inspect
import pkgutil
import subprocess
import sys

import pytest

from aifabric_widgets import models, panels
from tools import freeze
from tools.lessons import ROOT

SOURCES = sorted((ROOT / "aifabric_widgets").rglob("*.py"))


def loaded_by(code):
    listed = subprocess.check_output([sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"], text=True)
    return set(listed.split())


def is_a_module(package, name):
    folder = ROOT.joinpath(*package.split("."))
    return (folder / name).is_dir() or (folder / f"{name}.py").is_file()


def test_no_module_uses_anothers_private_names():
    found = []
    for path in SOURCES:
        tree, modules = ast.parse(path.read_text(encoding="utf-8")), set()
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("aifabric_widgets"):
                for each in node.names:
                    in_a_chapter = node.module == models.__name__ and each.name.islower()
                    if is_a_module(node.module, each.name) or in_a_chapter:
                        modules.add(each.asname or each.name)
                    elif each.name[0] == "_" != each.name[1]:
                        found.append((path.name, each.name))
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in modules:
                found += [(path.name, ast.unparse(node))] if node.attr[0] == "_" != node.attr[1] else []
    assert found == []


@pytest.mark.parametrize("name", freeze.public_modules())
def test_every_public_name_opens_with_a_line_that_says_what_it_is(name):
    module = importlib.import_module(f"aifabric_widgets.{name}")
    things = {each: getattr(module, each) for each in module.__all__}
    lines = {
        each: (thing.__doc__ or "").partition("\n")[0]
        for each, thing in things.items()
        if inspect.isfunction(thing) or inspect.isclass(thing)
    }
    assert [each for each, line in lines.items() if not line.endswith((".", "?")) or line.startswith(each + "(")] == []


def test_the_table_of_contents_lists_every_model_for_readers_and_type_checkers():
    on_disk = {
        each.name.rpartition(".")[2]
        for each in pkgutil.walk_packages(models.__path__, f"{models.__name__}.")
        if not each.ispkg and "._" not in each.name
    }
    tree = ast.parse(inspect.getsource(models))
    (typed,) = [node.body for node in tree.body if isinstance(node, ast.If)]
    assert set(models.__all__) == on_disk | set(models._CLASSES) == {each.name for node in typed for each in node.names}


def test_a_panel_and_networkx_are_loaded_only_when_used():
    assert not {"bokeh", "ipywidgets", "networkx", "numpy"} & loaded_by("from aifabric_widgets import models, panels")
    one = loaded_by("from aifabric_widgets import panels; panels.incast")
    assert "networkx" not in one and not any("_rail_topologies" in name for name in one)


def test_panels_are_listed_in_the_order_of_the_lessons():
    lessons = [path.stem[2:] for path in sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))]
    places = [lessons.index(make.__module__.split(".")[2]) for make in panels.ALL.values()]
    assert places == sorted(places)
