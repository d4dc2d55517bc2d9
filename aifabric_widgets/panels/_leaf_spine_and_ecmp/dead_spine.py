import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets._amounts import counted
from aifabric_widgets.models import loads, outage, wiring
from aifabric_widgets.panels._fabric_words import ROUTING_MENU, ROUTINGS, percent
from aifabric_widgets.panels._leaf_spine_and_ecmp import flow_paths
from aifabric_widgets.panels._leaf_spine_and_ecmp.link_loads import FLOW_BYTES
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_ORDER = ("spray", "adaptive", "flowlet", "static", "ecmp")
_MOST_DEAD = 7
_MOST_TOUCHABLE_ROWS = 8
_HEIGHT = 320


def dead_spine(**start: Any) -> Panel:
    """What does a dead spine cost?"""
    routings = Axis(
        "", len(_ORDER) - 0.5, -0.5, ticks={row: ROUTINGS[name] for row, name in enumerate(_ORDER)}, grid=False
    )
    step = Axis("Time, against a perfect fabric", 0, 2, format=units.format_ratio)
    return Panel(
        "What does a dead spine cost?",
        controls={
            "dead_spines": controls.count("Dead spines", 0, _MOST_DEAD, 0),
            "routing": controls.menu("Routing", ROUTING_MENU, "static"),
            "spines": controls.steps("Spines", [4, 8, 16], 8),
            "dead_links": controls.count("Dead uplinks on the first leaf", 0, _MOST_DEAD, 0),
            "network_share": controls.steps(
                "Network's part of a step", [0.1, 0.2, 0.3, 0.5, 1], 0.3, units.format_share
            ),
            "every_leaf": controls.switch("Every leaf sends"),
            "first_to_die": controls.count("First spine or uplink to die", 0, 7, 0),
        },
        more=["dead_links", "network_share", "every_leaf", "first_to_die"],
        display=["first_to_die"],
        scenarios={
            "One spine, sprayed": {"dead_spines": 1, "routing": "spray"},
            "One spine, static": {"dead_spines": 1},
            "One spine, hashed": {"dead_spines": 1, "routing": "ecmp"},
            "Just one link": {"dead_links": 1, "every_leaf": True},
        },
        model=lambda **choices: call(outage.lose, **choices),
        canvases=[
            Diagram("The fabric", height=_HEIGHT, share=0.64),
            Chart("A training step", step, routings, share=0.36, height=_HEIGHT),
        ],
        draw=_draw,
        readout=readout,
        adapt=_adapt,
        start=start,
    )


def _adapt(all_controls: Mapping[str, Any]) -> None:
    all_controls["first_to_die"].max = all_controls["spines"].value - 1


def _draw(lost: outage.Outage, picture: Diagram, bars: Chart, first_to_die: int) -> None:
    """The readout is the same whichever spines die, so the picture routes round those that the learner chose."""
    example = lost.example.network
    rows = example.spines
    dead_spines = [(first_to_die + spine) % rows for spine in example.dead_spines]
    dead_links = [(first_to_die + uplink) % rows for uplink in example.dead_uplinks]
    network = wiring.build(example.cluster, example.fabric, dead_spines=dead_spines, dead_uplinks=dead_links)
    pattern = "next_leaf" if lost.example.rates_gbps.size > rows else "one_leaf"
    places = flow_paths.draw(loads.route_pattern(pattern, FLOW_BYTES, network), picture)
    _offer_failures(picture, places, dead_spines, dead_links)
    _draw_steps(lost, bars)


def _offer_failures(picture: Diagram, places: flow_paths.Places, dead_spines: list[int], dead_links: list[int]) -> None:
    """A click on what works makes it the one failure, and a click on a failure mends the fabric."""
    mended = {"dead_spines": 0, "dead_links": 0}
    kinds = (
        ("Spine", "dead_spines", dead_spines, places.spine_x, 66, "Kill just this spine"),
        ("Uplink", "dead_links", dead_links, places.uplink_x, 0, "Cut just this uplink"),
    )
    # A fingertip covers two rows of the largest fabric.
    stride = math.ceil(places.ys.size / _MOST_TOUCHABLE_ROWS)
    for kind, control, dead, x, width, tip in kinds:
        lift = flow_paths.SPINE_LIFT if kind == "Spine" and stride == 1 else 0
        for row in range(min(dead, default=0) % stride, places.ys.size, stride):
            sets = mended if row in dead else mended | {control: 1, "first_to_die": row}
            words = "Mend the fabric" if row in dead else tip
            picture.touch(f"{kind} {row}", x, places.ys[row] - lift, sets, width=width, tip=words)


def _draw_steps(lost: outage.Outage, bars: Chart) -> None:
    parts = {"computing": "compute", "sending": "network", "collisions": "bottleneck", "failure": "first"}
    longest = max(each.step for each in lost.after.values())
    gap = longest / 40
    # An unseen mark keeps room for the labels after the longest bar.
    bars.box(0, 1.28 * longest, 0, 0, "paper", alpha=0)
    for row, name in enumerate(_ORDER):
        before, after, chosen = lost.before[name].step, lost.after[name].step, name == lost.routing
        edges = [0, 1 - lost.network_share, 1, before, after]
        tips = [f"{part}: {share:.2f} of a perfect step" for part, share in zip(parts, np.diff(edges), strict=True)]
        low, high, words_y = row - 0.12, row + 0.32, row - 0.27
        bars.box(edges[:-1], edges[1:], low, high, list(parts.values()), tip=tips)
        bars.box(0, after, low, high, "paper", alpha=0, outline="ink" if chosen else None, width=2, pin=chosen)
        bars.text(after + gap, row + 0.1, f"{after:.2f}×", size="small", align="left", bold=chosen)
        if before > 1:
            bars.text(before - gap, words_y, "collisions", parts["collisions"], size="small", align="right")
        if after > before:
            bars.text(before + gap, words_y, "failure", parts["failure"], size="small", align="left")
    if 1 - lost.network_share > 0.35 * longest:
        bars.text((1 - lost.network_share) / 2, 0.1, "computing", "paper", size="small")
    if longest < 2:
        bars.text(1 - gap, -0.27, "sending", size="small", align="right")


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
        return f"{situation} Hashed flows {collide}. The drawing shows one hash, and the numbers are averages."
    if not lost.capacity_lost:
        return f"{situation} Nothing has failed, so each flow has a link's worth to itself."
    if lost.routing in ("adaptive", "spray"):
        return f"{situation} Each packet finds its own path, so all the flows share the shortfall equally."
    by_chance = lost.routing == "static" and flows - left > 1
    averaged = " The drawing shows one hash, and the numbers are averages." if by_chance else ""
    return f"{situation} A flow that is kept whole must share another's link, and the job waits for both.{averaged}"
