"""The bandwidth and latency that a group of GPUs really gets.

This is all that the collective model knows of hardware. Anything that slows a server, a transport or a
fabric reaches a collective's time by changing a `Group`.
"""

import math
from dataclasses import dataclass, replace

from aifabric_widgets import catalog, units
from aifabric_widgets.models._tuning import TUNING, Tuning
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.host import _over_pcie
from aifabric_widgets.models.penalty import Penalty

# Assumed: on four GPUs or fewer the switch saves too few bytes to beat a ring.
_FEWEST_GPUS_FOR_NVLS = 5


@dataclass(frozen=True)
class Group:
    gpus: int
    domains: int
    gpus_per_domain: int
    gpus_per_server: int
    nvlink_bytes_per_s: float
    """For each GPU, round a ring inside its domain. Where NVLink does not join the whole domain, this is PCIe's."""
    one_peer_bytes_per_s: float
    """The same, for a GPU that sends to only one other."""
    nvls_bytes_per_s: float | None
    """The busbw of a reduction in the NVSwitch, where there is one."""
    pooled_nic_bytes_per_s: float
    """All the NICs of one domain together."""
    shared_nic_bytes_per_s: float
    """For each GPU, when all send at once."""
    lone_nic_bytes_per_s: float
    """For one GPU, when its neighbours are quiet."""
    sharp_bytes_per_s: float | None
    copy_bytes_per_s: float
    """Of a GPU's own memory."""
    launch_s: float
    nvlink_hop_s: float
    network_hop_s: float
    network_start_s: float
    """To post one message to a NIC. The way beyond the NIC, with its queues, adds nothing to this."""


def whole_cluster(cluster: Cluster, tuning: Tuning = TUNING) -> Group:
    """All of a healthy cluster's GPUs, on a fabric that never congests."""
    gpu = catalog.gpu(cluster.gpu)
    gpus_per_domain = math.ceil(cluster.gpus / cluster.domains)
    in_a_ring, to_one_peer = _inside_bytes_per_s(cluster, gpus_per_domain, tuning)
    # Assumed: Rubin keeps Blackwell's figures, and all other GPUs have the A100's delays.
    nvls_ratios = {
        "Hopper": tuning.nvls_hopper,
        "Blackwell": tuning.nvls_blackwell,
        "Rubin": tuning.nvls_blackwell,
    }
    delays = {"Hopper": tuning.hopper_delay, "Blackwell": tuning.blackwell_delay, "Rubin": tuning.blackwell_delay}
    delay = delays.get(gpu.architecture, 1.0)
    has_nvswitch = not gpu.mesh and not over_pcie(cluster)
    has_nvls = has_nvswitch and gpu.architecture in nvls_ratios and gpus_per_domain >= _FEWEST_GPUS_FOR_NVLS

    nic = units.bytes_per_s(cluster.nic_gbps)
    per_gpu = min(_nics_and_pcie_bytes_per_s(cluster))
    per_domain = per_gpu * cluster.gpus_per_node * (cluster.nodes // cluster.domains)
    has_sharp = cluster.sharp and cluster.domains > 1
    usual_hop_s = tuning.network_hop_s + tuning.nic_latencies * _slower_nic_s(cluster)
    return Group(
        gpus=cluster.gpus,
        domains=cluster.domains,
        gpus_per_domain=gpus_per_domain,
        gpus_per_server=cluster.gpus_per_node if over_pcie(cluster) else min(cluster.gpus_per_node, gpu.gpus_per_node),
        nvlink_bytes_per_s=in_a_ring,
        one_peer_bytes_per_s=to_one_peer,
        nvls_bytes_per_s=gpu.nvlink_bytes_per_s * nvls_ratios[gpu.architecture] if has_nvls else None,
        pooled_nic_bytes_per_s=per_domain * tuning.nic_share,
        shared_nic_bytes_per_s=per_gpu * tuning.nic_share,
        lone_nic_bytes_per_s=max(nic, per_gpu) * tuning.nic_share,
        sharp_bytes_per_s=per_domain * tuning.sharp_share if has_sharp else None,
        copy_bytes_per_s=gpu.memory_bytes_per_s,
        launch_s=tuning.launch_s * delay,
        nvlink_hop_s=tuning.nvlink_hop_s * delay,
        network_hop_s=cluster.network_hop_s or usual_hop_s,
        network_start_s=tuning.network_start * usual_hop_s,
    )


def over_pcie(cluster: Cluster) -> bool:
    """Whether some GPUs of a server have no NVLink between them."""
    return cluster.gpus_on_nvlink < cluster.gpus_per_node


def _inside_bytes_per_s(cluster: Cluster, gpus_per_domain: int, tuning: Tuning) -> tuple[float, float]:
    """What a GPU can send inside its domain: round rings, and to a single peer."""
    gpu = catalog.gpu(cluster.gpu)
    nvlink = gpu.nvlink_bytes_per_s * tuning.nvlink_share
    if over_pcie(cluster):
        pcie = _over_pcie.ring_bytes_per_s(cluster.gpu, cluster.gpus_per_node)
        # Bridged GPUs pool their PCIe links, as the GPUs of a server pool their NICs: each is the way out for one ring.
        return min(cluster.gpus_on_nvlink * pcie, max(nvlink, pcie)), pcie
    if not nvlink:
        return gpu.pcie_bytes_per_s, gpu.pcie_bytes_per_s
    if gpu.mesh:
        one_link = nvlink / max(gpu.nvlink_domain - 1, 1)
        return min(nvlink, max(gpus_per_domain - 1, 1) * one_link), one_link
    return nvlink, nvlink


def _slower_nic_s(cluster: Cluster) -> float:
    """What the cluster's NIC adds to the latency of a ConnectX-7."""
    if cluster.nic is None:
        return 0.0
    own_s, usual_s = (catalog.nic(each).latency_s or 0.0 for each in (cluster.nic, "ConnectX-7"))
    return max(own_s - usual_s, 0.0)


def held_by_pcie(cluster: Cluster) -> bool:
    """Whether a GPU has more NICs than it can feed."""
    nics, pcie = _nics_and_pcie_bytes_per_s(cluster)
    return pcie < nics


def _nics_and_pcie_bytes_per_s(cluster: Cluster) -> tuple[float, float]:
    """For each GPU. Assumed: it can always feed one NIC. Several together are held to what its PCIe link carries."""
    nic = units.bytes_per_s(cluster.nic_gbps)
    return nic * cluster.nics_per_node / cluster.gpus_per_node, max(nic, catalog.gpu(cluster.gpu).pcie_bytes_per_s)


def penalized(group: Group, penalty: Penalty) -> Group:
    share = penalty.bandwidth_share
    return replace(
        group,
        nvlink_bytes_per_s=group.nvlink_bytes_per_s * penalty.nvlink_share,
        one_peer_bytes_per_s=group.one_peer_bytes_per_s * penalty.nvlink_share,
        nvls_bytes_per_s=group.nvls_bytes_per_s and group.nvls_bytes_per_s * penalty.nvlink_share,
        pooled_nic_bytes_per_s=group.pooled_nic_bytes_per_s * share,
        shared_nic_bytes_per_s=group.shared_nic_bytes_per_s * share,
        lone_nic_bytes_per_s=group.lone_nic_bytes_per_s * share,
        sharp_bytes_per_s=group.sharp_bytes_per_s and group.sharp_bytes_per_s * share,
        network_hop_s=group.network_hop_s + penalty.latency_s,
    )
