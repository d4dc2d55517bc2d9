"""Where a server's parts are drawn: CPUs above, then PCIe switches, NICs, GPUs and NVLink, with the network below."""

from collections.abc import Sequence
from itertools import pairwise

from aifabric_widgets.models import Server
from aifabric_widgets.models.host.server import as_graph

Point = tuple[float, float]

WIDTH, HEIGHT = 640, 332
SWITCH_X, SOCKET_X = (83, 241, 399, 557), (162, 478)
TOP_Y, CPU_Y, BUS_Y, BRIDGE_Y, SPARE_Y, SWITCH_Y, NIC_Y, GPU_Y = 17, 35, 60, 79, 108, 148, 191, 236
NVLINK_Y, CASE_Y, NETWORK_Y = 273, 297, 311
CPU_WIDTH, GPU_SIZE = 240, 40
NIC_SIZE, SWITCH_SIZE, BRIDGE_SIZE = (40, 24), (84, 36), (76, 16)

_GPU_ASIDE, _NIC_ASIDE, _CABLE_ASIDE = 25, 53, 77
# A link is traced from the end that comes first here.
_OUTERMOST_FIRST = ("network", "storage NIC", "NIC", "GPU", "switch", "memory", "storage bridge", "bridge", "")


class Layout:
    """The place of each part, by its name in the server's graph, and the course of each link."""

    def __init__(self, server: Server) -> None:
        self.graph = as_graph(server)
        self.at: dict[str, Point] = {}
        for socket, x in enumerate(SOCKET_X):
            self.at[f"memory {socket}"] = (x + 30, TOP_Y)
            self.at[f"storage NIC {socket}"] = (x - 79, TOP_Y)
            self.at[f"storage bridge {socket}"] = (x - 79, CPU_Y + BRIDGE_SIZE[1] / 2)
        for switch, x in enumerate(SWITCH_X):
            self.at[f"bridge {switch}"], self.at[f"switch {switch}"] = (x, BRIDGE_Y), (x, SWITCH_Y)
        for gpu, slot in enumerate(server.nic_slots):
            (holder,) = self.graph[f"NIC {gpu}"]
            self.at[f"GPU {gpu}"] = (SWITCH_X[gpu // 2] + _GPU_ASIDE * _side(gpu), GPU_Y)
            y = NIC_Y if slot == "own_switch" else SPARE_Y
            self.at[f"NIC {gpu}"] = (self.at[holder][0] + _NIC_ASIDE * _side(gpu), y)

    def stretches(self, parts: Sequence[str]) -> list[list[Point]]:
        """A path as lines from the edge of one part to the edge of the next. They run on through a CPU or NVSwitch."""
        found: list[list[Point]] = []
        for start, end in pairwise(parts):
            if not start.startswith(("socket", "NVSwitch")):
                found.append([])
            found[-1] += self.wire(start, end)
        return found

    def wire(self, start: str, end: str) -> list[Point]:
        """The corners of a link. A socket has no place of its own: all that it joins meets on one line."""
        if _rank(start) > _rank(end):
            return self.wire(end, start)[::-1]
        if start == "network":
            return self._cable(end)
        if start.startswith("socket"):
            return [(SWITCH_X[1 + int(each[-1])], BUS_Y) for each in (start, end)]
        x, y = self.at[start]
        if end.startswith("socket"):
            return [(x, y + (10 if start.startswith("memory") else -BRIDGE_SIZE[1] / 2)), (x, BUS_Y)]
        if start.startswith("storage"):
            return [(x, y + NIC_SIZE[1] / 2), (x, CPU_Y)]
        if start.startswith("NIC"):
            return self._slot_wire(start, end)
        if start.startswith("switch"):
            return [(x, y - SWITCH_SIZE[1] / 2), (x, BRIDGE_Y + BRIDGE_SIZE[1] / 2)]
        if end.startswith("switch"):
            return [(x, y - GPU_SIZE / 2), (x, SWITCH_Y + SWITCH_SIZE[1] / 2)]
        down = [(x, y + GPU_SIZE / 2), (x, NVLINK_Y)]
        return down if end == "NVSwitch" else down + self.wire("NVSwitch", end)

    def _slot_wire(self, nic: str, holder: str) -> list[Point]:
        (x, y), (holder_x, _), side = self.at[nic], self.at[holder], _side(int(nic[-1]))
        if y == NIC_Y:
            return [(x, y - NIC_SIZE[1] / 2), (x, SWITCH_Y), (holder_x + side * SWITCH_SIZE[0] / 2, SWITCH_Y)]
        bend_x = holder_x + side * 20
        end_y = BRIDGE_Y + BRIDGE_SIZE[1] / 2 if holder.startswith("bridge") else SWITCH_Y - SWITCH_SIZE[1] / 2
        return [(x - side * NIC_SIZE[0] / 2, y), (bend_x, y), (bend_x, end_y)]

    def _cable(self, nic: str) -> list[Point]:
        """From the network to a NIC's port."""
        x, y = self.at[nic]
        if nic.startswith("storage"):
            return [(x - 75, y), (x - 40, y)]
        side = _side(int(nic[-1]))
        if y == NIC_Y:
            return [(x + 9 * side, NETWORK_Y), (x + 9 * side, y + NIC_SIZE[1] / 2)]
        cable_x = x + side * (_CABLE_ASIDE - _NIC_ASIDE)
        return [(cable_x, NETWORK_Y), (cable_x, y), (x + side * NIC_SIZE[0] / 2, y)]


def _side(gpu: int) -> int:
    """Of its PCIe switch: -1 is the left."""
    return 1 if gpu % 2 else -1


def _rank(part: str) -> int:
    return next(rank for rank, name in enumerate(_OUTERMOST_FIRST) if part.startswith(name))
