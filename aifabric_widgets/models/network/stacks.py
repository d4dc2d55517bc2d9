"""InfiniBand, RoCE and Ultra Ethernet on the same switches and cables, each as a choice of mechanisms.

Nothing here is a score. `transport/_rules.py` lists the mechanisms, each runs in its own model (`loads`, `recovery`,
`lossless`, `pauses`), and `collectives.predict` turns their penalties into time.

Assumptions: all three lose the same share of packets to bad links, and a lost last packet costs Ultra Ethernet 100 µs.
No measurement of Ultra Ethernet is used. Left out: vendors' extensions, such as RoCE with adaptive routing; link-level
retry; and price.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import collectives
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.network import loads, wiring
from aifabric_widgets.models.penalty import Penalty
from aifabric_widgets.models.transport import _rules, lossless, pauses, recovery

__all__ = ["Comparison", "Outcome", "compare"]

_INCASTS = ("none", "own", "neighbour")
_INCAST_SENDERS = 8


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One collective's time on one of the three, divided by cause."""

    name: str
    cluster: Cluster
    """With SHARP only if it is InfiniBand."""
    penalties: dict[str, Penalty]
    """By cause: "switches", "collisions", "incast" and "loss"."""
    parts_s: dict[str, float]
    """The "ideal" time, and then what each cause adds to those before it."""

    @property
    def penalty(self) -> Penalty:
        return sum(self.penalties.values(), Penalty())

    @property
    def time_s(self) -> float:
        return sum(self.parts_s.values())


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """One collective on InfiniBand, RoCE and Ultra Ethernet."""

    collective: str
    size_bytes: float
    infiniband: Outcome
    roce: Outcome
    ultra_ethernet: Outcome

    @property
    def outcomes(self) -> tuple[Outcome, Outcome, Outcome]:
        return self.infiniband, self.roce, self.ultra_ethernet


def compare(
    collective: str,
    size_bytes: float,
    cluster: Cluster,
    fabric: Fabric,
    *,
    shuffled: bool = False,
    loss: float = 0,
    incast: str = "none",
    dcqcn: bool = True,
    seed: int = 0,
) -> Comparison:
    """An "all_reduce" or an "alltoall" over all the GPUs.

    >>> result = compare("all_reduce", 2**30, Cluster(nodes=32), Fabric("top_of_rack"))
    >>> [round(outcome.time_s * 1e3) for outcome in result.outcomes]
    [7, 13, 7]

    Each has its own routing in place of the fabric's, whose `queue_pairs` matter only to RoCE. The cluster's `sharp`
    matters only to InfiniBand. `incast` is "none"; "own", if each of the job's receivers has eight senders at once; or
    "neighbour", if another job has such an incast on a link that this one shares. Without `dcqcn`, RoCE has only PFC.
    """
    collective = _checks.choice("collective", collective, ("all_reduce", "alltoall"))
    cluster, fabric = _checks.instance("cluster", cluster, Cluster), _checks.instance("fabric", fabric, Fabric)
    size_bytes, incast = _checks.number("size_bytes", size_bytes, 1, 1e15), _checks.choice("incast", incast, _INCASTS)
    shuffled, dcqcn = _checks.flag("shuffled", shuffled), _checks.flag("dcqcn", dcqcn)
    seed = _limits.seed(seed)
    if cluster.domains < 2 or cluster.gpus < 16:
        raise _checks.InputError("cluster must have at least 16 GPUs, in two NVLink domains or more. Raise nodes.")
    lossy = recovery.LossyNetwork(loss=loss, link_gbps=cluster.nic_gbps, gpus=cluster.gpus)
    plain = replace(cluster, sharp=False)

    def outcome(stack: _rules.Rules) -> Outcome:
        its_fabric = replace(fabric, routing=stack.usual_routing)
        if stack.usual_routing != "ecmp":
            its_fabric = replace(its_fabric, queue_pairs=1)
        collisions, far = _routed(collective, plain, its_fabric, shuffled, seed)
        scheme = "pfc_only" if stack.congestion == "dcqcn" and not dcqcn else stack.congestion
        penalties = {
            "switches": Penalty(latency_s=stack.added_hop_s(crosses_spines=far)),
            "collisions": collisions,
            "incast": _incast(incast, scheme, cluster.nic_gbps),
            "loss": replace(lossy, timeout_s=stack.timeout_s).penalty(stack.repair, collective),
        }
        its_cluster = stack.able(cluster)
        parts_s: dict[str, float] = {}
        so_far, before_s = Penalty(), 0.0
        for cause, penalty in {"ideal": Penalty(), **penalties}.items():
            so_far += penalty
            time_s = collectives.predict(collective, size_bytes, its_cluster, penalty=so_far).time_s
            parts_s[cause], before_s = time_s - before_s, time_s
        return Outcome(name=stack.title, cluster=its_cluster, penalties=penalties, parts_s=parts_s)

    infiniband, roce, ultra = (outcome(_rules.OF[name]) for name in ("infiniband", "roce", "ultra_ethernet"))
    return Comparison(
        collective=collective, size_bytes=size_bytes, infiniband=infiniband, roce=roce, ultra_ethernet=ultra
    )


@lru_cache(maxsize=256)
def _routed(collective: str, cluster: Cluster, fabric: Fabric, shuffled: bool, seed: int) -> tuple[Penalty, bool]:
    """What routing costs, whatever the size, and whether any flow leaves its leaf."""
    routed = loads.route_collective(collective, 2**30, wiring.build(cluster, fabric), shuffled=shuffled, seed=seed)
    return routed.penalty, routed.spine_bytes > 0


@lru_cache(maxsize=64)
def _incast(whose: str, scheme: str, link_gbps: float) -> Penalty:
    if whose == "own":
        # The queue holds the collective's own bytes, so only the time that the port stands idle delays the last one.
        return replace(lossless.incast(scheme, _INCAST_SENDERS, link_gbps).penalty, latency_s=0)
    if whose == "neighbour" and scheme != "swift":
        return pauses.incast(scheme, _INCAST_SENDERS).penalty
    return Penalty()
