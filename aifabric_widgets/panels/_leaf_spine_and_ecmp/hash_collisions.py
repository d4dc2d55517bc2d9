from collections.abc import Mapping
from typing import Any

import numpy as np

from aifabric_widgets import _checks, units
from aifabric_widgets.models import Cluster, Fabric, loads, wiring
from aifabric_widgets.models.network.routing import Routed
from aifabric_widgets.panels._fabric_words import ROUTING_MENU
from aifabric_widgets.panels._leaf_spine_and_ecmp import flow_paths, link_map
from aifabric_widgets.panels._leaf_spine_and_ecmp.link_loads import FLOW_BYTES, FULL, stages, worth
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_MOST_PIECES = 65_536
_MOST_STEPS = 128
_PATTERNS = {
    "First leaf to last": "one_leaf",
    "Every leaf to the next": "next_leaf",
    "Random partners": "random",
    "First leaf to one GPU": "incast",
}
_SIZES = {
    "128 GPUs, two tiers": 128,
    "1,024 GPUs, two tiers": 1024,
    "64 GPUs, three tiers": 64,
    "16,384 GPUs, three tiers": 16384,
}
_RADIX = {128: 16, 1024: 64, 64: 8, 16384: 64}
_NEW_PORTS = {f"new_ports_{letter.lower()}": letter for letter in flow_paths.LETTERS[:8]}
_MOST_NEW_PORTS = 40
_LAST_SEED = 20
_HEIGHT = 320


def hash_collisions(**start: Any) -> Panel:
    """Why does a non-blocking fabric congest?"""
    random = {"gpus": 1024, "pattern": "random"}
    rates = Axis("Gb/s", 0, 410, ticks={gbps: str(gbps) for gbps in range(0, 401, 100)})
    new_ports = {
        name: controls.count(f"New source ports for {letter}", 0, _MOST_NEW_PORTS, 0)
        for name, letter in _NEW_PORTS.items()
    }
    seed = controls.count("Hash seed", 0, _LAST_SEED, 0)

    def draw(routed: Routed, picture: Diagram, chart: Chart) -> None:
        """A touch adds one to a control, so it needs values that the model's result does not keep."""
        if routed.rates_gbps.size == len(_NEW_PORTS):
            _draw_few(routed, picture, chart, [each.value for each in new_ports.values()])
        else:
            _draw_many(routed, picture, chart, seed.value)

    return Panel(
        "Why does a non-blocking fabric congest?",
        controls={
            "routing": controls.menu("Routing", ROUTING_MENU, "ecmp"),
            "queue_pairs": controls.steps("Queue pairs for each flow", [1, 2, 4, 8, 16, 32], 1),
            "seed": seed,
            "gpus": controls.menu("Fabric", _SIZES, 128),
            "pattern": controls.menu("Traffic", _PATTERNS, "one_leaf"),
            "polarized": controls.switch("Same hash at every tier"),
            **new_ports,
        },
        more=["gpus", "pattern", "polarized", *_NEW_PORTS],
        scenarios={
            "1,024 GPUs": random,
            "Sprayed": {**random, "routing": "spray"},
            "Polarization": {"gpus": 64, "pattern": "random", "queue_pairs": 32, "polarized": True},
            "Incast": {"pattern": "incast", "routing": "spray"},
        },
        model=_model,
        canvases=[
            Diagram("The fabric", height=_HEIGHT, share=0.72),
            Chart("Each flow's rate", rates, Axis("", 1, 0), share=0.28, height=_HEIGHT),
        ],
        draw=draw,
        readout=readout,
        adapt=_adapt,
        start=start,
    )


def _adapt(all_controls: Mapping[str, Any]) -> None:
    routing, gpus, pattern = (all_controls[name].value for name in ("routing", "gpus", "pattern"))
    for name in ("queue_pairs", "polarized"):
        all_controls[name].disabled = routing != "ecmp"
    for name in _NEW_PORTS:
        all_controls[name].disabled = not _can_rehash(routing, gpus, pattern)


def _can_rehash(routing: str, gpus: int, pattern: str) -> bool:
    return routing == "ecmp" and gpus == 128 and pattern in ("one_leaf", "incast")


def _model(gpus: int, pattern: str, routing: str, seed: int, queue_pairs: int, polarized: bool, **ports: int) -> object:
    pieces = gpus * queue_pairs
    if routing == "ecmp" and pattern in ("next_leaf", "random") and pieces > _MOST_PIECES:
        raise _checks.InputError(
            f"{pieces:,} queue pairs would take too long for a slider. On this fabric, use at most "
            f"{_MOST_PIECES // gpus} for each flow. The library goes further: Code shows the call."
        )
    hashing = {"queue_pairs": queue_pairs, "polarized": polarized} if routing == "ecmp" else {}
    fabric = call(Fabric, "top_of_rack", radix=_RADIX[gpus], routing=routing, **hashing)
    network = call(wiring.build, call(Cluster, nodes=gpus, gpus_per_node=1), fabric)
    rehashes = [ports[name] for name in _NEW_PORTS]
    changed = {"rehashes": rehashes} if any(rehashes) and _can_rehash(routing, gpus, pattern) else {}
    return call(loads.route_pattern, pattern, FLOW_BYTES, network, seed=seed, **changed)


def _draw_many(routed: Routed, picture: Diagram, rates: Chart, seed: int) -> None:
    link_map.draw(routed, picture)
    _draw_many_rates(routed, rates)
    if routed.network.fabric.routing == "ecmp":
        x, y = picture.width / 2, 150
        picture.box(x - 13, x + 13, y - 13, y + 13, "paper", outline="ink", width=1.5, rounded=True)
        picture.dot(x + np.array([-6, 6, 0, -6, 6]), y + np.array([-6, -6, 0, 6, 6]), "ink", size=4)
        picture.text(x, y + 36, "hash\nagain", size="small")
        picture.touch("The die", x, y, {"seed": (seed + 1) % (_LAST_SEED + 1)}, width=42, height=42, tip="A new seed")


def _draw_few(routed: Routed, picture: Diagram, rates: Chart, new_ports: list[int]) -> None:
    places = flow_paths.draw(routed, picture)
    _draw_each_rate(routed, rates)
    if routed.network.fabric.routing == "ecmp":
        for (name, letter), count, y in zip(_NEW_PORTS.items(), new_ports, places.ys, strict=True):
            again = {name: (count + 1) % (_MOST_NEW_PORTS + 1)}
            picture.touch(f"Flow {letter}", places.sender_x, y, again, tip="Hash this flow again")
            picture.text(places.sender_x + 19, y - 11, f"try {count}" if count else "", size="small", align="left")


def _draw_each_rate(routed: Routed, chart: Chart) -> None:
    rates = routed.rates_gbps
    middles = (np.arange(rates.size) + 0.5) / rates.size
    chart.y = Axis("", 1, 0, ticks=dict(zip(middles, flow_paths.LETTERS, strict=False)), grid=False)
    half = 0.36 / rates.size
    chart.box(0, rates, middles - half, middles + half, flow_paths.colors(rates.size), pin=True)
    chart.text(8, middles, [f"{rate:.0f}" for rate in rates], "on_pale", align="left", bold=True)
    for rate, y in zip(rates, middles, strict=True):
        if rate < min(rates.min() * FULL, rates.max() / FULL, 0.6 * routed.network.link_gbps):
            chart.text(rate + 12, y, "slowest", "bottleneck", align="left", bold=True)
    if rates.max() < routed.network.link_gbps / 4:
        chart.text(240, 0.5, "Every flow\nis slow.", "bottleneck", bold=True)


def _draw_many_rates(routed: Routed, chart: Chart) -> None:
    """The flows are stacked, with the slowest at the top."""
    ordered = np.sort(routed.rates_gbps)
    shown = ordered[np.linspace(0, ordered.size - 1, min(ordered.size, _MOST_STEPS)).round().astype(np.intp)]
    xs, ys = np.repeat(shown, 2), np.repeat(np.linspace(0.1, 1, shown.size + 1), 2)[1:-1]
    chart.y = Axis("", 1, 0, ticks={0.1: "slowest", 0.55: "middle", 0.98: "fastest"}, grid=False)
    chart.area([0, *xs, 0], [0.1, *ys, 1], "network")
    chart.line(xs, ys, alpha=0, pin=True)
    slowest = units.format_gbps(shown[0])
    if shown[0] * FULL < routed.network.link_gbps:
        chart.line([0, shown[0]], [0.095] * 2, "bottleneck", width=4)
        chart.text(4, 0.05, f"only {slowest}", "bottleneck", align="left", bold=True)
    else:
        chart.text(4, 0.05, f"all get {slowest}", align="left", bold=True)


def readout(routed: Routed) -> Readout:
    flows = np.concatenate([stage.flows.ravel() for stage in stages(routed)])
    return Readout(
        [
            Stat("Average flow", float(routed.rates_gbps.mean()), units.format_gbps),
            Stat("Slowest flow", float(routed.rates_gbps.min()), units.format_gbps),
            Stat("Links left idle", float((flows == 0).mean()), units.format_share),
            Stat("Time for 1 GB each", routed.time_s, units.format_time),
        ],
        _why(routed, float(flows.max())),
    )


def _why(routed: Routed, busiest: float) -> str:
    fabric, slowdown = routed.network.fabric, routed.time_s / routed.ideal_time_s
    on_one_nic = routed.link_bytes[routed.network.links.tier == 0].max() / FLOW_BYTES
    if on_one_nic > FULL:
        return (
            f"All {on_one_nic:.0f} flows end on one GPU's link. No choice of paths, and no number of spines, can help."
        )
    if slowdown < FULL:
        return "No link has more than one flow's worth, so every flow runs at full rate."
    crossing_cores = routed.link_bytes[routed.network.links.tier == 2].any()
    if fabric.polarized and crossing_cores:
        cause = "A spine gets flows that hashed alike, and repeats that hash. That puts"
    elif fabric.queue_pairs > 1:
        cause = f"Cut into {fabric.queue_pairs} pieces, flows spread better, but chance still puts"
    else:
        cause = {
            "ecmp": "The hash does not look at load, and chance puts",
            "static": "Paths that are fixed by destination do not suit this traffic. They put",
        }.get(fabric.routing, "A flow that comes late can find no path that is free at both ends. That puts")
    return (
        f"{cause} {worth(busiest)} on one link. The job waits for that link, so sending takes "
        f"{units.format_ratio(slowdown)} as long as with perfect routing."
    )
