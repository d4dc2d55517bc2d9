"""What the figures share: the rails' colours, and a fabric that is small enough to show every cable."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from aifabric_widgets.models import Cluster, Fabric, routing, wiring
from aifabric_widgets.ui import Diagram, shapes
from aifabric_widgets.ui._canvas import Point

RAIL_COLORS = tuple(f"origin{number}" for number in (0, 3, 4, 7, 5, 6, 2, 1))
RAILS, RADIX = 4, 8

_Stop = tuple[str, int]
_HALF_HEIGHTS = {"spine": 14, "leaf": 14, "nic": 9}


def flow(picture: Diagram, *points: Point, color: str = "network", rate: float = 0.6) -> None:
    """A cable that is in use."""
    xs, ys = np.transpose(points)
    picture.line(xs, ys, color, width=2.5)
    picture.stream(points, rate, color)


def small_network(name: str, servers: int, *, pxn: bool = False) -> wiring.Network:
    return wiring.build(Cluster(nodes=servers, gpus_per_node=RAILS), Fabric(name, radix=RADIX, pxn=pxn))


@dataclass(frozen=True)
class Sketch:
    """Spines at `top`, leaves under them, and servers a further `drop` below."""

    picture: Diagram
    network: wiring.Network
    left: float = 0
    width: float = 640
    top: float = 18
    drop: float = 90

    def draw(self) -> None:
        self._draw_cables()
        self._draw_switches()
        self._draw_servers()

    def place(self, kind: str, number: int) -> Point:
        if kind != "nic":
            count = self.network.leaves if kind == "leaf" else self.network.spines
            return self.left + self.width * (number + 0.5) / count, self.top + 72 * (kind == "leaf")
        server, rail = divmod(number, RAILS)
        across = server + 0.5 + 0.22 * (rail - (RAILS - 1) / 2)
        return self.left + self._server_width * across, self.top + 72 + self.drop

    def follow(self, source: int, target: int, *, seed: int = 0) -> routing.Path:
        """Sends packets along the path that the model gives."""
        path = routing.path(self.network, source, target, seed=seed)
        for one, other in pairwise(path.stops):
            flow(self.picture, *self._ends(one, other), color="spine" if "spine" in (one[0], other[0]) else "network")
        return path

    def _draw_cables(self) -> None:
        links = self.network.links
        bundles = Counter(zip(links.tier.tolist(), links.lower.tolist(), links.upper.tolist(), strict=True))
        for (tier, lower, upper), cables in bundles.items():
            kinds = ("leaf", "spine") if tier else ("nic", "leaf")
            xs, ys = np.transpose(self._ends((kinds[0], lower), (kinds[1], upper)))
            for shift in 7 * (np.arange(cables) - (cables - 1) / 2):
                self.picture.line(xs + shift, ys, "wait" if tier else RAIL_COLORS[lower % RAILS], width=1.6 - tier / 2)

    def _draw_switches(self) -> None:
        for kind, count in (("leaf", self.network.leaves), ("spine", self.network.spines)):
            for number in range(count):
                is_a_rails = kind == "leaf" and self.network.fabric.wiring != "top_of_rack"
                x, y = self.place(kind, number)
                shapes.switch(self.picture, x, y, f"leaf {number}" if kind == "leaf" else kind, width=60, height=28)
                if is_a_rails:
                    self.picture.box(x - 27, x + 27, y + 5, y + 12, RAIL_COLORS[number % RAILS])

    @property
    def _server_width(self) -> float:
        return self.width / self.network.cluster.nodes

    def _ends(self, one: _Stop, other: _Stop) -> tuple[Point, Point]:
        (x0, y0), (x1, y1) = self.place(*one), self.place(*other)
        down = 1 if y1 > y0 else -1
        return (x0, y0 + down * _HALF_HEIGHTS[one[0]]), (x1, y1 - down * _HALF_HEIGHTS[other[0]])

    def _draw_servers(self) -> None:
        picture, servers, pitch = self.picture, self.network.cluster.nodes, self._server_width
        xs, ys = np.transpose([self.place("nic", gpu) for gpu in range(servers * RAILS)])
        middles, half = xs.reshape(servers, RAILS).mean(axis=1), min(0.1 * pitch, 11)
        edges = middles - 0.47 * pitch, middles + 0.47 * pitch, ys[0] - 14, ys[0] + 32
        picture.box(*edges, "card", outline="wait", behind=True)
        picture.text(middles, ys[0] + 22, [f"server {each}" for each in range(servers)], "muted", size="small")
        picture.box(xs - half, xs + half, ys - 9, ys + 9, RAIL_COLORS[:RAILS] * servers, rounded=True)
        picture.text(xs, ys + 1, [str(rail) for rail in range(RAILS)] * servers, "on_pale", size="small")
