"""The panel kit under a real pointer and keyboard."""

import numpy as np
import pytest
from playwright.sync_api import expect

from aifabric_widgets import panels
from tools import lab, lessons, refresh, screen

pytestmark = pytest.mark.browser

_STEPPER = """
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, controls

def draw(step, picture):
    picture.box(40 * step, 40 * step + 30, 20, 50, "compute")
    with picture.in_flight(by=(40, 0)):
        picture.box(40 * step - 40, 40 * step - 10, 20, 50, "network")

Panel(
    "How far has it come?",
    controls=dict(step=controls.player("Step", {last}, {step})),
    model=lambda step: step,
    canvases=[Diagram("A box")],
    draw=draw,
    readout=lambda step: Readout([Stat("Steps", f"{{step}} of {last}")], "Done." if step == {last} else "Not yet."),
)
"""


@pytest.fixture
def tab(scratch):
    return scratch


def test_a_fast_drag_ends_on_its_last_value(tab, show):
    panel = show("panels.collective_time()")
    panel.get_by_role("slider", name="Nodes").press("End")
    expect(panel).to_contain_text(panels.collective_time(nodes=2048).readout.splitlines()[-1])
    at_the_end = screen.drawn_data(panel)

    handle = panel.get_by_role("slider", name="Nodes")
    handle.hover()
    box = handle.bounding_box()
    tab.page.mouse.down()
    for across in (-260, 20, -260, 20):
        tab.page.mouse.move(box["x"] + across, box["y"], steps=25)
    tab.page.mouse.up()
    tab.settle()
    assert screen.eventually(lambda: screen.drawn_data(panel) == at_the_end)


def test_everything_works_from_the_keyboard(tab, show):
    panel = show("panels.collective_time()")
    keys = tab.page.keyboard
    panel.get_by_role("button", name="More").press("Enter")
    keys.press("Tab")
    keys.press("Enter")
    expect(panel).to_contain_text("as pinned")
    keys.press("Tab")
    keys.press("Space")
    expect(panel.locator("pre")).to_contain_text("collectives.predict('all_reduce', 2**28, cluster)")

    for _ in range(6):
        keys.press("Tab")
    expect(panel.get_by_role("slider", name="Message size")).to_be_focused()
    keys.press("ArrowDown")
    expect(panel.locator("pre")).to_contain_text("2**27")
    for _ in range(6):
        keys.press("Tab")
    keys.press("ArrowDown")
    expect(panel.locator("pre")).to_contain_text("reduce_scatter")
    code, picture = (panel.locator(part).bounding_box() for part in ("pre", ".aif-figures"))
    assert code["y"] >= picture["y"] + picture["height"]


def test_a_prediction_works_from_the_keyboard(tab, show):
    card = show("start_here.predict_copy")
    card.get_by_role("button").nth(1).press("Enter")
    expect(card.get_by_role("button", pressed=True)).to_have_text("About 3 seconds")
    expect(card.get_by_text("mixes gigabytes")).to_be_hidden()
    for key in ("Tab", "Tab", "Enter"):
        tab.page.keyboard.press(key)
    expect(card.get_by_text("About 3 seconds (your prediction)")).to_be_visible()


def test_an_error_shows_in_place_and_goes_away(show):
    panel = show("panels.traffic_matrix()")
    panel.get_by_role("button", name="More").click()
    before = screen.drawn_data(panel)
    panel.get_by_role("slider", name="Expert parallel").press("ArrowRight")
    expect(panel.get_by_role("alert")).to_contain_text("has no experts")
    assert screen.drawn_data(panel) == before
    panel.get_by_role("slider", name="Expert parallel").press("ArrowLeft")
    expect(panel.get_by_role("alert")).to_have_count(0)


def test_hover_gives_values(tab, show):
    figures = show("panels.move_a_model()").locator(".aif-figures")
    figures.hover(position={"x": 300, "y": 236})
    figures.hover(position={"x": 305, "y": 238})
    expect(tab.page.get_by_text("1 GbE moves 125 MB/s one way")).to_be_visible()


def test_play_runs_to_the_end_and_next_sends_chunks_flying(tab, show):
    panel = show(_STEPPER.format(last=2, step=1))
    tab.page.emulate_media(reduced_motion="no-preference")
    panel.locator(".aif-figures").evaluate(
        """(el) => {
            const layer = el.aifabricViews.roots[0].model.children[0].renderers.find((r) => r.name === "in flight");
            window.flights = [];
            layer.properties.visible.change.connect(() => flights.push(layer.visible));
        }"""
    )
    panel.get_by_role("button", name="Next").click()
    expect(panel).to_contain_text("Done.")
    assert screen.eventually(lambda: tab.page.evaluate("flights") == [True, False])
    panel.get_by_role("button", name="Stop").click()
    expect(panel).to_contain_text("0 of 2")
    panel.get_by_role("button", name="Play").click()
    expect(panel).to_contain_text("Done.", timeout=lab.TIMEOUT_MS)
    expect(panel.get_by_role("button", name="Play")).to_be_visible()


def test_the_schedule_plays_by_itself_and_next_hop_holds_it_at_a_hop(tab, show):
    tab.page.emulate_media(reduced_motion="no-preference")
    panel = show("panels.collective_steps()")
    expect(panel.locator(".aif-clock")).to_have_text("hop 2 of 6", timeout=lab.TIMEOUT_MS)
    panel.get_by_role("button", name="Next hop").click()
    expect(panel.locator(".aif-clock")).to_have_text("1 of 6 done")
    expect(panel.get_by_role("button", name="Play")).to_be_visible()


def test_reset_stops_a_player(tab, show):
    panel = show(_STEPPER.format(last=6, step=0))
    start = panel.locator(".aif-readout").inner_text()
    panel.get_by_role("button", name="Play").click()
    expect(panel.get_by_role("button", name="Pause")).to_be_visible()
    panel.get_by_role("button", name="Reset").click()
    expect(panel.get_by_role("button", name="Play")).to_be_visible()
    tab.page.wait_for_timeout(2000)
    assert panel.locator(".aif-readout").inner_text() == start


@pytest.mark.parametrize(
    ("call", "label", "typed", "shown", "in_the_code"),
    [
        ("panels.floor_plan()", "400G of a switch", "850", "$850", "port_usd=850"),
        ("panels.cluster_design()", "GPUs", "2,048", "2,048", "nodes=256"),
        ("panels.cluster_design(batch_sequences=3072)", "GPUs", "3,072", "3,072", "nodes=384"),
        ("panels.which_cable()", "Length", "0.012 km", "12 m", "distance_m=12"),
    ],
)
def test_a_typed_value_is_used(show, call, label, typed, shown, in_the_code):
    panel = show(call)
    panel.get_by_role("button", name="Code").click()
    box = panel.locator(f'.aif-typed[aria-label^="{label}"]').first
    if not box.is_visible():
        panel.get_by_role("button", name="More").click()
    box.fill(typed)
    box.press("Enter")
    expect(panel.locator("pre")).to_contain_text(in_the_code)
    expect(box).to_have_value(shown)


@pytest.mark.parametrize(
    ("typed", "why"), [("3,072", "cannot share a batch"), ("<b>lots</b>", "is not a number"), ("9", "goes from 64")]
)
def test_a_typed_value_that_cannot_be_used_is_put_back(show, typed, why):
    panel = show("panels.cluster_design()")
    box, before = panel.get_by_role("textbox", name="GPUs, typed"), panel.locator(".aif-readout").inner_text()
    box.fill(typed)
    box.press("Tab")
    expect(panel.get_by_role("alert")).to_contain_text(f"{typed} was not used.")
    expect(panel.get_by_role("alert")).to_contain_text(why)
    expect(box).to_have_value("1,024")
    assert panel.locator(".aif-readout").inner_text() == before


@pytest.mark.parametrize(
    ("call", "part"),
    [("panels.move_a_model()", "[role=slider]"), ("start_here.quiz", "button"), ("start_here.copy_a_model", "input")],
)
def test_ctrl_s_saves_wherever_the_focus_is(tab, show, folder, call, part):
    show(call).locator(part).first.click()
    with tab.page.expect_response(lambda response: response.request.method == "PUT" and "kit.ipynb" in response.url):
        tab.page.keyboard.press("Control+s")
    assert call in (folder / "kit.ipynb").read_text(encoding="utf-8")


def test_tabbing_into_a_panel_on_a_small_screen_shows_all_of_it(tab, show):
    tab.page.set_viewport_size({"width": 1366, "height": 768})
    try:
        panel = show("panels.incast()")
        tab.cell("before").locator(".jp-OutputArea").evaluate(
            """(el) => {
                el.style.height = "450px";
                el.tabIndex = 0;
                el.scrollIntoView();
                el.focus();
            }"""
        )
        expect(panel).not_to_be_in_viewport(ratio=0.5)
        while not panel.evaluate("(el) => el.contains(document.activeElement)"):
            tab.page.keyboard.press("Tab")
        expect(panel).to_be_in_viewport(ratio=0.99)
    finally:
        tab.page.set_viewport_size({"width": lab.LAPTOP[0], "height": lab.LAPTOP[1]})


def test_the_picture_follows_the_theme(tab, show):
    panel = show("panels.one_slow_link()")
    try:
        tab.command("apputils:change-theme", theme="JupyterLab Dark")
        assert screen.eventually(lambda: np.median(screen.pixels(panel)) < 60)
        assert screen.slider_moves_the_picture(panel)
        assert (screen.pixels(panel).min(axis=2) > 200).sum() > 50, "text should be light on dark"
    finally:
        tab.command("apputils:change-theme", theme="JupyterLab Light")
    assert screen.eventually(lambda: np.median(screen.pixels(panel)) > 200)


def test_on_a_projector_the_panel_and_its_axis_text_grow(tab, show):
    panel = show("panels.averaging()")
    tab.page.set_viewport_size({"width": 1920, "height": 1080})
    try:
        assert screen.eventually(lambda: panel.bounding_box()["width"] > 1200)
        size = "(el) => parseFloat(el.aifabricViews.roots[0].model.children[0].below[0].major_label_text_font_size)"
        assert screen.eventually(lambda: panel.locator(".aif-figures").evaluate(size) > 15)
    finally:
        tab.page.set_viewport_size({"width": lab.LAPTOP[0], "height": lab.LAPTOP[1]})


def test_running_a_cell_again_frees_its_old_picture_in_the_browser(tab, show):
    show("panels.move_a_model()")
    for _ in range(3):
        tab.run_all()
        tab.panel("panel")
    assert tab.page.evaluate("Bokeh.documents.length") == 1


def test_refresh_saves_a_picture_and_then_leaves_the_notebook_alone(browser, tmp_path):
    path = tmp_path / "new.ipynb"
    lessons.write_notebook(path, panel="from aifabric_widgets import panels\npanels.move_a_model()")
    assert refresh.refresh(path, browser)
    assert set(lessons.read(path).cells[0].outputs[-1].data) == {"text/plain", "text/html", "image/png"}
    written = path.stat().st_mtime_ns
    assert not refresh.refresh(path, browser) and path.stat().st_mtime_ns == written
