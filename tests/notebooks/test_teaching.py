"""The speaker notes and the teaching guide say only what the lessons bear out."""

import importlib
import re
from functools import cache
from itertools import pairwise

import pytest

from aifabric_widgets import panels
from aifabric_widgets._slides import talk
from tools import lessons

GUIDE = (lessons.ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
KIT_BUTTONS = {"Pin", "Reset", "More", "Code", "Next", "Back"}

every_lesson = pytest.mark.parametrize("path", lessons.paths(), ids=lambda path: path.stem)


@cache
def labels(name):
    """A panel's title, scenarios and controls."""
    panel = panels.ALL[name]()
    found = panel.title, set(panel.scenarios), {control.description for control in panel.controls.values()}
    panel.close()
    return found


def on_slides(path):
    return [cell for cell in lessons.read(path).cells if cell.metadata.slideshow.slide_type not in ("skip", "notes")]


def called(pattern, cell):
    found = cell.cell_type == "code" and re.search(pattern, cell.source, re.M)
    return found[1] if found else None


def panel_of(cell):
    return called(r"^panels\.(\w+)\(", cell)


def prediction_of(cell):
    return called(r"^lesson\.(predict_\w+)", cell)


def notes(cell):
    return cell.metadata.slideshow.get("notes", "")


def section(path):
    return re.search(rf"^### {re.escape(path.name)}\n(.*?)(?=^#|\Z)", GUIDE, re.M | re.S)[1]


@every_lesson
def test_the_opening_and_every_prediction_and_panel_have_notes(path):
    cells = on_slides(path)
    assert [
        cell.id for cell in cells if (cell is cells[0] or panel_of(cell) or prediction_of(cell)) and not notes(cell)
    ] == []


@every_lesson
def test_what_a_panels_notes_say_to_click_is_on_the_panel(path):
    for cell in filter(panel_of, on_slides(path)):
        _, scenarios, controls = labels(panel_of(cell))
        assert set(re.findall("“(.+?)”", notes(cell))) <= scenarios | controls | KIT_BUTTONS, cell.id


@every_lesson
def test_the_notes_give_each_predictions_right_option(path):
    module = importlib.import_module(f"aifabric_widgets.exercises.{path.stem[3:]}")
    for cell in filter(prediction_of, on_slides(path)):
        (right,) = [option.text for option in getattr(module, prediction_of(cell)).options if option.right]
        assert notes(cell).lower().startswith(f"right: {right.lower()}."), cell.id


@every_lesson
def test_a_prediction_is_on_screen_before_each_panel(path):
    asked = False
    for cell in on_slides(path):
        asked = asked or bool(prediction_of(cell)) or "**Predict" in cell.source
        if "What to notice" in cell.source:
            assert not asked, f"{cell.id} comes between a prediction and its panel"
        if panel_of(cell):
            assert asked, cell.id
            asked = False


@every_lesson
def test_the_guide_has_each_panel_in_order_with_real_scenarios(path):
    rows = re.findall(r"^\| \d+ \| (.+?\?) \| (.+?) \| .+? \|$", section(path), re.M)
    shown = [labels(name) for name in map(panel_of, on_slides(path)) if name]
    assert [title for title, _ in rows] == [title for title, _, _ in shown]
    for (_, click), (_, scenarios, controls) in zip(rows, shown, strict=True):
        named = set(re.findall(r"\*\*(.+?)\*\*", click))
        assert named and named <= scenarios | controls | KIT_BUTTONS


@every_lesson
def test_the_guides_minutes_add_up_and_its_parts_are_there(path):
    text = section(path)
    total = int(re.search(r"\*\*Goals\*\* \((\d+) minutes\)", text)[1])
    assert sum(map(int, re.findall(r"^\| (\d+) \|", text, re.M))) == total
    assert "**Misconceptions**" in text and f"/exercises/{path.stem[3:]}.py" in text


def test_the_guide_has_the_talks_timings():
    plan = GUIDE.split("### 90 minutes")[1].split("\n#")[0]
    assert list(map(int, re.findall(r"^\| (\d+) \|", plan, re.M))) == [part["minutes"] for part in talk.parts()]


def test_the_talk_names_no_lesson_to_people_who_have_seen_none():
    for part in (each for each in talk.parts() if "lesson" in each):
        cells = lessons.read(lessons.ROOT / "notebooks" / f"{part['lesson']}.ipynb").cells
        shown = [cell for cell in cells if cell.id in part["cells"]]
        words = [cell.source + "".join(out.data["text/plain"] for out in cell.get("outputs", [])) for cell in shown]
        assert len(shown) == len(part["cells"])
        assert re.findall(r"(?i)lessons? \d+|part \d of", "\n".join([part["text"], *words])) == []


@every_lesson
def test_no_slide_has_a_long_paragraph_or_leads_into_something_that_is_skipped(path):
    cells = lessons.read(path).cells
    shown = {cell.id for cell in on_slides(path)}
    for cell, following in pairwise(cells):
        if cell.cell_type == "markdown" and cell.id in shown:
            assert following.id in shown or not cell.source.rstrip().endswith(":"), cell.id
            paragraphs = [line for line in cell.source.splitlines() if not line.startswith("|")]
            assert max((len(each.split()) for each in paragraphs), default=0) <= 70, cell.id
