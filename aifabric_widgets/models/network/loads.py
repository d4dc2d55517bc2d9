"""Traffic to put on a network: a test pattern, a collective, or a job's whole training step.

The pairs of GPUs and their bytes are those of `traffic.py`, and `routing.py` finds their paths.

Assumptions: all the groups of one exchange run at the same time, and different exchanges do not overlap. Every
collective but all-to-all and send-and-receive runs as rings. As in NCCL, rings follow the list of servers, which
is in the order of the cabling unless it is `shuffled`.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits, _placement
from aifabric_widgets.models._arrays import Indices
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _patterns, collectives, traffic
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.network import _relays, routing
from aifabric_widgets.models.network.routing import Routed
from aifabric_widgets.models.network.wiring import Network

__all__ = ["PATTERNS", "StepLoad", "route_collective", "route_pattern", "route_step"]

PATTERNS = ("one_leaf", "next_leaf", "random", "incast")


@dataclass(frozen=True, kw_only=True)
class StepLoad:
    """Every exchange of a training step, routed over a network."""

    job: Job
    network: Network
    exchanges: tuple[tuple[traffic.Exchange, Routed], ...] = field(repr=False)
    """Each with all its calls in a step. Its `penalty` applies to any one of them."""

    @property
    def time_s(self) -> float:
        """How long the network is busy in a step."""
        return sum(routed.time_s for _, routed in self.exchanges)

    @property
    def ideal_time_s(self) -> float:
        return sum(routed.ideal_time_s for _, routed in self.exchanges)

    @property
    def spine_share(self) -> float:
        """Of the bytes that go through NICs, those that reach a spine."""
        on_network = sum(routed.network_bytes for _, routed in self.exchanges)
        return sum(routed.spine_bytes for _, routed in self.exchanges) / on_network if on_network else 0.0

    @property
    def problem(self) -> str:
        return next((routed.problem for _, routed in self.exchanges if routed.problem), "")


def route_pattern(
    pattern: str, size_bytes: float, network: Network, *, seed: int = 0, rehashes: ArrayLike = 0
) -> Routed:
    """Flows of one size, at most one from each GPU. `seed` and `rehashes` are those of `routing.route`.

        one_leaf   the GPUs of the first leaf send to those of the last
        next_leaf  every leaf's GPUs send to the next's, and the last to the first
        random     every GPU sends to another and receives from another, as in a ring in random order
        incast     the GPUs of the first leaf all send to one GPU of the last

    >>> from aifabric_widgets.models import Fabric, wiring
    >>> network = wiring.build(Cluster(nodes=128), Fabric("top_of_rack", routing="spray"))
    >>> route_pattern("next_leaf", 1e9, network).time_s
    0.02
    """
    pattern = _checks.choice("pattern", pattern, PATTERNS)
    size_bytes, seed = _checks.number("size_bytes", size_bytes, 1, 1e15), _limits.seed(seed)
    cluster = _checks.instance("network", network, Network).cluster
    if pattern == "random":
        ring = np.random.default_rng(seed).permutation(cluster.gpus)
        return routing.route(network, ring, np.roll(ring, -1), size_bytes, seed=seed, rehashes=rehashes)

    leaf = network._port_leaf[_relays.nic_of(cluster, np.arange(cluster.gpus))]
    if not leaf.any():
        raise _checks.InputError(f"The pattern {pattern} needs two leaves, and all these GPUs fit on one switch.")
    source, on_first_leaf = np.argsort(leaf, kind="stable"), int((leaf == 0).sum())
    target = np.roll(source, -on_first_leaf if pattern == "next_leaf" else on_first_leaf)
    if pattern == "incast":
        target[:] = source[-1]
    senders = slice(None if pattern == "next_leaf" else on_first_leaf)
    return routing.route(network, source[senders], target[senders], size_bytes, seed=seed, rehashes=rehashes)


def route_collective(
    collective: str, size_bytes: float, network: Network, *, shuffled: bool = False, seed: int = 0
) -> Routed:
    """One collective over all the GPUs. Give its `penalty` to `collectives.predict` for the whole time.

    >>> from aifabric_widgets.models import Fabric, wiring
    >>> network = wiring.build(Cluster(nodes=32), Fabric("rail_optimized"))
    >>> rings = route_collective("all_reduce", 2**30, network)
    >>> rings.spine_bytes, rings.penalty.bandwidth_share
    (0.0, 1.0)
    """
    collective = _checks.choice("collective", collective, collectives.COLLECTIVES)
    size_bytes = _checks.number("size_bytes", size_bytes, 1, 1e15)
    cluster = _checks.instance("network", network, Network).cluster
    seat = _seats(cluster, shuffled, seed)
    gpus = np.arange(_checks.count("The network's GPUs", cluster.gpus, 2, 2**20), dtype=np.int64)
    if collective == "alltoall":
        _checks.count("The flows of an all-to-all", cluster.gpus * (cluster.gpus - 1), 1, _limits.FLOWS)
        source, target, share = _patterns.all_pairs(gpus[None])
    elif collective == "sendrecv":
        source, target, share = gpus, np.roll(gpus, -1), np.ones(gpus.size)
    else:
        source, target, share = _patterns.rings(gpus[None], _placement.domain_of(cluster, gpus))
    sent_bytes = size_bytes * collectives.bus_factor(collective, cluster.gpus)
    return routing.route(network, seat[source], seat[target], share * sent_bytes, seed=seed)


def route_step(job: Job, network: Network, *, shuffled: bool = False, seed: int = 0, partial: bool = False) -> StepLoad:
    """Everything that a job sends in one training step. `seed` and `partial` are those of `routing.route`.

    >>> from aifabric_widgets.models import Fabric, wiring
    >>> network = wiring.build(Cluster(nodes=32), Fabric("top_of_rack"))
    >>> round(route_step(Job("Llama 3 70B", tensor=8, data=32), network).spine_share, 2)
    0.25
    """
    cluster = _checks.instance("network", network, Network).cluster
    seat, partial = _seats(cluster, shuffled, seed), _checks.flag("partial", partial)

    def routed(each: traffic.Flows) -> Routed:
        return routing.route(network, seat[each.source], seat[each.target], each.size_bytes, seed=seed, partial=partial)

    exchanges = tuple((each.exchange, routed(each)) for each in traffic.place(job, cluster).flows)
    return StepLoad(job=job, network=network, exchanges=exchanges)


def _seats(cluster: Cluster, shuffled: bool, seed: int) -> Indices:
    """The GPU on which each rank runs. Shuffling moves whole NVLink domains."""
    rng, gpus = np.random.default_rng(_limits.seed(seed)), np.arange(cluster.gpus)
    if not _checks.flag("shuffled", shuffled):
        return gpus
    if cluster.nodes % cluster.domains:
        raise _checks.InputError(
            f"shuffled needs NVLink domains of one size, and {cluster.nodes:,} nodes do not divide into "
            f"{cluster.domains:,} of them."
        )
    return rng.permutation(gpus.reshape(cluster.domains, -1)).ravel()
