"""Which NIC ports carry a flow between two GPUs.

A flow inside an NVLink domain needs none. Any other leaves by its GPU's own NIC or, with PXN, by the NIC of its
host that is on the destination's rail. It is shared equally among the planes in which a path exists, and among the
NICs of a GPU that has several.

Assumed: every GPU of a server can relay. If no path is left, PXN shares the flow among the rails that still work
at both ends. That is the best that software could do, and a real job may have to restart to do it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets import _checks
from aifabric_widgets.models import _limits, _placement
from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.network.wiring import Network


@dataclass(frozen=True, eq=False)
class Legs:
    """One entry for each pair of ports that carries a `share` of a `flow`."""

    flow: Indices
    source_port: Indices
    target_port: Indices
    share: Floats
    stranded: Indices
    """The flows that need the network and have no path."""


def nic_of(cluster: Cluster, gpu: Indices) -> Indices:
    """A GPU's own NIC, or the first if it has several."""
    if cluster.nics_per_node > cluster.gpus_per_node:
        return gpu * nics_per_gpu(cluster)
    return gpu // (cluster.gpus_per_node // cluster.nics_per_node)


def nics_per_gpu(cluster: Cluster) -> int:
    """How many one flow is shared among."""
    return max(cluster.nics_per_node // cluster.gpus_per_node, 1)


def legs(network: Network, source: Indices, target: Indices) -> Legs:
    cluster, (host, rail) = network.cluster, network._host_and_rail
    rails_by_host = np.bincount(host)
    shared_rails = int(rails_by_host.min())
    flow = np.flatnonzero(_placement.domain_of(cluster, source) != _placement.domain_of(cluster, target))
    leaving, arriving = nic_of(cluster, source[flow]), nic_of(cluster, target[flow])
    if network.fabric.pxn:
        wanted_rail = rail[arriving]
        if shared_rails < rails_by_host.max():
            # A smaller domain lacks the last rails. Its flows to them take one that it has, and are relayed again.
            wanted_rail %= rails_by_host[host[leaving]]
            arriving += wanted_rail - rail[arriving]
        leaving += wanted_rail - rail[leaving]
    planes = np.arange(network._planes) * network._nics
    own_ports = (planes[:, None] + np.arange(nics_per_gpu(cluster))).ravel()
    direct = _working(network, flow, leaving, arriving, own_ports)
    if not (network.fabric.pxn and direct.stranded.size):
        return direct

    lost, every_port = np.searchsorted(flow, direct.stranded), (planes[:, None] + np.arange(shared_rails)).ravel()
    _checks.count("Flows that lost their path × a server's ports", lost.size * every_port.size, 1, _limits.FLOWS)
    leaving, arriving = (nic[lost] - rail[nic[lost]] for nic in (leaving, arriving))
    detours = _working(network, direct.stranded, leaving, arriving, every_port)
    return Legs(
        flow=np.append(direct.flow, detours.flow),
        source_port=np.append(direct.source_port, detours.source_port),
        target_port=np.append(direct.target_port, detours.target_port),
        share=np.append(direct.share, detours.share),
        stranded=detours.stranded,
    )


def why_stranded(network: Network, source: int, target: int) -> str:
    cluster, opening = network.cluster, f"GPU {source:,} cannot reach GPU {target:,}"
    nics = nic_of(cluster, np.array([source, target]))
    leaves, rails = network._port_leaf[nics], network._host_and_rail[1][nics]
    for gpu, leaf in zip((source, target), leaves, strict=True):
        if leaf in network.dead_leaves:
            rescue = "no other NIC of its server has a path" if network.fabric.pxn else "PXN is off"
            return f"{opening}: leaf {leaf:,}, which serves GPU {gpu:,}, is dead, and {rescue}."
    if not network.fabric.pxn and len(set(leaves // network.part.leaves)) > 1:
        return f"{opening}: no switch joins rail {rails[0]} to rail {rails[1]}, and PXN is off."
    return f"{opening}: no spine is left that their leaves can both reach."


def _working(network: Network, flow: Indices, leaving: Indices, arriving: Indices, offsets: Indices) -> Legs:
    """Try the ports at each offset from both NICs, and share each flow among the pairs that have a path."""
    source_port, target_port = leaving[:, None] + offsets, arriving[:, None] + offsets
    works = _joined(network, network._port_leaf[source_port], network._port_leaf[target_port])
    ways = works.sum(axis=1)
    row = np.nonzero(works)[0]
    return Legs(flow[row], source_port[works], target_port[works], 1 / ways[row], stranded=flow[ways == 0])


def _joined(network: Network, one: Indices, other: Indices) -> NDArray[np.bool_]:
    """Whether two leaves have a path that goes up and then down."""
    joined: NDArray[np.bool_] = one // network.part.leaves == other // network.part.leaves
    if network.dead_leaves or network.dead_spines or network.dead_uplinks:
        columns = np.packbits(network._live_uplinks.any(axis=2), axis=1)
        within_a_live_leaf = (one == other) & ~np.isin(one, network.dead_leaves)
        joined &= within_a_live_leaf | (columns[one] & columns[other]).any(axis=-1)
    return joined
