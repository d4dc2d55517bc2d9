"""How often a ring leaves its leaf, and what that costs."""

import numpy as np

from aifabric_widgets.figures.rail_topologies._sketch import flow
from aifabric_widgets.models import Cluster, Fabric, Job, loads, wiring
from aifabric_widgets.models._arrays import Indices
from aifabric_widgets.ui import Axis, Chart, Diagram, Figure, shapes
from aifabric_widgets.ui._sketch import keep_flowing

_SERVERS = 64


def collision() -> Figure:
    """Two flows that the hash puts on one uplink. It is a sketch."""

    def draw(picture: Diagram) -> None:
        keep_flowing(picture)
        shapes.switch(picture, 230, 92, "leaf", width=70, height=150)
        for row, (y, words) in enumerate(((44, "A and B share this uplink"), (92, "idle"), (140, "C is alone"))):
            shapes.nic(picture, 40, y, f"flow {'ABC'[row]}", width=64)
            shapes.switch(picture, 596, y, "spine")
            shapes.cable(picture, (265, y), (558, y))
            flow(picture, (76, y), (192, y), rate=1 if row == 2 else 0.5)
            picture.text(134, y - 15, "400 Gb/s" if row == 2 else "only 200 Gb/s", size="small", bold=row < 2)
            picture.text(410, y - 16, words, "bottleneck" if row == 0 else "muted", bold=row == 0)
        flow(picture, (268, 44), (555, 44), color="bottleneck", rate=1)
        flow(picture, (268, 140), (555, 140), color="spine", rate=1)

    return Figure(
        "The leaf has a 400G uplink for every flow. But the hash has put two flows on one, so each gets half.",
        draw,
        alt="Three flows enter a leaf with three uplinks. Two flows share one uplink, and another uplink is idle.",
        height=172,
        moves=True,
    )


def _network(name: str, routing: str = "ecmp") -> wiring.Network:
    return wiring.build(Cluster(nodes=_SERVERS), Fabric(name, routing=routing))


def _leaf_of_rail_0(name: str) -> Indices:
    """For each server."""
    network = _network(name)
    leaves: Indices = network.links.upper[network.links.tier == 0]
    return leaves[:: network.cluster.nics_per_node]


def ring_on_racks() -> Figure:
    """The start of one ring, with top-of-rack wiring."""

    def draw(picture: Diagram) -> None:
        keep_flowing(picture)
        leaf = _leaf_of_rail_0("top_of_rack")[:13]
        xs = 26 + 46 * np.arange(leaf.size) + 12 * leaf
        shapes.switch(picture, 320, 16, "spines", width=630, height=28)
        for number in range(leaf[-1]):
            shapes.switch(picture, xs[leaf == number].mean(), 84, f"leaf {number}", width=176, height=28)
        shapes.switch(picture, xs[-1], 84, "…", width=40, height=28)
        picture.box(xs[:-1] - 18, xs[:-1] + 18, 142, 168, "card", outline="muted", rounded=True)
        picture.text(xs, 155, [*map(str, range(leaf.size - 1)), "…"])
        picture.text(8, 181, "servers, in the order of the ring", "muted", size="small", align="left")
        for server in range(leaf.size - 1):
            start, end = xs[server] + 8, xs[server + 1] - 8
            if leaf[server] == leaf[server + 1]:
                flow(picture, (start, 140), (start, 102), (end, 102), (end, 140), rate=0.35)
            else:
                flow(picture, (start, 140), (start, 34), (end, 34), (end, 140), color="spine", rate=0.35)

    return Figure(
        "With four servers on a leaf, three flows turn round at the leaf (amber). The fourth needs a spine (purple).",
        draw,
        alt="Twelve servers under three leaves. Each sends to the next, and every fourth flow goes up to the spines.",
        height=190,
        moves=True,
    )


def _draw_ring(picture: Diagram, x: float, title: str, name: str, order: Indices) -> None:
    leaf = _leaf_of_rail_0(name)
    group = np.unique(leaf, return_inverse=True)[1]
    slots = np.arange(_SERVERS) + 1.5 * group + 1.25
    turn = np.exp(2j * np.pi * (slots / (_SERVERS + 1.5 * (group.max() + 1)) - 0.25))
    places, outside = (complex(x, 152) + radius * turn for radius in (100, 112))
    following = np.roll(order, -1)
    rises = leaf[order] != leaf[following]
    for each in range(group.max() + 1):
        picture.line(outside[group == each].real, outside[group == each].imag, "muted", width=6)
    for start, end, by_spine in zip(places[order], places[following], rises, strict=True):
        way = np.array([start, end])
        if by_spine and abs(end - start) < 30:
            way = np.insert(way, 1, way.mean() + 0.24 * (complex(x, 152) - way.mean()))
        picture.line(way.real, way.imag, "spine" if by_spine else "network", width=1.4 if way.size == 2 else 3)
    picture.dot(places.real, places.imag, "compute", size=4.5)
    picture.text(x, 12, title, size="large", bold=True)
    picture.text(x, 284, f"{rises.sum()} of {_SERVERS} flows need a spine: {rises.mean():.0%}", "spine", bold=True)


def ring_exits() -> Figure:
    """One ring of 64 servers, on each of two wirings."""

    def draw(picture: Diagram) -> None:
        for x, title, name in ((160, "Top-of-rack", "top_of_rack"), (480, "Rail-optimized", "rail_optimized")):
            _draw_ring(picture, x, title, name, np.arange(_SERVERS))
            leaf = _leaf_of_rail_0(name)
            picture.text(x, 152, f"{(leaf == leaf[0]).sum()} servers\non each leaf")

    return Figure(
        "Each dot is a server, and each grey arc is a leaf. The ring needs a spine (purple) only between two arcs.",
        draw,
        alt="Two rings of 64 servers. With top-of-rack wiring 16 flows need a spine, and with rails only 2 do.",
        height=296,
    )


def shuffled_ring() -> Figure:
    """The same rails, with the servers listed in order and at random."""

    def draw(picture: Diagram) -> None:
        _draw_ring(picture, 160, "Listed in order", "rail_optimized", np.arange(_SERVERS))
        _draw_ring(picture, 480, "Listed at random", "rail_optimized", np.random.default_rng(0).permutation(_SERVERS))

    return Figure(
        "Both clusters have the same rails. On the right, the ring keeps jumping between the two leaves of its rail.",
        draw,
        alt="In order, 2 of a ring's 64 flows need a spine. In random order the ring criss-crosses, and 36 do.",
        height=296,
    )


def ring_times() -> Figure:
    """How long the rings take, by wiring and routing."""
    cases = {
        "Top-of-rack, ECMP": ("top_of_rack", "ecmp"),
        "Rails, ECMP": ("rail_optimized", "ecmp"),
        "Top-of-rack, spraying": ("top_of_rack", "spray"),
        "Rails, spraying": ("rail_optimized", "spray"),
    }

    def draw(chart: Chart) -> None:
        for row, case in enumerate(cases.values()):
            step = loads.route_step(Job("Llama 3 8B", data=8 * _SERVERS), _network(*case))
            ideal_ms, whole_ms = 1e3 * step.ideal_time_s, 1e3 * step.time_s
            chart.box([0, ideal_ms], [ideal_ms, whole_ms], row - 0.32, row + 0.32, ["network", "bottleneck"])
            chart.text(whole_ms + 3, row, f"{whole_ms:.0f} ms", align="left", bold=True)
            if whole_ms > 1.5 * ideal_ms:
                chart.text((ideal_ms + whole_ms) / 2, row, "lost to collisions", "paper", bold=True)

    rows = Axis("", 3.5, -0.5, ticks=dict(enumerate(cases)), grid=False)
    return Figure(
        "Rails and spraying are two cures for the same trouble. Either one lets these rings run at the NICs' speed.",
        draw,
        alt="Top-of-rack with ECMP takes 240 ms. With rails, with spraying or with both, the time is 80 ms.",
        canvas=Chart("", Axis("Time for the all-reduce (ms)", 0, 280), rows, height=190),
    )
