"""What each transport brings with it. `stacks`, `step` and `design` all read this one table.

                    usual routing  repairs loss by   meets an incast with     switches     SHARP
    InfiniBand      adaptive       go-back-N         credits, as "pfc_only"   InfiniBand   yes
    RoCE            ecmp           go-back-N         DCQCN and PFC            Ethernet     no
    Ultra Ethernet  spray          selective repeat  a window, as "swift"     Ethernet     no
    TCP             ecmp           TCP's own         drops                    Ethernet     no

Assumptions: the collective model's latency is InfiniBand's, and Ethernet's switches add the difference that DeepSeek
measured. Credits hold traffic back as PFC does. Swift stands in for Ultra Ethernet's NSCC, which pauses no one.
Adaptive routing on RoCE is sold as switches and NICs together (Spectrum-X), so it counts as coming with its NICs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from aifabric_widgets import _checks, _data
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.transport import _timers


@dataclass(frozen=True, kw_only=True)
class Rules:
    title: str
    usual_routing: str
    repair: str
    timeout_s: float
    congestion: str
    switches: str = "ethernet"
    takes_any_order: bool = False
    has_sharp: bool = False

    def added_hop_s(self, crosses_spines: bool) -> float:
        """What its switches add to each hop of a collective."""
        measured = _data.figure("cabling", "switch_latency")
        return float(measured[f"{self.switches}_s"][crosses_spines] - measured["infiniband_s"][crosses_spines])

    def able(self, cluster: Cluster) -> Cluster:
        """The cluster without what this transport cannot use."""
        return replace(cluster, sharp=False) if cluster.sharp and not self.has_sharp else cluster


OF = {
    "infiniband": Rules(
        title="InfiniBand",
        usual_routing="adaptive",
        repair="go_back_n",
        timeout_s=_timers.RDMA_S,
        congestion="pfc_only",
        switches="infiniband",
        takes_any_order=True,
        has_sharp=True,
    ),
    "roce": Rules(title="RoCE", usual_routing="ecmp", repair="go_back_n", timeout_s=_timers.RDMA_S, congestion="dcqcn"),
    "ultra_ethernet": Rules(
        title="Ultra Ethernet",
        usual_routing="spray",
        repair="selective",
        timeout_s=_timers.ULTRA_ETHERNET_S,
        congestion="swift",
        takes_any_order=True,
    ),
    "tcp": Rules(title="TCP", usual_routing="ecmp", repair="tcp", timeout_s=_timers.TCP_S, congestion="lossy"),
}


class Clash(NamedTuple):
    """Two choices that cannot be bought together."""

    refusal: _checks.InputError
    timed_as: str
    """What a model that goes on all the same makes of them."""


def clashes(cluster: Cluster, fabric: Fabric) -> Iterator[Clash]:
    rules = OF[fabric.transport]
    if fabric.routing == "spray" and not rules.takes_any_order:
        refusal = _checks.InputError(
            f"Spraying delivers packets out of order, which plain {fabric.transport} takes for loss. "
            "Choose the transport ultra_ethernet or infiniband, or another routing.",
            plain="Spraying delivers packets out of order, which this transport takes for loss. "
            "Choose Ultra Ethernet or InfiniBand, or another routing.",
        )
        yield Clash(refusal, "This step is timed as if the NICs could put the packets back in order.")
    if cluster.sharp and not rules.has_sharp:
        refusal = _checks.InputError(f"sharp needs the transport infiniband, not {fabric.transport}.")
        yield Clash(refusal, "This step is timed without SHARP.")
