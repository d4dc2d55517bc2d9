import itertools

import pytest

from aifabric_widgets import panels
from aifabric_widgets.figures import inside_the_server as figures
from aifabric_widgets.figures.inside_the_server import _layout
from aifabric_widgets.models import Server
from aifabric_widgets.models.host.server import SLOTS
from aifabric_widgets.ui import _control


def texts(figure):
    return [text for renderer in figure.renderers for text in renderer.data_source.data.get("text", [])]


@pytest.mark.parametrize("slot", SLOTS)
def test_every_wire_is_square_and_inside_the_drawing(slot):
    layout = _layout.Layout(Server(nic_slots=[slot] * 8))
    graph = layout.graph
    for ends in [*graph.edges, *((part, "network") for part in graph if "NIC" in part)]:
        corners = layout.wire(*ends)
        assert all(0 <= x <= _layout.WIDTH and 0 <= y <= _layout.HEIGHT for x, y in corners), ends
        assert all(a[0] == b[0] or a[1] == b[1] for a, b in itertools.pairwise(corners)), ends


@pytest.mark.parametrize(
    ("start", "shown"),
    [
        ({}, ["396"]),
        ({"slot": "same_socket"}, ["149"]),
        ({"slot": "other_socket"}, []),
        ({"slot": "cpu"}, []),
        ({"gpudirect": False}, []),
        ({"nic_gbps": 200}, []),
        ({"load": "busy"}, []),
        ({"target": "GPU 1", "nvlink": False}, []),
    ],
)
def test_a_measurement_shows_only_beside_the_path_that_was_measured(start, shown):
    panel = panels.server_path(**start)
    assert [text.split()[-2] for text in texts(panel.figures[1]) if "Measured" in text] == shown
    panel.close()


@pytest.mark.parametrize(("nics", "link"), [(8, "the NICs"), (16, "PCIe")])
def test_the_time_panel_says_when_pcie_holds_the_nics_back(nics, link):
    panel = panels.collective_time(collective="alltoall", size_bytes=2**32, nics_per_node=nics)
    assert f"through {link} " in panel.readout
    panel.close()


def grip(panel):
    return panel._targets["Drag NIC 0"].described(panel.controls)


def test_a_handle_moves_a_menu_through_its_options():
    panel, labels = panels.server_path(), []
    for _ in range(4):
        panel.touch("Drag NIC 0")
        labels.append(panel.result.label)
    assert labels == ["PHB", "NODE", "SYS", "NODE"]
    assert panel.controls["slot"].value == "same_socket"
    assert len({(stop["x"], stop["y"]) for stop in grip(panel)["stops"]}) == len(SLOTS)


def test_a_handle_keeps_to_its_part_of_a_menu_and_can_come_back_from_outside_it():
    panel = panels.wrong_slot(wrong="other_socket")
    assert [stop["stop"] for stop in grip(panel)["stops"]] == [0, 1, 2, 3]
    panel.touch("Drag NIC 0")
    assert panel.controls["wrong"].value == "same_socket"
    panel.show_scenario("No GPUDirect")
    panel.touch("Drag NIC 0")
    assert panel.result.faults[0].slot == "other_socket"


def test_a_click_on_an_empty_slot_moves_the_nic_there():
    panel = panels.wrong_slot(wrong="same_socket")
    assert "Put NIC 0 on the next switch" not in panel.touchable
    panel.touch("Put NIC 0 on its GPU's switch")
    assert not panel.result.faults and "Put NIC 0 on the next switch" in panel.touchable


def test_a_slot_that_holds_another_nic_is_not_offered():
    offered = panels.wrong_slot(wrong="other_socket", count=8).touchable
    assert [name for name in offered if name.startswith("Put")] == ["Put NIC 0 on its GPU's switch"]


@pytest.mark.parametrize(
    ("clicks", "ends"),
    [
        (["GPU 2", "NIC 6"], ("GPU 2", "NIC 6")),
        (["GPU 1", "GPU 5"], ("GPU 1", "GPU 5")),
        (["NIC 3"], ("GPU 0", "NIC 3")),
        (["GPU 0"], ("NIC 0", "GPU 0")),
    ],
)
def test_the_path_joins_the_last_two_devices_clicked(clicks, ends):
    panel = panels.server_path()
    for device in clicks:
        panel.touch(device)
    assert (panel.result.parts[0], panel.result.parts[-1]) == ends


@pytest.mark.parametrize("target", ["NIC 0", "GPU 4"])
def test_no_click_on_a_device_is_refused(target):
    panel = panels.server_path(target=target)
    for name in panel.touchable:
        panel.reset()
        panel.touch(name)
        assert panel.error is None, name


def test_a_click_above_a_bar_chooses_that_domain():
    panel = panels.network_edge()
    assert "One group of 64 GPUs (green), in 8 NVLink domains" in texts(panel.figures[0])
    panel.touch("Domains of 64")
    assert panel.result.traffic.cluster.nvlink_domain == 64
    assert "One group of 64 GPUs (green), in one NVLink domain" in texts(panel.figures[0])


@pytest.mark.parametrize("name", ["lanes", "narrowest_link", "server_parts", "address_routes", "topo_matrix"])
def test_each_choice_of_a_figure_draws_another_picture(name):
    figure, pictures = getattr(figures, name)(), []
    for _, value in _control.pairs(figure.control):
        figure.control.value = value
        pictures.append(figure._repr_svg_())
    assert len(set(pictures)) == len(pictures) > 2
