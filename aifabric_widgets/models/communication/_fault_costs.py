"""The kinds of fault, and the paths through a server from which their costs follow. `fault.py` has the assumptions."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from aifabric_widgets import _checks, catalog, units
from aifabric_widgets.models import _rails
from aifabric_widgets.models._tuning import TUNING
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _group
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.host import _over_pcie, _server_data, server_paths
from aifabric_widgets.models.host.server import Server
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.transport import recovery

if TYPE_CHECKING:
    from aifabric_widgets.models.communication.fault import Fault

# Each kind's arguments, with their defaults. A new kind adds a row here, and fields of its own if it needs them.
KINDS: dict[str, dict[str, object]] = {
    "mispaired_nic": {"count": 1, "slot": "other_socket"},
    "shared_nic": {"count": 2},
    "no_gpudirect": {},
    # 27 GB/s for 48, in a virtual machine with ACS on (NVIDIA/nccl issue 949).
    "slow_pcie": {"share": 27 / 48},
    "no_nvlink": {},
    "slow_nvlink": {"share": 0.5},
    "tcp_fallback": {"cores": 1},
    "slow_port": {"share": 0.5},
    "packet_loss": {"loss": 1e-5, "scheme": "go_back_n"},
    "hash_collisions": {"count": 8},
    "dead_spine": {"count": 1},
    "straggler": {"slowdown": 1.2},
}


def worst(penalties: Sequence[Penalty]) -> Penalty:
    return Penalty(
        bandwidth_share=min(each.bandwidth_share for each in penalties),
        latency_s=max(each.latency_s for each in penalties),
        stall_s=max(each.stall_s for each in penalties),
        nvlink_share=min(each.nvlink_share for each in penalties),
    )


def link_gbps(cluster: Cluster) -> float:
    """Held to the speeds that the models of transports cover."""
    return min(max(cluster.nic_gbps, 1), 3200)


def lossy(cluster: Cluster, loss: float) -> recovery.LossyNetwork:
    return recovery.LossyNetwork(loss=loss, link_gbps=link_gbps(cluster), gpus=max(cluster.gpus, 2 * _server_data.GPUS))


def without_nvlink(cluster: Cluster) -> Penalty:
    if cluster.gpus_per_node == 1:
        return Penalty()
    over_pcie = _over_pcie.ring_bytes_per_s(cluster.gpu, cluster.gpus_per_node)
    return Penalty(nvlink_share=min(1, over_pcie / _group.whole_cluster(cluster).nvlink_bytes_per_s))


def without_spines(dead: int, cluster: Cluster, fabric: Fabric) -> Penalty:
    """The share of a leaf's uplinks that is left. The dead spines are all in one pod of one plane or rail."""
    _, size = _rails.networks(*_rails.hosts_and_rails(cluster, fabric), fabric)
    if not size.spines:
        return Penalty()
    spines_of_a_leaf = size.spines // size.pods
    return Penalty(bandwidth_share=max(0, 1 - dead / spines_of_a_leaf))


def path_penalty(path: server_paths.Path, cluster: Cluster) -> Penalty:
    """What the job would lose if this path were its slowest."""
    healthy = sending_paths(None, cluster)[0]
    return Penalty(
        bandwidth_share=min(1, path.gbps / _healthy_gbps(cluster)),
        latency_s=max(0, path.latency_s - healthy.latency_s),
    )


def _healthy_gbps(cluster: Cluster) -> float:
    return units.gbps(_group.whole_cluster(cluster).lone_nic_bytes_per_s)


@lru_cache(maxsize=256)
def sending_paths(fault: "Fault | None", cluster: Cluster) -> Mapping[int, server_paths.Path]:
    """In the server that has the fault, the way out for each GPU that should have a NIC."""
    pairs = min(cluster.gpus_per_node, cluster.nics_per_node)
    if pairs > _server_data.GPUS:
        raise _checks.InputError(
            f"cluster must have at most {_server_data.GPUS} GPUs with NICs in a node for a fault, not {pairs}."
        )
    kind, count, slot = (fault.kind, fault.count or 0, fault.slot) if fault else ("", 0, None)
    if count > pairs:
        raise _checks.InputError(f"count must be at most {pairs}, a node's GPUs that have their own NIC, not {count}.")

    gpus = [pair * _server_data.GPUS // pairs for pair in range(pairs)]
    # One NIC from each switch is misplaced before any switch loses its second.
    moved = sorted(gpus, key=lambda gpu: gpu % 2)[:count]
    sharing = gpus[:count] if kind == "shared_nic" else []
    nic_gbps = _healthy_gbps(cluster) / TUNING.nic_share
    gpu_pcie_gbps = units.gbps(catalog.gpu(cluster.gpu).pcie_bytes_per_s)
    server = Server(
        cluster.gpu,
        nic_gbps=round(nic_gbps, 9),
        nic_slots=[slot if slot and gpu in moved else "own_switch" for gpu in range(_server_data.GPUS)],
        pcie_generation=_over_pcie.generation_for(max(gpu_pcie_gbps, nic_gbps)),
        gpudirect=kind != "no_gpudirect",
    )
    exits = [0 if gpu in sharing else gpu for gpu in gpus]
    sending = [(f"GPU {each}", f"NIC {each}") for each in exits]
    paths = server_paths.together(server, [*sending, *((nic, gpu) for gpu, nic in sending)])
    return dict(zip(gpus, paths[:pairs], strict=True))
