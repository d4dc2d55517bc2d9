"""Pictures that answer to a mouse, a finger and the keyboard, and runs that play in the browser."""

import pytest
from playwright.sync_api import expect

from aifabric_widgets import panels
from tools import screen

pytestmark = pytest.mark.browser


def middle(part):
    box = part.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def frame(panel):
    return int(panel.get_by_role("slider", name="Moment of the run").input_value())


def plays(panel):
    before = frame(panel)
    panel.page.wait_for_timeout(600)
    return frame(panel) != before


@pytest.mark.parametrize("way", ["mouse", "finger", "keyboard"])
def test_a_link_is_slowed_and_mended(show, way):
    panel = show("panels.one_slow_link()")
    link = panel.get_by_role("button", name="Link 2 to 3")
    use = {"mouse": link.click, "finger": link.tap, "keyboard": lambda: link.press("Enter")}[way]
    assert min(link.bounding_box()["width"], link.bounding_box()["height"]) >= 30
    use()
    expect(panel.locator(".aif-readout")).to_contain_text("3.24 s")
    # The target lies over the link that turned red.
    x, y = (
        round(place - corner)
        for place, corner in zip(
            middle(link), list(panel.locator(".aif-figures").bounding_box().values())[:2], strict=True
        )
    )
    red, green, _ = screen.pixels(panel)[y - 8 : y + 8, x - 8 : x + 8].T
    assert ((red > 180) & (green < 90)).sum() > 10
    use()
    expect(panel.locator(".aif-readout")).to_contain_text("1.56 s")


@pytest.mark.parametrize("way", ["mouse", "finger", "keyboard"])
def test_kmin_is_dragged_up_and_stops_at_kmax(scratch, show, way):
    panel, page = show("panels.incast()"), scratch.page
    handle = panel.get_by_role("slider", name="Kmin", exact=True)
    x, y = middle(handle)
    if way == "mouse":
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 30, y - 90, steps=30)
        page.mouse.up()
    elif way == "finger":
        screen_ = page.context.new_cdp_session(page)
        for kind, rise in [("touchStart", 0), *[("touchMove", each) for each in range(5, 90, 5)], ("touchEnd", None)]:
            points = [] if rise is None else [{"x": x, "y": y - rise}]
            screen_.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    else:
        for _ in range(4):
            handle.press("ArrowUp")
    expected = panels.incast(kmin_bytes=1600e3).readout.splitlines()[1].partition(": ")[2]
    expect(panel.locator(".aif-readout")).to_contain_text(expected)
    expect(handle).to_have_attribute("aria-valuetext", "1.6 MB")
    assert middle(handle)[1] == pytest.approx(middle(panel.get_by_role("slider", name="Kmax", exact=True))[1], abs=1)
    expect(panel.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("name", ["incast", "pause_spread"])
def test_a_run_plays_with_no_word_to_the_kernel(scratch, show, name):
    scratch.page.emulate_media(reduced_motion="no-preference")
    panel = show(f"panels.{name}()")
    scratch.page.evaluate(
        """() => {
            window.messages = 0;
            jupyterapp.shell.currentWidget.sessionContext.session.kernel.anyMessage.connect(() => messages++);
        }"""
    )
    before = screen.pixels(panel)
    assert plays(panel) and screen.eventually(lambda: screen.differ(before, screen.pixels(panel)))
    panel.get_by_role("button", name="❚❚ Pause").click()
    assert not plays(panel)
    paused = screen.pixels(panel)
    panel.get_by_role("slider", name="Moment of the run").press("End")
    assert screen.eventually(lambda: screen.differ(paused, screen.pixels(panel)))
    panel.get_by_role("button", name="Play").click()
    assert plays(panel) and scratch.page.evaluate("messages") == 0

    panel.get_by_role("button", name="Reset").click()
    expect(panel.get_by_role("button", name="Play")).to_be_visible()
    assert not plays(panel)


def test_a_run_stops_out_of_view(scratch, show):
    scratch.page.emulate_media(reduced_motion="no-preference")
    panel = show("panels.incast()")
    assert plays(panel)
    panel.evaluate("(el) => (el.style.marginTop = '3000px')")
    scratch.cell("before")
    assert screen.eventually(lambda: not plays(panel))
    panel.scroll_into_view_if_needed()
    assert screen.eventually(lambda: plays(panel))


def test_with_reduced_motion_a_run_waits_to_be_asked(show):
    panel = show("panels.incast()")
    assert not plays(panel)
    panel.get_by_role("button", name="Play").click()
    assert plays(panel)


def test_the_browser_and_python_agree_on_the_still_frame(show):
    drawn = (
        show("panels.pause_spread()")
        .locator(".aif-figures")
        .evaluate(
            """(el) => el.aifabricViews.roots[0].model.children[0].renderers
            .filter((layer) => layer.name === "moving_boxes")
            .map(({data_source: {data}}) => [data.left, data.bottom])[0]"""
        )
    )
    ours = panels.pause_spread()._scenes[0].layers["moving_boxes"]
    assert drawn == [pytest.approx(ours["left"].tolist()), pytest.approx(ours["bottom"].tolist())]
