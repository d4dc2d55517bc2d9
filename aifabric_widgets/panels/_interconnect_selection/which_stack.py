from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import Cluster, Fabric, stacks
from aifabric_widgets.models.network.stacks import Comparison, Outcome
from aifabric_widgets.panels._interconnect_selection import stack_race
from aifabric_widgets.panels._interconnect_selection.shared import one_in
from aifabric_widgets.panels._interconnect_selection.stack_race import CAUSES
from aifabric_widgets.ui import Panel, Readout, Stat, call, controls

_SIZES = [2**power for power in range(16, 35, 2)]
_PLACEMENTS = {"Top-of-rack": "top_of_rack", "Top-of-rack, shuffled": "shuffled", "Rails": "rail_optimized"}
_INCASTS = {"None": "none", "In this job": "own", "In a neighbour": "neighbour"}
_NEAR = 1.05


def which_stack(**start: Any) -> Panel:
    """InfiniBand, RoCE or Ultra Ethernet?"""
    return Panel(
        "InfiniBand, RoCE or Ultra Ethernet?",
        controls={
            "size_bytes": controls.steps("Message size", _SIZES, 2**30, units.format_binary_bytes),
            "queue_pairs": controls.steps("RoCE's queue pairs", [1, 2, 4, 8, 16], 1),
            "placement": controls.menu("Wiring", _PLACEMENTS, "top_of_rack"),
            "collective": controls.menu(
                "256 GPUs do", {"All-reduce": "all_reduce", "All-to-all": "alltoall"}, "all_reduce"
            ),
            "loss": controls.steps("Packets corrupted", [0, 1e-7, 1e-6, 1e-5, 1e-4], 0, one_in),
            "incast": controls.menu("Incast", _INCASTS, "none"),
            "sharp": controls.switch("SHARP in InfiniBand's switches"),
            "dcqcn": controls.switch("DCQCN in RoCE's NICs", True),
            "seed": controls.count("Hash seed", 0, 9, 0),
        },
        more=["collective", "loss", "incast", "sharp", "dcqcn", "seed"],
        scenarios={
            "Tuned RoCE": {"queue_pairs": 16},
            "Dirty fibres": {"queue_pairs": 16, "loss": 1e-5},
            "A neighbour's incast": {"queue_pairs": 16, "incast": "neighbour"},
            "SHARP": {"queue_pairs": 16, "sharp": True},
        },
        model=_model,
        canvases=stack_race.canvases(),
        draw=stack_race.draw,
        readout=readout,
        start=start,
    )


def _model(collective: str, size_bytes: float, placement: str, queue_pairs: int, sharp: bool, **more: Any) -> Any:
    shuffled = placement == "shuffled"
    fabric = call(Fabric, "top_of_rack" if shuffled else placement, queue_pairs=queue_pairs)
    cluster = call(Cluster, nodes=32, sharp=sharp)
    return call(stacks.compare, collective, size_bytes, cluster, fabric, shuffled=shuffled, **more)


def readout(result: Comparison) -> Readout:
    ranked = sorted(result.outcomes, key=lambda outcome: outcome.time_s)
    best, worst = ranked[0], ranked[-1]
    stats = [Stat(outcome.name, outcome.time_s, units.format_time) for outcome in result.outcomes]
    if worst.time_s < _NEAR * best.time_s:
        shared = max(list(CAUSES)[1:], key=best.parts_s.__getitem__)
        why = "Each moves the same bytes over the same links, so choose on other grounds"
        if best.parts_s[shared] > (_NEAR - 1) * best.time_s:
            why = f"All lose time to {CAUSES[shared][0]}"
        return Readout(stats, f"All three are within 5%. {why}.")
    cause = max(CAUSES, key=lambda each: worst.parts_s[each] - best.parts_s[each])
    gap = f"{worst.name} takes {units.format_ratio(worst.time_s / best.time_s)} as long as {best.name}"
    return Readout(stats, f"{gap}, mostly because {_why(cause, worst)}.")


def _why(cause: str, slowest: Outcome) -> str:
    left = units.format_share(slowest.penalties.get(cause, slowest.penalty).bandwidth_share)
    return {
        "ideal": "InfiniBand's switches add the numbers, so that each server sends them only once",
        "switches": f"each hop takes {units.format_time(slowest.penalties['switches'].latency_s)} more",
        "collisions": f"flows collide on an uplink, and the slowest keeps {left} of its rate",
        "incast": f"its answer to the incast leaves this job {left} of its rate",
        "loss": "a last packet is now and then lost, and all wait for a timer. These times are averages",
    }[cause]
