from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks, units
from aifabric_widgets._amounts import counted
from aifabric_widgets.models import Cluster, Fabric, loads, wiring
from aifabric_widgets.models.network.routing import Routed
from aifabric_widgets.panels import _fabric_drawing
from aifabric_widgets.panels._fabric_drawing import FULL
from aifabric_widgets.panels._fabric_words import ROUTING_MENU
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_FLOW_BYTES = 1e9
_MOST_BARS = 48
_MOST_PIECES = 65_536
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
_STAGES = (("up to\nspines", 1, 0), ("up to\ncores", 2, 0), ("from\ncores", 2, 1), ("from\nspines", 1, 1))
_RADIX = {128: 16, 1024: 64, 64: 8, 16384: 64}


def hash_collisions(**start: Any) -> Panel:
    """Why does a non-blocking fabric congest?"""
    random = {"gpus": 1024, "pattern": "random"}
    flows = Axis("", -0.02, 1.02, ticks={0.5: "slowest\nto fastest"}, grid=False)
    return Panel(
        "Why does a non-blocking fabric congest?",
        controls={
            "gpus": controls.menu("Fabric", _SIZES, 128),
            "pattern": controls.menu("Traffic", _PATTERNS, "one_leaf"),
            "routing": controls.menu("Routing", ROUTING_MENU, "ecmp"),
            "queue_pairs": controls.steps("Queue pairs for each flow", [1, 2, 4, 8, 16, 32], 1),
            "seed": controls.count("Hash seed", 0, 20, 0),
            "polarized": controls.switch("Same hash at every tier"),
        },
        scenarios={
            "1,024 GPUs": random,
            "Sprayed": {**random, "routing": "spray"},
            "Polarization": {"gpus": 64, "pattern": "random", "queue_pairs": 32, "polarized": True},
            "Incast": {"pattern": "incast", "routing": "spray"},
        },
        model=_model,
        canvases=[
            Diagram("The fabric", share=0.48),
            Chart("Load on each link", Axis("", 0, 1), Axis("Flows", 0, 6.5), share=0.3),
            Chart("Each flow's rate", flows, Axis("Gb/s", 0, 420), share=0.22),
        ],
        draw=_draw,
        readout=readout,
        adapt=_adapt,
        start=start,
    )


def _adapt(all_controls: Mapping[str, Any]) -> None:
    for name in ("queue_pairs", "polarized"):
        all_controls[name].disabled = all_controls["routing"].value != "ecmp"


def _model(gpus: int, pattern: str, routing: str, seed: int, **hashing: Any) -> object:
    pieces = gpus * hashing["queue_pairs"]
    if routing == "ecmp" and pattern in ("next_leaf", "random") and pieces > _MOST_PIECES:
        raise _checks.InputError(
            f"{pieces:,} queue pairs would take too long for a slider. On this fabric, use at most "
            f"{_MOST_PIECES // gpus} for each flow. The library goes further: Code shows the call."
        )
    fabric = call(Fabric, "top_of_rack", radix=_RADIX[gpus], routing=routing, **hashing if routing == "ecmp" else {})
    network = call(wiring.build, call(Cluster, nodes=gpus, gpus_per_node=1), fabric)
    return call(loads.route_pattern, pattern, _FLOW_BYTES, network, seed=seed)


def _stages(routed: Routed) -> list[tuple[str, NDArray[np.float64]]]:
    """The flows on each link of each stage of the journey, leaving out the leaves and pods that take no part."""
    network, found = routed.network, []
    for name, tier, direction in _STAGES:
        flows = routed.link_bytes[network.links.tier == tier, direction] / _FLOW_BYTES
        if flows.any():
            by_owner = flows.reshape(network.leaves if tier == 1 else network.part.pods, -1)
            found.append((name, by_owner[by_owner.any(axis=1)].ravel()))
    return found


def _draw(routed: Routed, diagram: Diagram, links: Chart, rates: Chart) -> None:
    _fabric_drawing.draw(routed.network, diagram, routed.link_bytes / _FLOW_BYTES)

    stages = _stages(routed)
    links.x = Axis("", 0, len(stages), ticks={at + 0.5: name for at, (name, _) in enumerate(stages)}, grid=False)
    for at, (_, flows) in enumerate(stages):
        shown = _sampled(np.sort(flows)[::-1])
        tips = [_worth(each) for each in shown]
        _draw_bars(links, at + 0.06, at + 0.94, shown, shown > FULL, tips)
    links.line([0, len(stages)], [1, 1], "ink", width=1.2, dash="dashed")
    links.key("a full link", "ink", "dashed")

    shown = _sampled(np.sort(routed.rates_gbps))
    slowest = (shown < shown[0] * FULL) & (shown * FULL < routed.network.link_gbps)
    _draw_bars(rates, 0, 1, shown, slowest, [units.format_gbps(each) for each in shown])
    rates.key("sets the pace", "bottleneck")


def _worth(flows: float) -> str:
    shown = units.format_number(flows)
    return counted(round(flows), "flow") if shown.isdigit() else f"{shown} flows' worth"


def _sampled(ordered: NDArray[np.float64]) -> NDArray[np.float64]:
    return ordered[np.linspace(0, ordered.size - 1, min(ordered.size, _MOST_BARS)).round().astype(np.intp)]


def _draw_bars(
    chart: Chart, left: float, right: float, heights: NDArray[np.float64], lit: NDArray[np.bool_], tips: list[str]
) -> None:
    edges = np.linspace(left, right, heights.size + 1)
    colors = np.where(lit, "bottleneck", "network").tolist()
    if heights.size <= 16:
        gap = (edges[1] - edges[0]) / 10
        chart.box(edges[:-1] + gap, edges[1:] - gap, 0, heights, colors, tip=tips)
    else:
        # Thin bars would show seams, so they are one shape for each colour, under unseen bars that give the tips.
        for color, chosen in (("network", ~lit), ("bottleneck", lit)):
            chart.area(np.repeat(edges, 2), [0, *np.repeat(heights * chosen, 2), 0], color)
        chart.box(edges[:-1], edges[1:], 0, heights, colors, alpha=0, tip=tips)
    chart.line(np.repeat(edges, 2)[1:-1], np.repeat(heights, 2), alpha=0, pin=True)


def readout(routed: Routed) -> Readout:
    flows = np.concatenate([each for _, each in _stages(routed)])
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
    on_one_nic = routed.link_bytes[routed.network.links.tier == 0].max() / _FLOW_BYTES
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
        f"{cause} {_worth(busiest)} on one link. A collective waits for it, and takes "
        f"{units.format_ratio(slowdown)} as long as with perfect routing."
    )
