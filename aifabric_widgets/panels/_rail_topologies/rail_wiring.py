from itertools import pairwise
from typing import Any

import numpy as np

from aifabric_widgets._amounts import counted
from aifabric_widgets.models import Cluster, Fabric, routing, wiring
from aifabric_widgets.panels import _fabric_drawing
from aifabric_widgets.panels._fabric_words import WIRING_MENU
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls

_SERVERS, _RAILS, _RADIX = 16, 4, 16
_RAIL_COLORS = ("origin0", "origin3", "origin4", "origin7")
_Y = {"spine": 24, "leaf": 112, "nic": 238}
_HALF_HEIGHT = 10
_NVLINK_Y = 262
_GPU_PITCH = 10.6

_Stop = tuple[str, int]


def rail_wiring(**start: Any) -> Panel:
    """How is it wired?"""
    across = {"wiring": "rail_optimized", "to_gpu": 3}
    return Panel(
        "How is it wired?",
        controls={
            "wiring": controls.menu("Wiring", WIRING_MENU, "top_of_rack"),
            "from_server": controls.count("From server", 0, _SERVERS - 1, 1),
            "from_gpu": controls.count("From its GPU", 0, _RAILS - 1, 0),
            "pxn": controls.switch("Relay over NVLink (PXN)"),
            "to_server": controls.count("To server", 0, _SERVERS - 1, 6),
            "to_gpu": controls.count("To its GPU", 0, _RAILS - 1, 0),
        },
        scenarios={
            "Along a rail": {"wiring": "rail_optimized"},
            "Across rails": across,
            "Across rails, with PXN": {**across, "pxn": True},
            "No spines, no PXN": {**across, "wiring": "rail_only"},
        },
        model=_model,
        canvases=[Diagram(f"{_SERVERS} servers of {_RAILS} GPUs, and switches of {_RADIX} ports")],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(from_server: int, from_gpu: int, to_server: int, to_gpu: int, pxn: bool, **choice: str) -> object:
    cluster = call(Cluster, nodes=_SERVERS, gpus_per_node=_RAILS)
    network = call(wiring.build, cluster, call(Fabric, choice["wiring"], radix=_RADIX, pxn=pxn))
    return call(routing.path, network, source=from_server * _RAILS + from_gpu, target=to_server * _RAILS + to_gpu)


def _draw(path: routing.Path, diagram: Diagram) -> None:
    network = path.network
    server_x = (np.arange(_SERVERS) + 0.5) * diagram.width / _SERVERS
    x = {"nic": (server_x[:, None] + (np.arange(_RAILS) - (_RAILS - 1) / 2) * _GPU_PITCH).ravel()}
    x |= {
        kind: row.x
        for kind, row in zip(("leaf", "spine"), _fabric_drawing.rows(network, 0, diagram.width), strict=False)
    }
    _draw_cables(network, diagram, x)
    _draw_servers(diagram, server_x, x["nic"])
    _draw_switches(path, diagram, x)
    _draw_path(path, diagram, x)
    for rail, color in enumerate(_RAIL_COLORS):
        diagram.key(f"rail {rail}", color)
    for label, color in (("path on NVLink", "nvlink"), ("through a NIC", "network"), ("through a spine", "spine")):
        diagram.key(label, color, "solid")


def _cable(x: dict[str, Any], one: _Stop, other: _Stop) -> tuple[list[float], list[float]]:
    (lower, a), (upper, b) = sorted((one, other), key=lambda stop: -_Y[stop[0]])
    return [x[lower][a], x[upper][b]], [_Y[lower] - _HALF_HEIGHT, _Y[upper] + _HALF_HEIGHT]


def _draw_cables(network: wiring.Network, diagram: Diagram, x: dict[str, Any]) -> None:
    links = network.links
    for tier, lower, upper in sorted(set(zip(links.tier, links.lower, links.upper, strict=True))):
        if tier:
            diagram.line(*_cable(x, ("leaf", lower), ("spine", upper)), "wait", width=1)
        else:
            diagram.line(*_cable(x, ("nic", lower), ("leaf", upper)), _RAIL_COLORS[lower % _RAILS], width=1.1)


def _draw_servers(diagram: Diagram, server_x: Any, gpu_x: Any) -> None:
    y, half = _Y["nic"], _RAILS * _GPU_PITCH / 2 + 1.5
    diagram.box(server_x - half, server_x + half, y - 13, 288, "card", outline="wait", behind=True)
    diagram.text(server_x, 279, [f"{server}" for server in range(_SERVERS)], "muted", size="small")
    for middle in server_x:
        diagram.line([middle - half + 6, middle + half - 6], [_NVLINK_Y] * 2, "wait", width=3)
    tips = [f"Server {gpu // _RAILS}, GPU {gpu % _RAILS}, and its NIC" for gpu in range(gpu_x.size)]
    diagram.box(gpu_x - 4.9, gpu_x + 4.9, y - _HALF_HEIGHT, y + _HALF_HEIGHT, _RAIL_COLORS * _SERVERS, tip=tips)
    diagram.text(gpu_x, y + 1, [f"{rail}" for rail in range(_RAILS)] * _SERVERS, "on_pale", size="small")


def _draw_switches(path: routing.Path, diagram: Diagram, x: dict[str, Any]) -> None:
    for kind in (kind for kind in ("leaf", "spine") if kind in x):
        names = [f"{kind} {number}" for number in range(x[kind].size)]
        colors = ["ink" if (kind, number) in path.stops else "muted" for number in range(x[kind].size)]
        diagram.box(x[kind] - 29, x[kind] + 29, _Y[kind] - _HALF_HEIGHT, _Y[kind] + _HALF_HEIGHT, colors)
        diagram.text(x[kind], _Y[kind] + 1, names, "paper", size="small", bold=True)
    if "spine" not in x:
        diagram.text(diagram.width / 2, _Y["spine"] + 20, "No spines: nothing joins one rail to another", "muted")
    elif path.network.parts > 1:
        diagram.text(np.array([0.25, 0.75]) * diagram.width, _Y["spine"], ["plane 0", "plane 1"], "muted")


def _draw_path(path: routing.Path, diagram: Diagram, x: dict[str, Any]) -> None:
    gpu_x, stops = x["nic"], list(path.stops)
    if path.problem:
        stops = [("nic", path.source), ("leaf", int(path.network._port_leaf[path.source]))]
        diagram.text(x["leaf"][stops[1][1]], _Y["leaf"] - 22, "× dead end", "bottleneck", bold=True)
    for one, other in pairwise(stops):
        color = "spine" if "spine" in (one[0], other[0]) else "network"
        diagram.line(*_cable(x, one, other), "paper", width=8)
        diagram.line(*_cable(x, one, other), color, width=4, pin=True)

    bottom, leaves_by = _Y["nic"] + _HALF_HEIGHT, stops[0][1] if stops else path.target
    if leaves_by != path.source:
        xs = np.repeat(gpu_x[[path.source, leaves_by]], 2)
        diagram.line(xs, [bottom, _NVLINK_Y, _NVLINK_Y, bottom], "nvlink", width=4, pin=True)
    ends = gpu_x[[path.source, path.target]]
    diagram.box(
        ends - 6, ends + 6, bottom - 2 * _HALF_HEIGHT - 1, bottom + 1, "paper", alpha=0, outline="ink", width=2.5
    )
    servers = np.array([path.source, path.target]) // _RAILS
    labels = ["from", "to"] if servers[0] != servers[1] else ["both", ""]
    diagram.text((servers + 0.5) * diagram.width / _SERVERS, 294, labels, size="small", bold=True)


def readout(path: routing.Path) -> Readout:
    on_nvlink = path.relayed or (not path.stops and not path.problem and path.source != path.target)
    return Readout(
        [
            Stat("Switches on the path", "no path" if path.problem else path.switches),
            Stat("Links on the path", "no path" if path.problem else path.links),
            Stat("Uses NVLink", "yes" if on_nvlink else "no"),
            Stat("Switches in the fabric", path.network.switches),
        ],
        _why(path),
    )


def _why(path: routing.Path) -> str:
    (from_server, from_rail), (to_server, to_rail) = divmod(path.source, _RAILS), divmod(path.target, _RAILS)
    if path.source == path.target:
        return "That is one and the same GPU, so nothing needs to move."
    if from_server == to_server:
        return f"Both GPUs are in server {from_server}, so NVLink carries it and no NIC is used."
    if path.problem:
        return f"No switch joins rail {from_rail} to rail {to_rail}. Without a relay, these two cannot talk."
    relay = f"NVLink first carries it to the NIC of GPU {to_rail}, on the destination's rail. " if path.relayed else ""
    servers = f"Servers {from_server} and {to_server}"
    if path.network.fabric.wiring == "top_of_rack":
        where = (
            "share a leaf" if path.switches == 1 else "have different leaves, so every path between them needs a spine"
        )
        return f"{relay}{servers} {where}."
    if path.switches == 1:
        reach = counted(min(path.network.part.leaf_down_ports, _SERVERS), "server")
        return f"{relay}{servers} meet on one leaf, which takes rail {to_rail} from {reach}."
    if from_rail != to_rail and not path.relayed:
        return f"Rails {from_rail} and {to_rail} are on different leaves, so a spine must join them."
    return f"{relay}{servers} are in different units, so even along a rail the path needs a spine."
