"""How many separate networks a wiring makes of a cluster, how large each is, and which leaf each NIC plugs into.

A *rail* is the like-numbered NICs of many *hosts*, and a GPU changes rail by passing its data to another GPU of its
host. In a rail-only network that is the only way to change rail, so a host is a whole NVLink domain: a rack of 72 has
72 rails. Where spines join the rails anyway, a host is one server, as in NVIDIA's own designs for such racks.
"""

import math

import numpy as np

from aifabric_widgets.models import _placement, _ports, topology
from aifabric_widgets.models._arrays import Indices
from aifabric_widgets.models.cluster import Cluster
from aifabric_widgets.models.fabric import Fabric


def planes(fabric: Fabric) -> int:
    return fabric.planes if fabric.wiring == "multi_plane" else 1


def hosts_and_rails(cluster: Cluster, fabric: Fabric) -> tuple[int, int]:
    hosts = cluster.domains if fabric.wiring == "rail_only" else cluster.nodes
    return hosts, math.ceil(cluster.nodes / hosts) * cluster.nics_per_node


def first_nics(cluster: Cluster, fabric: Fabric) -> Indices:
    """The number of each host's first NIC, and last of all the number of NICs."""
    hosts, _ = hosts_and_rails(cluster, fabric)
    return (_placement.first_nodes(cluster.nodes, hosts) * cluster.nics_per_node).astype(np.intp)


def networks(hosts: int, rails: int, fabric: Fabric) -> tuple[int, topology.ClosSize]:
    radix = fabric.radix * planes(fabric)
    down, _ = _ports.split(radix, fabric.oversubscription)
    if fabric.wiring == "rail_only":
        sharing = 1 if fabric.spines else min(rails, max(1, radix // hosts))
        parts, endpoints, leaves = math.ceil(rails / sharing), hosts * sharing, math.ceil(hosts / down)
    else:
        last = leaf_of(np.array([hosts - 1]), np.array([rails - 1]), hosts, rails, down, fabric.wiring)
        parts, endpoints, leaves = planes(fabric), hosts * rails, int(last[0]) + 1
    return parts, topology.clos_size(
        endpoints,
        radix,
        fabric.oversubscription,
        core_oversubscription=fabric.core_oversubscription,
        spines=fabric.spines,
        leaves=leaves,
    )


def leaf_of(host: Indices, rail: Indices, hosts: int, rails: int, down: int, wiring: str) -> Indices:
    if wiring == "top_of_rack":
        return host // (down // rails) if rails <= down else (host * rails + rail) // down
    unit = host // down
    rails_per_leaf: Indices = down // np.minimum(down, hosts - unit * down)
    return unit * rails + rail // rails_per_leaf
