"""What was written against a release, or stored with it, still works. `tools/freeze.py` makes the folders here."""

import ast
import gzip
import importlib
import json
import pickle

import pytest

from aifabric_widgets import panels
from aifabric_widgets._commands import dispatch
from aifabric_widgets.formats import design_file
from aifabric_widgets.models import design
from aifabric_widgets.ui import Panel
from tools import controls, freeze

BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def each_of(file):
    cases = [
        pytest.param(name, promised, id=f"{path.parent.name}-{name}")
        for path in sorted(freeze.RELEASES.glob(f"*/{file}.json"))
        for name, promised in json.loads(path.read_text(encoding="utf-8")).items()
    ]
    assert cases
    return pytest.mark.parametrize(("name", "promised"), cases)


def broken_calls(promised, present):
    """The ways in which a call that fitted the old parameters may not fit the new."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(present)}
    for place, (name, kind, default) in enumerate(promised):
        if name not in now:
            yield f"{name} has gone"
            continue
        new_place, new_kind, new_default = now.pop(name)
        if new_kind not in (kind, "POSITIONAL_OR_KEYWORD") or (kind in BY_POSITION and new_place != place):
            yield f"{name} has moved"
        if default not in (freeze.REQUIRED, new_default):
            yield f"{name} has a new default"
    for name, (_, kind, default) in now.items():
        if default == freeze.REQUIRED and not kind.startswith("VAR_"):
            yield f"{name} is new and required"


def holds(present, promised):
    """Whether a record has all that it had. It may have gained fields."""
    if isinstance(promised, dict):
        return all(name in present and holds(present[name], value) for name, value in promised.items())
    if isinstance(promised, list):
        return len(present) == len(promised) and all(map(holds, present, promised))
    return present == promised


def run_cell(source, names):
    """Returns what a notebook would show."""
    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "cell", "exec"), names)
    return eval(compile(ast.Expression(last.value), "cell", "eval"), names) if last else None


@pytest.mark.parametrize(
    ("new", "complaint"),
    [
        (lambda size, *, seed=0: 0, "gbps has gone"),
        (lambda gbps, size=0, *, seed=0: 0, "size has moved"),
        (lambda size, *, gbps=400, seed=0: 0, "gbps has moved"),
        (lambda size, gbps=800, *, seed=0: 0, "gbps has a new default"),
        (lambda size, gbps=400, *, seed=0, nic: 0, "nic is new and required"),
    ],
)
def test_a_break_is_noticed(new, complaint):
    old = freeze.describe(lambda size, gbps=400, *, seed=0: 0)["parameters"]
    assert complaint in broken_calls(old, freeze.describe(new)["parameters"])


@each_of("names")
def test_a_name_keeps_its_place_its_parameters_and_its_members(name, promised):
    path, attribute = name.split(":")
    module = importlib.import_module(f"aifabric_widgets.{path}")
    assert attribute in module.__all__
    present = freeze.describe(getattr(module, attribute))
    assert list(broken_calls(promised.get("parameters", []), present.get("parameters", []))) == []
    for member, parameters in promised.get("members", {}).items():
        assert list(broken_calls(parameters or [], present["members"][member] or [])) == [], member
    assert present.get("value") == promised.get("value")
    kept = promised.get("holds", [])
    assert present.get("holds", [])[: len(kept)] == kept


@each_of("commands")
def test_a_command_keeps_its_flags(name, promised):
    assert set(promised) <= set(freeze.flags(dispatch.parser())[name])


@each_of("panels")
def test_a_panel_keeps_its_controls_and_scenarios(name, promised):
    panel = panels.ALL[name]()
    for control, values in promised["controls"].items():
        offered = controls.settings(panel.controls[control])
        assert [value for value in values if value not in json.loads(json.dumps(offered, default=str))] == [], control
    for scenario in promised["scenarios"]:
        panel.show_scenario(scenario)
        assert panel.error is None
    panel.close()


@each_of("programs")
def test_the_programs_in_its_docs_run(name, promised, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for program in promised:
        exec(program, names)
    assert [each.error for each in names.values() if isinstance(each, Panel) and each.error] == []


@each_of("lessons")
def test_a_learners_copy_of_a_lesson_runs(name, promised, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    shown = [run_cell(source, names) for source in promised]
    made = [each for each in shown if isinstance(each, Panel)]
    assert made and [panel.error for panel in made if panel.error] == []
    assert all(repr(each) for each in shown)
    for panel in made:
        panel.close()


@each_of("designs")
def test_a_design_opens_whole_and_is_saved_whole(name, promised):
    loaded = design_file.loads(promised["text"])
    assert holds(freeze.as_plain(loaded), promised["means"])
    assert design_file.loads(design_file.dumps(loaded)) == loaded
    assert design.evaluate(loaded).training_s > 0


@pytest.mark.parametrize("path", sorted(freeze.RELEASES.glob("*/results.pickle.gz")), ids=lambda path: path.parent.name)
def test_pickled_results_load_and_can_be_read(path):
    for name, pickled in pickle.loads(gzip.decompress(path.read_bytes())).items():
        result, panel = pickle.loads(pickled), panels.ALL[name]()
        assert type(result) is type(panel.result)
        assert panel._describe(result).stats, name
        panel.close()
