"""Which port is cabled to which: a fabric laid over a cluster.

Every wiring is one or more separate Clos networks, its *parts*. They differ only in which NICs share a leaf.
Here the links are arrays, for any size. `graphs.as_graph` gives the same network to look at in networkx.

Assumptions:

- A NIC's place in its server is its rail. In a rail-only network it is its place in its NVLink domain (`_rails.py`).
- GPUs that share a NIC are neighbours, and so are the NICs of a GPU that has several.
- A top-of-rack leaf takes whole servers. A rail leaf takes one rail of a *unit*: as many servers as it has ports down.
- Rails that are too short to fill a switch share one.
- Pods are filled leaf by leaf, so a unit's rails meet in one pod.

Sources: NVIDIA's DGX SuperPOD reference architecture; Wang et al., "Rail-only" (arXiv 2307.12169); Qian et al.,
"Alibaba HPN" (SIGCOMM 2024) for planes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks
from aifabric_widgets.models import _rails, topology
from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.fabric import Fabric

__all__ = ["Links", "Network", "build"]

_MAX_PORTS = 2**20


@dataclass(frozen=True, eq=False)
class Links:
    """One entry a link. Tier 0 joins NIC `lower` to leaf `upper`, tier 1 a leaf to a spine, 2 a spine to a core."""

    tier: Indices
    lower: Indices
    upper: Indices
    gbps: Floats
    """Each way, and 0 if the link or a switch at its end is dead."""


@dataclass(frozen=True, kw_only=True)
class Network:
    """Switches are numbered from 0 in each tier, part by part. NICs are numbered server by server."""

    cluster: Cluster
    fabric: Fabric
    parts: int
    """How many separate networks there are: one, or the planes, or the rails."""
    part: topology.ClosSize
    """The size of each."""
    dead_leaves: tuple[int, ...] = ()
    dead_spines: tuple[int, ...] = ()
    dead_uplinks: tuple[int, ...] = ()

    @property
    def leaves(self) -> int:
        return self.parts * self.part.leaves

    @property
    def spines(self) -> int:
        return self.parts * self.part.spines

    @property
    def cores(self) -> int:
        return self.parts * self.part.cores

    @property
    def switches(self) -> int:
        return self.parts * self.part.switches

    @property
    def link_count(self) -> int:
        return self._ports + self.parts * (self.part.leaf_spine_links + self.part.spine_core_links)

    @property
    def link_gbps(self) -> float:
        return self.cluster.nic_gbps / self._planes

    @property
    def bisection_gbps(self) -> float:
        """What half the NICs can send to the other half, one way, when nothing is dead and routing is perfect.

        Each part is cut down the middle of its row of leaves. A switch serves its own senders and receivers
        first, and passes up only as much of the rest as its uplinks carry.
        """
        ports_by_part = np.bincount(self._port_leaf, minlength=self.leaves).reshape(self.parts, -1)
        return sum(_pairs_across_the_middle(ports, self.part) for ports in ports_by_part) * self.link_gbps

    @cached_property
    def links(self) -> Links:
        """First the NICs' links, plane by plane, then each leaf's uplinks, then each spine's."""
        size = self.part
        leaf, leaf_port = np.divmod(np.arange(self.leaves * size.leaf_uplinks), size.leaf_uplinks or 1)
        spine, spine_port = np.divmod(np.arange(self.spines * size.spine_uplinks), size.spine_uplinks or 1)
        its_spine = self._pod(leaf) * self._columns + leaf_port * self._columns // (size.leaf_uplinks or 1)
        group = self._core_group(spine)
        its_core = group * self._group_cores + spine_port * self._group_cores // (size.spine_uplinks or 1)

        dead_uplink = np.isin(leaf, self.dead_leaves) | np.isin(its_spine, self.dead_spines)
        dead_uplink[list(self.dead_uplinks)] = True
        dead = [np.isin(self._port_leaf, self.dead_leaves), dead_uplink, np.isin(spine, self.dead_spines)]
        arrays = (
            np.repeat(np.arange(3), [self._ports, leaf.size, spine.size]),
            np.concatenate([np.arange(self._ports) % self._nics, leaf, spine]),
            np.concatenate([self._port_leaf, its_spine, its_core]),
            np.where(np.concatenate(dead), 0.0, self.link_gbps),
        )
        for array in arrays:
            array.flags.writeable = False
        return Links(*arrays)

    @property
    def _planes(self) -> int:
        return _rails.planes(self.fabric)

    @property
    def _nics(self) -> int:
        return self.cluster.nodes * self.cluster.nics_per_node

    @property
    def _ports(self) -> int:
        """A NIC has one port in each plane. A port has the number of its link."""
        return self._nics * self._planes

    @property
    def _columns(self) -> int:
        """The spines of one pod. A path keeps to one column, since cores join only like-numbered spines."""
        return self.part.spines // self.part.pods or 1

    @property
    def _group_cores(self) -> int:
        return self.part.cores // self._columns

    @cached_property
    def _host_and_rail(self) -> tuple[Indices, Indices]:
        """For each NIC."""
        first_nics = _rails.first_nics(self.cluster, self.fabric)
        host = np.repeat(np.arange(first_nics.size - 1), np.diff(first_nics))
        return host, np.arange(self._nics) - first_nics[host]

    @cached_property
    def _port_leaf(self) -> Indices:
        size, (host, rail) = self.part, self._host_and_rail
        hosts, rails = _rails.hosts_and_rails(self.cluster, self.fabric)
        if self.fabric.wiring == "rail_only":
            rails_per_part = size.endpoints // hosts
            return np.asarray(rail // rails_per_part * size.leaves + host // size.leaf_down_ports)
        leaf = _rails.leaf_of(host, rail, hosts, rails, size.leaf_down_ports, self.fabric.wiring)
        # If one switch holds every NIC, it is every NIC's leaf.
        return (np.minimum(leaf, size.leaves - 1) + size.leaves * np.arange(self.parts)[:, None]).ravel()

    @cached_property
    def _live_uplinks(self) -> NDArray[np.bool_]:
        """By leaf, column and parallel link."""
        live: NDArray[np.bool_] = self.links.gbps[self.links.tier == 1] > 0
        return live.reshape(self.leaves, self._columns, self.part.leaf_uplinks // self._columns)

    def _pod(self, leaf: Indices) -> Indices:
        part, place = np.divmod(leaf, self.part.leaves)
        return np.asarray(part * self.part.pods + place // self.part.leaves_per_pod)

    def _core_group(self, spine: Indices) -> Indices:
        return spine // (self.part.spines or 1) * self._columns + spine % self._columns


def build(
    cluster: Cluster,
    fabric: Fabric,
    *,
    dead_leaves: Sequence[int] = (),
    dead_spines: Sequence[int] = (),
    dead_uplinks: Sequence[int] = (),
) -> Network:
    """Cable a cluster. Dead things are given by number, and uplinks are numbered leaf by leaf, spine by spine.

    >>> network = build(Cluster(nodes=32), Fabric("rail_optimized", radix=64))
    >>> network.leaves, network.spines, network.link_count, network.bisection_gbps
    (8, 4, 512, 51200.0)
    """
    cluster, fabric = _checks.instance("cluster", cluster, Cluster), _checks.instance("fabric", fabric, Fabric)
    nics, gpus = cluster.nics_per_node, cluster.gpus_per_node
    if not nics or (gpus % nics and nics % gpus):
        raise _checks.InputError(
            f"nics_per_node must divide the {gpus} GPUs of a node, or be a multiple of them, so that every GPU "
            f"has the same. {nics} is neither."
        )
    _checks.count("nodes × nics_per_node × planes", cluster.nodes * nics * _rails.planes(fabric), 1, _MAX_PORTS)
    parts, size = _rails.networks(*_rails.hosts_and_rails(cluster, fabric), fabric)
    return Network(
        cluster=cluster,
        fabric=fabric,
        parts=parts,
        part=size,
        dead_leaves=_numbers("dead_leaves", dead_leaves, parts * size.leaves, "leaves"),
        dead_spines=_numbers("dead_spines", dead_spines, parts * size.spines, "spines"),
        dead_uplinks=_numbers("dead_uplinks", dead_uplinks, parts * size.leaf_spine_links, "uplinks"),
    )


def _pairs_across_the_middle(ports_by_leaf: Indices, size: topology.ClosSize) -> float:
    """The first half of the ports send, and the second half receive. How many pairs can run at full rate?"""
    senders_so_far = np.minimum(np.cumsum(ports_by_leaf), ports_by_leaf.sum() // 2)
    senders = np.diff(senders_so_far, prepend=0)
    receivers = ports_by_leaf - senders

    within_leaves = np.minimum(senders, receivers)
    pod_of_leaf = np.arange(size.leaves) // size.leaves_per_pod
    senders_by_pod = np.bincount(pod_of_leaf, np.minimum(senders - within_leaves, size.leaf_uplinks))
    receivers_by_pod = np.bincount(pod_of_leaf, np.minimum(receivers - within_leaves, size.leaf_uplinks))

    within_pods = np.minimum(senders_by_pod, receivers_by_pod)
    pod_uplinks = size.leaf_uplinks * size.spine_uplinks
    senders_at_cores = np.minimum(senders_by_pod - within_pods, pod_uplinks).sum()
    receivers_at_cores = np.minimum(receivers_by_pod - within_pods, pod_uplinks).sum()

    return float(within_leaves.sum() + within_pods.sum() + min(senders_at_cores, receivers_at_cores))


def _numbers(name: str, chosen: Any, count: int, things: str) -> tuple[int, ...]:
    listed = isinstance(chosen, list | tuple | range | set) or (isinstance(chosen, np.ndarray) and chosen.ndim == 1)
    if not listed:
        raise _checks.refusal(name, "a list of numbers, such as [0]", chosen)
    if not count and len(chosen):
        raise _checks.InputError(f"{name} must be empty, since this network has no {things}.")
    return tuple(sorted({_checks.count(f"Each of {name}", each, 0, count - 1) for each in chosen}))
