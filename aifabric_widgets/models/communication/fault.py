"""Something wrong with a cluster, and the `Penalty` that it costs every collective.

A fault in a server is worked out on that server's graph, with every GPU sending and receiving through its NIC at once
(`server_paths.py`). A collective gives each NIC an equal slice and ends with the last of them, so the slowest path sets
the penalty. One such server therefore costs as much as if all had the fault. Assumptions:

- The server is that of `server.py`, with PCIe fast enough for its NICs. Fewer than eight NICs are spread evenly over
  it, and several NICs for one GPU count as one.
- A GPU keeps to its mis-paired NIC, and to GPUDirect. NCCL can often do better if it sees the true wiring, by relaying
  over NVLink or copying through host memory. So this is the cost of a fault that nothing works round.
- GPUs that share a NIC reach it over NVLink, through the GPU beside it, as NCCL's rings and trees do.
- Several faults are in different servers, so the worst of them counts.

TCP's cost comes from `host_path.py`, that of loss from `recovery.py`, and that of hashing from `collisions.py`. Here a
dead spine costs its share of the uplinks, which is what traffic that fills them evenly loses. Other traffic loses less
or more, so `step.predict` takes the spine out of its fabric and routes the job's own flows round it.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from aifabric_widgets import _checks
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _fault_costs
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.fair_share import collisions
from aifabric_widgets.models.host import _server_data, host_path
from aifabric_widgets.models.host.server import SLOTS
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.transport import recovery

__all__ = ["Fault"]

_COUNTS = {"shared_nic": (2, _server_data.GPUS), "hash_collisions": (2, 256), "dead_spine": (1, 255)}


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a cluster: its kind, and how bad it is.

    >>> round(Fault("shared_nic", count=4).penalty(Cluster(nodes=2)).bandwidth_share, 3)
    0.25

    mispaired_nic    `count` NICs (1) are in a wrong `slot`: "cpu", "same_socket" or (default) "other_socket"
    shared_nic       one NIC of a server does the work of `count` (2)
    no_gpudirect     a server copies all that its GPUs send and receive through host memory
    slow_pcie        ACS, an IOMMU, a narrow link or a bad switch leaves a GPU a `share` of its NIC's rate (0.56)
    no_nvlink        a server's GPUs reach each other over PCIe
    slow_nvlink      a GPU has a `share` of its NVLink (0.5)
    tcp_fallback     all traffic uses the kernel's TCP, with `cores` for each NIC (1)
    slow_port        a NIC's link came up at a `share` of its speed (0.5)
    packet_loss      the network drops a share of all packets, `loss` (1e-5), and repairs it by `scheme` ("go_back_n")
    hash_collisions  a leaf hashes `count` flows (8) onto as many uplinks
    dead_spine       `count` spines (1) carry nothing
    straggler        one GPU computes for `slowdown` times as long (1.2). A collective on its own loses nothing.
    """

    kind: str
    _: KW_ONLY
    count: int | None = None
    slot: str | None = None
    share: float | None = None
    cores: float | None = None
    loss: float | None = None
    scheme: str | None = None
    slowdown: float | None = None

    def __post_init__(self) -> None:
        kind = _checks.choice("kind", self.kind, _fault_costs.KINDS)
        checks: dict[str, Callable[[object], object]] = {
            "count": lambda count: _checks.count("count", count, *_COUNTS.get(kind, (1, _server_data.GPUS))),
            "slot": lambda slot: _checks.choice("slot", slot, SLOTS[1:]),
            "share": lambda share: _checks.number("share", share, 0.001, 1),
            "cores": lambda cores: _checks.number("cores", cores, 0.01, 1024),
            "loss": lambda loss: _checks.number("loss", loss, 0, 1),
            "scheme": lambda scheme: _checks.choice("scheme", scheme, recovery.SCHEMES),
            "slowdown": lambda slowdown: _checks.number("slowdown", slowdown, 1, 1000),
        }
        _checks.settle(self, kind=kind)
        for name, check in checks.items():
            given = getattr(self, name)
            if name in _fault_costs.KINDS[kind]:
                _checks.settle(self, **{name: check(_fault_costs.KINDS[kind][name] if given is None else given)})
            elif given is not None:
                raise _checks.refusal(name, f"left out for {kind}", given)

    def __repr__(self) -> str:
        return f"Fault({', '.join([repr(self.kind), *(f'{name}={value!r}' for name, value in self._given.items())])})"

    @property
    def _given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _fault_costs.KINDS[self.kind]}

    def penalty(self, cluster: Cluster, fabric: Fabric | None = None) -> Penalty:
        """What the fault costs this cluster. One that fits in an NVLink domain loses only to faults in NVLink.

        `fabric` says how many spines there are. If it is left out, they are those of the usual `Fabric()`.
        """
        _checks.instance("cluster", cluster, Cluster)
        given = self._given
        match self.kind:
            case "no_nvlink":
                return _fault_costs.without_nvlink(cluster)
            case "slow_nvlink":
                return Penalty(nvlink_share=given["share"])
            case kind if kind == "straggler" or cluster.domains == 1:
                return Penalty()
            case "slow_pcie" | "slow_port":
                return Penalty(bandwidth_share=given["share"])
            case "tcp_fallback":
                return host_path.compare(_fault_costs.link_gbps(cluster), cores=given["cores"]).tcp.penalty
            case "packet_loss":
                return _fault_costs.lossy(cluster, given["loss"]).penalty(given["scheme"], "all_reduce")
            case "hash_collisions":
                return Penalty(bandwidth_share=collisions.odds(given["count"], given["count"]).slowest_share)
            case "dead_spine":
                fabric = _usual_fabric(cluster) if fabric is None else _checks.instance("fabric", fabric, Fabric)
                return _fault_costs.without_spines(given["count"], cluster, fabric)
            case _:
                return _fault_costs.worst(
                    [
                        _fault_costs.path_penalty(path, cluster)
                        for path in _fault_costs.sending_paths(self, cluster).values()
                    ]
                )


def _usual_fabric(cluster: Cluster) -> Fabric:
    """With larger switches, where three tiers of the usual ones would not be enough."""
    nics, radix = cluster.nodes * cluster.nics_per_node, Fabric().radix
    while nics > radix**3 // 4:
        radix *= 2
    return Fabric(radix=radix)
