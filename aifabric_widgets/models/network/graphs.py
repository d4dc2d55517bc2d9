"""A network as a networkx graph, to inspect, draw or run graph algorithms on.

It is cabled here one switch at a time, as an installer would do it. `wiring.py` gets the same links by
arithmetic on arrays, and tests hold the two together. The assumptions are those of `wiring.py`.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import TypeVar

import networkx as nx

from aifabric_widgets import _checks
from aifabric_widgets.models import _rails
from aifabric_widgets.models.network.wiring import Network

__all__ = ["as_graph"]

_EMPTY = -1
_MAX_LINKS = 100_000
_T = TypeVar("_T")


def as_graph(network: Network) -> nx.Graph:
    """Nodes are ("nic", 0), ("leaf", 0), ("spine", 0) and ("core", 0), and so on. NVLink is left out.

    A NIC has the attributes `node` and `rail`. An edge has `links`, the working links side by side, and `gbps`,
    their sum each way. A dead switch has no edges.

    >>> from aifabric_widgets.models import Cluster, Fabric, wiring
    >>> graph = as_graph(wiring.build(Cluster(nodes=32), Fabric("rail_optimized")))
    >>> nx.shortest_path(graph, ("nic", 0), ("nic", 8))
    [('nic', 0), ('leaf', 0), ('nic', 8)]
    >>> graph["leaf", 0]["spine", 0]
    {'links': 8, 'gbps': 3200.0}
    """
    if _checks.instance("network", network, Network).link_count > _MAX_LINKS:
        raise _checks.InputError(
            f"network must have at most {_MAX_LINKS:,} links to become a graph, not {network.link_count:,}. "
            "Its `links` holds them as arrays."
        )
    graph = nx.Graph()
    for nic in range(network._nics):
        node, rail = divmod(nic, network.cluster.nics_per_node)
        graph.add_node(("nic", nic), node=node, rail=rail)
    for kind, count in (("leaf", network.leaves), ("spine", network.spines), ("core", network.cores)):
        graph.add_nodes_from((kind, number) for number in range(count))

    dead = {("leaf", leaf) for leaf in network.dead_leaves} | {("spine", spine) for spine in network.dead_spines}
    for lower, upper in _cables(network):
        if lower not in dead and upper not in dead:
            links = graph.get_edge_data(lower, upper, {"links": 0})["links"] + 1
            graph.add_edge(lower, upper, links=links, gbps=links * network.link_gbps)
    return graph


def _cables(network: Network) -> Iterator[tuple[tuple[str, int], tuple[str, int]]]:
    size, cut = network.part, set(network.dead_uplinks)
    for leaf, nics in enumerate(_nics_by_leaf(network)):
        yield from ((("nic", nic), ("leaf", leaf)) for nic in nics)
    if not size.spines:
        return
    for part in range(network.parts):
        leaves, spines, cores = (range(part * n, (part + 1) * n) for n in (size.leaves, size.spines, size.cores))
        pods = zip(_runs(leaves, size.leaves_per_pod), _runs(spines, size.spines // size.pods), strict=True)
        for pod_leaves, pod_spines in pods:
            for leaf in pod_leaves:
                for uplink, spine in enumerate(_evenly(size.leaf_uplinks, pod_spines), leaf * size.leaf_uplinks):
                    if uplink not in cut:
                        yield ("leaf", leaf), ("spine", spine)
            if cores:
                for spine, group in zip(pod_spines, _runs(cores, len(cores) // len(pod_spines)), strict=True):
                    yield from ((("spine", spine), ("core", core)) for core in _evenly(size.spine_uplinks, group))


def _nics_by_leaf(network: Network) -> list[Sequence[int]]:
    down, wiring = network.part.leaf_down_ports, network.fabric.wiring
    nics = range(network._nics)
    servers = _runs(nics, network.cluster.nics_per_node)
    if wiring == "rail_only":
        return _rail_only_leaves(network)
    if network.part.leaves == 1:
        return [nics] * network.parts
    if wiring == "top_of_rack":
        return _packed(servers, down) if len(servers[0]) <= down else _runs(nics, down)
    plane = [leaf for unit in _runs(servers, down) for leaf in _packed(list(zip(*unit, strict=True)), down)]
    return plane * network.parts


def _rail_only_leaves(network: Network) -> list[Sequence[int]]:
    """A rail has a port for each NVLink domain. A domain that is smaller than the rest leaves its last ones empty."""
    down, firsts = network.part.leaf_down_ports, _rails.first_nics(network.cluster, network.fabric).tolist()
    domains = [range(first, end) for first, end in itertools.pairwise(firsts)]
    rails = list(itertools.zip_longest(*domains, fillvalue=_EMPTY))
    leaves = _packed(rails, down) if network.part.tiers == 1 else [leaf for rail in rails for leaf in _runs(rail, down)]
    return [[nic for nic in leaf if nic != _EMPTY] for leaf in leaves]


def _packed(groups: Sequence[Sequence[int]], ports: int) -> list[Sequence[int]]:
    """As many whole groups on each switch as fit."""
    return [[nic for group in run for nic in group] for run in _runs(groups, ports // len(groups[0]))]


def _evenly(uplinks: int, above: Sequence[int]) -> list[int]:
    return [switch for switch in above for _ in range(uplinks // len(above))]


def _runs(things: Sequence[_T], length: int) -> list[Sequence[_T]]:
    return [things[start : start + length] for start in range(0, len(things), length)]
