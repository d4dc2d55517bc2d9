import importlib
import re

import pytest

from aifabric_widgets import models
from tools.lessons import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_examples(page):
    names = {"__name__": "__main__"}
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
        exec(code, names)
    return names


def test_the_panel_and_exercise_in_the_writing_guide_work():
    names = run_examples(ROOT / "docs" / "writing.md")
    panel = names["panel"]
    assert panel.result == 80
    panel.show_scenario("Slow storage")
    assert panel.readout.startswith("Time: 5.33 min")
    exec(panel.code, names)
    assert names["result"] == 320
    assert names["sites"].touchable == ("The link", "Speed") and names["sites"]._run
    names["sites"].touch("The link")
    assert names["sites"].result == 100 and "Packets wait" in names["figure"]._repr_html_()
    assert names["storage_link"].check(400) and "bits" in names["storage_link"].check(50).message


@pytest.mark.parametrize(("page", "printed"), [("README.md", "0.006"), ("docs/reference.md", "busbw")])
def test_the_other_examples_run(page, printed, capsys):
    run_examples(ROOT / page)
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https://)([^\s=]+?)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).is_file()] == []
    assert page.stat().st_size > 0


def test_the_reference_lists_exactly_the_public_names():
    section = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8").split("## Modules")[1].split("\n## ")[0]
    listed = {
        module: re.findall(r"`(\w+)`", names) for module, names in re.findall(r"^\| `(\S+)` \|(.*?)\|", section, re.M)
    }
    assert {f"models.{name}" for name in models.__all__ if name.islower()} <= set(listed)
    for module, names in listed.items():
        assert sorted(names) == sorted(importlib.import_module(f"aifabric_widgets.{module}").__all__), module
