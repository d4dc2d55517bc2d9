"""How much bandwidth a cluster has, added up from one GPU to all of them.

*Injection* bandwidth is what all the NICs can send at once. In a non-blocking fabric, half of that can cross from one
half of the cluster to the other: its *bisection*. Every rate is one way, and as sold.
"""

from dataclasses import dataclass

from aifabric_widgets import _checks, catalog, units
from aifabric_widgets.models.cluster import Cluster

__all__ = ["Totals", "totals"]


@dataclass(frozen=True, kw_only=True)
class Totals:
    """A cluster's bandwidth, added up from one GPU to all of them."""

    cluster: Cluster
    traditional_gbps: float

    @property
    def node_gbps(self) -> float:
        return self.cluster.nics_per_node * self.cluster.nic_gbps

    @property
    def gpu_gbps(self) -> float:
        return self.node_gbps / self.cluster.gpus_per_node

    @property
    def nvlink_gbps(self) -> float:
        """For one GPU."""
        has_nvlink = self.cluster.gpus_on_nvlink > 1 or self.cluster.gpus_per_node == 1
        return units.gbps(catalog.gpu(self.cluster.gpu).nvlink_bytes_per_s) if has_nvlink else 0.0

    @property
    def cluster_gbps(self) -> float:
        return self.cluster.nodes * self.node_gbps

    @property
    def bisection_gbps(self) -> float:
        """What half of the NICs can send to the other half."""
        return self.cluster.nodes * self.cluster.nics_per_node // 2 * self.cluster.nic_gbps

    @property
    def traditional_servers(self) -> float:
        """How many it takes to match one node."""
        return self.node_gbps / self.traditional_gbps

    @property
    def bits_per_flop(self) -> float:
        """What a GPU can send in the time of one operation at its peak."""
        return self.gpu_gbps * 1e9 / catalog.gpu(self.cluster.gpu).flops_per_s


def totals(cluster: Cluster, traditional_gbps: float = 25) -> Totals:
    """Add up a cluster's bandwidth.

    `traditional_gbps` is the link of an ordinary server, to compare with. It is an assumption.

    >>> totals(Cluster("H100", nic_gbps=400)).node_gbps
    3200.0
    """
    return Totals(
        cluster=_checks.instance("cluster", cluster, Cluster),
        traditional_gbps=_checks.number("traditional_gbps", traditional_gbps, 0.001, 100_000),
    )
