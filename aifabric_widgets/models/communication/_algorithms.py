"""What each collective algorithm costs: hops that must happen one after another, and bytes on each network.

NVLink and the NICs work at the same time, so the slower of the two sets the pace.
"""

import math
from dataclasses import dataclass, replace

from aifabric_widgets.models._tuning import TUNING, Tuning
from aifabric_widgets.models.communication import _protocols
from aifabric_widgets.models.communication._group import Group


@dataclass(frozen=True, kw_only=True)
class Cost:
    nvlink_hops: float
    network_hops: float
    nvlink_s_per_byte: float
    network_s_per_byte: float
    copy_s_per_byte: float = 0.0
    in_switch_s: float = 0.0
    starts_s: float = 0.0
    """Spent starting messages that then travel side by side."""
    simple_only: bool = False
    one_way: bool = False
    """The sender needs no answer, so the next call follows this one down the chain and waits only for one hop."""

    @property
    def slower_link(self) -> str:
        return "network" if self.network_s_per_byte > self.nvlink_s_per_byte else "nvlink"

    @property
    def wire_s_per_byte(self) -> float:
        return max(self.nvlink_s_per_byte, self.network_s_per_byte)


def bus_factor(collective: str, gpus: int) -> float:
    others = (gpus - 1) / gpus
    return {"all_reduce": 2 * others, "broadcast": 1.0, "sendrecv": 1.0}.get(collective, others)


def costs(collective: str, group: Group, tuning: Tuning = TUNING) -> dict[str, Cost]:
    """Every algorithm that this group can use for the collective."""
    if collective == "alltoall":
        return {"direct": _all_pairs(group, tuning)}
    if collective == "sendrecv":
        return {"direct": _to_neighbour(group, tuning)}
    offered = {"ring": _ring(collective, group, tuning)}
    if collective == "all_reduce":
        offered["tree"] = _tree(group, tuning)
        if group.nvls_bytes_per_s:
            offered["nvls"] = _nvls(group, group.nvls_bytes_per_s, tuning)
        if group.sharp_bytes_per_s:
            offered["sharp"] = _sharp(group.sharp_bytes_per_s, inside=offered.get("nvls", offered["tree"]))
    return offered


def on_the_wire(collective: str, algorithm: str, group: Group) -> Cost:
    """What the links alone allow, without NCCL's copy of a GPU's own slice and its slower direct messages."""
    return costs(collective, group, replace(TUNING, own_copy=0, cross_rail_share=1))[algorithm]


def ways(cost: Cost, group: Group, tuning: Tuning = TUNING) -> tuple[_protocols.Way, ...]:
    """The algorithm by each protocol that it can use."""

    def by(protocol: _protocols.Protocol) -> _protocols.Way:
        nvlink_hop_s = group.nvlink_hop_s * protocol.nvlink_hops
        network_hop_s = group.network_hop_s + protocol.network_wait_s
        hops_s = cost.nvlink_hops * nvlink_hop_s + cost.network_hops * network_hop_s + cost.in_switch_s
        one_hop_s = network_hop_s if cost.network_hops else nvlink_hop_s
        sent = max(cost.nvlink_s_per_byte / protocol.nvlink_share, cost.network_s_per_byte / protocol.network_share)
        return _protocols.Way(
            protocol=protocol.name,
            latency_s=group.launch_s + cost.starts_s + (one_hop_s if cost.one_way else hops_s),
            s_per_byte=sent + cost.copy_s_per_byte,
            hops_s=hops_s,
            most_ramp_s=tuning.ramp_cap * hops_s,
        )

    return tuple(map(by, (_protocols.SIMPLE,) if cost.simple_only else _protocols.all_three(tuning)))


def _ring(collective: str, group: Group, tuning: Tuning) -> Cost:
    """One ring for each NIC, side by side, so a domain's NICs act as one wide link.

    Assumed: the rings go no faster across domains than inside one, although some of their hops leave NVLink.
    """
    laps = 2 if collective == "all_reduce" else 1
    network_hops = group.domains - 1
    nvlink_hops = group.gpus - 1 - network_hops
    sent = bus_factor(collective, group.gpus)
    return Cost(
        nvlink_hops=laps * nvlink_hops,
        network_hops=laps * network_hops,
        nvlink_s_per_byte=sent / group.nvlink_bytes_per_s if nvlink_hops else 0,
        network_s_per_byte=sent / group.pooled_nic_bytes_per_s if network_hops else 0,
        copy_s_per_byte=0 if collective == "broadcast" else _own_slice_s_per_byte(group, tuning),
        one_way=collective == "broadcast",
    )


def _tree(group: Group, tuning: Tuning) -> Cost:
    """A chain through each server and a pair of binary trees between servers: up to sum, down to share.

    Where NVLink joins several servers, the lower branches of the trees are on NVLink.
    """
    local = group.gpus_per_domain
    servers_per_domain = math.ceil(local / group.gpus_per_server)
    return Cost(
        nvlink_hops=2 * (group.gpus_per_server - 1 + math.floor(math.log2(servers_per_domain))),
        network_hops=_tree_hops(group),
        nvlink_s_per_byte=bus_factor("all_reduce", local) / (tuning.tree_share * group.nvlink_bytes_per_s),
        network_s_per_byte=_tree_s_per_byte(group, tuning),
        copy_s_per_byte=_own_slice_s_per_byte(group, tuning),
    )


def _nvls(group: Group, nvls_bytes_per_s: float, tuning: Tuning) -> Cost:
    """The NVSwitch sums inside each domain, and trees join the domains."""
    return Cost(
        nvlink_hops=0,
        network_hops=_tree_hops(group),
        in_switch_s=tuning.nvls_s * (1 if group.domains == 1 else 2),
        nvlink_s_per_byte=bus_factor("all_reduce", group.gpus_per_domain) / nvls_bytes_per_s,
        network_s_per_byte=_tree_s_per_byte(group, tuning),
        simple_only=True,
    )


def _sharp(sharp_bytes_per_s: float, inside: Cost) -> Cost:
    """The network's switches replace the trees: each domain sends its sum up once, and gets the total."""
    return replace(inside, network_hops=2, network_s_per_byte=1 / sharp_bytes_per_s)


def _tree_hops(group: Group) -> int:
    return 2 * math.floor(math.log2(group.domains))


def _tree_s_per_byte(group: Group, tuning: Tuning) -> float:
    # Each tree carries half the buffer. A domain has three neighbours in one tree and one in the other,
    # so it sends two buffers. With only two domains it has one neighbour in each, and sends one.
    buffers = {1: 0.0, 2: 1.0}.get(group.domains, 2 / tuning.tree_share)
    return buffers / group.pooled_nic_bytes_per_s if buffers else 0


def _all_pairs(group: Group, tuning: Tuning) -> Cost:
    """Every share has its own destination, so nothing can be summed or copied on the way."""
    near = group.gpus_per_domain - 1
    far = group.gpus - group.gpus // group.domains
    nic_bytes_per_s = group.shared_nic_bytes_per_s * _direct_share(group, tuning)
    return Cost(
        nvlink_hops=0 if far else 1,
        network_hops=1 if far else 0,
        starts_s=near * tuning.nvlink_start * group.nvlink_hop_s + far * group.network_start_s,
        nvlink_s_per_byte=near / group.gpus / group.nvlink_bytes_per_s,
        network_s_per_byte=far / group.gpus / nic_bytes_per_s if far else 0,
        copy_s_per_byte=_own_slice_s_per_byte(group, tuning),
        simple_only=True,
    )


def _to_neighbour(group: Group, tuning: Tuning) -> Cost:
    """Only the last GPU of each domain uses the network. In a mesh, one peer means one link."""
    crosses = group.domains > 1
    return Cost(
        nvlink_hops=0 if crosses else 1,
        network_hops=1 if crosses else 0,
        nvlink_s_per_byte=1 / group.one_peer_bytes_per_s if group.gpus_per_domain > 1 else 0,
        network_s_per_byte=1 / (group.lone_nic_bytes_per_s * _direct_share(group, tuning)) if crosses else 0,
        simple_only=True,
    )


def _direct_share(group: Group, tuning: Tuning) -> float:
    return tuning.cross_rail_share if group.gpus_per_domain > 1 else 1.0


def _own_slice_s_per_byte(group: Group, tuning: Tuning) -> float:
    """A GPU's own slice crosses no link, but must still be copied. Among few GPUs it is much of the buffer."""
    return tuning.own_copy / group.gpus / group.copy_bytes_per_s
