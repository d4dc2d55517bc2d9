from collections.abc import Mapping
from typing import Any

from aifabric_widgets import units
from aifabric_widgets.diagnosis import _case, mystery
from aifabric_widgets.panels._diagnose_a_cluster import racks, terminal
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._control import AnyControl

_HEIGHT = 287
_TESTS = {
    "All the nodes": "all",
    "Nodes A to B": "range",
    "Node A alone": "node",
    "The pair A and B": "pair",
    "Each rail, A to B": "rails",
    "topo -m on A": "topology",
    "INFO lines of A": "info",
    "Switch counters": "counters",
}
_FIXES = {
    "Nothing yet": "none",
    "TCP: add RDMA libraries": "tcp_fallback",
    "No GPUDirect: load its driver": "no_gpudirect",
    "Distant NIC: move it": "mispaired_nic",
    "NIC down: bring it up": "shared_nic",
    "Capped PCIe: turn off ACS": "slow_pcie",
    "No NVLink: repair it": "no_nvlink",
    "Slow link: set its speed": "slow_port",
    "Lost packets: new cable": "packet_loss",
    "Collisions: adaptive routing": "hash_collisions",
}
_HOW_TO_READ = {
    "rails": "Each figure should be near 392 Gb/s. Slow in both columns is the link; from the GPU alone, the server.",
    "topology": "Each GPU should reach the next by NVLink (NV18), and the NIC of its own number by PIX.",
    "info": 'Look for eight NICs, "network IB", P2P between GPUs, and GDRDMA at the end of every connection.',
    "counters": "Every port should be up at 400G, with a handful of errors at most, and the uplinks evenly loaded.",
}


def mystery_cluster(**start: Any) -> Panel:
    """What is wrong with this one?"""
    return Panel(
        "What is wrong with this one?",
        controls={
            "case": controls.count("Case", 1, 3 * len(mystery.FIXES), 1),
            "node": controls.count("Node A", 1, _case.NODES, 1),
            "partner": controls.count("Node B", 1, _case.NODES, _case.NODES),
            "test": controls.menu("Measure", _TESTS, "all"),
            "fix": controls.menu("Fix", _FIXES, "none"),
            "fix_node": controls.count("Node to fix", 1, _case.NODES, 1),
        },
        scenarios={
            "Case 1: the first rack": {"test": "range", "partner": 4},
            "The second rack": {"test": "range", "node": 5},
            "The rails of one pair": {"test": "rails", "partner": 2},
            "A guess: new cables": {"fix": "packet_loss", "fix_node": 2},
        },
        more=["node", "partner"],
        adapt=_adapt,
        model=_model,
        canvases=[
            Diagram("Eight nodes of 8 × B200 and 8 × 400G", height=_HEIGHT, share=1 - terminal.SHARE),
            Diagram("Output, made by the model", height=_HEIGHT, share=terminal.SHARE),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _adapt(named: Mapping[str, AnyControl]) -> None:
    test = named["test"].value
    named["node"].disabled = test in ("all", "counters")
    named["partner"].disabled = test not in ("range", "pair", "rails")
    named["fix_node"].disabled = named["fix"].value in ("none", *_case.EVERYWHERE)


def _model(case: int, test: str, node: int, partner: int, fix: str, fix_node: int) -> object:
    applied = {} if fix == "none" else {"fix": fix, "fix_node": fix_node}
    return call(mystery.measure, case, test, node=node, partner=partner, **applied)


def _draw(result: mystery.Measurement, cluster: Diagram, output: Diagram) -> None:
    racks.draw(cluster, result)
    terminal.draw(output, result)


def readout(result: mystery.Measurement) -> Readout:
    job, tested = racks.speed(result._whole_job), racks.speed(result._run) if result._run else None
    if result.solved:
        why = f"{result.explanation} Try the next case, with the fix back at Nothing yet."
    elif result._fixed is not None:
        why = "The job is as slow as before. That was the wrong fault, or the wrong node."
    elif tested is None:
        why = _HOW_TO_READ[result.test]
    elif result._run is result._whole_job:
        why = (
            "The job is slow, and one fault is to blame. Find where it is by testing fewer nodes, and then what it is."
        )
    elif tested.slow:
        why = "These nodes are slow without the others, so the fault is in them, between them, or everywhere."
    elif len(result.nodes) == 1:
        why = "Its GPUs and NVLink are sound. One node uses no NIC, so this says nothing of its way to the network."
    else:
        why = "These nodes are healthy together. The fault is in another, or on a path that they did not use."
    return Readout(
        [
            Stat("busbw of the whole job", job.measured, units.format_bytes_per_s),
            Stat("busbw of this test", tested.measured if tested else "–", units.format_bytes_per_s),
            Stat("The same, if healthy", tested.healthy if tested else "–", units.format_bytes_per_s),
            Stat("The case", "Solved" if result.solved else "Open"),
        ],
        why,
    )
