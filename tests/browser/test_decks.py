"""Every lesson and the talk as slides, with every request to the outside refused.

`make slides` sets AIFABRIC_EVERY_SLIDE, which adds the larger screen, every scenario and every answer.
"""

import os
import re

import pytest
from playwright.sync_api import expect

from aifabric_widgets._slides import talk
from tools import deck, lab, lessons, screen

pytestmark = pytest.mark.browser

THOROUGH = bool(os.environ.get("AIFABRIC_EVERY_SLIDE"))
DECKS = {path.stem: lessons.read(path)["cells"] for path in lessons.paths()} | {"talk": talk.notebook()["cells"]}
CASES = [(stem, deck.PROJECTOR) for stem in DECKS] + [(stem, deck.FULL_HD) for stem in DECKS if THOROUGH]

# The screen's height over the size of type. On 720 lines these are just under 26 and 16 pixels.
TEXT_LINES, PANEL_LINES = 28, 46


@pytest.fixture(scope="module")
def server(browser):
    with deck.present("talk") as running:
        yield running


def shown(cells):
    return [cell for cell in cells if cell["metadata"]["slideshow"]["slide_type"] not in ("skip", "notes")]


def check_panel(page, size, move):
    panel = deck.current(page).locator(".aif-panel")
    panel.locator("[data-aif-live]").wait_for()
    assert not move or screen.slider_moves_the_picture(panel)
    box, slide = panel.bounding_box(), deck.look(page)
    assert box["width"] > 0.9 * size[0] and box["height"] > 0.95 * size[1]
    assert slide.lines_high <= PANEL_LINES and slide.misfits == [] and "panels." not in slide.text, slide.cells
    if THOROUGH:
        panel.get_by_role("button", name="Pin", exact=True).click()
        for scenario in panel.locator(".aif-scenario").all():
            scenario.click()
            expect(scenario).to_contain_class("aif-chosen")
            assert deck.look(page).misfits == [], scenario.inner_text()


def check_figure(page, size):
    picture = deck.current(page).locator("[data-aif-live], img")
    picture.wait_for()
    assert screen.eventually(lambda: deck.look(page).misfits == []), deck.look(page)
    assert screen.eventually(lambda: picture.bounding_box()["width"] > 0.6 * size[0]), deck.look(page).cells


def check_text(page, slide):
    assert slide.lines_high <= TEXT_LINES and slide.misfits == [], slide.cells
    assert not re.search("Run All|Shift.Enter|Start the lesson|in the box, and press", slide.text)
    assert ("✓" in slide.text) == (slide.kind == "answer")
    for fold in deck.current(page).locator("summary").all() if THOROUGH else []:
        fold.click()
        assert screen.eventually(lambda: deck.look(page).misfits == []), fold.inner_text()


@pytest.mark.parametrize(("stem", "size"), CASES, ids=[f"{stem}-{size[1]}" for stem, size in CASES])
def test_every_slide_fits_and_a_slider_moves_the_picture(browser, server, stem, size):
    seen, story = [], ""
    with lab.tab(browser, server, size) as tab:
        page = deck.open_deck(tab, stem)
        assert page.locator(".deck-error").count() == 0
        for slide in deck.walk(page):
            if slide.kind == "panel":
                check_panel(page, size, move=THOROUGH or "panel" not in story)
            elif slide.kind == "figure":
                check_figure(page, size)
            else:
                check_text(page, slide)
            seen += slide.cells
            story += "vote " * slide.predictions + (
                f"{slide.kind} " if slide.kind in ("panel", "figure", "answer") else ""
            )
        assert tab.outside_requests == [] and tab.script_errors == []

    cells = shown(DECKS[stem])
    assert list(dict.fromkeys(seen)) == [cell["id"] for cell in cells]
    assert story.count("panel") == sum("panels." in "".join(cell["source"]) for cell in cells if "outputs" in cell)
    assert re.fullmatch("(vote (panel|figure) answer |panel |figure )+", story)
