from functools import lru_cache
from typing import Any, Literal

from aifabric_widgets import units
from aifabric_widgets.models import Cluster, Fabric, Penalty, collectives, stacks
from aifabric_widgets.models.network.stacks import Comparison, Outcome
from aifabric_widgets.panels._interconnect_selection.shared import one_in
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_SIZES = [2**power for power in range(16, 35, 2)]
_PLACEMENTS = {"Top-of-rack": "top_of_rack", "Top-of-rack, shuffled": "shuffled", "Rails": "rail_optimized"}
_INCASTS = {"None": "none", "In this job": "own", "In a neighbour": "neighbour"}
_CAUSES = {
    "ideal": ("ideal", "network"),
    "switches": ("latency", "muted"),
    "collisions": ("collisions", "bottleneck"),
    "incast": ("incast", "fourth"),
    "loss": ("loss", "wait"),
}
_LOOKS: list[tuple[str, Literal["solid", "dashed", "dotted"]]] = [
    ("first", "solid"),
    ("second", "dashed"),
    ("third", "dotted"),
]
_NEAR = 1.05
_size = units.format_binary_bytes


def which_stack(**start: Any) -> Panel:
    """InfiniBand, RoCE or Ultra Ethernet?"""
    sizes = Axis(
        "Message size", _SIZES[0] / 2, _SIZES[-1] * 2, log=True, ticks={n: _size(n) for n in (2**18, 2**24, 2**30)}
    )
    ratios = {ratio: units.format_ratio(ratio) for ratio in (0.5, 1, 2, 5, 20, 100, 1000, 10_000)}
    return Panel(
        "InfiniBand, RoCE or Ultra Ethernet?",
        controls={
            "size_bytes": controls.steps("Message size", _SIZES, 2**30, _size),
            "queue_pairs": controls.steps("RoCE's queue pairs", [1, 2, 4, 8, 16], 1),
            "loss": controls.steps("Packets corrupted", [0, 1e-7, 1e-6, 1e-5, 1e-4], 0, one_in),
            "collective": controls.menu(
                "256 GPUs do", {"All-reduce": "all_reduce", "All-to-all": "alltoall"}, "all_reduce"
            ),
            "placement": controls.menu("Wiring", _PLACEMENTS, "top_of_rack"),
            "incast": controls.menu("Incast", _INCASTS, "none"),
            "sharp": controls.switch("SHARP in InfiniBand's switches"),
            "dcqcn": controls.switch("DCQCN in RoCE's NICs", True),
            "seed": controls.count("Hash seed", 0, 9, 0),
        },
        more=["sharp", "dcqcn", "seed"],
        scenarios={
            "Tuned RoCE": {"queue_pairs": 16},
            "Dirty fibres": {"queue_pairs": 16, "loss": 1e-5},
            "A neighbour's incast": {"queue_pairs": 16, "incast": "neighbour"},
            "SHARP": {"queue_pairs": 16, "sharp": True},
        },
        model=_model,
        canvases=[
            Chart("", Axis("Time, over the ideal", 0, 3), Axis("", 2.6, -0.6, ticks={}, grid=False), share=0.54),
            Chart("", sizes, Axis("Time, over the ideal", 0.5, 5, log=True, ticks=ratios), share=0.46),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(collective: str, size_bytes: float, placement: str, queue_pairs: int, sharp: bool, **more: Any) -> Any:
    shuffled = placement == "shuffled"
    fabric = call(Fabric, "top_of_rack" if shuffled else placement, queue_pairs=queue_pairs)
    cluster = call(Cluster, nodes=32, sharp=sharp)
    return call(stacks.compare, collective, size_bytes, cluster, fabric, shuffled=shuffled, **more)


def _draw(result: Comparison, bars: Chart, curves: Chart) -> None:
    # The ideal is a network with no fault and no SHARP, so that all three have one yardstick.
    ideal_s, plain = result.roce.parts_s["ideal"], result.roce.cluster
    ideals_s = _times_s(result.collective, plain, Penalty())
    for row, (outcome, (color, dash)) in enumerate(zip(result.outcomes, _LOOKS, strict=True)):
        _draw_bar(bars, row, outcome, ideal_s)
        times_s = _times_s(result.collective, outcome.cluster, outcome.penalty)
        tips = [f"{outcome.name}, {_size(n)}: {units.format_time(s)}" for n, s in zip(_SIZES, times_s, strict=True)]
        ratios = [time_s / its_ideal_s for time_s, its_ideal_s in zip(times_s, ideals_s, strict=True)]
        curves.line(_SIZES, ratios, color, width=3, dash=dash, tips=tips, pin=True)
        curves.dot(result.size_bytes, outcome.time_s / ideal_s, color, size=14 - 3 * row)
        curves.key(outcome.name, color, dash)
    for label, color in _CAUSES.values():
        bars.key(label, color)


@lru_cache(maxsize=256)
def _times_s(collective: str, cluster: Cluster, penalty: Penalty) -> tuple[float, ...]:
    return tuple(collectives.predict(collective, size, cluster, penalty=penalty).time_s for size in _SIZES)


def _draw_bar(bars: Chart, row: int, outcome: Outcome, ideal_s: float) -> None:
    start = 0.0
    for cause, (label, color) in _CAUSES.items():
        end, tip = start + outcome.parts_s[cause] / ideal_s, f"{label}: {units.format_time(outcome.parts_s[cause])}"
        bars.box(start, end, row - 0.14, row + 0.34, color, tip=tip)
        start = end
    bars.box(0, start, row - 0.14, row + 0.34, "paper", alpha=0, pin=True)
    bars.text(0, row - 0.3, f" {outcome.name}: {units.format_ratio(start)}", align="left", bold=True)


def readout(result: Comparison) -> Readout:
    ranked = sorted(result.outcomes, key=lambda outcome: outcome.time_s)
    best, worst = ranked[0], ranked[-1]
    stats = [Stat(outcome.name, outcome.time_s, units.format_time) for outcome in result.outcomes]
    if worst.time_s < _NEAR * best.time_s:
        shared = max(list(_CAUSES)[1:], key=best.parts_s.__getitem__)
        why = "Each moves the same bytes over the same links, so choose on other grounds"
        if best.parts_s[shared] > (_NEAR - 1) * best.time_s:
            why = f"All lose time to {_CAUSES[shared][0]}"
        return Readout(stats, f"All three are within 5%. {why}.")
    cause = max(_CAUSES, key=lambda each: worst.parts_s[each] - best.parts_s[each])
    gap = f"{worst.name} takes {units.format_ratio(worst.time_s / best.time_s)} as long as {best.name}"
    return Readout(stats, f"{gap}, mostly because {_why(cause, worst)}.")


def _why(cause: str, slowest: Outcome) -> str:
    left = units.format_share(slowest.penalties.get(cause, slowest.penalty).bandwidth_share)
    return {
        "ideal": "InfiniBand's switches add the buffers, so that each goes up only once",
        "switches": f"each hop takes {units.format_time(slowest.penalties['switches'].latency_s)} more",
        "collisions": f"whole flows meet on one link, and the slowest keeps {left} of its rate",
        "incast": f"its answer to the incast leaves this job {left} of its rate",
        "loss": "a last packet is now and then lost, and all wait for a timer. These times are averages",
    }[cause]
