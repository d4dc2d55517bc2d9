import numpy as np
import pytest
from bokeh.models import Scatter

from aifabric_widgets import panels, units
from aifabric_widgets.figures import traffic_patterns as figures
from aifabric_widgets.models import schedules
from aifabric_widgets.panels._traffic_patterns import buffers_drawing, curves
from aifabric_widgets.ui import _motion
from tools.controls import settings


def measured_tips(panel):
    (dots,) = [renderer for renderer in panel.figures[0].renderers if isinstance(renderer.glyph, Scatter)]
    return [tip for tip in dots.data_source.data["tip"] if tip.startswith("Measured")]


def test_dots_are_called_measured_only_on_matching_hardware():
    panel = panels.collective_time(gpu="B200", nodes=1)
    assert "Measured: 8 B200" in panel._chrome.captions.value
    panel.controls["nodes"].value = 64
    assert "Other hardware" in panel._chrome.captions.value and measured_tips(panel)


def test_every_scenario_has_dots_from_its_own_hardware():
    panel = panels.collective_time()
    for name in panel.scenarios:
        panel.show_scenario(name)
        assert "Measured:" in panel._chrome.captions.value


def test_a_chosen_clusters_dots_stay_put_while_the_curve_moves():
    panel = panels.collective_time(measured="2 × 8 H100, Nebius")
    before = measured_tips(panel)
    for gbps in (25, 200, 1600):
        panel.controls["nic_gbps"].value = gbps
        assert measured_tips(panel) == before != []


def test_a_cluster_without_that_collective_says_so():
    panel = panels.collective_time(collective="broadcast", measured="2 × 8 H100, Nebius")
    assert "no run of this collective" in panel._chrome.captions.value and not measured_tips(panel)


def test_the_step_slider_fits_the_schedule():
    panel = panels.collective_steps(gpus=6, step=10)
    assert panel.result.step == 10
    panel.controls["algorithm"].value = "switch"
    assert (panel.controls["step"].max, panel.result.step, panel.error) == (2, 2, None)
    with pytest.raises(ValueError, match="step must be a whole number from 0 to 2"):
        panels.collective_steps(algorithm="switch", step=3)


def test_a_layout_that_needs_too_many_gpus_is_explained():
    assert "needs tensor × context × pipeline = 64 GPUs" in panels.traffic_matrix(pipeline=8).error


def numbers_shown(panel, frame):
    marks = _motion.at(frame, panel._scenes[0].tracks)["moving_text"]
    return [int(mark["text"][0]) for mark in marks if mark["text"][0]]


@pytest.mark.parametrize("algorithm", ["ring", "tree", "one_gpu"])
def test_the_run_rests_on_each_hops_sums_and_carries_the_senders_numbers_between(algorithm):
    panel = panels.collective_steps(algorithm=algorithm, gpus=5)
    for hop, moves in enumerate(panel.result.schedule.steps):
        before, after = (schedules.progress("all_reduce", 5, each, algorithm).values for each in (hop, hop + 1))
        frame = hop * buffers_drawing.FRAMES_PER_HOP
        assert numbers_shown(panel, frame + 2) == [*np.ravel(before), *(before[m.source][m.chunk] for m in moves)]
        assert numbers_shown(panel, frame + buffers_drawing.FRAMES_PER_HOP) == list(np.ravel(after))


def test_next_hop_moves_where_the_run_rests_and_leaves_the_run_alone():
    panel = panels.collective_steps()
    tracks = [scene.tracks for scene in panel._scenes]
    panel.touch("Next hop")
    assert (panel.result.step, panel._run.still) == (1, buffers_drawing.FRAMES_PER_HOP)
    assert [scene.tracks for scene in panel._scenes] == tracks


def test_a_followed_chunk_travels_alone():
    panel = panels.collective_steps()
    resting = len(numbers_shown(panel, 0))
    panel.touch("Chunk A")
    assert len(numbers_shown(panel, 2)) == resting + 1
    panel.touch("Chunk A")
    assert len(numbers_shown(panel, 2)) == resting + 4


def test_the_band_and_the_readout_give_the_predictions_range():
    panel = panels.collective_time()
    low_s, high_s = panel.result.range_s
    (band,), place = panel._scenes[0].layers["shapes"]["ys"], curves.SIZES.index(panel.result.size_bytes)
    assert (band[place], band[-1 - place]) == pytest.approx((low_s, high_s))
    assert f"{units.format_time(low_s)} to {units.format_time(high_s)}" in panel.readout


def test_the_readout_says_when_a_case_is_unchecked():
    assert "not been checked" not in panels.collective_time().readout
    panel = panels.collective_time(nodes=2048)
    assert "not been checked" in panel.result.notes[-1] and panel.result.notes[-1] in panel.readout


def test_the_handle_on_the_curve_changes_the_size():
    panel = panels.collective_time()
    panel.touch("Size on the curve")
    assert panel.result.size_bytes == 2**29


def test_a_click_on_a_gpu_lights_those_that_it_sends_to():
    panel = panels.traffic_matrix()
    panel.touch("GPU 15")
    text = panel._scenes[0].layers["text"]
    lit = [int(words) for words, weight in zip(text["text"], text["weight"], strict=True) if weight == "bold"]
    assert lit == [7, 8, 15, 31] and "GPU 15 sends to 3 of the other 31" in panel.readout
    panel.controls["nodes"].value = 2
    assert (panel.controls["sender"].max, panel.error) == (15, None)


@pytest.mark.parametrize("name", figures.__all__)
def test_a_figure_draws_something_new_at_every_value_of_its_control(name):
    figure = getattr(figures, name)()
    pictures = set() if figure.control else {figure._repr_svg_()}
    values = settings(figure.control) if figure.control else [None]
    for value in values if figure.control else ():
        figure.control.value = value
        assert figure._drawn.error is None
        pictures.add(figure._repr_svg_())
    assert len(pictures) == len(set(values))
