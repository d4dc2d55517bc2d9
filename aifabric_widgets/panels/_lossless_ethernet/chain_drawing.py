"""The row of switches as the run plays: how full each is, what flows, and which links are paused."""

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import pauses
from aifabric_widgets.models.transport._switch_chain import HOST_GBPS
from aifabric_widgets.panels import _thinning
from aifabric_widgets.panels._thinning import Trace
from aifabric_widgets.ui import Diagram, shapes
from aifabric_widgets.ui._canvas import Point

_HOST_HALF, _SWITCH_HALF = 32, 19
_SWITCH_TOP, _SWITCH_BOTTOM = 56, 212
_FIRST_X, _LAST_X = 136, 400
_INCAST_Y, _VICTIM_Y, _VICTIM_RECEIVER_Y = 116, 172, 278
_WATCHDOG_S = 0.2


def draw(spread: pauses.Spread, picture: Diagram, frames_s: Trace) -> None:
    def during(values: Trace) -> Trace:
        return np.asarray(np.interp(frames_s, spread.time_s, values))

    senders_paused, victim_paused, *trunks_paused = map(during, spread.paused_share.T)
    sent, *along_trunks, delivered = (
        _thinning.between(frames_s, spread.time_s, passed) / units.bytes_per_s(HOST_GBPS)
        for passed in spread.incast_passed_bytes.T
    )
    xs = np.linspace(_FIRST_X, _LAST_X, spread.switches)
    for number, (x, held_bytes) in enumerate(zip(xs, spread.held_bytes.T, strict=True), 1):
        _draw_switch(picture, x, number, during(held_bytes), spread.buffer_bytes)
    for left, right, rate, paused in zip(xs[:-1], xs[1:], along_trunks, trunks_paused, strict=True):
        _draw_link(picture, left + _SWITCH_HALF, right - _SWITCH_HALF, _INCAST_Y, rate, paused, "network", width=5)

    for depth in range(min(spread.senders, 3)):
        label = f"+{spread.senders - 2}" if depth == 2 and spread.senders > 3 else "sender"
        shapes.cable(picture, (2 * _HOST_HALF, _INCAST_Y - 28 * depth), (2 * _HOST_HALF + 12, _INCAST_Y), width=1)
        shapes.nic(picture, _HOST_HALF + 2, _INCAST_Y - 28 * depth, label, width=2 * _HOST_HALF, height=20)
    _draw_link(picture, 2 * _HOST_HALF + 2, xs[0] - _SWITCH_HALF, _INCAST_Y, sent, senders_paused, "network")
    _draw_receiver(spread, picture, (xs[-1] + _SWITCH_HALF, _INCAST_Y), frames_s, delivered)
    _draw_victim(picture, xs, during(spread.victim_gbps), victim_paused)
    picture.key("the incast's packets", "network")
    picture.key("the victim's packets", "second")
    picture.key("pause frames", "bottleneck", "dot")


def _draw_switch(picture: Diagram, x: float, number: int, held_bytes: Trace, buffer_bytes: float) -> None:
    middle, height = (_SWITCH_TOP + _SWITCH_BOTTOM) / 2, _SWITCH_BOTTOM - _SWITCH_TOP
    tip = f"Switch {number}, with a buffer of {units.format_binary_bytes(buffer_bytes)}"
    shapes.switch(picture, x, middle, str(number), width=2 * _SWITCH_HALF, height=height, tip=tip)
    shapes.queue(picture, x, middle + 5, held_bytes / buffer_bytes, width=26, height=height - 36)
    with picture.moving():
        picture.text(x, _SWITCH_TOP - 10, [f"{each / 1e6:.1f} MB" for each in held_bytes], size="small")


def _draw_link(
    picture: Diagram, left: float, right: float, y: float, rate: Trace, paused: Trace, color: str, width: float = 2
) -> None:
    """Pause frames travel against the traffic."""
    shapes.cable(picture, (left, y), (right, y), width=width)
    picture.stream([(left + 4, y), (right - 4, y)], rate, color)
    picture.stream([(right - 4, y - 13), (left + 4, y - 13)], paused, "bottleneck", signal=True)
    with picture.moving():
        shares = [f"paused\n{each:.0%}" if each >= 0.02 else "" for each in paused]
        picture.text((left + right) / 2, y - 33, shares, "bottleneck", size="small", bold=True)


def _draw_receiver(spread: pauses.Spread, picture: Diagram, port: Point, frames_s: Trace, delivered: Trace) -> None:
    (left, y), x, stuck = port, picture.width - _HOST_HALF - 11, spread.cause == "storm"
    label, color = ("stuck NIC", "bottleneck") if stuck else ("receiver", "network")
    shapes.nic(picture, x, y, label, color, width=2 * _HOST_HALF)
    sets, tip = ({"cause": "pfc_only"}, "Mend this NIC") if stuck else ({"cause": "storm"}, "Jam this NIC")
    picture.touch("The receiver's NIC", x, y + 1, sets, width=2 * _HOST_HALF + 14, height=42, tip=tip)
    picture.text(x, y + 33, "click to mend" if stuck else "click to jam", "nvlink", size="small")
    stuck_share = np.full(len(frames_s), float(stuck))
    _draw_link(picture, left, x - _HOST_HALF, y, delivered * (1 - stuck_share), stuck_share, "network")
    if not stuck:
        return
    is_on = spread.watchdog_s is not None
    picture.text(x - 10, 192, f"watchdog\n{'on' if is_on else 'off'}", bold=True)
    sets_it, tip = {"watchdog_s": 0 if is_on else _WATCHDOG_S}, f"Turn it {'off' if is_on else 'on'}"
    picture.touch("The watchdog", x - 10, 192, sets_it, width=86, height=44, tip=tip)
    if spread.watchdog_s:
        dropping = frames_s > spread.watchdog_s
        picture.stream([(_LAST_X, _SWITCH_BOTTOM + 4), (_LAST_X, _VICTIM_RECEIVER_Y)], dropping * delivered, "ink")
        with picture.moving():
            picture.text(_LAST_X + 12, 250, np.where(dropping, "dropped", "").tolist(), align="left", bold=True)


def _draw_victim(picture: Diagram, xs: Trace, gbps: Trace, paused: Trace) -> None:
    """The victim's packets cross the first trunk too. They are drawn beside the incast's, so that both can be seen."""
    rate, way_down = gbps / HOST_GBPS, [(xs[1], _SWITCH_BOTTOM + 4), (xs[1], _VICTIM_RECEIVER_Y - 16)]
    shapes.nic(picture, _HOST_HALF + 2, _VICTIM_Y + 16, "victim", "second", width=2 * _HOST_HALF)
    _draw_link(picture, 2 * _HOST_HALF + 2, xs[0] - _SWITCH_HALF, _VICTIM_Y + 16, rate, paused, "second")
    picture.stream(
        [(xs[0] + _SWITCH_HALF + 4, _INCAST_Y + 8), (xs[1] - _SWITCH_HALF - 4, _INCAST_Y + 8)], rate, "second"
    )
    picture.text((xs[0] + xs[1]) / 2, _INCAST_Y + 30, "shared\ntrunk", "muted", size="small")
    shapes.cable(picture, (xs[1], _SWITCH_BOTTOM), (xs[1], _VICTIM_RECEIVER_Y))
    picture.stream(way_down, rate, "second")
    shapes.nic(picture, xs[1], _VICTIM_RECEIVER_Y, "the victim's receiver", "second", width=124)
    with picture.moving():
        picture.text(xs[1] - 12, 238, [f"{each:.0f} Gb/s" for each in gbps], align="right", bold=True)
