from functools import partial
from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import host_path
from aifabric_widgets.panels._rdma_vs_tcp import looks, paths_drawing
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls

_SIZES = [2**power for power in range(8, 23)]


def kernel_cost(**start: Any) -> Panel:
    """What does the kernel cost?"""
    return Panel(
        "What does the kernel cost?",
        controls={
            "link_gbps": looks.link_speed(),
            "message_bytes": controls.steps("Message size", _SIZES, 2**20, units.format_binary_bytes),
            "mtu_bytes": looks.mtu(),
            "cores": controls.steps("Cores for this NIC", [1, 2, 4, 8, 16, 32, 64], 4),
        },
        more=["mtu_bytes"],
        scenarios={
            "No jumbo frames": {"mtu_bytes": 1500},
            "A small message": {"link_gbps": 40, "mtu_bytes": 1500, "message_bytes": 2048},
            "An ordinary server": {"link_gbps": 25, "mtu_bytes": 1500},
        },
        model=partial(call, host_path.compare),
        canvases=[Diagram("The same traffic, by TCP and by RDMA", height=316)],
        draw=paths_drawing.draw,
        readout=readout,
        start=start,
    )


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
        sentence += " Even with RDMA, the cores cannot hand such small messages to the NIC fast enough."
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
