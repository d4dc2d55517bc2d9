"""Servers as columns and rails as rows, with each leaf's cables drawn as one bundle, and a path over them."""

import numpy as np

from aifabric_widgets.figures.rail_topologies._sketch import RAIL_COLORS
from aifabric_widgets.models import routing, wiring
from aifabric_widgets.panels._rail_topologies.spine_drawing import SPINE_Y, SWITCH_HEIGHT, draw_spines
from aifabric_widgets.ui import Diagram, shapes
from aifabric_widgets.ui._canvas import Point
from aifabric_widgets.ui._sketch import keep_flowing

SERVERS, RAILS = 16, 4
WIDTH, HEIGHT = 820, 318

_LEFT = 44
_PITCH = (WIDTH - _LEFT) / SERVERS
_LEAF_Y, _SERVER_TOP, _SERVER_BOTTOM = 72, 102, 296
_HALF_GPU, _HALF_SWITCH = 10, SWITCH_HEIGHT / 2
_GPU_X = _LEFT + _PITCH * (np.arange(SERVERS * RAILS) // RAILS + 0.5)
_GPU_Y = 122 + 42.0 * (np.arange(SERVERS * RAILS) % RAILS)
_BUNDLE_DROP = 19


def draw(path: routing.Path, picture: Diagram) -> None:
    network = path.network
    keep_flowing(picture)
    draw_spines(picture, network, _LEFT, (WIDTH - _LEFT) / network.leaves, network.leaves)
    _draw_servers(network, picture)
    for leaf in range(network.leaves):
        _draw_leaf(network, picture, leaf)
    _draw_path(path, picture)
    _name_gpus(path, picture)
    _offer_gpus(path, picture)


def _leaf_x(network: wiring.Network, leaf: int) -> float:
    return _LEFT + (WIDTH - _LEFT) * (leaf + 0.5) / network.leaves


def _draw_servers(network: wiring.Network, picture: Diagram) -> None:
    xs = _GPU_X[::RAILS]
    picture.box(xs - 18, xs + 18, _SERVER_TOP, _SERVER_BOTTOM, "card", outline="wait", behind=True)
    picture.text(xs, _SERVER_BOTTOM - 9, [str(server) for server in range(SERVERS)], "muted", size="small")
    picture.text(0, _SERVER_BOTTOM - 9, "server", "muted", size="small", align="left")
    picture.text(0, _GPU_Y[:RAILS], [f"rail {rail}" for rail in range(RAILS)], size="small", align="left", bold=True)
    edges = _GPU_X - _HALF_GPU, _GPU_X + _HALF_GPU, _GPU_Y - _HALF_GPU, _GPU_Y + _HALF_GPU
    picture.box(*edges, RAIL_COLORS[:RAILS] * SERVERS, rounded=True)
    if network.fabric.wiring == "rail_optimized":
        per_unit = network.part.leaf_down_ports
        for unit, first in enumerate(range(0, SERVERS, per_unit)):
            left, right = xs[first] - 18, xs[first + per_unit - 1] + 18
            picture.line([left, left, right, right], _SERVER_BOTTOM + np.array([3, 7, 7, 3]), "muted", width=1.2)
            picture.text((left + right) / 2, HEIGHT - 6, f"unit {unit}", size="small", bold=True)


def _draw_leaf(network: wiring.Network, picture: Diagram, leaf: int) -> None:
    links, x = network.links, _leaf_x(network, leaf)
    gpus = links.lower[(links.tier == 0) & (links.upper == leaf)]
    rails = np.unique(gpus % RAILS)
    plane = leaf // network.part.leaves if network.fabric.wiring == "multi_plane" else 0
    color, drop = RAIL_COLORS[rails[0]] if rails.size == 1 else "ghost", _BUNDLE_DROP + 5 * plane
    shapes.switch(picture, x, _LEAF_Y, f"leaf {leaf}", width=60, height=SWITCH_HEIGHT)
    if rails.size == 1:
        picture.box(x - 27, x + 27, _LEAF_Y + 5, _LEAF_Y + 12, color)
    if network.spines:
        shapes.cable(picture, (x, _LEAF_Y), (x, SPINE_Y), width=3)
    picture.line([x, x], [_LEAF_Y, _GPU_Y[rails[-1]] + drop], color, width=3)
    for rail in rails:
        # One stroke runs along the bundle, and up to each GPU and back.
        xs, y = _GPU_X[gpus[gpus % RAILS == rail]] + 5 * plane, _GPU_Y[rail]
        picture.line(np.repeat(xs, 3), np.tile([y + drop, y, y + drop], xs.size), color, width=2.5)


def _way_up(network: wiring.Network, gpu: int, leaf: int, shift: float) -> list[Point]:
    x, y, leaf_x = _GPU_X[gpu], _GPU_Y[gpu], _leaf_x(network, leaf) + shift
    return [(x, y + _HALF_GPU), (x, y + _BUNDLE_DROP), (leaf_x, y + _BUNDLE_DROP), (leaf_x, _LEAF_Y + _HALF_SWITCH)]


def _draw_path(path: routing.Path, picture: Diagram) -> None:
    network, stops = path.network, path.stops
    legs: list[tuple[list[Point], str]] = []
    way_out = stops[0][1] if stops else path.source if path.problem else path.target
    if way_out != path.source:
        x, start, end = _GPU_X[path.source], _GPU_Y[path.source], _GPU_Y[way_out]
        legs.append(([(x - 10, start), (x - 19, start), (x - 19, end), (x - 10, end)], "nvlink"))
    if path.problem:
        leaf = int(network.links.upper[path.source])
        legs.append((_way_up(network, path.source, leaf, 0), "bottleneck"))
        picture.text(_leaf_x(network, leaf), _LEAF_Y - 25, "✕ dead end", "bottleneck", bold=True)
    elif stops:
        first, last = stops[1][1], stops[-2][1]
        # Two ways in one bundle are drawn side by side.
        shift = np.copysign(5, _GPU_X[way_out] - _GPU_X[path.target]) * (first == last)
        legs.append((_way_up(network, way_out, first, shift), "network"))
        legs.append((_way_up(network, path.target, last, -shift)[::-1], "network"))
        if first != last:
            up, down, low, high = _leaf_x(network, first), _leaf_x(network, last), _LEAF_Y - _HALF_SWITCH, SPINE_Y + 12
            legs.append(([(up, low), (up, high), (down, high), (down, low)], "spine"))
    for points, color in legs:
        xs, ys = np.transpose(points)
        picture.line(xs, ys, "paper", width=7)
        picture.line(xs, ys, color, width=3.5, pin=True)
        if not path.problem:
            picture.stream(points, 0.5, color)


def _name_gpus(path: routing.Path, picture: Diagram) -> None:
    ends = {path.target: "to", path.source: "from"}
    xs, ys = _GPU_X[list(ends)], _GPU_Y[list(ends)]
    picture.box(xs - 17, xs + 17, ys - 11, ys + 11, "ink")
    names = [ends.get(gpu, str(gpu % RAILS)) for gpu in range(SERVERS * RAILS)]
    colors = ["paper" if gpu in ends else "on_pale" for gpu in range(SERVERS * RAILS)]
    picture.text(_GPU_X, _GPU_Y + 1, names, colors, size="small")


def _offer_gpus(path: routing.Path, picture: Diagram) -> None:
    """A click chooses the receiver, and the last receiver becomes the sender. So two clicks choose a pair."""
    sender = dict(zip(("from_server", "from_gpu"), divmod(path.target, RAILS), strict=True))
    for gpu in (gpu for gpu in range(SERVERS * RAILS) if gpu != path.target):
        server, rail = divmod(gpu, RAILS)
        sets = {**sender, "to_server": server, "to_gpu": rail}
        picture.touch(f"Server {server}, GPU {rail}", _GPU_X[gpu], _GPU_Y[gpu], sets)
