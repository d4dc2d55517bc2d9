"""The core on its own, and what a panel's author declares: touches, handles, runs and figures."""

import base64
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from aifabric_widgets import panels
from aifabric_widgets.ui import Diagram, Figure, _motion, controls, shapes

WITH_ONLY_NUMPY = """
import json, sys

class OnlyNumpy:
    def find_spec(self, name, path=None, target=None):
        top = name.partition(".")[0]
        if top not in {*sys.stdlib_module_names, "aifabric_widgets", "numpy", "networkx"} and top[0] != "_":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyNumpy())
from aifabric_widgets import panels
from aifabric_widgets.figures import lossless_ethernet
from aifabric_widgets.exercises import lossless_ethernet as lesson

seen = {}
for name in ("incast", *panels.ALL):
    panel = panels.ALL[name]()
    panel.show_scenario(panel.scenarios[0])
    for part in panel.touchable[:1]:
        panel.touch(part)
    seen[name] = [panel.readout, panel._as_still()]
    assert len(seen) > 1 or "networkx" not in sys.modules
assert lossless_ethernet.incast()._repr_html_() and lesson.quiz._answered({})
print(json.dumps(seen))
"""


def test_every_panel_gives_the_same_scene_with_only_numpy_and_networkx(tmp_path):
    plain = json.loads(subprocess.check_output([sys.executable, "-c", WITH_ONLY_NUMPY], cwd=tmp_path))
    for name, make in panels.ALL.items():
        panel = make()
        panel.show_scenario(panel.scenarios[0])
        for part in panel.touchable[:1]:
            panel.touch(part)
        assert plain[name] == [panel.readout, panel._as_still()], name
        panel.close()


def touched(area, chart):
    chart.touch("Narrow", 0.5, 1, {"width": 1})
    chart.handle("Height", "height", 0.5, lambda height: height, within=(2, 4))


def test_a_touch_sets_controls_and_is_offered_only_while_it_would_change_them(make_panel):
    panel = make_panel(draw=touched)
    assert panel.touchable == ("Narrow", "Height")
    panel.touch("narrow")
    assert (panel.result, panel.touchable, "width=1" in panel.code) == (2, ("Height",), True)
    with pytest.raises(ValueError, match="one of Height"):
        panel.touch("Narrow")


def test_a_handle_steps_up_and_from_its_top_steps_down(make_panel):
    panel, heights = make_panel(draw=touched), []
    for _ in range(4):
        panel.touch("Height")
        heights.append(panel.controls["height"].value)
    assert heights == [3, 4, 3, 4]
    panel._plot.answer({"kind": "touch", "name": "Height", "stop": 8})
    assert panel.controls["height"].value == 4
    panel.controls["height"].disabled, panel.controls["width"].value = True, 4
    assert panel.touchable == ("Narrow",)


def moving(draw):
    def inside(area, chart):
        chart.play(["a", "b", "c"])
        with chart.moving():
            draw(chart)

    return inside


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda area, chart: chart.touch("A", 0, 0, {"widht": 1}), "Did you mean 'width'"),
        (lambda area, chart: [chart.touch("A", 0, 0, {"width": n}) for n in (1, 4)], "a name of its own"),
        (lambda area, chart: chart.handle("A", "width", 0, 0), "must be a function"),
        (moving(lambda chart: chart.dot([0, 1], 0)), "each of the 3 frames, not 2"),
        (moving(lambda chart: chart.line([0, 1], [0, 1])), "Only box, dot and text"),
    ],
)
def test_an_authors_mistake_is_named(make_panel, draw, message):
    with pytest.raises(ValueError, match=message):
        make_panel(draw=draw)


def test_a_diagram_takes_a_size_and_an_arrow_four_numbers(make_panel):
    def drawn(*arrow):
        panel = make_panel(canvases=[Diagram("Sites", 300, 140)], draw=lambda area, picture: picture.arrow(*arrow))
        (scene,) = panel._scenes
        assert (scene.x.start + scene.x.end, scene.y.start, scene.y.end) == (300, 140, 0)
        return panel._as_still()

    assert drawn(90, 70, 210, 70, "network") == drawn((90, 70), (210, 70), "network") != drawn(90, 70, 200, 70)


@pytest.mark.parametrize(("rate", "marked"), [(1, 0), (0.5, 0.2), (0.25, 1)])
def test_a_stream_shows_packets_and_marks_in_proportion(rate, marked):
    def packets(rate, marked):
        stream = _motion.Stream(path=[(0, 0), (99, 0)], rate=rate, color=0, marked=marked, signal=False, travel_s=None)
        return np.array(stream.track(_motion.Run(("",) * 500, 100, 0), 0)["colors"])

    assert len(packets(rate, marked)) / len(packets(1, 0)) == pytest.approx(rate, abs=0.01)
    assert (packets(rate, marked) != 0).mean() == pytest.approx(marked, abs=0.01)


def test_no_packet_sets_out_while_its_stream_is_stopped():
    rate = [1] * 30 + [0] * 40 + [1] * 30
    stream = _motion.Stream(path=[(0, 0), (99, 0)], rate=rate, color=0, marked=0, signal=False, travel_s=None)
    starts = np.array(stream.track(_motion.Run(("",) * 100, 10, 0), 3)["starts"])
    assert starts.min() < 2 and starts.max() > 97 and not ((starts > 30) & (starts < 70)).any()


def svg_of(figure):
    return base64.b64decode(re.search('base64,(.*?)"', figure._repr_html_())[1]).decode()


def test_a_figure_is_an_image_with_its_words_kept_as_text():
    def draw(picture):
        for shape in (shapes.gpu, shapes.nic, shapes.switch):
            shape(picture, 100, 50, "<script>&")

    figure = Figure("A <b>point</b>.", draw, alt='"quoted"')
    assert "<b>" not in figure._repr_html_() and 'alt="&quot;quoted&quot;"' in figure._repr_html_()
    assert [each.text for each in ElementTree.fromstring(svg_of(figure)).findall(".//{*}text")] == ["<script>&"] * 3
    assert "prefers-color-scheme:dark" in svg_of(figure)


def test_a_figures_control_redraws_it():
    control = controls.count("How many", 1, 5, 2)
    figure = Figure("Packets.", lambda picture, n: picture.text(9, 9, f"{n} packets"), alt="A count", control=control)
    control.value = 5
    assert "5 packets" in svg_of(figure)
