from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from aifabric_widgets import _data, units
from aifabric_widgets.models import recovery
from aifabric_widgets.panels._rdma_vs_tcp import looks
from aifabric_widgets.ui import Axis, Chart, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._canvas import Dash

_LOSSES = np.geomspace(1e-7, 1e-2, 51)
_GPUS = [2**power for power in range(4, 18)]
_GPUS_DRAWN = [round(2 ** (third / 3)) for third in range(12, 52)]
_COLLECTIVES: dict[str, tuple[str, str, Dash]] = {
    "all_reduce": ("ring", "ink", "solid"),
    "alltoall": ("all-to-all", "spine", "dashed"),
}


def loss_cost(**start: Any) -> Panel:
    """Does 0.1% loss really cost 10×?"""
    losses = {loss: _percent(loss) for loss in (1e-6, 1e-5, 1e-4, 1e-3, 1e-2)}
    share = partial(Axis, low=0, high=1.05, format=units.format_share)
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
        scenarios={
            "Small packets": {"mtu_bytes": 1500},
            "Deep queues": {"mtu_bytes": 1500, "round_trip_s": 200e-6},
            "One in a million": {"loss": 1e-6},
        },
        model=partial(call, recovery.LossyNetwork),
        canvases=[
            Chart(
                "One long flow",
                Axis("Packets lost", 1e-7, 1.3e-2, log=True, ticks=losses),
                share("Goodput that is left"),
                share=0.62,
            ),
            Chart(
                "One collective",
                Axis("GPUs", 13, 1.7e5, log=True, ticks={count: f"{count:,}" for count in _GPUS[::3]}),
                share("Chance of a timeout"),
                share=0.38,
            ),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _percent(share: float) -> str:
    return f"{units.format_number(100 * share)}%"


def _draw(network: recovery.LossyNetwork, goodput: Chart, timeouts: Chart) -> None:
    goodput.box(_LOSSES[0], 1.3e-2, 0, 0.1, "bottleneck", alpha=0.12, behind=True)
    goodput.text(_LOSSES[1], 0.05, "10× slower, or worse", "bottleneck", size="small", align="left")
    goodput.line([network.loss] * 2, [0, 1.05], "muted", width=1)
    sweep = [replace(network, loss=loss) for loss in _LOSSES]
    for scheme, (name, color, dash) in looks.SCHEMES.items():
        shares = [each.goodput_share(scheme) for each in sweep]
        tips = [f"{name} keeps {share:.1%} at {_percent(loss)}" for loss, share in zip(_LOSSES, shares, strict=True)]
        goodput.line(_LOSSES, shares, color, width=2.5, dash=dash, tips=tips, pin=scheme == "go_back_n")
        goodput.dot(network.loss, network.goodput_share(scheme), color, size=10)
        goodput.key(name, color, dash)
    _draw_measured(goodput)

    sweep = [replace(network, gpus=gpus) for gpus in _GPUS_DRAWN]
    for collective, (name, color, dash) in _COLLECTIVES.items():
        chances = [each.timeout_chance(collective) for each in sweep]
        tips = [
            f"{name}, {n:,} GPUs: {units.format_share(chance)}" for n, chance in zip(_GPUS_DRAWN, chances, strict=True)
        ]
        timeouts.line(_GPUS_DRAWN, chances, color, width=2.5, dash=dash, tips=tips, pin=True)
        timeouts.dot(network.gpus, network.timeout_chance(collective), color, size=10)
        timeouts.key(name, color, dash)


def _draw_measured(goodput: Chart) -> None:
    curves = _data.published("goodput_under_loss")
    for scheme in ("go_back_n", "selective"):
        name, color, _ = looks.SCHEMES[scheme]
        rates = curves[f"{scheme}_gbps"]
        for loss, gbps in zip(curves["loss"], rates, strict=True):
            if loss <= _LOSSES[-1]:
                tip = f"{name} on a real 100G NIC: about {gbps} Gb/s (Wang et al., 2023)"
                goodput.dot(loss, gbps / rates[0], color, size=7, hollow=True, tip=tip)
    goodput.key("real NICs", "muted", "hollow")


def readout(network: recovery.LossyNetwork) -> Readout:
    kept = network.goodput_share("go_back_n")
    cost = f"is {units.format_ratio(1 / kept)} slower" if kept < 0.995 else "hardly notices"
    sentence = (
        f"Each loss wastes the {network.packets_in_flight:,.0f} packets in flight, so go-back-N {cost}. "
        f"A ring of {network.gpus:,} GPUs has as many last packets to lose, and an all-to-all has "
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
