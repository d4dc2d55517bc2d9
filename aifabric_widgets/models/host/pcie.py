"""What a PCIe link carries, one way.

    rate = lanes x transfers a second x the encoding's efficiency

A lane moves one bit at each transfer, in each direction, and every generation doubles the transfers. The rates and
encodings are those of Linux's drivers/pci/pci.h. Assumed: packet headers then take a tenth. The real share depends on
the size of packet that the two ends agree on.
"""

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits
from aifabric_widgets.models.host import _server_data

__all__ = ["link_gbps", "payload_gbps"]


def link_gbps(generation: int, lanes: int = 16) -> float:
    """After encoding, and before packet headers.

    >>> round(link_gbps(5)), round(link_gbps(5, lanes=4))
    (504, 126)
    """
    generation = _checks.count("generation", generation, *_limits.PCIE_GENERATIONS)
    transfers, useful, sent = (
        _server_data.column("pcie_lanes", "generation", field)[generation]
        for field in ("gigatransfers_per_s", "useful", "sent")
    )
    return _checks.one_of("lanes", lanes, _limits.PCIE_LANES) * transfers * useful / sent


def payload_gbps(generation: int, lanes: int = 16) -> float:
    """What is left for data.

    >>> round(payload_gbps(5))
    454
    """
    return link_gbps(generation, lanes) * _server_data.value("pcie_packets", "payload_share")
