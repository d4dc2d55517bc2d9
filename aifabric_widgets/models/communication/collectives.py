"""How long a collective takes.

    time = latency + transfer + ramp

- Latency is the launch plus the hops that must happen one after another. It is the floor for small messages.
- Transfer is the bytes that cross the slower of NVLink and the NICs, over its rate. It rules large ones.
  It includes copying a GPU's own slice into place.
- Ramp is the price of not getting both at once. Large chunks leave links idle while the pipeline fills, and small
  ones pay a hop's latency too often. On a chain the best compromise costs 2 x sqrt(hops x transfer), and the
  model borrows that form for every algorithm. Chunks cannot outgrow their buffers, so that cost has a cap.
  The ramp also holds what the chosen protocol gives up: LL has the least latency, and Simple the full rate.

`_algorithms.py` counts the hops and bytes, `_protocols.py` times them, and `_tuning.py` names the constants.

The network is healthy and uses RDMA, unless a `Penalty` or a `Fault` says otherwise. Left out: GPUs
busy with other work, and NCCL's wrong guesses of the best protocol, which put bumps in real curves. Sizes and
bandwidths are those of NVIDIA/nccl-tests, doc/PERFORMANCE.md. docs/accuracy.md compares the model with real clusters.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits, _ranges
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _algorithms, _fault_costs, _group, _protocols
from aifabric_widgets.models.communication.fault import Fault
from aifabric_widgets.models.penalty import Penalty

__all__ = ["COLLECTIVES", "Prediction", "algorithms", "bus_factor", "predict"]

COLLECTIVES = ("all_reduce", "all_gather", "reduce_scatter", "alltoall", "broadcast", "sendrecv")

_HEALTHY = Penalty()
_NEEDS = {
    "tree": "A tree is only for all-reduce.",
    "nvls": "NVLS is only for all-reduce, on five or more H100s or later GPUs that share an NVSwitch.",
    "sharp": "SHARP is only for all-reduce that crosses the network, with switches that add.",
    "ring": "Here every message goes straight to its destination, so there is no ring.",
    "direct": "Sending directly is only for all-to-all, and for send and receive.",
}


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """How long one collective takes, and what that time is made of."""

    collective: str
    size_bytes: float
    cluster: Cluster
    algorithm: str
    latency_s: float
    transfer_s: float
    ramp_s: float
    slower_link: str
    """ "nvlink" or "network": the one that sets `transfer_s`. Among PCIe cards, "nvlink" stands for PCIe."""
    stall_s: float = 0.0
    faults: tuple[Fault, ...] = ()
    protocol: str = "Simple"
    """NCCL's name for the one that is fastest at this size: "LL", "LL128" or "Simple"."""

    @property
    def time_s(self) -> float:
        return self.latency_s + self.transfer_s + self.ramp_s + self.stall_s

    @property
    def range_s(self) -> tuple[float, float]:
        """Where four real runs in five would fall, judging by the model's errors on like runs that it had not seen."""
        low_s, high_s = _ranges.of_collective(self.cluster.domains, self.time_s - self.stall_s, self.transfer_s)
        return low_s + self.stall_s, high_s + self.stall_s

    @property
    def algbw_bytes_per_s(self) -> float:
        return self.size_bytes / self.time_s

    @property
    def busbw_bytes_per_s(self) -> float:
        return self.algbw_bytes_per_s * bus_factor(self.collective, self.cluster.gpus)

    @property
    def ceiling_bytes_per_s(self) -> float:
        """The busbw that this algorithm approaches as messages grow."""
        return self.busbw_bytes_per_s * self.time_s / self.transfer_s

    @property
    def crossover_bytes(self) -> float:
        """The size at which transfer takes as long as latency."""
        return self.size_bytes * self.latency_s / self.transfer_s

    @property
    def notes(self) -> tuple[str, ...]:
        """Why this time may surprise, and whether real runs have checked it, in words."""
        return (*_notes(self), *_ranges.unchecked("collectives", self.cluster))


def predict(
    collective: str,
    size_bytes: float,
    cluster: Cluster,
    algorithm: str | None = None,
    *,
    penalty: Penalty = _HEALTHY,
    faults: Fault | Sequence[Fault] = (),
) -> Prediction:
    """One collective over all the cluster's GPUs, by the fastest algorithm unless one is named.

    >>> result = predict("all_reduce", 2**30, Cluster(gpu="H100", nodes=4))
    >>> result.algorithm, round(result.time_s * 1e3)
    ('nvls', 6)

    `size_bytes` is each GPU's whole buffer: for all_gather the gathered output, for reduce_scatter the
    input, and for alltoall all that one GPU sends, its own share included. `penalty` comes from a model
    of a host, a transport or a fabric, and slows all that crosses the network. `faults` add theirs to it.
    """
    penalty = _checks.instance("penalty", penalty, Penalty)
    faults = _checks.listed("faults", faults, Fault)
    if faults:
        penalty += _fault_costs.worst([each.penalty(cluster) for each in faults])
    collective = _checks.choice("collective", collective, COLLECTIVES)
    size_bytes = _checks.number("size_bytes", size_bytes, 1, 1e15)
    group = _group.penalized(_talking(cluster), penalty)
    costs = _algorithms.costs(collective, group)
    ways = {name: _algorithms.ways(cost, group) for name, cost in costs.items()}
    if algorithm is None:
        algorithm = min(ways, key=lambda name: min(way.time_s(size_bytes) for way in ways[name]))
    algorithm = _offered(algorithm, collective, costs)
    return Prediction(
        collective=collective,
        size_bytes=size_bytes,
        cluster=cluster,
        algorithm=algorithm,
        **_protocols.parts(ways[algorithm], size_bytes)._asdict(),
        slower_link=costs[algorithm].slower_link,
        stall_s=penalty.stall_s if cluster.domains > 1 else 0.0,
        faults=faults,
    )


def algorithms(collective: str, cluster: Cluster) -> tuple[str, ...]:
    """The algorithms that this hardware offers.

    >>> algorithms("all_reduce", Cluster(gpu="A100"))
    ('ring', 'tree')
    """
    return tuple(_algorithms.costs(_checks.choice("collective", collective, COLLECTIVES), _talking(cluster)))


def bus_factor(collective: str, gpus: int) -> float:
    """busbw over algbw: the bytes that a GPU sends in a ring, for each byte of the buffer.

    >>> bus_factor("all_reduce", 8)
    1.75
    """
    collective = _checks.choice("collective", collective, COLLECTIVES)
    return _algorithms.bus_factor(collective, _checks.count("gpus", gpus, 1, _limits.GPUS))


def _notes(result: Prediction) -> Iterator[str]:
    cluster = result.cluster
    if _group.over_pcie(cluster) and result.slower_link == "nvlink":
        yield (
            "NVLink does not join all the GPUs of a server, so PCIe sets the pace. "
            "Real servers differ widely in this, with their CPUs and PCIe switches."
        )
    if result.slower_link != "network":
        return
    if cluster.domains < cluster.nodes:
        yield (
            f"These {cluster.nodes:,} nodes need {cluster.domains:,} NVLink domains, and the smallest has "
            f"{cluster.nodes // cluster.domains:,} of them. A domain sends through its own nodes' NICs, so the time "
            "jumps when one more node opens a new domain and each is left with fewer."
        )
    if result.collective == "all_reduce" and result.algorithm in ("tree", "nvls") and cluster.domains in (2, 3):
        yield "Two domains only swap their sums, and each sends the buffer once. From three on, each sends it twice."


def _offered(algorithm: str, collective: str, offered: Collection[str]) -> str:
    algorithm = _checks.choice("algorithm", algorithm, _NEEDS)
    if algorithm not in offered:
        in_python = " A Cluster has those with sharp=True." if algorithm == "sharp" else ""
        raise _checks.InputError(
            f"algorithm must be {' or '.join(offered)} for {collective} on this cluster, "
            f"not {algorithm!r}. {_NEEDS[algorithm]}{in_python}",
            plain=_NEEDS[algorithm],
        )
    return algorithm


def _talking(cluster: Cluster) -> _group.Group:
    if _checks.instance("cluster", cluster, Cluster).gpus < 2:
        raise _checks.InputError(
            "cluster must have at least 2 GPUs to talk: raise nodes or gpus_per_node.",
            plain="One GPU has nobody to talk to. Add nodes, or GPUs.",
        )
    return _group.whole_cluster(cluster)
