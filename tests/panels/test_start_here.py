import pytest

from aifabric_widgets import catalog, panels
from aifabric_widgets.figures import start_here as figures


@pytest.mark.parametrize("link", range(8))
def test_any_link_of_the_ring_is_slowed_and_mended_by_touch(link):
    panel, name = panels.one_slow_link(), f"Link {link} to {(link + 1) % 8}"
    panel.touch(name)
    assert panel.result.link_gbps == tuple(100 if each == link else 400 for each in range(8))
    panel.touch(name)
    assert set(panel.result.link_gbps) == {400}


def test_the_timeline_holds_still_for_one_slow_link_and_widens_for_a_slower_one():
    panel = panels.one_slow_link()
    seconds = panel.figures[1].x_range
    healthy_end = seconds.end
    panel.show_scenario("One link at 100G")
    assert seconds.end == healthy_end > panel.result.time_s
    panel.controls["slow_gbps"].value = 25
    assert healthy_end < panel.result.time_s < seconds.end < 2 * panel.result.time_s


def test_every_rung_of_the_ladder_is_chosen_by_touch():
    panel = panels.move_a_model()
    assert "140 GB ÷ 50 GB/s = 2.8 s" in panel.readout
    for name in catalog.links():
        panel.touch(name)
        assert panel.result.link.name == name and name not in panel.touchable


@pytest.mark.parametrize(("scenario", "divisor"), [("Trap: bits for bytes", 8), ("Trap: both directions added", 2)])
def test_each_trap_says_what_to_divide_by(scenario, divisor):
    panel = panels.move_a_model()
    panel.show_scenario(scenario)
    assert f"divide it by {divisor}" in panel.readout
    assert panel.result.time_s == pytest.approx(divisor * panel.result.naive_time_s)


@pytest.mark.parametrize(
    ("make", "name", "clicks"), [(figures.round_the_ring, "Next hop", 5), (figures.step_on_one_gpu, "Next step", 11)]
)
def test_a_figure_is_clicked_through_to_its_end(make, name, clicks):
    figure = make()._drawn
    for _ in range(clicks):
        figure.touch(name)
    assert not figure.touchable
