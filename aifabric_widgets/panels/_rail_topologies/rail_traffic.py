from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets._amounts import counted
from aifabric_widgets.models import Cluster, Fabric, Job, loads, wiring
from aifabric_widgets.panels import _fabric_drawing
from aifabric_widgets.panels._fabric_drawing import FULL
from aifabric_widgets.panels._fabric_words import ROUTING_MENU, WIRING_MENU, percent, ratio
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_GPUS_PER_NODE = 8
_MICROBATCHES = 16
_KINDS = ("expert", "pipeline", "data")
_JOBS: dict[str, tuple[str, dict[str, int]]] = {
    "data": ("Llama 3 8B", {}),
    "pipeline": ("Llama 3 70B", {"tensor": 8, "pipeline": 4}),
    "experts": ("DeepSeek-V3", {"pipeline": 4, "expert": 64}),
}
_JOB_MENU = {"Data parallel only": "data", "Tensor, pipeline and data": "pipeline", "Experts over 64 GPUs": "experts"}


def rail_traffic(**start: Any) -> Panel:
    """Which traffic likes rails?"""
    kinds = Axis("", 2.6, -0.6, ticks={row: kind.capitalize() for row, kind in enumerate(_KINDS)}, grid=False)
    rails = {"wiring": "rail_optimized"}
    return Panel(
        "Which traffic likes rails?",
        controls={
            "wiring": controls.menu("Wiring", WIRING_MENU, "top_of_rack"),
            "job": controls.menu("Job", _JOB_MENU, "data"),
            "routing": controls.menu("Routing", ROUTING_MENU, "ecmp"),
            "nodes": controls.steps("Servers of 8 GPUs", [32, 64, 128, 256, 2048], 64, "{:,}".format),
            "pxn": controls.switch("Relay over NVLink (PXN)", True),
            "dead_leaf": controls.switch("The first leaf is dead"),
            "shuffled": controls.switch("Servers listed in random order"),
            "oversubscription": controls.steps("Oversubscription at a leaf", [1, 3, 7], 1, ratio),
            "seed": controls.count("Hash seed", 0, 9, 0),
        },
        more=["shuffled", "oversubscription", "seed"],
        scenarios={
            "Rings on rails": rails,
            "Servers in random order": {**rails, "shuffled": True},
            "Experts without PXN": {**rails, "job": "experts", "pxn": False},
            "A rail's leaf dies": {**rails, "dead_leaf": True, "routing": "spray"},
        },
        model=_model,
        canvases=[
            Diagram("The fabric, of 64-port switches", share=0.62),
            Chart("Time on the network in a step", Axis("", 0, 1), kinds, share=0.38),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(job: str, nodes: int, dead_leaf: bool, shuffled: bool, seed: int, **choices: Any) -> object:
    model, ways = _JOBS[job]
    data = nodes * _GPUS_PER_NODE // (ways.get("tensor", 1) * ways.get("pipeline", 1))
    failure = {"dead_leaves": [0]} if dead_leaf else {}
    network = call(wiring.build, call(Cluster, nodes=nodes), call(Fabric, **choices), **failure)
    planned = call(Job, model, **ways, data=data, batch_sequences=_MICROBATCHES * data)
    return call(loads.route_step, planned, network, shuffled=shuffled, seed=seed, partial=True)


def _draw(step: loads.StepLoad, diagram: Diagram, bars: Chart) -> None:
    link_bytes_per_s = units.bytes_per_s(step.network.link_gbps)
    load = np.zeros((step.network.link_count, 2))
    for routed in (routed for _, routed in step.exchanges if routed.ideal_time_s):
        load = np.maximum(load, routed.link_bytes / (routed.ideal_time_s * link_bytes_per_s))
    _fabric_drawing.draw(step.network, diagram, load)

    times_s = {kind: _times_s(step, kind) for kind in _KINDS}
    # The NICs' own time is the same on every wiring, so this axis holds still while the wiring changes.
    width_s = (2 if step.job.expert > 1 else 5.5) * max(ideal_s for ideal_s, _ in times_s.values()) or 1
    bars.x = Axis("Seconds", 0, width_s)
    for row, (kind, (ideal_s, time_s)) in enumerate(times_s.items()):
        if step.problem or not time_s:
            stops = any(routed.problem for exchange, routed in step.exchanges if exchange.kind == kind)
            words = "never arrives" if stops else "waits" if time_s else "none"
            bars.text(0.03 * width_s, row, words, "bottleneck" if stops else "muted", align="left", bold=stops)
            continue
        edges = [0, min(ideal_s, time_s), time_s]
        tips = [f"At the NICs' speed: {units.format_time(ideal_s)}", f"In all: {units.format_time(time_s)}"]
        bars.box(edges[:2], edges[1:], row - 0.22, row + 0.22, ["network", "bottleneck"], tip=tips)
        bars.box(0, time_s, row - 0.22, row + 0.22, "paper", alpha=0, pin=True)
        if time_s < 0.75 * width_s:
            bars.text(time_s + 0.02 * width_s, row, units.format_time(time_s), align="left")
        else:
            bars.text(0.97 * time_s, row, units.format_time(time_s), "paper", align="right", bold=True)
    bars.key("at the NICs' speed", "network")
    bars.key("congestion", "bottleneck")


def _times_s(step: loads.StepLoad, kind: str) -> tuple[float, float]:
    """At best, and on this network."""
    chosen = [routed for exchange, routed in step.exchanges if exchange.kind == kind]
    return sum(routed.ideal_time_s for routed in chosen), sum(routed.time_s for routed in chosen)


def readout(step: loads.StepLoad) -> Readout:
    return Readout(
        [
            Stat("Reaches a spine", step.spine_share, units.format_share),
            Stat("Time on the network", "job stops" if step.problem else step.time_s, units.format_time),
            Stat(
                "Slowdown",
                "job stops" if step.problem else step.time_s / step.ideal_time_s,
                units.format_ratio,
            ),
            Stat("Switches", step.network.switches, "{:,}".format),
        ],
        _after_a_failure(step) if step.network.dead_leaves else _why(step),
    )


def _after_a_failure(step: loads.StepLoad) -> str:
    network = step.network
    links = network.links
    dead_ports = np.bincount(links.lower[(links.tier == 0) & (links.gbps == 0)] // _GPUS_PER_NODE)
    lost = percent(dead_ports.max() / (_GPUS_PER_NODE * network._planes))
    who = f"The dead leaf costs {counted(int((dead_ports > 0).sum()), 'server')} {lost} of their bandwidth."
    if step.problem:
        return f"{who} {step.problem}"
    if network._planes > 1:
        return f"{who} Each of those NICs goes on at half speed in the other plane, and the job waits for it."
    return f"{who} Relays can share that traffic among the other rails, though a real job may have to restart first."


def _why(step: loads.StepLoad) -> str:
    if step.problem:
        return f"{step.problem} Experts need every pair of their GPUs to talk, so the job cannot run."
    if not step.spine_share:
        return "Every byte goes up to a leaf and straight down again, so there are no uplinks to collide on."
    reach = f"{units.format_share(step.spine_share)} of what leaves the servers needs a spine"
    if step.time_s < step.ideal_time_s * FULL:
        return f"{reach}, and no uplink is asked for more than it can carry. The NICs set the pace."
    extra_s = {kind: _times_s(step, kind)[1] - _times_s(step, kind)[0] for kind in _KINDS}
    worst = max(extra_s, key=lambda kind: extra_s[kind])
    cause = "The uplinks are too few" if step.network.fabric.routing == "spray" else "Flows pile up on some uplinks"
    return (
        f"{reach}. {cause}, which costs {worst}-parallel traffic the most: {units.format_time(extra_s[worst])} a step."
    )
