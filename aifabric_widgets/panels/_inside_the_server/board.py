"""The drawing of a server: CPUs above, then PCIe switches, NICs, GPUs and NVLink, with the network below."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from aifabric_widgets import catalog
from aifabric_widgets.models import Server, server_paths
from aifabric_widgets.models.host.server import as_graph
from aifabric_widgets.panels._inside_the_server import links
from aifabric_widgets.ui import Diagram

Point = tuple[float, float]

SHARE = 0.7
"""Of the panel's width. The layout below needs it."""

_LEFT, _RIGHT, _MIDDLE = 4, 568, 286
_SWITCH_X = (77, 215, 357, 495)
_SOCKET_X = (146, 426)
_TOP_Y, _CPU_Y, _BUS_Y, _BRIDGE_Y, _SPARE_Y, _SWITCH_Y, _NIC_Y, _GPU_Y = 17, 33, 57, 71, 97, 125, 157, 200
_NVLINK_Y, _CASE_Y, _NETWORK_Y = 238, 263, 280
_HALF_SIZES = {"memory": (50, 9), "nic": (19, 10), "storage": (39, 9), "switch": (38, 11), "gpu": (21, 19)}
_COLORS = {"memory": "ghost", "nic": "network", "storage": "network", "switch": "ghost", "gpu": "compute"}
_TIPS = {
    "gpu": "A GPU, with its own memory",
    "nic": "A back-end NIC",
    "storage": "A front-end NIC, for storage",
    "switch": "A PCIe switch: traffic among its devices need not touch the CPU",
    "memory": "Host memory. With its socket it makes one NUMA node.",
}
# A link is drawn from the end that comes first here.
_OUTERMOST_FIRST = ("network", "storage NIC", "NIC", "GPU", "switch", "memory", "storage bridge", "bridge", "")


class Board:
    """Draws a server on a diagram. Paths are then lit on it, each given as the parts that it passes."""

    def __init__(self, diagram: Diagram, server: Server) -> None:
        self._diagram, self._server = diagram, server
        self._graph = as_graph(server)
        self._at = self._places()

    def draw(self, lit: Collection[str], notes: Sequence[str] = (), warned: Collection[int] = ()) -> None:
        """Parts that are `lit` stand out. `notes` go on the GPUs, in the warning colour for those `warned`."""
        self._draw_case()
        self._draw_sockets()
        self._draw_nvlink()
        for start, end, kind in self._graph.edges(data="kind"):
            if kind != "nvlink":
                self._stroke(self._wire(start, end), "wait", 2)
        for part, kind in self._graph.nodes(data="kind"):
            if kind == "nic":
                self._stroke(self._wire(part, "network"), "network", 1.5, alpha=0.35)
            if kind in _TIPS:
                self._draw_part(part, "storage" if part.startswith("storage") else kind, part in lit)
        for gpu, slot in enumerate(self._server.nic_slots):
            x = self._at[f"GPU {gpu}"][0]
            if notes:
                color = "bottleneck" if gpu in warned else "ink"
                self._diagram.text(x, _GPU_Y + 9, notes[gpu], color, size="small", bold=gpu in warned)
            else:
                self._draw_chips(x - 15, _GPU_Y + 9, (6, 9), "compute")
            if slot != "own_switch":
                self._draw_empty_slot(_SWITCH_X[gpu // 2] + 46 * _side(gpu))

    def light(self, parts: Sequence[str], color: str, *, width: float = 4, alpha: float = 1, pin: bool = False) -> None:
        """The legs of a copy through host memory lie side by side, so that a link crossed twice shows twice."""
        for leg, shift in self._legs(parts):
            points = [(x + shift, y + shift) for start, end in pairwise(leg) for x, y in self._wire(start, end)]
            self._stroke(points, color, min(width, 2.5) if shift else width, alpha, pin)
            if alpha == 1 and leg[-1] == "network":
                (x0, y0), (x, y) = points[-2:]
                self._diagram.arrow((x0, y0), (x, y + 6) if x == x0 else (x - 6, y), color, width=2.5)

    def mark(self, link: server_paths.Link) -> None:
        """Flag the narrowest link."""
        if link.kind == "forwarding":
            x, y = self._at[link.start if "bridge" in link.start else link.end]
        else:
            longest = max(pairwise(self._wire(link.start, link.end)), key=lambda ends: _length(*ends))
            x, y = ((a + b) / 2 for a, b in zip(*longest, strict=True))
            if link.kind == "port" and y > _NIC_Y:
                y = _CASE_Y
        self._diagram.dot(x, y, "bottleneck", size=15, tip=links.describe(link, self._server))
        self._diagram.text(x, y + 0.5, "!", "paper", size="small", bold=True)

    def _places(self) -> dict[str, Point]:
        at: dict[str, Point] = {}
        for socket, x in enumerate(_SOCKET_X):
            at[f"memory {socket}"] = (x + 42, _TOP_Y)
            at[f"storage NIC {socket}"] = (x - 53, _TOP_Y)
            at[f"storage bridge {socket}"] = (x - 53, _CPU_Y)
        for switch, x in enumerate(_SWITCH_X):
            at[f"bridge {switch}"], at[f"switch {switch}"] = (x, _BRIDGE_Y), (x, _SWITCH_Y)
        for gpu, slot in enumerate(self._server.nic_slots):
            (holder,) = self._graph[f"NIC {gpu}"]
            at[f"GPU {gpu}"] = (_SWITCH_X[gpu // 2] + 23 * _side(gpu), _GPU_Y)
            across, y = (46, _NIC_Y) if slot == "own_switch" else (42, _SPARE_Y)
            at[f"NIC {gpu}"] = (at[holder][0] + across * _side(gpu), y)
        return at

    def _legs(self, parts: Sequence[str]) -> list[tuple[list[str], float]]:
        whole = ["network"] * ("NIC" in parts[0]) + list(parts) + ["network"] * ("NIC" in parts[-1])
        stop = next((index for index, part in enumerate(whole) if part.startswith("memory")), None)
        return [(whole, 0)] if stop is None else [(whole[: stop + 1], -2.5), (whole[stop:], 2.5)]

    def _wire(self, start: str, end: str) -> list[Point]:
        """The corners of a link. A socket has no place of its own: all that it joins meets on one line."""
        if _rank(start) > _rank(end):
            return self._wire(end, start)[::-1]
        if start == "network":
            return self._cable(end)
        if start.startswith("socket"):
            return [(_SWITCH_X[1 + int(each[-1])], _BUS_Y) for each in (start, end)]
        x, y = self._at[start]
        if end.startswith("socket"):
            return [(x, y), (x, _BUS_Y)]
        if end == "NVSwitch":
            return [(x, y + 19), (x, _NVLINK_Y)]
        to_x, to_y = self._at[end]
        if end.startswith("GPU"):
            return [(x, y + 19), (x, _NVLINK_Y), (to_x, _NVLINK_Y), (to_x, y + 19)]
        if start.startswith("GPU"):
            inner = (x + to_x) / 2
            return [(inner, y - 19), (inner, to_y), (to_x, to_y)]
        if start.startswith("NIC") and end.startswith("bridge"):
            inner = (x + 2 * to_x) / 3
            return [(x, y), (inner, y), (inner, to_y), (to_x, to_y)]
        if start.startswith("NIC"):
            inner = x + (to_x - x) / 3
            return [(inner, y), (inner, to_y), (to_x, to_y)]
        return [(x, y), (to_x, to_y)]

    def _cable(self, nic: str) -> list[Point]:
        """From the network to a NIC's port."""
        x, y = self._at[nic]
        if nic.startswith("storage"):
            return [(x - 70, y), (x - 39, y)]
        side = _side(int(nic[-1]))
        if y == _NIC_Y:
            return [(x + 9 * side, _NETWORK_Y), (x + 9 * side, y)]
        return [(x + 26 * side, _NETWORK_Y), (x + 26 * side, y), (x, y)]

    def _stroke(self, points: Sequence[Point], color: str, width: float, alpha: float = 1, pin: bool = False) -> None:
        self._diagram.line([x for x, _ in points], [y for _, y in points], color, width=width, alpha=alpha, pin=pin)

    def _draw_case(self) -> None:
        diagram = self._diagram
        diagram.box(_LEFT, _RIGHT, 2, _CASE_Y, "card", alpha=0.6, outline="wait", behind=True)
        diagram.box(_LEFT, _RIGHT, _NETWORK_Y, diagram.height - 1, "network", alpha=0.18, behind=True)
        diagram.text(_MIDDLE, _NETWORK_Y + 12, "The back-end network, to other servers", size="small")

    def _draw_sockets(self) -> None:
        diagram = self._diagram
        for socket, x in enumerate(_SOCKET_X):
            tip = f"A CPU in its socket ({self._server.cpu})"
            diagram.box(x - 92, x + 92, _CPU_Y, _BRIDGE_Y, "grid", outline="ghost", tip=tip, behind=True)
            diagram.text(x - 5, _CPU_Y + 12, f"CPU {socket}", bold=True)
            self._stroke([(x - 69, _BUS_Y), (x + 69, _BUS_Y)], "wait", 2)
        for across, y in (place for part, place in self._at.items() if "bridge" in part):
            tip = "A host bridge: where PCIe enters the CPU"
            diagram.box(across - 17, across + 17, y - 3, y + 3, "ghost", tip=tip, behind=True)
        diagram.text(_SOCKET_X[1], _BRIDGE_Y + 9, "host bridges", "muted", size="small")
        diagram.text(_MIDDLE, _BUS_Y - 15, "socket link", "muted", size="small")

    def _draw_nvlink(self) -> None:
        diagram, name_at = self._diagram, (_SWITCH_X[-1], _NVLINK_Y + 10)
        gpu = catalog.gpu(self._server.gpu)
        if not self._server.nvlink or not gpu.nvlink_bytes_per_s or gpu.nvlink_domain == 1:
            diagram.text(*name_at, "no NVLink", "muted", size="small")
            return
        if gpu.nvlink_domain == 2:
            for middle in _SWITCH_X:
                diagram.box(
                    middle - 40, middle + 40, _NVLINK_Y - 7, _NVLINK_Y + 18, "nvlink", alpha=0.16, outline="nvlink"
                )
                diagram.text(middle, name_at[1], "bridge", "nvlink", size="small", bold=True)
            return
        name = "AMD's mesh" if gpu.mesh else "NVSwitch"
        edges = (_SWITCH_X[0] - 44, _SWITCH_X[-1] + 44, _NVLINK_Y - 7, _NVLINK_Y + 18)
        diagram.box(*edges, "nvlink", alpha=0.16, outline="nvlink", tip="It joins all eight GPUs", behind=True)
        diagram.text(*name_at, name, "nvlink", size="small", bold=True)
        for number in range(len(self._server.nic_slots)):
            x, y = self._at[f"GPU {number}"]
            self._stroke([(x, y + 19), (x, _NVLINK_Y - 7)], "nvlink", 9, alpha=0.35)

    def _draw_part(self, part: str, kind: str, lit: bool) -> None:
        (x, y), (across, down), color = self._at[part], _HALF_SIZES[kind], _COLORS[kind]
        edges, outline = (x - across, x + across, y - down, y + down), "ink" if lit and color == "ghost" else color
        self._diagram.box(*edges, "paper")
        self._diagram.box(*edges, color, alpha=0.2, outline=outline, width=2 if lit else 0.7, tip=_TIPS[kind])
        if kind == "memory":
            self._draw_chips(x - 46, y, (2.5, 12), "ghost")
        name = {"switch": "PCIe switch", "memory": "host memory", "storage": "storage NIC"}.get(kind, part)
        right, up = {"memory": (10, 0), "gpu": (0, 8)}.get(kind, (0, 0))
        self._diagram.text(x + right, y + 0.5 - up, name, "ink" if lit else "muted", size="small")

    def _draw_chips(self, left: float, y: float, size: Point, color: str) -> None:
        """A row of memory."""
        (wide, tall), lefts = size, [left + chip * (size[0] + 2) for chip in range(4)]
        self._diagram.box(lefts, [each + wide for each in lefts], y - tall / 2, y + tall / 2, color, alpha=0.6)

    def _draw_empty_slot(self, x: float) -> None:
        across, down = _HALF_SIZES["nic"]
        xs, ys = [x + across * side for side in (-1, 1, 1, -1, -1)], [_NIC_Y + down * up for up in (-1, -1, 1, 1, -1)]
        self._diagram.line(xs, ys, "ghost", width=1, dash="dotted")
        self._diagram.text(x, _NIC_Y, "empty", "muted", size="small")


def _side(gpu: int) -> int:
    """Of its PCIe switch: -1 is the left."""
    return 1 if gpu % 2 else -1


def _rank(part: str) -> int:
    return next(rank for rank, name in enumerate(_OUTERMOST_FIRST) if part.startswith(name))


def _length(start: Point, end: Point) -> float:
    return abs(complex(*start) - complex(*end))
