from functools import partial
from typing import Any

from aifabric_widgets import catalog, units
from aifabric_widgets.models import transfer
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls

_SHORTEST_S = 1e-4
_TIMES_S = [1e-3, 1e-2, 0.1, 1, 10, 60, 600, 3600, 36000]


def move_a_model(**start: Any) -> Panel:
    """How long does it take to move a model?"""
    links = list(catalog.links())
    times = Axis(
        "Time to move it (each line is about ten times the last)",
        _SHORTEST_S,
        2e5,
        log=True,
        ticks={time_s: units.format_time(time_s) for time_s in _TIMES_S},
    )
    rungs = {row: f"{link.name}, sold as {link.sold_as}" for row, link in enumerate(catalog.links().values())}
    return Panel(
        "How long does it take to move a model?",
        controls={
            "parameters": controls.steps(
                "Parameters in the model", [1e9, 8e9, 70e9, 175e9, 405e9, 671e9, 1000e9], 70e9, _billions
            ),
            "bytes_per_parameter": controls.steps("Bytes for each parameter", [1, 2, 4], 2),
            "link": controls.menu("Link", links, "10 GbE"),
            "misread": controls.switch("Show what a misread label gives"),
        },
        display=["misread"],
        scenarios={
            "Over office Ethernet": {"link": "1 GbE"},
            "Trap: bits for bytes": {"link": "400G NIC", "misread": True},
            "Trap: both directions added": {"link": "NVLink, H100", "misread": True},
        },
        model=partial(call, transfer.move_model),
        canvases=[Chart("The ladder of links", times, Axis("", -0.6, len(links) - 0.4, ticks=rungs, grid=False))],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _billions(parameters: float) -> str:
    return f"{units.format_number(parameters / 1e9)} billion"


def _draw(chosen: transfer.Move, ladder: Chart, misread: bool) -> None:
    for row, link in enumerate(catalog.links().values()):
        move = transfer.move_model(chosen.parameters, link.name, chosen.bytes_per_parameter)
        is_chosen = link == chosen.link
        time = units.format_time(move.time_s)
        one_way = units.format_bytes_per_s(units.bytes_per_s(link.gbps))
        ladder.box(
            _SHORTEST_S,
            move.time_s,
            row - 0.34,
            row + 0.34,
            "nvlink" if link.inside_server else "network",
            alpha=1 if is_chosen else 0.4,
            tip=f"{link.name} moves {one_way} one way, and takes {time}",
            pin=is_chosen,
        )
        ladder.text(move.time_s * 1.2, row, time, "ink" if is_chosen else "muted", align="left", bold=is_chosen)
        if misread:
            tip = f"Reading {link.sold_as} as {link.sold_number:g} GB/s one way gives "
            ladder.dot(move.naive_time_s, row, "ink", hollow=True, tip=tip + units.format_time(move.naive_time_s))
    ladder.key("between servers", "network")
    ladder.key("inside a server", "nvlink")
    if misread:
        ladder.key("if the advertised number were GB/s one way", "ink", "hollow")


def readout(move: transfer.Move) -> Readout:
    link = move.link
    one_way = units.bytes_per_s(link.gbps)
    trap = "adds both directions, and a copy uses only one" if link.inside_server else "counts bits, eight to a byte"
    return Readout(
        [
            Stat("Size of the model", move.size_bytes, units.format_bytes),
            Stat("The link, one way", one_way, units.format_bytes_per_s),
            Stat("Time to move it", move.time_s, units.format_time),
        ],
        f"The advertised {link.sold_as} {trap}. Take it for GB/s one way and you would expect "
        f"{units.format_time(move.naive_time_s)}, which is {move.time_s / move.naive_time_s:.0f} times too fast.",
    )
