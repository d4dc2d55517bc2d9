from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import ladder
from aifabric_widgets.panels._rdma_vs_tcp import looks
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls

_PACKETS = 10
_LEFT, _WIDTH, _WIDEST_SLOT = 142, 612, 24
_ROW, _CELL = 75, 8
_TIMEOUT_SLOTS = 8

Ladders = dict[str, ladder.Ladder]


def lost_packet(**start: Any) -> Panel:
    """What happens when a packet is lost?"""

    def packet(number: float) -> str:
        return "none" if not number else f"{number:g}, the last" if number == _PACKETS else f"{number:g}"

    return Panel(
        "What happens when a packet is lost?",
        controls={
            "lost": controls.steps("Lose packet", range(_PACKETS + 1), 3, packet),
            "also_lost": controls.steps("And packet", range(_PACKETS + 1), 0, packet),
            "round_trip_slots": controls.steps("Round trip", [2, 4, 6], 4, "{:g} packets".format),
            "rdma_timeout_s": looks.rdma_timeout(),
        },
        scenarios={
            "Late in the message": {"lost": 8},
            "The repair is lost too": {"also_lost": 3},
            "The last packet": {"lost": _PACKETS},
        },
        model=_model,
        canvases=[Diagram("Ten packets, one a microsecond")],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(lost: int, also_lost: int, **others: Any) -> Any:
    return call(ladder.compare, packets=_PACKETS, lost=[number for number in (lost, also_lost) if number], **others)


def _draw(ladders: Ladders, picture: Diagram) -> None:
    longest = max(_place(each, each.sent[-1][0]) + 1 + each.round_trip_slots / 2 for each in ladders.values())
    for row, each in enumerate(ladders.values()):
        _draw_ladder(each, picture, top=row * _ROW, pitch=min(_WIDEST_SLOT, _WIDTH / longest))
    picture.key("sent again", "network")
    picture.key("kept", "compute")
    picture.key("thrown away", "wait")
    picture.key("“one is missing”", "bottleneck", "dashed")


def _place(one: ladder.Ladder, slot: int) -> float:
    """A slot's place in the picture, where every timeout is cut to the same short length."""
    place = float(slot)
    for end in (end for end in one.timeouts if end <= slot):
        place -= end - max(sent for sent, _, _ in one.sent if sent < end) - _TIMEOUT_SLOTS
    return place


def _draw_ladder(one: ladder.Ladder, picture: Diagram, top: float, pitch: float) -> None:
    sends, receives, flight = top + 14, top + 59, pitch * one.round_trip_slots / 2

    def x_of(slot: int) -> float:
        return _LEFT + pitch * (_place(one, slot) + 0.5)

    def cell(x: float, y: float, number: int, fill: str, ink: str, tip: str) -> None:
        picture.box(x - pitch / 2 + 1, x + pitch / 2 - 1, y - _CELL, y + _CELL, fill, tip=f"Packet {number}: {tip}")
        picture.text(x, y, str(number), ink, size="small", bold=True)

    picture.box(0, picture.width, top + 2, top + _ROW - 3, "card", alpha=0.7, behind=True)
    picture.text(8, (sends + receives) / 2, looks.SCHEMES[one.scheme][0], align="left", bold=True)
    picture.text([_LEFT - 6] * 2, [sends, receives], ["sender", "receiver"], "muted", size="small", align="right")
    first_slots = {number: slot for slot, number, _ in reversed(one.sent)}
    last_slots = {number: slot for slot, number, _ in one.sent}
    for slot, number, arrived in one.sent:
        x = x_of(slot)
        cell(
            x,
            sends,
            number,
            *(("muted", "paper", "sent") if slot == first_slots[number] else ("network", "on_pale", "sent again")),
        )
        if arrived:
            picture.line([x, x + flight], [sends + _CELL, receives - _CELL], "muted", width=1, alpha=0.6)
            fate = ("compute", "on_pale", "kept") if slot == last_slots[number] else ("wait", "ink", "thrown away")
            cell(x + flight, receives, number, *fate)
        else:
            picture.line([x, x + flight / 2], [sends + _CELL, (sends + receives) / 2], "bottleneck")
            picture.text(x + flight / 2, (sends + receives) / 2 + 1, "✕", "bottleneck", size="large", bold=True)
    for slot, _ in one.requests:
        picture.line([x_of(slot) - flight, x_of(slot)], [receives - _CELL, sends + _CELL], "bottleneck", dash="dashed")
    for end in one.timeouts:
        waited_s = (end - max(slot for slot, _, _ in one.sent if slot < end)) * one.slot_s
        left, right = x_of(end) - pitch * (_TIMEOUT_SLOTS - 0.5) + 1, x_of(end) - pitch / 2 - 1
        picture.box(left, right, sends - _CELL, sends + _CELL, "bottleneck", tip="Not to scale")
        picture.text(
            (left + right) / 2, sends, f"waits {units.format_time(waited_s)}", "paper", size="small", bold=True
        )
    done = x_of(one.sent[-1][0]) + flight + pitch / 2 + 2
    picture.line([done] * 2, [sends - _CELL, receives + _CELL], "ink", width=1.5, pin=True)
    picture.text(done + 5, (sends + receives) / 2, units.format_time(one.time_s), align="left", bold=True)


def readout(ladders: Ladders) -> Readout:
    again = {scheme: len(each.sent) - _PACKETS for scheme, each in ladders.items()}
    timed_out = [looks.SCHEMES[scheme][0] for scheme, each in ladders.items() if each.timeouts]
    if not again["selective"]:
        sentence = "Nothing is lost, and the four are alike. Now lose a packet."
    elif timed_out:
        who = "Every scheme" if len(timed_out) == len(ladders) else " and ".join(timed_out)
        sentence = f"No packet gets through after the loss, so no gap shows. {who} must wait for a timer."
    else:
        sentence = (
            f"Later packets show the gap. Go-back-0 resends {again['go_back_0']}, go-back-N {again['go_back_n']} and "
            f"selective repeat {again['selective']}. TCP resends {again['tcp']}, but also halves its window."
        )
    stats = [Stat(looks.SCHEMES[scheme][0], each.time_s, units.format_time) for scheme, each in ladders.items()]
    return Readout(stats, sentence)
