"""What a switch's ports are assumed to cost."""

from aifabric_widgets import _data
from aifabric_widgets.models.fabric import Fabric


def port_usd(fabric: Fabric) -> float:
    """For 400G. Any switch beyond plain Ethernet with fixed paths costs more."""
    is_plain = fabric.transport in ("roce", "tcp") and fabric.routing in ("ecmp", "static")
    factor = 1 if is_plain else _data.figure("designs", "premium")["port_factor"]
    return float(_data.figure("fabrics", "unit_costs")["port_usd"] * factor)
