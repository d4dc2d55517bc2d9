"""How long each of a job's exchanges takes, given where its groups sit and what the fabric does to them.

`traffic.py` lists the exchanges, `routing.py` finds what each loses to congestion, and `collectives.py` times one call.

Assumptions: all the groups of an exchange call it at once, and the job waits for the worst placed. Each GPU has only
its own share of its server's NICs. Different exchanges do not compete for links.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from aifabric_widgets import _checks, units
from aifabric_widgets.models import _limits, _placement
from aifabric_widgets.models._tuning import TUNING
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.communication import _group, _patterns, collectives, traffic
from aifabric_widgets.models.fabric import Fabric
from aifabric_widgets.models.job import Job
from aifabric_widgets.models.network import _subflows, routing, wiring
from aifabric_widgets.models.penalty import Penalty


@dataclass(frozen=True)
class Layout:
    """All that decides which GPUs talk in an exchange. Speeds and sizes are left out, so that results can be reused."""

    axis_sizes: tuple[tuple[str, int], ...]
    axes: tuple[str, ...]
    pattern: str
    interleave: int
    servers: Cluster


@dataclass(frozen=True, kw_only=True)
class Timed:
    kind: str
    collective: str
    calls: float
    time_s: float
    """Of all its calls in a step, without any timeouts."""
    link: str
    """ "nvlink" if its groups each fit in an NVLink domain, or else "network"."""
    fabric_share: float
    """What collisions and oversubscription leave of a NIC's bandwidth."""


class _Passage(NamedTuple):
    share: float
    """Of a NIC's bandwidth, that the fabric leaves an exchange."""
    crosses_spines: bool


def timed(
    job: Job,
    cluster: Cluster,
    fabric: Fabric | None,
    penalty_for: Callable[[float, bool], Penalty],
    dead_spines: int,
    seed: int,
) -> tuple[Timed, ...]:
    """`penalty_for` gives all that slows an exchange, from the two fields of its `_Passage`."""

    def one(exchange: traffic.Exchange) -> Timed:
        layout = _layout(job, exchange, cluster)
        group = _worst_group(exchange, layout, cluster)
        crosses, passage = group.domains > 1, _Passage(share=1.0, crosses_spines=False)
        if crosses and fabric:
            # A hash can happen to land better once a spine is gone. Nobody can count on that.
            passage = min(_passage(layout, replace(fabric, transport="roce"), dead, seed) for dead in {0, dead_spines})
        slowed = replace(penalty_for(*passage), stall_s=0)
        # Sequence parallelism does the two laps of an all-reduce apart, and works on the slices between them.
        in_laps = exchange.kind == "tensor" and job.sequence_parallel
        call_s = sum(
            collectives.predict(collective, max(exchange.size_bytes, 1), group, penalty=slowed).time_s
            for collective in (("reduce_scatter", "all_gather") if in_laps else (exchange.collective,))
        )
        return Timed(
            kind=exchange.kind,
            collective=exchange.collective,
            calls=exchange.calls,
            time_s=exchange.calls * call_s,
            link="network" if crosses else "nvlink",
            fabric_share=passage.share,
        )

    return tuple(map(one, traffic.exchanges(job)))


def _layout(job: Job, exchange: traffic.Exchange, cluster: Cluster) -> Layout:
    pattern = exchange.collective if exchange.collective in ("alltoall", "sendrecv") else "all_reduce"
    return Layout(
        tuple(_placement.axis_sizes(job).items()),
        exchange._axes,
        pattern,
        job.interleave if pattern == "sendrecv" else 1,
        without_speeds(cluster),
    )


@lru_cache(maxsize=256)
def without_speeds(cluster: Cluster) -> Cluster:
    """Only a server that is a whole NVLink domain is the same whatever its GPU."""
    alike = cluster.domains == cluster.nodes and cluster.gpus_per_node <= 8 and cluster.nvlink_domain is None
    return replace(
        cluster, gpu="H100" if alike else cluster.gpu, nic_gbps=400, sharp=False, network_hop_s=None, nic=None
    )


def _worst_group(exchange: traffic.Exchange, layout: Layout, cluster: Cluster) -> Cluster:
    """One group as a cluster of its own, with a node for each NVLink domain that it reaches into."""
    together = _fewest_together(layout)
    on_nvlink = _fewest_together(layout, cluster.gpus_on_nvlink) if _group.over_pcie(cluster) else None
    if exchange.collective == "sendrecv":
        # Every stage sends to a neighbour at once, so all wait for the pair that is furthest apart.
        together, domains = (2, 1) if together == exchange.gpus else (1, 2)
        on_nvlink = on_nvlink and (2 if on_nvlink == exchange.gpus else 1)
    else:
        domains = math.ceil(exchange.gpus / together)
    own_gbps = units.gbps(_group.whole_cluster(cluster).shared_nic_bytes_per_s) / TUNING.nic_share
    return Cluster(
        cluster.gpu,
        domains,
        together,
        nic_gbps=max(own_gbps, 0.001),
        nvlink_domain=on_nvlink or together,
        nic=cluster.nic,
        sharp=cluster.sharp,
        network_hop_s=cluster.network_hop_s,
    )


@lru_cache(maxsize=4096)
def _fewest_together(layout: Layout, bridged: int | None = None) -> int:
    """The fewest members that any group has in a domain where it has some, or on a bridge of that many GPUs."""
    gpus = _patterns.groups(dict(layout.axis_sizes), layout.axes)
    if bridged:
        node, place = np.divmod(gpus, layout.servers.gpus_per_node)
        homes = node * layout.servers.gpus_per_node + place // bridged
    else:
        homes = _placement.domain_of(layout.servers, gpus)
    run_starts = np.flatnonzero(np.diff(homes, axis=1, prepend=-1))
    return int(np.diff(run_starts, append=homes.size).min())


@lru_cache(maxsize=4096)
def _passage(layout: Layout, fabric: Fabric, dead_spines: int, seed: int) -> _Passage:
    network = _network(layout.servers, fabric, dead_spines)
    groups = _patterns.groups(dict(layout.axis_sizes), layout.axes)
    if layout.pattern == "alltoall" and (flows := groups.size * (groups.shape[1] - 1)) > _limits.FLOWS:
        raise _checks.InputError(
            f"The experts' all-to-all must make at most {_limits.FLOWS:,} flows, not {flows:,}: lower expert."
        )
    domain = _placement.domain_of(layout.servers, np.arange(groups.size))
    source, target, share = _patterns.of(layout.pattern, groups, domain, layout.interleave)
    whole = routing.route(
        _network(layout.servers, replace(fabric, queue_pairs=1), dead_spines), source, target, share, seed=seed
    )
    rising = np.flatnonzero(np.bincount(whole._rising))
    if _subflows.queue_pairs(network) == 1 or not rising.size:
        return _Passage(whole.penalty.bandwidth_share, crosses_spines=bool(rising.size))

    # Queue pairs matter only above the leaves, and most flows never get there. Splitting all would take far longer.
    split = routing.route(network, source[rising], target[rising], share[rising], seed=seed)
    at_nics_s = whole.link_bytes[network.links.tier == 0].max() / units.bytes_per_s(network.link_gbps)
    slowed = replace(whole, time_s=max(float(at_nics_s), split.time_s))
    return _Passage(slowed.penalty.bandwidth_share, crosses_spines=True)


@lru_cache(maxsize=4)
def _network(servers: Cluster, fabric: Fabric, dead_spines: int) -> wiring.Network:
    whole = wiring.build(servers, fabric)
    if dead_spines > whole.spines:
        raise _checks.InputError(
            f"More spines cannot be dead ({dead_spines:,}) than the fabric has ({whole.spines:,})."
        )
    return replace(whole, dead_spines=tuple(range(dead_spines)))
