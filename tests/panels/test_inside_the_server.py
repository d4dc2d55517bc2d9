import itertools

import pytest

from aifabric_widgets import panels
from aifabric_widgets.models import Server
from aifabric_widgets.models.host.server import SLOTS, as_graph
from aifabric_widgets.panels._inside_the_server import board
from aifabric_widgets.ui import Diagram


def texts(figure):
    return [text for renderer in figure.renderers for text in renderer.data_source.data.get("text", [])]


@pytest.mark.parametrize("slot", SLOTS)
def test_every_wire_is_square_and_inside_the_drawing(slot):
    server, diagram = Server(nic_slots=[slot] * 8), Diagram("", share=board.SHARE)
    graph, drawn = as_graph(server), board.Board(diagram, server)
    for ends in [*graph.edges, *((part, "network") for part in graph if "NIC" in part)]:
        corners = drawn._wire(*ends)
        assert all(0 <= x <= diagram.width and 0 <= y <= diagram.height for x, y in corners), ends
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
    assert [text.split()[-1] for text in texts(panel.figures[1]) if "Measured" in text] == shown
    panel.close()


@pytest.mark.parametrize(("nics", "link"), [(8, "the NICs"), (16, "PCIe")])
def test_the_time_panel_says_when_pcie_holds_the_nics_back(nics, link):
    panel = panels.collective_time(collective="alltoall", size_bytes=2**32, nics_per_node=nics)
    assert f"through {link} " in panel.readout
    panel.close()
