"""The drawing of a whole server, which the lesson builds up and its panels light."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from aifabric_widgets import catalog
from aifabric_widgets.figures.inside_the_server import _layout, _links, _parts
from aifabric_widgets.figures.inside_the_server._layout import Layout
from aifabric_widgets.models import Server, server_paths
from aifabric_widgets.ui import Diagram, _sketch, shapes

_FULL_STREAM_GBPS = 480
_LEG_SHIFT = 5


class Board:
    """Draws a server on a diagram. Paths are then lit on it, each given as the parts that it passes."""

    def __init__(self, diagram: Diagram, server: Server) -> None:
        self._diagram, self._server = diagram, server
        self.layout = Layout(server)

    def draw(self, parts: Collection[str] | None = None, notes: Mapping[str, str] | None = None) -> None:
        """Only these `parts`, or all but those for storage. `notes` go under the names of GPUs."""
        graph, diagram = self.layout.graph, self._diagram
        # Not `graph.subgraph`, whose order can differ from one process to the next.
        shown, wanted = graph.copy(), self.usual_parts() if parts is None else parts
        shown.remove_nodes_from(set(graph) - set(wanted))
        diagram.box(1, _layout.WIDTH - 1, 2, _layout.CASE_Y, "card", alpha=0.6, outline="wait", behind=True)
        _parts.network(diagram, 1, _layout.WIDTH - 1, _layout.NETWORK_Y, "the back-end network, to other servers")
        for start, end, kind in shown.edges(data="kind"):
            if kind != "nvlink":
                shapes.cable(diagram, *self.layout.wire(start, end))
        for part, kind in sorted(shown.nodes(data="kind")):
            self._draw_part(part, kind, (notes or {}).get(part, ""))
        if "socket 1" in shown:
            diagram.text(_layout.WIDTH / 2, _layout.BUS_Y - 15, "socket link", size="small")
        if any(kind == "nvlink" for _, _, kind in shown.edges(data="kind")):
            self._draw_nvlink()

    def usual_parts(self) -> list[str]:
        return [part for part in self.layout.graph if not part.startswith("storage")]

    def light(self, parts: Sequence[str], color: str, gbps: ArrayLike | None = None, *, pin: bool = False) -> None:
        """With `gbps`, which may differ in each frame, packets flow along the path."""
        for leg, shift in _legs(parts):
            for stretch in self.layout.stretches(leg):
                points = [(x + shift, y + shift) for x, y in stretch]
                xs, ys = np.transpose(points)
                self._diagram.line(xs, ys, color, width=7, alpha=0.35, pin=pin)
                if gbps is not None:
                    self._diagram.stream(points, np.minimum(np.divide(gbps, _FULL_STREAM_GBPS), 1), color)

    def mark(self, link: server_paths.Link) -> None:
        """Flag the narrowest link."""
        if link.kind == "forwarding":
            x, y = self.layout.at[link.start if "bridge" in link.start else link.end][0], _layout.BUS_Y
        else:
            longest = max(pairwise(self.layout.wire(link.start, link.end)), key=lambda ends: math.dist(*ends))
            x, y = np.mean(longest, axis=0)
            if link.kind == "port" and y > _layout.NIC_Y:
                y = _layout.CASE_Y
        # Drawn as moving marks, so that packets pass under the flag.
        with self._diagram.moving():
            self._diagram.dot(x, y, "bottleneck", size=17, tip=_links.describe(link, self._server))
            self._diagram.text(x, y + 0.5, "!", "paper", size="small", bold=True)

    def offer_slots(self, control: str, values: Sequence[str]) -> None:
        """Let NIC 0 be dragged to each slot. `values` are the menu's first options, one for each of the slots."""
        slots = dict(zip(values, _links.SLOTS, strict=True))
        for value, slot in slots.items():
            moved = _with_nic_0(slot)
            if moved.at["NIC 0"] not in self.layout.at.values():
                (x, y), (holder,) = moved.at["NIC 0"], moved.graph["NIC 0"]
                xs, ys = np.transpose(moved.wire("NIC 0", holder))
                self._diagram.line(xs, ys, "ghost", width=1.5, dash="dotted")
                self._diagram.text(x, y, "slot", "muted", size="small")
                width, height = _layout.NIC_SIZE
                name = f"Put NIC 0 {_links.SLOTS[slot][0].lower()}{_links.SLOTS[slot][1:]}"
                self._diagram.touch(name, x, y, {control: value}, width=width, height=height)

        def grip(value: str) -> _layout.Point:
            x, y = _with_nic_0(slots.get(value, "own_switch")).at["NIC 0"]
            return x - 14, y - 17

        self._diagram.handle(
            "Drag NIC 0",
            control,
            lambda value: grip(value)[0],
            lambda value: grip(value)[1],
            within=(0, len(slots) - 1),
        )

    def _draw_part(self, part: str, kind: str, note: str) -> None:
        diagram = self._diagram
        if kind == "socket":
            self._draw_cpu(int(part[-1]))
        if part not in self.layout.at or part.startswith("storage bridge"):
            return
        x, y = self.layout.at[part]
        if kind == "gpu":
            shapes.gpu(diagram, x, y, f"{part}\n{note}" if note else part, size=_layout.GPU_SIZE)
        elif kind == "nic":
            name, width = ("storage NIC", 80) if part.startswith("storage") else (part, _layout.NIC_SIZE[0])
            shapes.nic(diagram, x, y, name, width=width)
            shapes.cable(diagram, *self.layout.wire(part, "network"), width=1)
        elif kind == "switch":
            shapes.switch(diagram, x, y, "PCIe switch", width=_layout.SWITCH_SIZE[0])
        elif kind == "bridge":
            _sketch.block(diagram, x, y, "host bridge", _layout.BRIDGE_SIZE, tip="Where PCIe enters the CPU")
        else:
            _sketch.block(diagram, x, y, "host memory", (100, 20), tip="The CPU's own memory")

    def _draw_cpu(self, socket: int) -> None:
        x, half = _layout.SOCKET_X[socket], _layout.CPU_WIDTH / 2
        edges = (x - half, x + half, _layout.CPU_Y, _layout.BRIDGE_Y)
        self._diagram.box(*edges, "grid", outline="ghost", tip=f"A {self._server.cpu} CPU", behind=True)
        self._diagram.text(x - 15, _layout.CPU_Y + 11, f"CPU {socket}", bold=True)
        shapes.cable(self._diagram, *((each, _layout.BUS_Y) for each in _layout.SWITCH_X[2 * socket :][:2]))

    def _draw_nvlink(self) -> None:
        gpu, y = catalog.gpu(self._server.gpu), _layout.NVLINK_Y
        first, last = _layout.SWITCH_X[0], _layout.SWITCH_X[-1]
        if gpu.nvlink_domain == 2:
            name, spans = "bridge", [(x, x) for x in _layout.SWITCH_X]
        else:
            name, spans = "AMD's mesh" if gpu.mesh else "NVSwitch", [(first, last)]
        for left, right in spans:
            self._diagram.box(left - 44, right + 44, y - 6, y + 19, "nvlink", alpha=0.16, outline="nvlink", behind=True)
            self._diagram.text(right, y + 11, name, "nvlink", size="small", bold=True)
        for x, gpu_y in (place for part, place in self.layout.at.items() if part.startswith("GPU")):
            self._diagram.line([x, x], [gpu_y, y - 6], "nvlink", width=12, alpha=0.35)


@cache
def _with_nic_0(slot: str) -> Layout:
    return Layout(Server(nic_slots=[slot]))


def _legs(parts: Sequence[str]) -> list[tuple[list[str], float]]:
    """The legs of a copy through host memory lie side by side, so that a link crossed twice shows twice."""
    whole = ["network"] * ("NIC" in parts[0]) + list(parts) + ["network"] * ("NIC" in parts[-1])
    stop = next((index for index, part in enumerate(whole) if part.startswith("memory")), None)
    return [(whole, 0)] if stop is None else [(whole[: stop + 1], _LEG_SHIFT), (whole[stop:], -_LEG_SHIFT)]
