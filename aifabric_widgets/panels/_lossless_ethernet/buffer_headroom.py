import math
from functools import partial
from typing import Any

import numpy as np

from aifabric_widgets import _data, units
from aifabric_widgets.models import headroom
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls

_CABLES_M = [3, 10, 30, 100, 200, 300, 500, 1000]
_HEADROOMS = [22.4e3, 40e3, 60e3, 80e3, 120e3, 160e3, 240e3, 320e3, 480e3, 640e3, 1200e3]
_POOL_SHARES = {"1/16": 1 / 16, "1/8": 1 / 8, "1/4": 1 / 4, "1/2": 1 / 2, "1": 1, "2": 2}
_TOP, _BOTTOM, _MARGIN = 8, 276, 14


def buffer_headroom(**start: Any) -> Panel:
    """How much headroom?"""
    buffers = [9e6, 12e6, 32e6, 64e6, 128e6, 256e6]
    return Panel(
        "How much headroom?",
        controls={
            "cable_m": controls.steps("Cable", _CABLES_M, 100, "{:,} m".format),
            "link_gbps": controls.steps("Link speed", [40, 100, 200, 400, 800], 400, units.format_gbps),
            "headroom_bytes": controls.steps("Headroom set aside", _HEADROOMS, 120e3, units.format_bytes),
            "priorities": controls.count("Lossless priorities", 1, 8, 1),
            "ports": controls.steps("Ports", [16, 32, 64, 128], 64),
            "buffer_bytes": controls.steps("Buffer", buffers, 64e6, units.format_bytes),
            "mtu_bytes": controls.steps("Largest packet (MTU)", [1500, 4200, 9000], 4200, "{:,} B".format),
            "pool_share": controls.menu("Pause at (alpha)", _POOL_SHARES, 1 / 8),
        },
        more=["mtu_bytes", "pool_share"],
        scenarios={
            "A 500 m cable": {"cable_m": 500},
            "Room for it, in three priorities": {"cable_m": 500, "headroom_bytes": 320e3, "priorities": 3},
            "The DCQCN paper's switch": _data.published("dcqcn_thresholds")["switch"],
        },
        model=partial(call, headroom.plan),
        canvases=[
            Chart(
                "After a pause",
                Axis("Cable (metres)", 0, 1040),
                Axis("What still arrives", 0, 600e3, format=units.format_bytes),
                share=0.58,
            ),
            Diagram("The switch's buffer, to scale", share=0.42),
        ],
        draw=_draw,
        readout=_readout,
        start=start,
    )


def _draw(plan: headroom.BufferPlan, chart: Chart, picture: Diagram) -> None:
    _draw_need(plan, chart)
    _draw_buffer(plan, picture)


def _draw_need(plan: headroom.BufferPlan, chart: Chart) -> None:
    cables_m = np.array([0, *_CABLES_M])
    parts = {
        ("two packets", "muted"): np.full(len(cables_m), 2.0 * plan.mtu_bytes),
        ("reaction", "second"): np.full(len(cables_m), plan.reaction_bytes),
        ("the cable, both ways", "network"): plan.cable_bytes * cables_m / plan.cable_m,
    }
    below = np.zeros(len(cables_m))
    for (name, color), size_bytes in parts.items():
        chart.area([*cables_m, *cables_m[::-1]], [*(below + size_bytes), *below[::-1]], color, alpha=0.45)
        chart.key(name, color)
        below = below + size_bytes
    tips = [f"{cable_m:,} m needs {units.format_bytes(size)}" for cable_m, size in zip(cables_m, below, strict=True)]
    chart.line(cables_m, below, "ink", width=1.5, tips=tips)

    chart.y = Axis(chart.y.label, 0, max(1500 * plan.link_gbps, 1.1 * plan.headroom_bytes), format=chart.y.format)
    chart.line(cables_m[[0, -1]], [plan.headroom_bytes] * 2, "first", dash="dashed", pin=True)
    chart.text(
        cables_m[-1] - 10, plan.headroom_bytes + 0.035 * chart.y.high, "headroom", "first", align="right", bold=True
    )
    if plan.dropped_bytes:
        chart.line([plan.cable_m] * 2, [plan.headroom_bytes, plan.needed_bytes], "bottleneck", width=6)
        side = 1 if plan.cable_m < cables_m[-1] else -1
        y = max((plan.headroom_bytes + plan.needed_bytes) / 2, plan.headroom_bytes + 0.035 * chart.y.high)
        chart.text(
            plan.cable_m + 18 * side, y, "dropped", "bottleneck", align="left" if side > 0 else "right", bold=True
        )
    chart.dot(plan.cable_m, plan.needed_bytes, "bottleneck" if plan.dropped_bytes else "ink", size=10, pin=True)


def _draw_buffer(plan: headroom.BufferPlan, picture: Diagram) -> None:
    """A cell for each port and priority, under the pool."""
    left, right = _MARGIN, picture.width - _MARGIN
    pool_share = plan.pool_bytes / plan.buffer_bytes
    split = _TOP + (_BOTTOM - _TOP) * pool_share
    pool = f"Shared pool: {units.format_bytes(plan.pool_bytes)}"
    picture.box(left, right, _TOP, split, "card", outline="muted", tip=pool, pin=True)
    lone_right = left + (right - left) * plan.lone_pause_bytes / plan.pool_bytes
    lone = f"One port alone is paused at {units.format_bytes(plan.lone_pause_bytes)}"
    picture.box(left, lone_right, _TOP, split, "wait", outline="muted", tip=lone)
    picture.key("the most that one port may fill", "wait")
    picture.box(left, right, split, _BOTTOM, "first", tip=f"{units.format_bytes(plan.headroom_bytes)} a cell")
    columns = min(plan.ports, 32)
    rows = plan.priorities * math.ceil(plan.ports / columns)
    xs, ys = np.linspace(left, right, columns + 1)[1:-1], np.linspace(split, _BOTTOM, rows + 1)[1:-1]
    picture.box(xs - 0.4, xs + 0.4, split, _BOTTOM, "paper")
    picture.box(left, right, ys - 0.3, ys + 0.3, "paper")

    middle = picture.width / 2
    if split - _TOP > 18:
        picture.text(middle, (_TOP + split) / 2, pool, bold=True)
    cells = f"{plan.ports} ports × {plan.priorities} × {units.format_bytes(plan.headroom_bytes)}"
    picture.text(middle, _BOTTOM + 13, f"Headroom: {cells} = {units.format_share(1 - pool_share)}", "first", bold=True)


def _readout(plan: headroom.BufferPlan) -> Readout:
    if plan.dropped_bytes:
        sentence = (
            f"The headroom is too small: up to {units.format_bytes(plan.dropped_bytes)} is dropped at every pause."
        )
    else:
        sentence = "The headroom holds all that can arrive after a pause, so nothing is dropped."
    if plan.largest_ecn_bytes < plan.mtu_bytes:
        sentence += " But so little is left to share that PFC may fire before even one packet is marked."
    else:
        sentence += " The last two figures hold whatever the traffic, even with every port and priority full at once."

    def exact(size_bytes: float) -> str:
        # The paper cuts its figures off, and does not round them.
        return f"{math.floor(size_bytes / 10) / 100:g} KB" if size_bytes < 1e5 else units.format_bytes(size_bytes)

    return Readout(
        [
            Stat("Headroom needed", plan.needed_bytes, units.format_bytes),
            Stat("Left to share", plan.pool_bytes, units.format_bytes),
            Stat("Fixed threshold", plan.static_pause_bytes, exact),
            Stat("ECN is first below", plan.largest_ecn_bytes, exact),
        ],
        sentence,
    )
