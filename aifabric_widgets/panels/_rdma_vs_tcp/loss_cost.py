from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from aifabric_widgets import units
from aifabric_widgets.models import recovery
from aifabric_widgets.panels._rdma_vs_tcp import looks
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._canvas import Dash

_LOSSES = np.geomspace(1e-7, 1e-2, 51)
_GPUS = [2**power for power in range(4, 18)]
# Each has a name, a colour, a dash, and the height at which its line is labelled.
_COLLECTIVES: dict[str, tuple[str, str, Dash, float]] = {
    "all_reduce": ("ring", "ink", "solid", 0.3),
    "alltoall": ("all-to-all", "spine", "dashed", 0.85),
}
_GRIP, _LABEL_GAP = -0.07, 0.06


def loss_cost(**start: Any) -> Panel:
    """Does 0.1% loss really cost 10×?"""
    ticks = {1e-6: "0.0001%\n1 in a million", 1e-5: "0.001%", 1e-4: "0.01%", 1e-3: "0.1%\n1 in 1,000", 1e-2: "1%"}
    losses = partial(Axis, "Packets lost", 7e-8, log=True, ticks=ticks)
    shares = partial(Axis, low=-0.14, high=1.08, ticks={share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)})
    return Panel(
        "Does 0.1% loss really cost 10×?",
        controls={
            "loss": controls.steps("Packets lost", [1e-7, 1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2], 1e-3, _percent),
            "round_trip_s": controls.steps(
                "Round trip", [5e-6, 10e-6, 20e-6, 50e-6, 100e-6, 200e-6, 500e-6, 1e-3], 10e-6, units.format_time
            ),
            "link_gbps": looks.link_speed(),
            "mtu_bytes": looks.mtu(),
            "message_bytes": controls.steps(
                "Message (go-back-0)", [2**power for power in range(16, 27, 2)], 2**22, units.format_binary_bytes
            ),
            "gpus": controls.steps("GPUs", _GPUS, 1024, "{:,}".format),
        },
        more=["link_gbps", "mtu_bytes", "message_bytes"],
        scenarios={
            "Small packets": {"mtu_bytes": 1500},
            "Deep queues": {"mtu_bytes": 1500, "round_trip_s": 200e-6},
            "One in a million": {"loss": 1e-6},
        },
        model=partial(call, recovery.LossyNetwork),
        canvases=[
            Chart("What one long flow keeps", losses(0.25), shares("Goodput"), share=0.55, height=340),
            Chart(
                "How often a collective stalls", losses(0.015), shares("Chance of a timeout"), share=0.45, height=340
            ),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _percent(share: float) -> str:
    return f"{units.format_number(100 * share)}%"


def _draw(network: recovery.LossyNetwork, goodput: Chart, timeouts: Chart) -> None:
    sweep = [replace(network, loss=loss) for loss in _LOSSES]
    _draw_goodput(network, sweep, goodput)
    _draw_timeouts(network, sweep, timeouts)
    for chart, name in ((goodput, "Packets lost"), (timeouts, "Packets lost, in the collective")):
        chart.line([network.loss] * 2, [_GRIP, 1.05], "ink", width=1)
        chart.handle(name, "loss", lambda loss: loss, _GRIP)


def _draw_goodput(network: recovery.LossyNetwork, sweep: list[recovery.LossyNetwork], chart: Chart) -> None:
    chart.box(_LOSSES[0], _LOSSES[-1], 0, 0.1, "bottleneck", alpha=0.14, behind=True)
    chart.text(_LOSSES[1], 0.05, "10× slower, or worse", "bottleneck", size="small", align="left")
    curves = {scheme: [each.goodput_share(scheme) for each in sweep] for scheme in looks.SCHEMES}
    chart.area([_LOSSES[0], *_LOSSES, _LOSSES[-1]], np.pad(curves["go_back_n"], 1), "first", alpha=0.08)
    label_y = -_LABEL_GAP
    for scheme, shares in sorted(curves.items(), key=lambda curve: curve[1][-1]):
        name, color, dash = looks.SCHEMES[scheme]
        tips = [f"{name} keeps {share:.1%} at {_percent(loss)}" for loss, share in zip(_LOSSES, shares, strict=True)]
        is_main = scheme == "go_back_n"
        chart.line(_LOSSES, shares, color, width=3.5 if is_main else 2, dash=dash, tips=tips, pin=is_main)
        chart.dot(network.loss, network.goodput_share(scheme), color, size=10)
        label_y = min(max(shares[-1], label_y + _LABEL_GAP), 1.04)
        chart.text(1.25 * _LOSSES[-1], label_y, name.split()[0], color, size="small", align="left", bold=True)


def _draw_timeouts(network: recovery.LossyNetwork, sweep: list[recovery.LossyNetwork], chart: Chart) -> None:
    for collective, (name, color, dash, label_y) in _COLLECTIVES.items():
        chances = np.array([each.timeout_chance(collective) for each in sweep])
        tips = [
            f"{name} at {_percent(loss)}: {units.format_share(chance)}"
            for loss, chance in zip(_LOSSES, chances, strict=True)
        ]
        chart.area([_LOSSES[0], *_LOSSES, _LOSSES[-1]], np.pad(chances, 1), color, alpha=0.08)
        chart.line(_LOSSES, chances, color, width=2.5, dash=dash, tips=tips, pin=True)
        chart.dot(network.loss, network.timeout_chance(collective), color, size=10)
        loss = _LOSSES[min(int(np.searchsorted(chances, label_y)), len(_LOSSES) - 1)]
        y = min(label_y, chances[-1])
        if loss < 1e-4:
            chart.text(1.4 * loss, y, name, color, align="left", bold=True)
        else:
            chart.text(loss / 1.5, y, name, color, align="right", bold=True)


def readout(network: recovery.LossyNetwork) -> Readout:
    kept = network.goodput_share("go_back_n")
    cost = f"is {units.format_ratio(1 / kept)} slower" if kept < 0.995 else "hardly notices"
    sentence = (
        f"Each loss wastes the {network.packets_in_flight:,.0f} packets in flight, so go-back-N {cost}. "
        f"The ring has {network.last_packets('all_reduce'):,} last packets to lose, and the all-to-all has "
        f"{network.last_packets('alltoall'):,}."
    )
    return Readout(
        [
            Stat("Go-back-N keeps", kept, units.format_share),
            Stat("One TCP flow keeps", network.goodput_share("tcp"), units.format_share),
            Stat("A ring times out", network.timeout_chance("all_reduce"), units.format_share),
            Stat("An all-to-all times out", network.timeout_chance("alltoall"), units.format_share),
        ],
        sentence,
    )
