"""The lessons in real JupyterLab, with every request to the outside refused."""

import shutil

import pytest
from playwright.sync_api import expect

from tools import lab, lessons, screen

pytestmark = pytest.mark.browser

START, TRAFFIC = "00_start_here.ipynb", "02_traffic_patterns.ipynb"

_CLIPPED_TEXT = """(panel) => [...panel.querySelectorAll(
        ".widget-label, .aif-typed, .jupyter-button, .aif-stats > div, .aif-captions .widget-html-content > div"
    )].filter((el) => el.scrollWidth > el.clientWidth + 1).map((el) => el.textContent)"""


@pytest.mark.parametrize("path", lessons.paths(), ids=lambda path: path.stem)
def test_after_run_all_every_panel_is_live_and_fits_a_laptop(tab, path):
    tab.open(path.name)
    tab.run_all()
    for cell_id in lessons.panel_cells(path):
        panel = tab.panel(cell_id)
        assert screen.slider_moves_the_picture(panel), cell_id
        panel.get_by_role("button", name="Pin", exact=True).click()
        for scenario in panel.locator(".aif-scenario").all():
            scenario.click()
            expect(scenario).to_contain_class("aif-chosen")
            tab.settle()
            box = panel.bounding_box()
            assert box["width"] <= 850 and box["height"] <= 600, (cell_id, scenario.inner_text())
            assert panel.evaluate(_CLIPPED_TEXT) == []


def test_a_reload_with_two_lessons_open_keeps_the_panels_live_and_right(tab):
    tab.open(START)
    tab.run_all()
    tab.command("docmanager:save")
    tab.command("docmanager:open", path=TRAFFIC)
    tab.wait_for_kernel()
    tab.run_all()
    assert screen.slider_moves_the_picture(tab.panel("time-panel"))
    before = screen.drawn_data(tab.panel("time-panel"))
    tab.command("docmanager:save")
    workspace = "workspaces/" + tab.page.url.split("/workspaces/")[1].split("/")[0]
    assert screen.eventually(lambda: TRAFFIC in str(tab.server.api(workspace, prefix="lab/api")))

    tab.page.reload()
    tab.wait_for_kernel()
    panel = tab.panel("time-panel")
    assert screen.drawn_data(panel) == before
    assert screen.slider_moves_the_picture(panel)
    tab.command("docmanager:open", path=START)
    assert screen.slider_moves_the_picture(tab.panel("slow-link-panel"))


def test_a_fresh_copy_shows_pictures_and_quizzes_before_any_run(tab, folder):
    shutil.copy(lessons.ROOT / "notebooks" / START, folder / "unread.ipynb")
    tab.open("unread.ipynb")
    expect(tab.cell("slow-link-panel").locator("img")).to_be_visible()
    quiz = tab.cell("quiz")
    expect(quiz.get_by_text("They send gigabytes")).to_be_hidden()
    quiz.get_by_text("To check that the others are alive").click()
    expect(quiz.get_by_text("They send gigabytes")).to_be_visible()


def test_the_first_screen_of_the_course_holds_a_live_picture(tab):
    tab.open(START)
    tab.run_all()
    panel = tab.panel("compute-and-share-figure")
    tab.cell("title")
    tab.settle()
    figures = panel.locator(".aif-figures").bounding_box()
    assert figures["y"] + figures["height"] < lab.LAPTOP[1]
