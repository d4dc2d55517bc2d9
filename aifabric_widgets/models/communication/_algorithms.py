"""What each collective algorithm costs: hops that must happen one after another, and bytes on each network.

NVLink and the NICs work at the same time, so the slower of the two sets the pace.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from aifabric_widgets.models._tuning import TUNING, Tuning
from aifabric_widgets.models.communication._group import Group


class Parts(NamedTuple):
    latency_s: float
    transfer_s: float
    ramp_s: float


@dataclass(frozen=True)
class Cost:
    hops_s: float
    nvlink_s_per_byte: float
    network_s_per_byte: float

    def parts_s(self, size_bytes: float, tuning: Tuning = TUNING) -> Parts:
        """The formula at the head of `collectives.py`."""
        transfer_s = size_bytes * max(self.nvlink_s_per_byte, self.network_s_per_byte)
        ramp_s = min(2 * math.sqrt(self.hops_s * transfer_s), tuning.ramp_cap * self.hops_s)
        return Parts(latency_s=tuning.launch_s + self.hops_s, transfer_s=transfer_s, ramp_s=ramp_s)


def bus_factor(collective: str, gpus: int) -> float:
    others = (gpus - 1) / gpus
    return {"all_reduce": 2 * others, "broadcast": 1.0, "sendrecv": 1.0}.get(collective, others)


def costs(collective: str, group: Group, tuning: Tuning = TUNING) -> dict[str, Cost]:
    """Every algorithm that this group can use for the collective."""
    if collective == "alltoall":
        return {"direct": _all_pairs(group)}
    if collective == "sendrecv":
        return {"direct": _to_neighbour(group)}
    offered = {"ring": _ring(collective, group)}
    if collective == "all_reduce":
        offered["tree"] = _tree(group, tuning)
        if group.nvls_bytes_per_s:
            offered["nvls"] = _nvls(group, group.nvls_bytes_per_s, tuning)
        if group.sharp_bytes_per_s:
            inside = offered.get("nvls", offered["tree"])
            offered["sharp"] = _sharp(group, group.sharp_bytes_per_s, inside)
    return offered


def _ring(collective: str, group: Group) -> Cost:
    """One ring for each NIC, side by side, so a domain's NICs act as one wide link.

    Assumed: the rings go no faster across domains than inside one, although some of their hops leave NVLink.
    """
    laps = 2 if collective == "all_reduce" else 1
    network_hops = group.domains - 1
    nvlink_hops = group.gpus - 1 - network_hops
    sent = bus_factor(collective, group.gpus)
    return Cost(
        hops_s=laps * (nvlink_hops * group.nvlink_hop_s + network_hops * group.network_hop_s),
        nvlink_s_per_byte=sent / group.nvlink_bytes_per_s if nvlink_hops else 0,
        network_s_per_byte=sent / group.pooled_nic_bytes_per_s if network_hops else 0,
    )


def _tree(group: Group, tuning: Tuning) -> Cost:
    """A chain through each server and a pair of binary trees between servers: up to sum, down to share.

    Where NVLink joins several servers, the lower branches of the trees are on NVLink.
    """
    local = group.gpus_per_domain
    servers_per_domain = math.ceil(local / group.gpus_per_server)
    nvlink_hops = group.gpus_per_server - 1 + math.floor(math.log2(servers_per_domain))
    return Cost(
        hops_s=2 * nvlink_hops * group.nvlink_hop_s + _tree_hops_s(group),
        nvlink_s_per_byte=bus_factor("all_reduce", local) / (tuning.tree_share * group.nvlink_bytes_per_s),
        network_s_per_byte=_tree_s_per_byte(group, tuning),
    )


def _nvls(group: Group, nvls_bytes_per_s: float, tuning: Tuning) -> Cost:
    """The NVSwitch sums inside each domain, and trees join the domains."""
    passes = 1 if group.domains == 1 else 2
    return Cost(
        hops_s=passes * tuning.nvls_s + _tree_hops_s(group),
        nvlink_s_per_byte=bus_factor("all_reduce", group.gpus_per_domain) / nvls_bytes_per_s,
        network_s_per_byte=_tree_s_per_byte(group, tuning),
    )


def _sharp(group: Group, sharp_bytes_per_s: float, inside: Cost) -> Cost:
    """The network's switches replace the trees: each domain sends its sum up once, and gets the total."""
    return Cost(
        hops_s=inside.hops_s - _tree_hops_s(group) + 2 * group.network_hop_s,
        nvlink_s_per_byte=inside.nvlink_s_per_byte,
        network_s_per_byte=1 / sharp_bytes_per_s,
    )


def _tree_hops_s(group: Group) -> float:
    return 2 * math.floor(math.log2(group.domains)) * group.network_hop_s


def _tree_s_per_byte(group: Group, tuning: Tuning) -> float:
    # Each tree carries half the buffer. A domain has three neighbours in one tree and one in the other,
    # so it sends two buffers. With only two domains it has one neighbour in each, and sends one.
    buffers = {1: 0.0, 2: 1.0}.get(group.domains, 2 / tuning.tree_share)
    return buffers / group.pooled_nic_bytes_per_s if buffers else 0


def _all_pairs(group: Group) -> Cost:
    """Every share has its own destination, so nothing can be summed or copied on the way."""
    near = group.gpus_per_domain - 1
    far = group.gpus - group.gpus // group.domains
    return Cost(
        # Assumed: each message costs an NVLink hop to start, and their flight times overlap.
        hops_s=(group.gpus - 1) * group.nvlink_hop_s + (group.network_hop_s if far else 0),
        nvlink_s_per_byte=near / group.gpus / group.nvlink_bytes_per_s,
        network_s_per_byte=far / group.gpus / group.shared_nic_bytes_per_s if far else 0,
    )


def _to_neighbour(group: Group) -> Cost:
    """Only the last GPU of each domain uses the network. In a mesh, one peer means one link."""
    crosses = group.domains > 1
    return Cost(
        hops_s=max(group.nvlink_hop_s, group.network_hop_s if crosses else 0),
        nvlink_s_per_byte=1 / group.one_peer_bytes_per_s if group.gpus_per_domain > 1 else 0,
        network_s_per_byte=1 / group.lone_nic_bytes_per_s if crosses else 0,
    )
