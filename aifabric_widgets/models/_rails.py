"""How many separate networks a wiring makes of a cluster, how large each is, and which leaf each NIC plugs into."""

import math

import numpy as np

from aifabric_widgets.models import _ports, topology
from aifabric_widgets.models._arrays import Indices
from aifabric_widgets.models.fabric import Fabric


def planes(fabric: Fabric) -> int:
    return fabric.planes if fabric.wiring == "multi_plane" else 1


def networks(nodes: int, rails: int, fabric: Fabric) -> tuple[int, topology.ClosSize]:
    radix = fabric.radix * planes(fabric)
    down, _ = _ports.split(radix, fabric.oversubscription)
    if fabric.wiring == "rail_only":
        sharing = 1 if fabric.spines else min(rails, max(1, radix // nodes))
        parts, endpoints, leaves = math.ceil(rails / sharing), nodes * sharing, math.ceil(nodes / down)
    else:
        last = leaf_of(np.array([nodes - 1]), np.array([rails - 1]), nodes, rails, down, fabric.wiring)
        parts, endpoints, leaves = planes(fabric), nodes * rails, int(last[0]) + 1
    return parts, topology.clos_size(
        endpoints,
        radix,
        fabric.oversubscription,
        core_oversubscription=fabric.core_oversubscription,
        spines=fabric.spines,
        leaves=leaves,
    )


def leaf_of(node: Indices, rail: Indices, nodes: int, rails: int, down: int, wiring: str) -> Indices:
    if wiring == "top_of_rack":
        return node // (down // rails) if rails <= down else (node * rails + rail) // down
    unit = node // down
    rails_per_leaf: Indices = down // np.minimum(down, nodes - unit * down)
    return unit * rails + rail // rails_per_leaf
