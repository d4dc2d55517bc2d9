"""A column for each leaf: the NICs that it serves, and its links down and up, each drawn as one bundle."""

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.figures.rail_topologies._sketch import RAIL_COLORS
from aifabric_widgets.models import loads, routing, wiring
from aifabric_widgets.panels._rail_topologies.spine_drawing import SPINE_Y, SWITCH_HEIGHT, draw_spines
from aifabric_widgets.ui import Diagram, shapes
from aifabric_widgets.ui._sketch import keep_flowing

WIDTH, HEIGHT = 820, 318
MOST_LEAVES = 16
FULL = 1.0001
"""A load above this is more than a link can carry, and is not rounding."""

_LEFT = 86
_LOAD_Y, _LEAF_Y, _NIC_TOP, _NIC_BOTTOM, _BAR_Y = 44, 130, 186, 234, 292
_BAR_SLOWDOWN = 4


def draw(step: loads.StepLoad, picture: Diagram) -> None:
    """The links are shown during the exchange that has the most to send."""
    network = step.network
    routed = max((routed for _, routed in step.exchanges), key=lambda routed: routed.ideal_time_s)
    leaves = min(network.leaves, MOST_LEAVES)
    pitch = (WIDTH - _LEFT) / leaves
    width = min(0.82 * pitch, 70)
    keep_flowing(picture)
    draw_spines(picture, network, _LEFT, pitch, leaves)
    for leaf in range(leaves):
        x = _LEFT + pitch * (leaf + 0.5)
        _draw_leaf(network, picture, leaf, x, width)
        _draw_nics(network, picture, leaf, x, width)
        if leaf in network.dead_leaves:
            continue
        if step.problem:
            shapes.cable(picture, (x, _NIC_TOP), (x, SPINE_Y if network.spines else _LEAF_Y))
        else:
            _draw_bundles(routed, picture, leaf, x, 0.75 * width)
    names = {_LEAF_Y: "leaves", (_NIC_TOP + _NIC_BOTTOM) / 2: "their NICs,\nby rail", _NIC_BOTTOM + 11: "in servers"}
    names |= {_LOAD_Y + 4: "load on the\nbusiest link", 88: "uplinks"} if network.spines else {}
    picture.text(0, list(names), list(names.values()), size="small", align="left", bold=True)
    if leaves < network.leaves:
        words = f"Only the first {leaves} of the {network.leaves} leaves are drawn."
        picture.text(WIDTH - 4, _NIC_BOTTOM + 30, words, "muted", size="small", align="right")
    _draw_time(step, picture)


def _draw_leaf(network: wiring.Network, picture: Diagram, leaf: int, x: float, width: float) -> None:
    is_dead = leaf in network.dead_leaves
    shapes.switch(picture, x, _LEAF_Y, "" if is_dead else str(leaf), width=width, height=SWITCH_HEIGHT)
    if is_dead:
        picture.text(x, [_LEAF_Y - 3, _LEAF_Y + 34], ["✕", "dead"], "bottleneck", bold=True)
    sets = {"dead_leaf": False} if is_dead else {"dead_leaf": True, "leaf": leaf}
    tip = f"{'Mend' if is_dead else 'Kill'} leaf {leaf}"
    picture.touch(f"Leaf {leaf}", x, _LEAF_Y, sets, width=width + 6, height=38, tip=tip)


def _draw_nics(network: wiring.Network, picture: Diagram, leaf: int, x: float, width: float) -> None:
    """A stripe for each rail that the leaf serves."""
    links = network.links
    servers, rails = map(np.unique, np.divmod(links.lower[(links.tier == 0) & (links.upper == leaf)], len(RAIL_COLORS)))
    if not servers.size:
        return
    edges = np.linspace(_NIC_TOP, _NIC_BOTTOM, rails.size + 1)
    alpha = 0.25 if leaf in network.dead_leaves else 1
    picture.box(x - width / 2, x + width / 2, edges[:-1], edges[1:], [RAIL_COLORS[rail] for rail in rails], alpha=alpha)
    name = {1: f"rail\n{rails[0]}", len(RAIL_COLORS): "all\nrails"}.get(rails.size, f"rails\n{rails[0]}-{rails[-1]}")
    picture.text(x, edges.mean(), name, "on_pale" if alpha == 1 else "muted", size="small", bold=True)
    span = f"{servers[0]}-{servers[-1]}"
    picture.text(x, _NIC_BOTTOM + 11, span if len(span) < 7 else f"{servers[0]}…", "muted", size="small")


def _draw_bundles(routed: routing.Routed, picture: Diagram, leaf: int, x: float, width: float) -> None:
    """A bundle is as wide as the traffic in it, and the leaf's traffic from its servers is the full width."""
    network = routed.network
    links, half = network.links, SWITCH_HEIGHT / 2
    down, up = (links.tier == 0) & (links.upper == leaf), (links.tier == 1) & (links.lower == leaf)
    arriving_bytes, rising_bytes = (routed.link_bytes[chosen, 0].sum() for chosen in (down, up))
    if not arriving_bytes:
        return
    _draw_bundle(picture, x, _NIC_TOP, _LEAF_Y + half, width, 1, "network")
    if not network.spines:
        return
    load = routed.link_bytes[up].max() / (routed.ideal_time_s * units.bytes_per_s(network.link_gbps))
    color = "bottleneck" if load > FULL else "spine" if load else "muted"
    picture.text(x, _LOAD_Y, f"{load:.0%}" if load else "idle", color, size="small", bold=load > FULL)
    shapes.cable(picture, (x, SPINE_Y + half), (x, _LOAD_Y - 8), width=1)
    if rising_bytes:
        _draw_bundle(picture, x, _LEAF_Y - half, _LOAD_Y + 9, width, rising_bytes / arriving_bytes, color)
    else:
        shapes.cable(picture, (x, _LEAF_Y - half), (x, _LOAD_Y + 9), width=1)


def _draw_bundle(picture: Diagram, x: float, start: float, end: float, width: float, share: float, color: str) -> None:
    half = max(width * share, 2) / 2
    picture.box(x - half, x + half, end, start, color, alpha=0.35 if half > 2 else 0.8)
    picture.stream([(x, start - 4), (x, end + 4)], max(0.8 * share, 0.15), color)


def _draw_time(step: loads.StepLoad, picture: Diagram) -> None:
    picture.text(0, _BAR_Y, "time spent\nsending", size="small", align="left", bold=True)
    if step.problem:
        picture.text(_LEFT + 4, _BAR_Y, "Some data never arrives, so the job stops.", "bottleneck", align="left")
        return
    # The NICs' own time is the same on every wiring, so the scale holds still while the wiring changes.
    slowdown = step.time_s / step.ideal_time_s
    ideal_width = (WIDTH - _LEFT - 8) / max(_BAR_SLOWDOWN, slowdown)
    edges = _LEFT + 4 + ideal_width * np.array([0, min(1, slowdown), slowdown])
    picture.box(edges[:2], edges[1:], _BAR_Y - 13, _BAR_Y + 13, ["network", "bottleneck"], alpha=[0.45, 1])
    picture.box(edges[0], edges[2], _BAR_Y - 13, _BAR_Y + 13, "paper", alpha=0, pin=True)
    best = units.format_time(step.ideal_time_s)
    picture.text(
        edges[0] + 6, _BAR_Y, f"{best} at the NICs' speed" if ideal_width > 175 else best, size="small", align="left"
    )
    if slowdown > FULL:
        words, fits = f"+ {units.format_time(step.time_s - step.ideal_time_s)} of waiting", edges[2] - edges[1] > 160
        picture.text(
            edges[1 if fits else 2] + 6, _BAR_Y, words, "paper" if fits else "bottleneck", align="left", bold=True
        )
    else:
        picture.text(edges[2] + 6, _BAR_Y, "and no waiting for the fabric", "muted", align="left")
