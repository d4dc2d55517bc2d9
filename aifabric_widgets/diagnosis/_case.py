"""A mystery's cluster, and its one fault.

Eight nodes of eight B200s stand in two racks. A rack's NICs plug into one leaf, which has eight uplinks: enough for
the eight rings of one job, if they are spread evenly.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aifabric_widgets.diagnosis import _causes
from aifabric_widgets.models import Cluster, Fault, Penalty

NODES = RAILS = UPLINKS = 8
NODES_IN_A_RACK = 4
LOSS = 0.01
# Chosen so that the first case rewards halving the cluster.
_SHUFFLE = 153

FAULTS = {
    "tcp_fallback": Fault("tcp_fallback", cores=0.5),
    "no_gpudirect": Fault("no_gpudirect"),
    "mispaired_nic": Fault("mispaired_nic"),
    "shared_nic": Fault("shared_nic"),
    "slow_pcie": Fault("slow_pcie"),
    "no_nvlink": Fault("no_nvlink"),
    "slow_port": Fault("slow_port"),
    "packet_loss": Fault("packet_loss", loss=LOSS),
    "hash_collisions": Fault("hash_collisions", count=RAILS),
}
EVERYWHERE = ("tcp_fallback", "hash_collisions")


@dataclass(frozen=True, kw_only=True)
class Case:
    number: int
    kind: str | None
    """None once it is mended."""
    node: int
    rail: int
    flows_by_uplink: tuple[int, ...]

    def has(self, kind: str, *nodes: int) -> bool:
        return self.kind == kind and (kind in EVERYWHERE or self.node in nodes)

    def penalty(self, nodes: Sequence[int]) -> Penalty:
        if self.kind is None or not self.has(self.kind, *nodes):
            return Penalty()
        if self.kind == "hash_collisions":
            return Penalty(bandwidth_share=1 / max(self.flows_by_uplink) if spans_racks(nodes) else 1)
        return _causes.steady_penalty(FAULTS[self.kind], cluster(len(nodes)))

    def rng(self, *of: int) -> np.random.Generator:
        return np.random.default_rng([self.number, len(of), *of])


def draw(number: int) -> Case:
    """Cases 1 to 9 have each fault once, in a shuffled order, as do 10 to 18 and so on."""
    round_, place = divmod(number - 1, len(FAULTS))
    kind = list(FAULTS)[np.random.default_rng([round_, _SHUFFLE]).permutation(len(FAULTS))[place]]
    rng = np.random.default_rng(number)
    node, rail = int(rng.integers(NODES)) + 1, int(rng.integers(RAILS))
    flows = [1] * UPLINKS
    while kind == "hash_collisions" and max(flows) == 1:
        picks = rng.integers(UPLINKS, size=RAILS).tolist()
        flows = [picks.count(uplink) for uplink in range(UPLINKS)]
    return Case(number=number, kind=kind, node=node, rail=rail, flows_by_uplink=tuple(flows))


def cluster(nodes: int) -> Cluster:
    return Cluster("B200", nodes=nodes)


def spans_racks(nodes: Sequence[int]) -> bool:
    return min(nodes) <= NODES_IN_A_RACK < max(nodes)
