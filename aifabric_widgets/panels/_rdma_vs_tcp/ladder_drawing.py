"""Two ladders of the same losses, played in time. The packets of the upper one can be dropped by a click."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models.transport.ladder import Ladder
from aifabric_widgets.panels._rdma_vs_tcp import looks
from aifabric_widgets.ui import Diagram

_LEFT, _WIDTH, _WIDEST_SLOT = 70, 680, 38
_ROW, _GAP, _CELL = 158, 74, 11
_TIMEOUT_SLOTS = 5
_FRAMES_A_SLOT, _SECONDS_A_SLOT = 4, 0.45


def _place(one: Ladder, slot: int) -> float:
    """A slot's place in the picture, where every timeout is cut to the same short length."""
    return slot - sum(_silence(one, end) - _TIMEOUT_SLOTS for end in one.timeouts if end <= slot)


def _silence(one: Ladder, end: int) -> int:
    """The slots from the last packet before a timeout to its end."""
    return end - max(slot for slot, _, _ in one.sent if slot < end)


@dataclass(frozen=True)
class _Row:
    ladder: Ladder
    picture: Diagram
    top: float
    pitch: float
    now_x: np.ndarray
    """Where the present moment stands, in each frame."""

    @property
    def sends(self) -> float:
        return self.top + 50

    @property
    def receives(self) -> float:
        return self.sends + _GAP

    @property
    def flight(self) -> float:
        return self.pitch * self.ladder.round_trip_slots / 2

    def x_of(self, slot: int) -> float:
        return _LEFT + self.pitch * (_place(self.ladder, slot) + 0.5)


def draw(upper: Ladder, lower: Ladder, picture: Diagram) -> None:
    slots = max(_place(each, each.sent[-1][0]) + 1 + each.round_trip_slots / 2 for each in (upper, lower))
    pitch = min(_WIDEST_SLOT, _WIDTH / slots)
    now = np.linspace(0, slots, round(_FRAMES_A_SLOT * slots) + 1)
    now_x = _LEFT + pitch * now
    # A timeout is not drawn to scale, so the clock stops counting at the first.
    waits_from = min(
        (_place(each, each.timeouts[0]) - _TIMEOUT_SLOTS + 1 for each in (upper, lower) if each.timeouts), default=slots
    )
    clock = [f"{int(each) * upper.slot_s * 1e6:.0f} µs" if each <= waits_from else "much later" for each in now]
    picture.play(clock, seconds=_SECONDS_A_SLOT * slots)
    rows = [_Row(each, picture, _ROW * row, pitch, now_x) for row, each in enumerate((upper, lower))]
    for row in rows:
        veil = np.where(now < slots, 0.75, 0)
        with picture.moving():
            picture.box(now_x, picture.width, row.top + 22, row.top + _ROW - 4, "card", alpha=veil)
        _draw_packets(row)
        _draw_repairs(row)
    _offer_drops(rows[0])


def _draw_packets(row: _Row) -> None:
    one, picture, middle = row.ladder, row.picture, (row.sends + row.receives) / 2
    picture.box(0, picture.width, row.top, row.top + _ROW - 4, "card", behind=True)
    picture.text(8, row.top + 13, looks.SCHEMES[one.scheme][0], size="large", align="left", bold=True)
    picture.text(_LEFT - 6, [row.sends, row.receives], ["sender", "receiver"], "muted", size="small", align="right")
    first_slots = {number: slot for slot, number, _ in reversed(one.sent)}
    last_slots = {number: slot for slot, number, _ in one.sent}
    again, thrown_away = [], []
    for slot, number, arrived in one.sent:
        x, is_first, is_kept = row.x_of(slot), slot == first_slots[number], slot == last_slots[number]
        _cell(row, x, row.sends, number, "network" if is_first else "origin7")
        again += [] if is_first else [x]
        if arrived:
            _cross(row, (x, row.sends + _CELL), (x + row.flight, row.receives - _CELL), "network")
            _cell(row, x + row.flight, row.receives, number, "compute" if is_kept else "wait")
            thrown_away += [] if is_kept else [x + row.flight]
        else:
            _cross(row, (x, row.sends + _CELL), (x + row.flight / 2, middle), "network")
            picture.text(x + row.flight / 2 + 2, middle + 3, "✕", "bottleneck", size="large", bold=True)
    _name_runs(row, again, row.sends - 22, "sent again", "marked")
    _name_runs(row, thrown_away, row.receives + 21, "thrown away", "muted")
    done = row.x_of(one.sent[-1][0]) + row.flight + row.pitch / 2 + 2
    picture.line([done] * 2, [row.sends - _CELL, row.receives + _CELL], "ink", width=1.5, pin=True)
    picture.text(done + 6, middle, f"done:\n{units.format_time(one.time_s)}", align="left", bold=True)


def _draw_repairs(row: _Row) -> None:
    one, picture = row.ladder, row.picture
    for slot, _ in one.requests:
        x = row.x_of(slot)
        _cross(row, (x - row.flight, row.receives - _CELL), (x, row.sends + _CELL), "bottleneck", width=2.5)
        middle_x, y = x - row.flight / 2, (row.sends + row.receives) / 2
        picture.box(middle_x - 19, middle_x + 19, y - 8, y + 8, "bottleneck", rounded=True)
        picture.text(middle_x, y, "SACK" if one.scheme == "tcp" else "NAK", "paper", size="small", bold=True)
    for end in one.timeouts:
        left, right = row.x_of(end) - row.pitch * (_TIMEOUT_SLOTS - 0.5) + 2, row.x_of(end) - row.pitch / 2 - 2
        waited = units.format_time(_silence(one, end) * one.slot_s)
        picture.box(left, right, row.sends - _CELL, row.sends + _CELL, "bottleneck")
        picture.text((left + right) / 2, row.sends, f"waits {waited}", "paper", size="small", bold=True)
        picture.text((left + right) / 2, row.sends + 22, "not to scale", "muted", size="small")


def _cell(row: _Row, x: float, y: float, number: int, color: str) -> None:
    half = row.pitch / 2 - min(row.pitch / 10, 4)
    row.picture.box(x - half, x + half, y - _CELL, y + _CELL, color)
    ink = "ink" if color == "wait" else "on_pale"
    row.picture.text(x, y, str(number), ink, size="normal" if row.pitch > 24 else "small", bold=True)


def _cross(row: _Row, start: tuple[float, float], end: tuple[float, float], color: str, width: float = 1.2) -> None:
    """The track of something that is sent, and the thing itself as it travels."""
    xs, ys = zip(start, end, strict=True)
    row.picture.line(xs, ys, color, width=width)
    under_way = (row.now_x >= xs[0]) & (row.now_x < xs[1])
    with row.picture.moving():
        row.picture.dot(np.clip(row.now_x, *xs), np.interp(row.now_x, xs, ys), color, size=10 * under_way)


def _name_runs(row: _Row, xs: Iterable[float], y: float, words: str, color: str) -> None:
    """One label for each run of neighbouring cells."""
    for _, run in itertools.groupby(enumerate(xs), lambda each: round((each[1] - _LEFT) / row.pitch + 0.25) - each[0]):
        row.picture.text(np.mean([x for _, x in run]), y, words, color, size="small", bold=True)


def _offer_drops(row: _Row) -> None:
    """A click drops a packet in place of any other, or spares it. A click on its repair drops that as well."""
    one, picture = row.ladder, row.picture
    dropped = [number for _, number, arrived in one.sent if not arrived]
    picture.text(_LEFT + 50, row.top + 13, "Click a packet to drop it.", "nvlink", align="left")
    picture.text(picture.width - 8, row.top + 13, "time →", "muted", align="right")
    for number in range(1, one.packets + 1):
        first, *repeats = (row.x_of(slot) for slot, sent, _ in one.sent if sent == number)
        lost, tip = (0, "Let it through") if number in dropped else (number, f"Drop packet {number}")
        picture.touch(f"Packet {number}", first, row.sends, {"lost": lost, "also_lost": 0}, tip=tip)
        if set(dropped) == {number}:
            also, tip = (0, "Let it through") if len(dropped) > 1 else (number, "Drop the repair too")
            picture.touch("The repair", repeats[0], row.sends, {"lost": number, "also_lost": also}, tip=tip)
