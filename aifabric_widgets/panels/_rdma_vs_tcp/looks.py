"""What the lesson's three panels share."""

from aifabric_widgets import units
from aifabric_widgets.models.transport import _timers
from aifabric_widgets.ui import controls
from aifabric_widgets.ui._canvas import Dash
from aifabric_widgets.ui._control import AnyControl

SCHEMES: dict[str, tuple[str, str, Dash]] = {
    "tcp": ("TCP", "second", "dashed"),
    "go_back_0": ("Go-back-0", "fourth", "dotted"),
    "go_back_n": ("Go-back-N", "first", "solid"),
    "selective": ("Selective repeat", "third", "dashdot"),
}


def link_speed() -> AnyControl:
    return controls.steps("Link speed", [10, 25, 40, 100, 200, 400, 800], 400, units.format_gbps)


def mtu() -> AnyControl:
    return controls.steps("Largest packet (MTU)", [1500, 2200, 4200, 9000], 9000, "{:,} B".format)


def rdma_timeout() -> AnyControl:
    """A research NIC's, then NCCL's defaults from the oldest to today's."""
    nccl_s = [_timers.RDMA_S / shorter for shorter in (64, 4, 1)]
    return controls.steps("RDMA's timeout", [100e-6, 1e-3, *nccl_s], nccl_s[-1], units.format_time)
