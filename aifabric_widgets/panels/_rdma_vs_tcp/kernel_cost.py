from functools import partial
from typing import Any

import numpy as np

from aifabric_widgets import _data, units
from aifabric_widgets.models import host_path
from aifabric_widgets.panels._rdma_vs_tcp import looks, paths_drawing
from aifabric_widgets.ui import Axis, Chart, Diagram, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._canvas import Dash

_SIZES = [2**power for power in range(8, 23)]
_FEWEST_CORES_SHOWN = 0.01
_LINES: dict[str, tuple[str, Dash]] = {"tcp": ("second", "dashed"), "rdma": ("first", "solid")}


def kernel_cost(**start: Any) -> Panel:
    """What does the kernel cost?"""
    ticks = {size: units.format_binary_bytes(size) for size in (2**10, 2**15, 2**20)}
    return Panel(
        "What does the kernel cost?",
        controls={
            "link_gbps": looks.link_speed(),
            "message_bytes": controls.steps("Message size", _SIZES, 2**20, units.format_binary_bytes),
            "mtu_bytes": looks.mtu(),
            "cores": controls.steps("Cores for this NIC", [1, 2, 4, 8, 16, 32, 64], 4),
        },
        scenarios={
            "No jumbo frames": {"mtu_bytes": 1500},
            "A small message": {"link_gbps": 40, "mtu_bytes": 1500, "message_bytes": 2048},
            "An ordinary server": {"link_gbps": 25, "mtu_bytes": 1500},
        },
        model=partial(call, host_path.compare),
        canvases=[
            Diagram("One message's way", share=0.6),
            Chart(
                "Cores to fill the link",
                Axis("Message size", 200, 5.5e6, log=True, ticks=ticks),
                Axis("Cores, to send and receive", _FEWEST_CORES_SHOWN, 2000, log=True),
                share=0.4,
            ),
        ],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _draw(paths: host_path.Paths, picture: Diagram, chart: Chart) -> None:
    paths_drawing.draw(paths, picture)
    sweep = [host_path.compare(paths.link_gbps, paths.mtu_bytes, size) for size in _SIZES]
    for transport, (color, dash) in _LINES.items():
        cores = np.array([getattr(each, transport).cores_needed for each in sweep])
        shown = cores >= _FEWEST_CORES_SHOWN
        sizes, cores = np.array(_SIZES)[shown], cores[shown]
        tips = [
            f"{transport.upper()}, {units.format_binary_bytes(size)}: {units.format_number(needed)} cores"
            for size, needed in zip(sizes, cores, strict=True)
        ]
        chart.line(sizes, cores, color, width=2.5, dash=dash, tips=tips, pin=True)
        chart.key(transport.upper(), color, dash)
        if (needed := getattr(paths, transport).cores_needed) >= _FEWEST_CORES_SHOWN:
            chart.dot(paths.message_bytes, needed, color, size=10)
    chart.line([_SIZES[0], _SIZES[-1]], [paths.cores] * 2, "ink", width=1, dash="dotted")
    chart.key("you have", "ink", "dotted")

    measured = _data.published("tcp_cores")
    if (paths.link_gbps, paths.mtu_bytes) == (measured["link_gbps"], measured["mtu_bytes"]):
        chart.dot(_SIZES[-1], measured["cores"], "ink", size=9, tip=f"Measured at Microsoft: {measured['note']}")
        chart.text(_SIZES[-1], measured["cores"] * 1.9, "measured", size="small", align="right")


def readout(paths: host_path.Paths) -> Readout:
    tcp, rdma = paths.tcp, paths.rdma
    cores = f"{paths.cores:g} {'core' if paths.cores == 1 else 'cores'}"
    if tcp.gbps < tcp.wire_gbps:
        sentence = (
            f"With {cores}, the CPU sets TCP's pace, at {units.format_share(tcp.gbps / tcp.wire_gbps)} of the link."
        )
    else:
        sentence = f"With {cores}, TCP fills the link."
    if rdma.gbps < rdma.wire_gbps:
        sentence += (
            f" Even RDMA cannot post messages this small fast enough, and reaches {units.format_gbps(rdma.gbps)}."
        )
    else:
        headers = f"{1 - rdma.wire_gbps / paths.link_gbps:.1%}"
        sentence += f" RDMA reaches {units.format_gbps(rdma.gbps)}, and loses only the {headers} that is headers."
    return Readout(
        [
            Stat("Cores that TCP needs", tcp.cores_needed),
            Stat("TCP reaches", tcp.gbps, units.format_gbps),
            Stat("One message by TCP", tcp.time_s, units.format_time),
            Stat("One message by RDMA", rdma.time_s, units.format_time),
        ],
        sentence,
    )
