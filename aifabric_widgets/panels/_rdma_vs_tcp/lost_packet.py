from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import ladder
from aifabric_widgets.panels._rdma_vs_tcp import ladder_drawing, looks
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls

_PACKETS = 10

Ladders = dict[str, ladder.Ladder]


def lost_packet(**start: Any) -> Panel:
    """What happens when a packet is lost?"""

    def packet(number: float) -> str:
        return "none" if not number else f"{number:g}, the last" if number == _PACKETS else f"{number:g}"

    others = {looks.SCHEMES[scheme][0]: scheme for scheme in ("selective", "go_back_0", "tcp")}
    return Panel(
        "What happens when a packet is lost?",
        controls={
            "lost": controls.steps("Lose packet", range(_PACKETS + 1), 3, packet),
            "round_trip_slots": controls.steps("Round trip", [2, 4, 6], 4, "{:g} packets".format),
            "beside": controls.menu("Compare with", others, "selective"),
            "also_lost": controls.steps("And packet", range(_PACKETS + 1), 0, packet),
            "rdma_timeout_s": looks.rdma_timeout(),
        },
        more=["also_lost", "rdma_timeout_s"],
        display=["beside"],
        scenarios={
            "Late in the message": {"lost": 8, "beside": "go_back_0"},
            "The repair is lost too": {"also_lost": 3},
            "The last packet": {"lost": _PACKETS},
        },
        model=_model,
        canvases=[Diagram("One message of ten packets, repaired in two ways", height=316)],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _model(lost: int, also_lost: int, **others: Any) -> Any:
    return call(ladder.compare, packets=_PACKETS, lost=[number for number in (lost, also_lost) if number], **others)


def _draw(ladders: Ladders, picture: Diagram, beside: str) -> None:
    ladder_drawing.draw(ladders["go_back_n"], ladders[beside], picture)


def readout(ladders: Ladders, *, beside: str = "selective") -> Readout:
    shown = {looks.SCHEMES[scheme][0]: ladders[scheme] for scheme in ("go_back_n", beside)}
    timed_out = [name for name, each in shown.items() if each.timeouts]
    if len(ladders["go_back_n"].sent) == _PACKETS:
        sentence = "Nothing is lost, so the two are alike. Click a packet to drop it."
    elif timed_out:
        who = "Both senders" if len(timed_out) == len(shown) else timed_out[0]
        sentence = f"No packet gets through after the loss, so the receiver sees no gap. {who} must wait for a timer."
    else:
        sentence = (
            "A later packet shows the gap. Go-back-N sends again all that it had sent since the loss. "
            + {
                "selective": "Selective repeat sends again only what was lost.",
                "go_back_0": "Go-back-0 starts again from packet 1.",
                "tcp": "TCP sends again only what was lost, but it also halves its window.",
            }[beside]
        )
    stats = []
    for name, each in shown.items():
        stats += [
            Stat(f"{name} takes", each.time_s, units.format_time),
            Stat(f"{name} resends", len(each.sent) - _PACKETS),
        ]
    return Readout(stats, sentence)
