import math
from functools import partial
from typing import Any

import numpy as np

from aifabric_widgets import _data, units
from aifabric_widgets.models import headroom
from aifabric_widgets.panels._lossless_ethernet import late_bytes
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls

_CABLES_M = [3, 10, 30, 100, 200, 300, 500, 1000]
_HEADROOMS = [22.4e3, 40e3, 60e3, 80e3, 120e3, 160e3, 240e3, 320e3, 480e3, 640e3, 1200e3]
_POOL_SHARES = {"1/16": 1 / 16, "1/8": 1 / 8, "1/4": 1 / 4, "1/2": 1 / 2, "1": 1, "2": 2}
_TOP, _BOTTOM, _MARGIN = 8, 204, 14
_PRIORITIES, _PRIORITIES_Y = 8, 278


def buffer_headroom(**start: Any) -> Panel:
    """How much headroom?"""
    buffers = [9e6, 12e6, 32e6, 64e6, 128e6, 256e6]
    return Panel(
        "How much headroom?",
        controls={
            "cable_m": controls.steps("Cable", _CABLES_M, 100, "{:,} m".format, any_value=True),
            "link_gbps": controls.steps("Link speed", [40, 100, 200, 400, 800], 400, units.format_gbps),
            "headroom_bytes": controls.steps("Headroom set aside", _HEADROOMS, 120e3, units.format_bytes),
            "priorities": controls.count("Lossless priorities", 1, 8, 1),
            "ports": controls.steps("Ports", [16, 32, 64, 128], 64),
            "buffer_bytes": controls.steps("Buffer", buffers, 64e6, units.format_bytes),
            "mtu_bytes": controls.steps("Largest packet (MTU)", [1500, 4200, 9000], 4200, "{:,} B".format),
            "pool_share": controls.menu("A port's share of the free pool (alpha)", _POOL_SHARES, 1 / 8),
            "worst_case": controls.switch("Show the worst-case thresholds"),
        },
        more=["priorities", "ports", "buffer_bytes", "mtu_bytes", "pool_share", "worst_case"],
        display=["worst_case"],
        scenarios={
            "A 500 m cable": {"cable_m": 500},
            "Room for it, in three priorities": {"cable_m": 500, "headroom_bytes": 320e3, "priorities": 3},
            "The DCQCN paper's switch": _data.published("dcqcn_thresholds")["switch"] | {"worst_case": True},
        },
        model=partial(call, headroom.plan),
        canvases=[
            Diagram("One port, in slow motion", share=0.64),
            Diagram("The whole switch's buffer, to scale", share=0.36),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _draw(plan: headroom.BufferPlan, port: Diagram, whole: Diagram, worst_case: bool) -> None:
    late_bytes.draw(plan, port)
    _draw_buffer(plan, whole, worst_case)
    _draw_priorities(plan, whole)


def _draw_priorities(plan: headroom.BufferPlan, picture: Diagram) -> None:
    pitch = (picture.width - 2 * _MARGIN) / _PRIORITIES
    picture.text(picture.width / 2, _PRIORITIES_Y - 28, "How many priorities are lossless?", size="small")
    for count in range(1, _PRIORITIES + 1):
        x, lossless = _MARGIN + pitch * (count - 0.5), count <= plan.priorities
        edges = x - 11, x + 11, _PRIORITIES_Y - 11, _PRIORITIES_Y + 11
        picture.box(*edges, "first" if lossless else "card", rounded=True)
        picture.text(x, _PRIORITIES_Y, str(count), "paper" if lossless else "ink", bold=True)
        name = f"{count} lossless priorit{'y' if count == 1 else 'ies'}"
        picture.touch(name, x, _PRIORITIES_Y, {"priorities": count})


def _draw_buffer(plan: headroom.BufferPlan, picture: Diagram, worst_case: bool) -> None:
    """A cell for each port and priority, under the pool."""
    left, right = _MARGIN, picture.width - _MARGIN
    pool_share = plan.pool_bytes / plan.buffer_bytes
    split = _TOP + (_BOTTOM - _TOP) * pool_share
    pool = f"Shared pool: {units.format_bytes(plan.pool_bytes)}"
    picture.box(left, right, _TOP, split, "card", outline="muted", tip=pool, pin=True)
    if worst_case:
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
    cells = f"{plan.ports * plan.priorities} headrooms of {units.format_bytes(plan.headroom_bytes)}"
    words = f"{cells} take {units.format_share(1 - pool_share)}"
    picture.text(middle, _BOTTOM + 13, words, "first", size="small", bold=True)


def readout(plan: headroom.BufferPlan, *, worst_case: bool = False) -> Readout:
    if plan.dropped_bytes:
        sentence = (
            f"The headroom is too small: up to {units.format_bytes(plan.dropped_bytes)} is dropped at every pause."
        )
    else:
        sentence = "The headroom holds all that can arrive after a pause, so nothing is dropped."
    if plan.largest_ecn_bytes < plan.mtu_bytes:
        sentence += " But so little is left to share that PFC may fire before even one packet is marked."
    elif worst_case:
        sentence += " The last two figures hold for any traffic, however unlucky."

    def exact(size_bytes: float) -> str:
        # The paper cuts its figures off, and does not round them.
        return f"{math.floor(size_bytes / 10) / 100:g} KB" if size_bytes < 1e5 else units.format_bytes(size_bytes)

    usually = (
        Stat("Dropped at each pause", plan.dropped_bytes, units.format_bytes),
        Stat("XOFF for one port alone", plan.lone_pause_bytes, units.format_bytes),
    )
    at_worst = (
        Stat("Highest safe fixed XOFF", plan.static_pause_bytes, exact),
        Stat("Highest safe Kmin", plan.largest_ecn_bytes, exact),
    )
    return Readout(
        [
            Stat("Headroom needed", plan.needed_bytes, units.format_bytes),
            Stat("Left in the shared pool", plan.pool_bytes, units.format_bytes),
            *(at_worst if worst_case else usually),
        ],
        sentence,
    )
