import pytest

from aifabric_widgets import panels
from aifabric_widgets.figures import rail_topologies as figures
from aifabric_widgets.ui import _svg
from tests.support import result_after


def drawn(panel):
    return _svg.image(panel._scenes, (820, panel._height))


@pytest.mark.parametrize("make", [panels.rail_wiring, panels.rail_traffic])
def test_it_opens_on_rails(make):
    assert make().result.network.fabric.wiring == "rail_optimized"


def test_two_clicks_choose_the_ends_of_a_path():
    panel = panels.rail_wiring()
    panel.touch("Server 3, GPU 1")
    panel.touch("Server 12, GPU 2")
    assert (panel.result.source, panel.result.target, panel.result.switches) == (3 * 4 + 1, 12 * 4 + 2, 3)


def test_a_path_that_does_not_exist_is_drawn_as_a_dead_end():
    panel = panels.rail_wiring()
    panel.show_scenario("No spines, no PXN")
    assert "dead end" in drawn(panel)
    panel.controls["pxn"].value = True
    assert "dead end" not in drawn(panel) and panel.result.relayed


def test_a_click_kills_one_leaf_and_another_mends_it():
    panel = panels.rail_traffic(nodes=64)
    whole = panel.readout
    for leaf in (3, 12):
        panel.touch(f"Leaf {leaf}")
        assert list(panel.result.network.dead_leaves) == [leaf]
    panel.touch("Leaf 12")
    assert panel.readout == whole


def test_a_dead_leaf_that_a_smaller_fabric_lacks_moves_to_its_last():
    panel = panels.rail_traffic(nodes=64)
    panel.touch("Leaf 15")
    panel.controls["nodes"].value = 32
    assert panel.error is None and list(panel.result.network.dead_leaves) == [7]


@pytest.mark.parametrize(
    ("values", "who", "then"),
    [
        ({"wiring": "top_of_rack"}, "4 servers 100%", "no NIC left"),
        ({}, "32 servers 12.5%", "Relays can share"),
        ({"pxn": False}, "32 servers 12.5%", "Without a relay"),
        ({"wiring": "rail_only"}, "64 servers 12.5%", "Relays can share"),
        ({"wiring": "multi_plane", "pxn": False}, "64 servers 6.25%", "half speed"),
    ],
)
def test_the_readout_says_who_loses_what(values, who, then):
    panel = panels.rail_traffic()
    result_after(panel, "A rail's leaf dies", **values)
    assert f"costs {who} of" in panel.readout and then in panel.readout


def test_the_busiest_link_drawn_is_the_slowdown_of_the_rings():
    panel = panels.rail_traffic(nodes=64, wiring="top_of_rack")
    slowdown = panel.result.time_s / panel.result.ideal_time_s
    assert f">{slowdown:.0%}<" in drawn(panel) and f">{slowdown + 1:.0%}<" not in drawn(panel)


def test_a_large_fabric_says_that_only_some_leaves_are_drawn():
    assert "Only the first" not in drawn(panels.rail_traffic(nodes=64))
    assert "Only the first 16 of the 512 leaves" in drawn(panels.rail_traffic(nodes=2048))


def test_a_square_chooses_its_switch_and_its_domain():
    panel = panels.spine_cost(gpus=32768)
    panel.touch("128 ports, domains of 256")
    assert (panel.result.radix, panel.result.nvlink_domain) == (128, 256)


def test_the_saving_is_shaded_at_the_sizes_that_lose_a_tier():
    layers = [renderer.data_source.data for renderer in panels.spine_cost().figures[0].renderers]
    boxes = [box for data in layers if "right" in data for box in zip(data["right"], data["bottom"], strict=True)]
    assert [gpus for gpus, bottom in boxes if bottom > 0] == [4096, 8192, 16384]


def test_a_nic_on_two_planes_keeps_half_its_speed():
    figure = figures.two_planes()
    assert "400 Gb/s in all" in figure._repr_svg_()
    figure._drawn.touch("The leaf")
    assert "200 Gb/s in all" in figure._repr_svg_()
