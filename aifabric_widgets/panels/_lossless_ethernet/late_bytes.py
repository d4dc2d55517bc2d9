"""One pause, from the moment that it is sent until the last late byte has landed in the headroom, or missed it."""

import math

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import headroom
from aifabric_widgets.panels._thinning import Trace
from aifabric_widgets.ui import Diagram, shapes

_SWITCH_LEFT, _TANK_X, _TANK_HALF = 340, 374, 20
_TOP_Y, _XOFF_Y, _FLOOR_Y, _CABLE_Y = 30, 236, 274, 150
_NIC_HALF = 30
# The stages take equal times on screen, whatever their true lengths. The clock shows those.
_STAGES = (
    "The queue rises towards XOFF.",
    "1. The pause frame crosses the cable.",
    "2. The sender takes time to react.",
    "3. What is already in the cable arrives.",
    "",
)
_FRAMES_IN_A_STAGE, _STAGE_S = 30, 2.2


def draw(plan: headroom.BufferPlan, picture: Diagram) -> None:
    stage = np.arange(len(_STAGES) * _FRAMES_IN_A_STAGE) / _FRAMES_IN_A_STAGE
    one_way_bytes = plan.cable_bytes / 2
    landed_by_stage = [0, 0, one_way_bytes, plan.needed_bytes - one_way_bytes, plan.needed_bytes]
    landed_bytes = np.interp(stage, range(len(_STAGES)), landed_by_stage)
    clock = [units.format_time(each / units.bytes_per_s(plan.link_gbps)) for each in landed_bytes]
    picture.play(clock, seconds=len(_STAGES) * _STAGE_S, still=round(3.9 * _FRAMES_IN_A_STAGE))

    sender_x = _sender_x(plan.cable_m)
    cable = [(sender_x + _NIC_HALF + 4, _CABLE_Y), (_SWITCH_LEFT - 4, _CABLE_Y)]
    shapes.cable(picture, (sender_x, _CABLE_Y), (_SWITCH_LEFT, _CABLE_Y))
    shapes.nic(picture, sender_x, _CABLE_Y, "sender", width=2 * _NIC_HALF)
    picture.text((cable[0][0] + cable[1][0]) / 2, _CABLE_Y + 18, f"{plan.cable_m:,g} m", bold=True)
    picture.handle("Cable length", "cable_m", _sender_x, _CABLE_Y + 32)
    picture.stream(cable, stage < 3, travel_s=_STAGE_S)
    shapes.switch(picture, _SWITCH_LEFT + 90, 148, "the switch's port", width=180, height=288)
    with picture.moving():
        pause_x = np.interp(stage, [1, 2], [cable[1][0], cable[0][0]])
        picture.dot(pause_x, _CABLE_Y - 16, "bottleneck", size=np.where((stage >= 1) & (stage < 3), 13, 0))
        picture.text(
            pause_x, _CABLE_Y - 33, ["pause" if 1 <= each < 3 else "" for each in stage], "bottleneck", bold=True
        )
        ending = "Some bytes found no room." if plan.dropped_bytes else "Every late byte found room."
        picture.text(2, 16, [_STAGES[int(each)] or ending for each in stage], size="large", align="left", bold=True)
    _draw_tank(plan, picture, stage, landed_bytes)
    _draw_sum(plan, picture)


def _sender_x(cable_m: float) -> float:
    """Each step to the left is ten times the length."""
    return max(_SWITCH_LEFT - _NIC_HALF - 60 - 70 * math.log10(max(cable_m, 1)), _NIC_HALF + 2)


def _draw_tank(plan: headroom.BufferPlan, picture: Diagram, stage: Trace, landed_bytes: Trace) -> None:
    tallest_bytes = max(1.6 * plan.needed_bytes, plan.headroom_bytes)

    def height_of(size_bytes: float) -> float:
        return _XOFF_Y - (_XOFF_Y - _TOP_Y - 14) * size_bytes / tallest_bytes

    left, right = _TANK_X - _TANK_HALF, _TANK_X + _TANK_HALF
    top, needed = height_of(plan.headroom_bytes), height_of(plan.needed_bytes)
    level = np.where(
        stage < 1, np.interp(stage, [0, 1], [_FLOOR_Y - 12, _XOFF_Y]), [height_of(n) for n in landed_bytes]
    )
    full = (_FLOOR_Y - level) / (_FLOOR_Y - top)
    shapes.queue(picture, _TANK_X, (top + _FLOOR_Y) / 2, full, width=2 * _TANK_HALF, height=_FLOOR_Y - top)
    with picture.moving():
        picture.box(left + 2, right - 2, np.minimum(level, top), top, "ink")
        picture.box(left - 4, right + 4, _XOFF_Y - 1, _XOFF_Y + 1, "bottleneck")
    picture.box(right + 3, right + 9, top, _XOFF_Y, "first", pin=True)
    picture.text(right + 9, _XOFF_Y + 9, "XOFF", "bottleneck", align="left", bold=True)
    headroom_words = f"headroom\n{units.format_bytes(plan.headroom_bytes)}"
    picture.text(right + 22, min((top + _XOFF_Y) / 2, _XOFF_Y - 16), headroom_words, "first", align="left", bold=True)
    if plan.dropped_bytes:
        dropped = f"dropped\n{units.format_bytes(plan.dropped_bytes)}"
        picture.text(right + 22, min((top + needed) / 2, (top + _XOFF_Y) / 2 - 48), dropped, align="left", bold=True)
    picture.handle("Headroom", "headroom_bytes", right + 6, height_of, within=(0, tallest_bytes))


def _draw_sum(plan: headroom.BufferPlan, picture: Diagram) -> None:
    rows = {
        "the cable, there and back": plan.cable_bytes,
        "while the sender reacts": plan.reaction_bytes,
        "two packets under way": 2 * plan.mtu_bytes,
        "arrives after XOFF, in all": plan.needed_bytes,
    }
    for row, (words, size_bytes) in enumerate(rows.items()):
        y, is_the_total = 226 + 18 * row + 4 * (row == 3), row == 3
        picture.text(92, y, units.format_bytes(size_bytes), align="right", bold=is_the_total)
        picture.text(102, y, words, align="left", bold=is_the_total)
    picture.line([30, 270], [273, 273], "muted", width=1)
