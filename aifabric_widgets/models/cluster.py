"""A cluster: identical servers (nodes), their GPUs and their NICs.

GPUs talk over two networks. Inside an *NVLink domain* they use NVLink; between domains they use NICs.
A domain is usually one server, but a GB200 rack joins 18 servers into one. PCIe cards have no NVLink, or only
bridges between pairs. Their server still counts as one domain, since it needs no NIC, and inside it they use PCIe.
Assumptions: a job's nodes are spread evenly over as few domains as will hold them, and GPUs are numbered
node by node. A GPU's place in its domain is its *rail*.
"""

import math
from dataclasses import dataclass

from aifabric_widgets import _checks, _data, catalog
from aifabric_widgets.models import _limits

__all__ = ["Cluster"]

_MOST_CARDS = 16


@dataclass(frozen=True, init=False)
class Cluster:
    """Identical servers. What is left out takes the value of the usual server for that GPU, with one NIC per GPU.

    >>> cluster = Cluster(gpu="GB200", nodes=36)
    >>> cluster.gpus, cluster.domains
    (144, 2)

    `gpu` and `nic` are names from the catalog, or records of your own. A `nic` brings its speed and its latency.

    Three arguments depart from the usual. `nvlink_domain` is the most GPUs that NVLink joins: whole nodes, or 2 for
    cards bridged in pairs, or 1 for none. `sharp` says that the network's switches can add numbers. `network_hop_s` is
    what one step of a collective costs between nodes, software included.
    """

    gpu: str | catalog.Gpu
    nodes: int
    gpus_per_node: int
    nics_per_node: int
    nic_gbps: float
    nvlink_domain: int | None
    sharp: bool
    network_hop_s: float | None
    nic: str | catalog.Nic | None = None

    def __init__(
        self,
        gpu: str | catalog.Gpu = "H100",
        nodes: int = 1,
        gpus_per_node: int | None = None,
        nics_per_node: int | None = None,
        nic_gbps: float | None = None,
        *,
        nvlink_domain: int | None = None,
        sharp: bool = False,
        network_hop_s: float | None = None,
        nic: str | catalog.Nic | None = None,
    ) -> None:
        usual = catalog.gpu(gpu)
        if gpus_per_node is None:
            gpus_per_node = usual.gpus_per_node
        most_per_node = _most_per_node(usual) if nvlink_domain is None else _limits.DOMAIN_GPUS
        gpus_per_node = _checks.count("gpus_per_node", gpus_per_node, 1, most_per_node)
        if nvlink_domain is not None:
            nvlink_domain = _checks.count("nvlink_domain", nvlink_domain, 1, _limits.DOMAIN_GPUS)
        if nics_per_node is None:
            nics_per_node = gpus_per_node
        if nic_gbps is None:
            nic_gbps = usual.nic_gbps if nic is None else catalog.nic(nic).gbps
        if network_hop_s is not None:
            network_hop_s = _checks.number("network_hop_s", network_hop_s, 1e-9, 1)
        _checks.settle(
            self,
            gpu=_data.name_or_record(usual, catalog.gpus()),
            nic=None if nic is None else _data.name_or_record(catalog.nic(nic), catalog.nics()),
            nodes=_checks.count("nodes", nodes, 1, _limits.GPUS // gpus_per_node),
            gpus_per_node=gpus_per_node,
            nic_gbps=_checks.number("nic_gbps", nic_gbps, 0.001, 100_000),
            nvlink_domain=nvlink_domain,
            sharp=_checks.flag("sharp", sharp),
            network_hop_s=network_hop_s,
        )
        fewest_nics = 1 if self.domains > 1 else 0
        _checks.settle(self, nics_per_node=_checks.count("nics_per_node", nics_per_node, fewest_nics, 1024))

    @property
    def gpus(self) -> int:
        return self.nodes * self.gpus_per_node

    @property
    def gpus_on_nvlink(self) -> int:
        """The most GPUs that NVLink could join. If a node has more, some of them reach each other over PCIe."""
        usual = catalog.gpu(self.gpu)
        return (self.nvlink_domain or usual.nvlink_domain) if usual.nvlink_bytes_per_s else 1

    @property
    def domains(self) -> int:
        """How many NVLink domains the nodes fall into."""
        # Using fewer of a server's GPUs does not let more servers onto its NVLink.
        usual = catalog.gpu(self.gpu)
        slots_per_node = max(self.gpus_per_node, usual.gpus_per_node)
        nodes_per_domain = max(1, self.gpus_on_nvlink // slots_per_node)
        return math.ceil(self.nodes / nodes_per_domain)


def _most_per_node(gpu: catalog.Gpu) -> int:
    is_a_card = gpu.nvlink_domain <= 2
    return max(gpu.nvlink_domain, gpu.gpus_per_node, _MOST_CARDS if is_a_card else 1)
