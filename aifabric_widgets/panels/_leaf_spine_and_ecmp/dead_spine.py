from typing import Any

from aifabric_widgets import units
from aifabric_widgets._amounts import counted
from aifabric_widgets.models import outage
from aifabric_widgets.panels import _fabric_drawing
from aifabric_widgets.panels._fabric_words import ROUTING_MENU, ROUTINGS, percent
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_ORDER = ("spray", "adaptive", "flowlet", "static", "ecmp")


def dead_spine(**start: Any) -> Panel:
    """What does a dead spine cost?"""
    routings = Axis(
        "", len(_ORDER) - 0.4, -0.6, ticks={row: ROUTINGS[name] for row, name in enumerate(_ORDER)}, grid=False
    )
    step = Axis("Step time, against a perfect fabric", 0, 2.5, format=units.format_ratio)
    return Panel(
        "What does a dead spine cost?",
        controls={
            "dead_spines": controls.count("Dead spines", 0, 7, 0),
            "dead_links": controls.count("Dead uplinks on the first leaf", 0, 7, 0),
            "routing": controls.menu("Routing", ROUTING_MENU, "static"),
            "spines": controls.steps("Spines", [4, 8, 16], 8),
            "network_share": controls.steps(
                "Network's part of a step", [0.1, 0.2, 0.3, 0.5, 1], 0.3, units.format_share
            ),
            "every_leaf": controls.switch("Every leaf sends"),
        },
        scenarios={
            "One spine, sprayed": {"dead_spines": 1, "routing": "spray"},
            "One spine, static": {"dead_spines": 1},
            "One spine, hashed": {"dead_spines": 1, "routing": "ecmp"},
            "Just one link": {"dead_links": 1, "every_leaf": True},
        },
        model=lambda **choices: call(outage.lose, **choices),
        canvases=[
            Diagram("The fabric", share=0.52),
            Chart("A training step under each routing", step, routings, share=0.48),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _draw(lost: outage.Outage, diagram: Diagram, bars: Chart) -> None:
    example = lost.example
    line_rate_bytes = example.ideal_time_s * units.bytes_per_s(example.network.link_gbps)
    _fabric_drawing.draw(example.network, diagram, example.link_bytes / line_rate_bytes)

    parts = {"computing": "compute", "sending": "network", "collisions": "bottleneck", "failure": "first"}
    room = 0.2 * max(pace.step for pace in lost.after.values())
    for row, name in enumerate(_ORDER):
        before, after, chosen = lost.before[name].step, lost.after[name].step, name == lost.routing
        edges = [0, 1 - lost.network_share, 1, before, after]
        tips = [
            f"{part}: {end - begin:.2f} of a perfect step"
            for part, begin, end in zip(parts, edges, edges[1:], strict=False)
        ]
        bars.box(edges[:-1], edges[1:], row - 0.3, row + 0.3, list(parts.values()), tip=tips)
        bars.box(
            0, after, row - 0.3, row + 0.3, "paper", alpha=0, outline="ink" if chosen else None, width=2, pin=chosen
        )
        bars.text(
            after + 0.15 * room,
            row,
            f"+{units.format_share(after / before - 1)}".replace("+<", "<") if lost.capacity_lost else "",
            align="left",
            bold=chosen,
        )
        # An unseen mark, so that the axis widens before a label would leave it.
        bars.text(after + room, row, "")
    for part, color in parts.items():
        bars.key(part, color)


def readout(lost: outage.Outage) -> Readout:
    before, after = lost.before[lost.routing], lost.after[lost.routing]
    return Readout(
        [
            Stat("Uplink capacity lost", lost.capacity_lost, percent),
            Stat("Slowest flow, before", before.slowest_share, percent),
            Stat("Slowest flow, now", after.slowest_share, percent),
            Stat("A step is longer by", lost.time_lost, units.format_share),
        ],
        _why(lost),
    )


def _why(lost: outage.Outage) -> str:
    network = lost.example.network
    flows = network.part.leaf_uplinks
    left = flows - len(network.dead_spines) - len(network.dead_uplinks)
    situation = f"The first leaf has {flows} flows for {counted(left, 'uplink')}."
    if lost.routing == "ecmp":
        collide = "collided before anything failed" if lost.capacity_lost else "collide although nothing has failed"
        return f"{situation} Hashed flows {collide}. The drawing shows one hash, and the figures are averages over all."
    if not lost.capacity_lost:
        return f"{situation} Nothing has failed, so each flow has a link's worth to itself."
    if lost.routing in ("adaptive", "spray"):
        return f"{situation} Each packet finds its own path, so all the flows share the shortfall equally."
    return f"{situation} A flow that is kept whole must share another's link, and the job waits for both."
