from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets._amounts import counted
from aifabric_widgets.models import Cluster, Fabric, Job, loads, wiring
from aifabric_widgets.panels._fabric_words import ROUTING_MENU, WIRING_MENU, percent, ratio
from aifabric_widgets.panels._rail_topologies import traffic_drawing
from aifabric_widgets.panels._rail_topologies.traffic_drawing import FULL, HEIGHT, MOST_LEAVES, WIDTH
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._control import AnyControl

_GPUS_PER_NODE = 8
_MICROBATCHES = 16
_JOBS: dict[str, tuple[str, dict[str, int]]] = {
    "data": ("Llama 3 8B", {}),
    "pipeline": ("Llama 3 70B", {"tensor": 8, "pipeline": 4}),
    "experts": ("DeepSeek-V3", {"pipeline": 4, "expert": 64}),
}
_JOB_MENU = {"Data parallel only": "data", "Tensor, pipeline and data": "pipeline", "Experts over 64 GPUs": "experts"}


def rail_traffic(**start: Any) -> Panel:
    """Which traffic likes rails?"""
    two_units = {"nodes": 64}
    return Panel(
        "Which traffic likes rails?",
        controls={
            "wiring": controls.menu("Wiring", WIRING_MENU, "rail_optimized"),
            "job": controls.menu("Job", _JOB_MENU, "data"),
            "nodes": controls.steps("Servers of 8 GPUs", [32, 64, 128, 256, 2048], 32, "{:,}".format),
            "routing": controls.menu("Routing", ROUTING_MENU, "ecmp"),
            "pxn": controls.switch("Relay over NVLink (PXN)", True),
            "shuffled": controls.switch("Servers listed in random order"),
            "oversubscription": controls.steps("Oversubscription at a leaf", [1, 3, 7], 1, ratio),
            "seed": controls.count("Hash seed", 0, 9, 0),
            "dead_leaf": controls.switch("A leaf is dead"),
            "leaf": controls.count("Which leaf", 0, MOST_LEAVES - 1, 0),
        },
        more=["routing", "pxn", "shuffled", "oversubscription", "seed", "dead_leaf", "leaf"],
        scenarios={
            "Rings on rails": two_units,
            "Servers in random order": {**two_units, "shuffled": True},
            "Experts without PXN": {**two_units, "job": "experts", "pxn": False},
            "A rail's leaf dies": {**two_units, "dead_leaf": True, "routing": "spray"},
        },
        model=_model,
        adapt=_adapt,
        canvases=[Diagram("Each switch has 64 ports. Click a leaf to kill it.", WIDTH, HEIGHT)],
        draw=traffic_drawing.draw,
        readout=readout,
        start=start,
    )


def _adapt(named: Mapping[str, AnyControl]) -> None:
    named["leaf"].disabled = not named["dead_leaf"].value
    # A fabric that cannot be built is the model's to explain.
    with suppress(ValueError):
        fabric = Fabric(named["wiring"].value, oversubscription=named["oversubscription"].value)
        named["leaf"].max = min(wiring.build(Cluster(nodes=named["nodes"].value), fabric).leaves, MOST_LEAVES) - 1


def _model(job: str, nodes: int, dead_leaf: bool, leaf: int, shuffled: bool, seed: int, **choices: Any) -> object:
    model, ways = _JOBS[job]
    data = nodes * _GPUS_PER_NODE // (ways.get("tensor", 1) * ways.get("pipeline", 1))
    failure = {"dead_leaves": [leaf]} if dead_leaf else {}
    network = call(wiring.build, call(Cluster, nodes=nodes), call(Fabric, **choices), **failure)
    planned = call(Job, model, **ways, data=data, batch_sequences=_MICROBATCHES * data)
    return call(loads.route_step, planned, network, shuffled=shuffled, seed=seed, partial=True)


def readout(step: loads.StepLoad) -> Readout:
    return Readout(
        [
            Stat("Reaches a spine", step.spine_share, units.format_share),
            Stat("Sending time", "job stops" if step.problem else step.time_s, units.format_time),
            Stat("Slowdown", "job stops" if step.problem else step.time_s / step.ideal_time_s, units.format_ratio),
            Stat("Switches", step.network.switches, "{:,}".format),
        ],
        _after_a_failure(step) if step.network.dead_leaves else _why(step),
    )


def _after_a_failure(step: loads.StepLoad) -> str:
    network = step.network
    links = network.links
    dead_ports = np.bincount(links.lower[(links.tier == 0) & (links.gbps == 0)] // _GPUS_PER_NODE)
    lost = percent(dead_ports.max() * network.link_gbps / (_GPUS_PER_NODE * network.cluster.nic_gbps))
    who = f"The dead leaf costs {counted(int((dead_ports > 0).sum()), 'server')} {lost} of their bandwidth."
    if step.problem and network.fabric.wiring == "top_of_rack":
        return f"{who} Those servers have no NIC left to relay to, so the job stops."
    if step.problem:
        return f"{who} Without a relay, their traffic cannot move to another rail, so the job stops."
    if network.fabric.wiring == "multi_plane":
        return f"{who} Each of those NICs goes on at half speed in the other plane, and the job waits for it."
    return f"{who} Relays can share that traffic among the other rails, though a real job may have to restart first."


def _why(step: loads.StepLoad) -> str:
    if step.problem:
        return "Experts send from rail to rail. No switch joins the rails and the relay is off, so the job cannot run."
    if not step.spine_share:
        return "Every byte goes up to a leaf and straight down again, so there are no uplinks to collide on."
    reach = f"{units.format_share(step.spine_share)} of what leaves the servers needs a spine"
    if step.time_s < step.ideal_time_s * FULL:
        return f"{reach}, and no uplink is asked for more than it can carry. The NICs set the pace."
    cause = "The uplinks are too few" if step.network.fabric.routing == "spray" else "Flows collide on some uplinks"
    return f"{reach}. {cause}, and waiting for them adds {units.format_time(step.time_s - step.ideal_time_s)}."
